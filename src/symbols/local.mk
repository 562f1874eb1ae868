SYMBOLS_CPPFLAGS = $(AM_CPPFLAGS) $(LIBDW_CPPFLAGS) $(LIBIBERTY_CPPFLAGS)
SYMBOLS_LIBS = $(LIBDW_LIBS) $(LIBIBERTY_LIBS)

if HAVE_LIBDW
noinst_LIBRARIES += libsymbols.a
endif
libsymbols_a_CPPFLAGS = $(SYMBOLS_CPPFLAGS)
libsymbols_a_SOURCES = \
	src/symbols/demangle.c \
	src/symbols/elf_file.c \
	src/symbols/source_lines.c \
	src/symbols/symbol_table.c
