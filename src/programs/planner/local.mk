if HAVE_LIBDW
pkglibexec_PROGRAMS += timem-planner
endif
timem_planner_CPPFLAGS = $(SYMBOLS_CPPFLAGS) $(ZYDIS_CPPFLAGS)
timem_planner_DEPENDENCIES = libsymbols.a libbase.a
timem_planner_LDADD = $(timem_planner_DEPENDENCIES) $(SYMBOLS_LIBS)
timem_planner_SOURCES = \
	src/programs/planner/libraries.c \
	src/programs/planner/main.c \
	src/programs/planner/patterns.c \
	src/programs/planner/plan.c

if CAN_PATCH
timem_planner_LDADD += $(ZYDIS_LIBS)
timem_planner_SOURCES += \
	src/programs/planner/code.c \
	src/programs/planner/patches.c \
	src/programs/planner/relocate.c
endif
