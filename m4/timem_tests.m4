# What `make check` needs: a Python that has pytest, and cmocka for the unit tests.
AC_DEFUN([TIMEM_TESTS], [
AC_ARG_VAR([PYTHON], [a Python 3 with pytest, for the tests])
AC_ARG_VAR([TEST_CHOICE], [the tests that 'make check' runs, as for pytest -k; by default all])
AC_MSG_CHECKING([for a Python with pytest])
for timem_python in "$PYTHON" /usr/bin/python3 python3 ''; do
  test -n "$timem_python" && "$timem_python" -c 'import pytest' 2>/dev/null && break
done
PYTHON=$timem_python
AC_MSG_RESULT([${PYTHON:-none}])
AC_CHECK_LIB([cmocka], [_cmocka_run_group_tests], [timem_cmocka=yes], [timem_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test $timem_cmocka = yes])
])
