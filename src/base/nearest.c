#include "config.h"

#include "base/nearest.h"

#include <ctype.h>
#include <limits.h>

static bool alike(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The optimal string alignment distance. `b` must be shorter than NEAREST_SIZE. */
static size_t distance_between(const char *a, size_t a_len, const char *b, size_t b_len)
{
	size_t rows[3][NEAREST_SIZE];

	for (size_t j = 0; j <= b_len; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_len; i++) {
		size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *higher = rows[(i + 1) % 3];
		row[0] = i;
		for (size_t j = 1; j <= b_len; j++) {
			size_t cost = above[j - 1] + !alike(a[i - 1], b[j - 1]);
			cost = MIN(cost, MIN(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) &&
			    alike(a[i - 2], b[j - 1]))
				cost = MIN(cost, higher[j - 2] + 1);
			row[j] = cost;
		}
	}
	return rows[a_len % 3][b_len];
}

/* A lower bound of that, in far less time: the letters of the longer that the other lacks. */
static size_t least_distance(const char *a, size_t a_len, const char *b, size_t b_len)
{
	size_t unmatched[UCHAR_MAX + 1] = { 0 }, common = 0;

	for (size_t i = 0; i < a_len; i++)
		unmatched[tolower((unsigned char)a[i])]++;
	for (size_t j = 0; j < b_len; j++) {
		size_t *left = &unmatched[tolower((unsigned char)b[j])];
		common += *left > 0;
		*left -= *left > 0;
	}
	return MAX(a_len, b_len) - common;
}

void nearest_offer(struct nearest *nearest, const char *candidate)
{
	size_t typed_len = strlen(nearest->typed), len = strlen(candidate);
	size_t to_beat = *nearest->name ? nearest->distance : SIZE_MAX;

	if (len == 0 || len >= sizeof(nearest->name) ||
	    least_distance(nearest->typed, typed_len, candidate, len) >= to_beat)
		return;
	size_t distance = distance_between(nearest->typed, typed_len, candidate, len);
	if (distance < to_beat) {
		memcpy(nearest->name, candidate, len + 1);
		nearest->distance = distance;
	}
}

bool nearest_is_likely(const struct nearest *nearest)
{
	return *nearest->name && nearest->distance <= 1 + strlen(nearest->typed) / 4;
}
