/* MD5 (RFC 1321), for the %m of output names. It names files and guards nothing. */
#ifndef TIMEM_BASE_MD5_H
#define TIMEM_BASE_MD5_H

#include "base/buf.h"

/* Adds the digest as 32 hexadecimal digits. */
void md5_hex(struct buf *out, const void *bytes, size_t len);

#endif
