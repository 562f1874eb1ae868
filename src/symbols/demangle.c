#include "config.h"

#include "symbols/demangle.h"

#include "base/buf.h"

#include <stdlib.h>

#ifdef HAVE_LIBIBERTY
/* libiberty's header would declare it otherwise than glibc does. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#endif

/* Not every dot: Go's and Rust's names have them, and "._omp_fn.0" tells parallel regions apart. */
static void cut_suffixes(char *name)
{
	static const char *const suffixes[] = { ".cold",  ".constprop.", ".isra.",    ".part.",
						".llvm.", ".localalias", ".lto_priv." };

	name[strcspn(name, "@")] = '\0';
	for (char *dot = name; *name && (dot = strchr(dot + 1, '.'));) {
		for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
			const char *rest = after_prefix(dot, suffixes[i]);
			if (rest && (rest[-1] == '.' ? *rest >= '0' && *rest <= '9'
						     : *rest == '\0' || *rest == '.')) {
				*dot = '\0';
				return;
			}
		}
	}
}

/* gfortran's __m_MOD_f, Intel's m_mp_f_ and flang's _QMmPf all become m::f. */
static char *demangle_fortran(const char *name)
{
	static const struct {
		const char *start, *middle, *end;
	} schemes[] = { { "__", "_MOD_", "" }, { "", "_mp_", "_" }, { "_QM", "P", "" } };
	struct buf plain = { 0 };

	for (size_t i = 0; i < COUNT_OF(schemes) && !plain.data; i++) {
		const char *module = after_prefix(name, schemes[i].start),
			   *middle =
				   module && *module ? strstr(module + 1, schemes[i].middle) : NULL,
			   *function = middle ? middle + strlen(schemes[i].middle) : "";
		if (*function && *module != '_' && has_suffix(function, schemes[i].end))
			buf_printf(&plain, "%.*s::%.*s", (int)(middle - module), module,
				   (int)(strlen(function) - strlen(schemes[i].end)), function);
	}
	return plain.data;
}

char *demangle(const char *symbol, bool with_parameters UNUSED)
{
	char *name = strdup(symbol), *plain = NULL;

	if (!name)
		return NULL;
	cut_suffixes(name);
#ifdef HAVE_LIBIBERTY
	plain = cplus_demangle(name, DMGL_AUTO | DMGL_ANSI |
					     (with_parameters ? DMGL_PARAMS | DMGL_RET_DROP : 0));
#endif
	if (!plain && !(plain = demangle_fortran(name)))
		return name;
	free(name);
	return plain;
}
