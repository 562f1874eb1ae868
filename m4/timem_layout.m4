# Where things are installed, and the ways from one place to another, by which a moved tree finds
# its parts.  The ways hold for `make install prefix=...` too, but not if only one directory changes.
AC_DEFUN([TIMEM_LAYOUT], [
test "$program_transform_name" = s,x,x, ||
  AC_MSG_ERROR([timem finds its parts by name, so they cannot be renamed; use another --prefix])

# timem_expand DIRECTORY prints it with no variable left in it, and no slash at its end.
timem_expand() (
  test "$prefix" != NONE || prefix=$ac_default_prefix
  test "$exec_prefix" != NONE || exec_prefix=$prefix
  timem_new=$[]1 timem_old=
  while test "$timem_new" != "$timem_old"; do
    timem_old=$timem_new
    eval "timem_new=\"$timem_old\""
  done
  printf '%s\n' "$timem_new" | $SED 's|//*|/|g; s|/$||'
)

# timem_way FROM TO prints the relative path from one directory to the other.
timem_way() {
  FROM=$(timem_expand "$[]1") TO=$(timem_expand "$[]2") $AWK '
    function steps(path, step,    part, parts, count, i) {
      parts = split(path, part, "/")
      for (i = 1; i <= parts; i++)
        if (part[[i]] == "..")
          count -= count > 0
        else if (part[[i]] != "" && part[[i]] != ".")
          step[[++count]] = part[[i]]
      return count
    }
    BEGIN {
      ups = steps(ENVIRON[["FROM"]], from)
      downs = steps(ENVIRON[["TO"]], to)
      for (shared = 0; shared < ups && shared < downs; shared++)
        if (from[[shared + 1]] != to[[shared + 1]])
          break
      for (i = shared + 1; i <= ups; i++)
        way = way "/.."
      for (i = shared + 1; i <= downs; i++)
        way = way "/" to[[i]]
      print way == "" ? "." : substr(way, 2)
    }'
}

AC_SUBST([modulefiledir], ['${datadir}/modulefiles/${PACKAGE}'])
AC_SUBST([pkgconfigdir], ['${libdir}/pkgconfig'])

TIMEM_PRIVATE_DIRECTORY([PKGLIBEXECDIR], [$libexecdir/$PACKAGE])
TIMEM_PRIVATE_DIRECTORY([PKGLIBDIR], [$libdir/$PACKAGE])

AC_SUBST([CONFIGURED_PREFIX], ["$(timem_expand '${prefix}')"])
AC_SUBST([PKGDATA_TO_PREFIX], ["$(timem_way "$datadir/$PACKAGE" '${prefix}')"])
AC_SUBST([MODULEFILE_TO_PREFIX], ["$(timem_way "$modulefiledir" '${prefix}')"])
AC_SUBST([PKGCONFIG_TO_PREFIX], ["$(timem_way "$pkgconfigdir" '${prefix}')"])
AC_SUBST([PREFIX_TO_BIN], ["$(timem_way '${prefix}' "$bindir")"])
AC_SUBST([PREFIX_TO_INCLUDE], ["$(timem_way '${prefix}' "$includedir")"])
AC_SUBST([PREFIX_TO_LIB], ["$(timem_way '${prefix}' "$libdir")"])
AC_SUBST([PREFIX_TO_MAN], ["$(timem_way '${prefix}' "$mandir")"])
])

# TIMEM_PRIVATE_DIRECTORY(NAME, DIRECTORY) defines NAME and BIN_TO_NAME for src/base/locate.c.
AC_DEFUN([TIMEM_PRIVATE_DIRECTORY], [
AC_DEFINE_UNQUOTED([$1], ["$(timem_expand "$2")"], [The directory as it was configured.])
AC_DEFINE_UNQUOTED([BIN_TO_$1], ["$(timem_way "$bindir" "$2")"], [The way there from bindir.])
])
