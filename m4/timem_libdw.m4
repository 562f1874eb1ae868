# libdw reads symbols, source lines and unwind tables, and libiberty demangles.  Only side
# processes link them.
AC_DEFUN([TIMEM_LIBDW], [
TIMEM_LIBRARY([libdw], [LIBDW], [elfutils/libdwfl.h], [dw], [dwfl_module_getsym_info],
  [there is no --profile and no --functions])
test -z "$LIBDW_LIBS" || LIBDW_LIBS="$LIBDW_LIBS -lelf"
TIMEM_LIBRARY([libiberty], [LIBIBERTY], [libiberty/demangle.h], [iberty], [cplus_demangle],
  [the names of C++ and Rust functions stay mangled])
])
