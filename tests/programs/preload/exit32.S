/* A 32-bit x86 program that needs a loader but no libc. It exits with 7. */
	.globl _start
_start:
	movl $1, %eax
	movl $7, %ebx
	int $0x80

	.section .note.GNU-stack, "", @progbits
