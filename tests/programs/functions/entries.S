/*
 * Functions that start in each awkward way, and a main that checks what they return. Those named
 * moved_* can be patched, and those named kept_* cannot.
 */
.macro function name, alignment=16
	.balign	\alignment
	.type	\name, @function
\name:
.endm

.macro end name
	.size	\name, . - \name
.endm

.macro expect name, argument, result
	mov	$\argument, %edi
	lea	seven(%rip), %rsi
	call	\name
	cmp	$\result, %eax
	jne	wrong
.endm

	.text
function seven
	mov	$7, %eax
	ret
end seven

function moved_endbr
	endbr64
	lea	1(%rdi), %eax
	ret
end moved_endbr

function moved_operand
	cmpl	$5, five(%rip)
	sete	%al
	movzbl	%al, %eax
	ret
end moved_operand

function moved_branch
	test	%edi, %edi
	jz	1f
	inc	%edi
1:	lea	10(%rdi), %eax
	ret
end moved_branch

function moved_jump
	jmp	seven
end moved_jump

function moved_call
	push	%rax
	call	seven
	pop	%rcx
	ret
end moved_call

function moved_indirect_call
	sub	$8, %rsp
	call	*%rsi
	add	$8, %rsp
	ret
end moved_indirect_call

/* Its caller relies on the carry flag, and on every register, in both directions. */
function moved_flags
	cmc
	nopl	0(%rax, %rax)
	ret
end moved_flags

function kept_short
	mov	%edi, %eax
	ret
end kept_short

function neighbour, 1
	mov	$9, %eax
	ret
end neighbour

function kept_loop
	dec	%edi
	jg	kept_loop
	mov	%edi, %eax
	ret
end kept_loop

function kept_entered
	inc	%edi
.Lside_entry:
	lea	100(%rdi), %eax
	ret
end kept_entered

function kept_table
	xor	%eax, %eax
.Lagain:
	inc	%eax
	lea	.Ltable(%rip), %rcx
	movslq	(%rcx, %rdi, 4), %rdx
	add	%rcx, %rdx
	dec	%edi
	jmp	*%rdx
.Ldone:	ret
end kept_table

function kept_early_call
	push	%rax
	call	*%rsi
	pop	%rcx
	ret
end kept_early_call

function kept_loop_instruction
	mov	%edi, %ecx
	jrcxz	1f
	inc	%ecx
1:	mov	%ecx, %eax
	ret
end kept_loop_instruction

	.skip	1000, 0xcc
function far_away
	jmp	.Lside_entry
end far_away

	.globl	main
function main
	push	%rbx
	expect	moved_endbr, 1, 2
	expect	moved_operand, 0, 1
	expect	moved_branch, 0, 10
	expect	moved_branch, 1, 12
	expect	moved_jump, 0, 7
	expect	moved_call, 0, 7
	expect	moved_indirect_call, 0, 7
	expect	kept_short, 3, 3
	expect	neighbour, 0, 9
	expect	kept_loop, 5, 0
	expect	kept_entered, 1, 102
	expect	far_away, 1, 101
	expect	kept_table, 1, 2
	expect	kept_early_call, 0, 7
	expect	kept_loop_instruction, 1, 2
	.irp	register, %rax, %rcx, %rdx, %rsi, %rdi, %r8, %r9, %r10, %r11
	mov	$77, \register
	.endr
	stc
	call	moved_flags
	jc	wrong
	call	moved_flags
	jnc	wrong
	.irp	register, %rax, %rcx, %rdx, %rsi, %rdi, %r8, %r9, %r10, %r11
	cmp	$77, \register
	jne	wrong
	.endr
#ifdef MANY_CALLERS
	.rept	MANY_CALLERS
	expect	seven, 0, 7
	.endr
#endif
	xor	%eax, %eax
	pop	%rbx
	ret
wrong:	mov	$1, %eax
	pop	%rbx
	ret
end main

	.section .rodata
five:	.long	5
.Ltable:
	.long	.Ldone - .Ltable, .Lagain - .Ltable

	.section .note.GNU-stack, "", @progbits
