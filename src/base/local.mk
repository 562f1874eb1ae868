noinst_LIBRARIES += libbase.a
libbase_a_SOURCES = \
	src/base/buf.c \
	src/base/calendar.c \
	src/base/cpuset.c \
	src/base/error.c \
	src/base/event_name.c \
	src/base/file.c \
	src/base/generic_events.c \
	src/base/json.c \
	src/base/locate.c \
	src/base/md5.c \
	src/base/message.c \
	src/base/nearest.c \
	src/base/proc.c \
	src/base/quote.c \
	src/base/scan.c \
	src/base/segment.c \
	src/base/shorten.c \
	src/base/signame.c \
	src/base/stack.c \
	src/base/units.c \
	src/base/words.c
