// Calls that C++ cannot express. abi.h and observer.h declare them.

        .macro function name
        .globl \name
        .type \name, @function
\name:
        .cfi_startproc
        .endm

        .macro end name
        .cfi_endproc
        .size \name, . - \name
        .endm

        .text
// The callee returns to the site, whose `ret` comes back here. An unwinder instead sees the site's
// function just before its last pop, with CFA = rsp+16 or rbp+16, and so finds its return address
// one word higher. It takes rubbish for the registers which that function saves, so save them all.
        function cudatrace_call_from
        .irp register, rbp, rbx, r12, r13, r14, r15
        push %\register
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset %\register, 0
        .endr
        lea .Lunwinds_to(%rip), %rax
        push %rax                       // For alignment.
        .cfi_adjust_cfa_offset 8
        push %rax
        .cfi_adjust_cfa_offset 8
        lea .Lreturns_to(%rip), %rax
        push %rax
        .cfi_adjust_cfa_offset 8
        mov %rsp, %rbp
        push %r8
        .cfi_adjust_cfa_offset 8
        jmp *%rcx
        .cfi_adjust_cfa_offset -16
.Lreturns_to:
        pop %rcx
        .cfi_adjust_cfa_offset -8
        nop                             // Unwinders look up the byte before a return address.
.Lunwinds_to:
        pop %rcx
        .cfi_adjust_cfa_offset -8
        .irp register, r15, r14, r13, r12, rbx, rbp
        pop %\register
        .cfi_adjust_cfa_offset -8
        .cfi_restore %\register
        .endr
        ret
        end cudatrace_call_from

        function cudatrace_call_on_stack
        push %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov %rsp, %rbp
        .cfi_def_cfa_register %rbp
        mov %rdx, %rsp
        call *%rsi
        leave
        .cfi_def_cfa %rsp, 8
        ret
        end cudatrace_call_on_stack

        function cudatrace_has_shadow_stack
        xor %eax, %eax
        rdsspq %rax                     // Does nothing where shadow stacks are off or unknown.
        test %rax, %rax
        setnz %al
        ret
        end cudatrace_has_shadow_stack

        .section .note.GNU-stack, "", @progbits
