/* For arm64, without libc: executes exactly 2 * ROUNDS + 4 instructions. */
	.globl	_start
_start:
	ldr	x0, =ROUNDS
1:	subs	x0, x0, #1
	b.ne	1b
	mov	x0, #0
	mov	x8, #93		/* exit */
	svc	#0
