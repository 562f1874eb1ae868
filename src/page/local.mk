# The HTML report.
libtimem_a_SOURCES += src/page/page.c src/page/page.h
