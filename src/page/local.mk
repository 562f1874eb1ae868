# The HTML report, and what it shares with the trace.
libtimem_a_SOURCES += \
	src/page/page.c src/page/page.h \
	src/report/course.c src/report/course.h \
	src/report/lanes.c src/report/lanes.h \
	src/report/shorten.c src/report/shorten.h
