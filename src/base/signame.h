/* The names of signals, without their SIG. */
#ifndef TIMEM_BASE_SIGNAME_H
#define TIMEM_BASE_SIGNAME_H

struct signame {
	char text[24];
};

/* "KILL", "RTMIN+1"; the number itself if the signal has no name. */
struct signame signame_of(int number);

/* The signal that "15", "TERM" or "sigterm" means; -1 if none does. "0" gives 0. */
int signame_parse(const char *text);

#endif
