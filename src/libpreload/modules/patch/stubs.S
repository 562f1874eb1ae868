/* stubs.h explains these. */
#include "libpreload/modules/patch/stubs.h"

#define DW_CFA_def_cfa_expression 0x0f
#define DW_CFA_val_expression 0x16
#define DW_OP_deref 0x06
#define DW_OP_const1s 0x09
#define DW_OP_dup 0x12
#define DW_OP_and 0x1a
#define DW_OP_minus 0x1c
#define DW_OP_plus 0x22
#define DW_OP_plus_uconst 0x23
#define DW_OP_shl 0x24
#define DW_OP_ge 0x2a
#define DW_OP_lit(n) (0x30 + n)
#define DW_OP_breg(n) (0x70 + n)
#define DW_OP_deref_size 0x94
#define RSP 7
#define RIP 16

/* Offsets in a stub: of its push's displacement, and of the instruction after that push. */
#define DISPLACEMENT 6
#define AFTER_PUSH 10

#define SAVED_SIZE 88

.macro save register
	push	\register
	.cfi_adjust_cfa_offset 8
.endm

.macro restore register
	pop	\register
	.cfi_adjust_cfa_offset -8
.endm

/*
 * All that C code may change, and the flags. A caller that knows its callee, as with gcc's -fipa-ra
 * or in assembly, may rely on any of them. The hooks themselves leave the vector registers alone.
 */
.macro save_all
	save	%rax
	lahf
	seto	%al
	.irp register, %rax, %rcx, %rdx, %rsi, %rdi, %r8, %r9, %r10, %r11, %rbp
	save	\register
	.endr
	.cfi_rel_offset %rbp, 0
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	and	$-16, %rsp
.endm

.macro restore_all
	mov	%rbp, %rsp
	.cfi_def_cfa_register %rsp
	restore	%rbp
	.cfi_restore %rbp
	.irp register, %r11, %r10, %r9, %r8, %rdi, %rsi, %rdx, %rcx, %rax
	restore	\register
	.endr
	add	$127, %al
	sahf
	restore	%rax
.endm

.macro begin name
	.globl	\name
	.hidden	\name
	.type	\name, @function
	.balign	16
\name:
	.cfi_startproc
.endm

.macro end name
	.cfi_endproc
	.size	\name, . - \name
.endm

	.text

/* What lies just below the stack pointer is safe from signals, being in the red zone. */
begin stubs_entry
	.cfi_adjust_cfa_offset 8
	save_all
	lea	SAVED_SIZE(%rbp), %rdi
	call	stubs_on_entry
	test	%rax, %rax
	jz	1f
	.cfi_remember_state
	mov	%rax, SAVED_SIZE + 8(%rbp)
	.cfi_undefined %rip
	restore_all
	lea	16(%rsp), %rsp
	jmp	*-8(%rsp)
1:	.cfi_restore_state
	restore_all
	lea	8(%rsp), %rsp
	.cfi_adjust_cfa_offset -8
	jmp	*-8(%rsp)
end stubs_entry

begin stubs_exit
	save_all
	lea	SAVED_SIZE(%rbp), %rdi
	call	stubs_on_return
	restore_all
	ret
end stubs_exit

/*
 * A stub has no frame, so its frame address equals its callee's. libgcc tells frames apart by that
 * address, unless one is marked as a signal's. An unwinder takes the address that a signal frame
 * gives for the next instruction's, and not for one after a call, so it is given one less. A
 * personality routine could tell when an exception passes, but makes LLVM's libunwind abort.
 */
begin stubs_pool
	.cfi_signal_frame
	.cfi_escape DW_CFA_def_cfa_expression, 11, DW_OP_breg(RSP), 0, DW_OP_breg(RIP), 0, \
		DW_OP_lit(15), DW_OP_and, DW_OP_lit(AFTER_PUSH), DW_OP_ge, DW_OP_lit(3), DW_OP_shl, \
		DW_OP_plus
	.cfi_escape DW_CFA_val_expression, RIP, 16, DW_OP_breg(RIP), 0, DW_OP_const1s, -STUB_SIZE, \
		DW_OP_and, DW_OP_plus_uconst, DISPLACEMENT, DW_OP_dup, DW_OP_deref_size, 4, \
		DW_OP_plus, DW_OP_plus_uconst, AFTER_PUSH - DISPLACEMENT, DW_OP_deref, DW_OP_lit(1), \
		DW_OP_minus
	.set	.Lindex, 0
	.rept	STUB_COUNT
	call	*-16(%rsp)
	push	stubs_return_addresses + 8 * .Lindex(%rip)
	.byte	0xe9 /* jmp, in its long form */
	.long	stubs_exit - . - 4
	int3
	.set	.Lindex, .Lindex + 1
	.endr
end stubs_pool

	.bss
	.globl	stubs_return_addresses
	.hidden	stubs_return_addresses
	.balign	8
stubs_return_addresses:
	.zero	8 * STUB_COUNT

	.section .note.GNU-stack, "", @progbits
