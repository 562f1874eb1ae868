/* Multiplicative hashing of a word, such as an address or an id. */
#ifndef TIMEM_BASE_HASH_H
#define TIMEM_BASE_HASH_H

#include <stdint.h>

/* A number of 1 to 64 bits. */
static inline uint64_t hash_word(uint64_t word, unsigned bits)
{
	return word * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

#endif
