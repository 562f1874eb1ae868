# Zydis decodes instructions, for --functions.  The function that is looked for came with version 4.
AC_DEFUN([TIMEM_ZYDIS], [
TIMEM_LIBRARY([zydis], [ZYDIS], [Zydis/Zydis.h], [Zydis], [ZydisDecoderDecodeInstruction],
  [there is no --functions (it needs Zydis 4)])
AM_CONDITIONAL([CAN_PATCH], [test -n "$ZYDIS_LIBS" && test -n "$LIBDW_LIBS" && test $timem_x86_64 = yes])
AM_COND_IF([CAN_PATCH], [AC_DEFINE([CAN_PATCH], [1], [Define if --functions can work.])])
])
