/*
 * timem-mpi --gather=mpi: how the mpi module and its rank's timem-mpi talk inside MPI_Finalize.
 *
 * The variable names an abstract Unix stream socket, without its leading NUL. Every message is a
 * uint64_t length and that many bytes.
 *
 *  1. The module connects, which asks for the rank's record as of this moment.
 *  2. timem-mpi sends it. An empty message means "do not gather".
 *  3. The module gathers all records to rank 0, which sends each back, its own too.
 *  4. On success every rank sends an empty message. Closing without one means that the gather
 *     failed, and that the records must travel by files after all.
 */
#ifndef TIMEM_ABI_FINALIZE_H
#define TIMEM_ABI_FINALIZE_H

#define FINALIZE_VARIABLE "TIMEM_GATHER_SOCKET"

/* How long timem-mpi waits for the module's next bytes. The module's own timeout is shorter. */
#define FINALIZE_TIMEOUT_S 60
#define FINALIZE_LONGEST_MESSAGE (256 << 20)

#endif
