/* What to do about the reasons that timem's sources and dictionaries give. */
#ifndef TIMEM_PROGRAMS_AVAIL_REMEDY_H
#define TIMEM_PROGRAMS_AVAIL_REMEDY_H

struct lack {
	char reason[1024];
	const char *remedy;
};

/* The remedy is the end of `note` if that gives one, and `otherwise` if none is known. */
void remedy_find(struct lack *lack, const char *note, const char *otherwise);

/* For a build without each library. */
#define REBUILD_WITH(library, option) \
	"install " library "'s development files, and build timem again with " option
#define REMEDY_NO_PAPI REBUILD_WITH("PAPI", "--with-papi")
#define REMEDY_NO_PFM REBUILD_WITH("libpfm4", "--with-pfm")
#define REMEDY_NO_HWLOC REBUILD_WITH("hwloc 2", "--with-hwloc")
#define REMEDY_NO_ROCM_SMI REBUILD_WITH("rocm-smi", "--with-rocm-smi")

#define REMEDY_PAPI_FAILS "see whether papi_avail works; generic events need no library"
#define REMEDY_NO_PROBE "install timem again, whole: timem-probe belongs in PREFIX/libexec/timem"

#endif
