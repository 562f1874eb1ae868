# TIMEM_SUMMARY_LINE(LABEL, TEXT) adds a line to what TIMEM_SUMMARY prints at the end of configure.
# The summary is kept in config.summary as well, for bootstrap.
AC_DEFUN([TIMEM_SUMMARY_LINE], [timem_summary="$timem_summary
$(printf '  %-10s %s' "$1" "$2")"])

AC_DEFUN([TIMEM_SUMMARY], [
printf '%s\n' "$PACKAGE_STRING will be built for $prefix, with:$timem_summary" >config.summary
echo >&AS_MESSAGE_FD
cat config.summary >&AS_MESSAGE_FD
])
