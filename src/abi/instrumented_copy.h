/*
 * A copy that timem-run has written needs one more library, which starts timem on it. One more
 * entry in its dynamic section has the address of timem's command line: words with their NULs, and
 * then an empty one.
 */
#ifndef TIMEM_ABI_INSTRUMENTED_COPY_H
#define TIMEM_ABI_INSTRUMENTED_COPY_H

#define COPY_LIBRARY "timem-start.so"
/* In the range for operating systems; the loader ignores a tag that it does not know. */
#define COPY_TAG 0x6074696d
/* Holds the path of the copy for which timem has been started. */
#define COPY_VARIABLE "TIMEM_COPY"

#endif
