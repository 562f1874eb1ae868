/* What to do about each reason for a missing figure. */
#ifndef TIMEM_PROGRAMS_AVAIL_REMEDY_H
#define TIMEM_PROGRAMS_AVAIL_REMEDY_H

#include "programs/avail/listing.h"
#include "record/record.h"

/*
 * The remedy for the error's reason, or `otherwise` if none is known. Where the text ends with its
 * own remedy, that is cut off it, and the result points into `why`.
 */
const char *remedy_for(struct error *why, const char *otherwise);

/* Marks the item as missing, with that remedy. The item points into `why`. */
void item_explain(struct item *item, struct error *why, const char *otherwise);

/* A note as an error; if the note is NULL, a plain failure with the text `otherwise`. */
struct error error_of_note(const struct note *note, const char *otherwise);

/* For a build without each library. */
#define REBUILD_WITH(library, option) \
	"install " library "'s development files, and build timem again with " option
#define REMEDY_NO_PAPI REBUILD_WITH("PAPI", "--with-papi")
#define REMEDY_NO_PFM REBUILD_WITH("libpfm4", "--with-pfm")
#define REMEDY_NO_HWLOC REBUILD_WITH("hwloc 2", "--with-hwloc")
#define REMEDY_NO_ROCM_SMI REBUILD_WITH("rocm-smi", "--with-rocm-smi")

#define REMEDY_NATIVE_EVENT "find a native event like it: timem-avail --native WORD"
#define REMEDY_PAPI_FAILS "see whether papi_avail works; generic events need no library"

#endif
