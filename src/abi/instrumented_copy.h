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
/*
 * "PID:PATH", of a timem and of the copy for which it was started. That timem's command changes the
 * first character to '-', so that its descendants do not take themselves for the command.
 */
#define COPY_VARIABLE "TIMEM_COPY"

#endif
