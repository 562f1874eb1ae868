#include "config.h"

#include "libpreload/modules/mpi/front.h"

#include "libpreload/modules/lookup.h"

#include <limits.h>
#include <stdio.h>

/* The soname of the library that holds `address`, or else the name of its file. */
static const char *soname_at(const void *address)
{
	const struct link_map *object = object_at(address);
	uintptr_t strings = 0, offset = 0;

	if (!object)
		return "an unknown library";
	for (const ElfW(Dyn) *entry = object->l_ld; entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == DT_STRTAB)
			strings = entry->d_un.d_ptr;
		else if (entry->d_tag == DT_SONAME)
			offset = entry->d_un.d_val;
	}
	if (strings == 0 || offset == 0)
		return base_name(object->l_name);
	/* The loader relocates the dynamic section only if it is writable; on RISC-V it is not. */
	if (strings < object->l_addr)
		strings += object->l_addr;
	return (const char *)(strings + offset); /* NOLINT(performance-no-int-to-ptr) */
}

static const struct mpi_backend *open_backend(const char *soname)
{
	const char *front = lookup_own_path();
	char path[PATH_MAX];

	/* The directory may be a link under platform/, and leads to the back ends all the same. */
	snprintf(path, sizeof(path), "%.*stimem-mpi-%s.so", (int)(base_name(front) - front), front,
		 soname);
	void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	const struct mpi_backend *backend = handle ? dlsym(handle, BACKEND_SYMBOL) : NULL;

	dlerror();
	if (!backend || backend->version != BACKEND_VERSION)
		return NULL;
	return same(backend->soname, soname) && backend->fits() ? backend : NULL;
}

const struct mpi_backend *match_backend(const void *real_init, bool for_gather)
{
	/* Not PMPI_Init itself: tools such as Darshan define that too. */
	const void *inside_mpi = lookup_definition("PMPI_Initialized", real_init);
	const char *soname = soname_at(inside_mpi ? inside_mpi : real_init);
	const struct mpi_backend *backend = open_backend(soname);
	char text[SHM_NOTE_SIZE];

	if (!backend) {
		snprintf(text, sizeof(text),
			 "no bytes%s, as timem was not built for this %s; "
			 "configure it with --with-mpi=PREFIX of that MPI",
			 for_gather ? " and no gather" : "", soname);
		timem_helper_api.note(MODULE_MPI, text);
	}
	return backend;
}
