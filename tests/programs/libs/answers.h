/*
 * What the simulated GPU libraries answer with. Each answer is the file $GPU_ANSWERS/DEVICE/NAME,
 * read anew for every call. It holds the value, or "status N", "abort", "hang", "exit" or
 * "print VALUE"; "gate" blocks until the file changes.
 */
#ifndef TIMEM_TESTS_ANSWERS_H
#define TIMEM_TESTS_ANSWERS_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ANSWER_SIZE 4096
#define ANSWER_MISSING (-1)

static inline int answer_peek(const char *device, const char *name, char text[ANSWER_SIZE])
{
	snprintf(text, ANSWER_SIZE, "%s/%s/%s", getenv("GPU_ANSWERS"), device, name);
	FILE *file = fopen(text, "re");

	if (!file)
		return ANSWER_MISSING;
	text[fread(text, 1, ANSWER_SIZE - 1, file)] = '\0';
	fclose(file);
	return 0;
}

/* Returns the status for the call, which is `if_missing` where there is no file. */
static inline int answer_text(const char *device, const char *name, char text[ANSWER_SIZE],
			      int if_missing)
{
	for (;; usleep(1000)) {
		if (answer_peek(device, name, text) == ANSWER_MISSING)
			return if_missing;
		if (strcmp(text, "gate") != 0)
			break;
	}
	if (strcmp(text, "abort") == 0)
		abort();
	if (strcmp(text, "exit") == 0)
		exit(3);
	while (strcmp(text, "hang") == 0)
		pause();
	if (strncmp(text, "print ", 6) == 0) {
		puts("noise from the library");
		fflush(stdout);
		fputs("noise from the library\n", stderr);
		memmove(text, text + 6, strlen(text + 6) + 1);
	}
	return strncmp(text, "status ", 7) == 0 ? (int)strtol(text + 7, NULL, 10) : 0;
}

static inline int answer_number(const char *device, const char *name, uint64_t *value,
				int if_missing)
{
	char text[ANSWER_SIZE];
	int status = answer_text(device, name, text, if_missing);

	*value = status == 0 ? strtoull(text, NULL, 0) : 0;
	return status;
}

#endif
