// The thunks. Each passes every argument on untouched, and looks at the status that comes back.
//
// Between two CUDA calls a framework runs enough code to empty the first caches and TLBs, so a call
// costs what it touches. A successful call of a frequent function touches one page of our code and
// one of our data, and no C++.
#include "hooks/x86_64/abi.h"

        .macro symbol name, type
        .globl \name
        .hidden \name
        .type \name, \type
\name:
        .endm

        .section .text.cudatrace_thunks, "ax", @progbits
        .balign 4096
// The route that serves any call. r10 is the Thunk. r11 must reach the target untouched, because in
// it a PLT made by mold tells the loader which slot to bind.
        symbol cudatrace_thunk, @function
        .cfi_startproc
        .cfi_personality 0x1b, cudatrace_thunk_unwound
        push %rbp                       // These pushes make a ThunkFrame.
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov %rsp, %rbp
        .cfi_def_cfa_register %rbp
        push %r10
        mov THUNK_THREAD_OFFSET(%r10), %r10
        pushq %fs:(%r10)
        push %r9
        push %r8
        push %rcx
        push %rdx
        push %rsi
        push %rdi
        mov %rsp, %fs:(%r10)
        mov -8(%rbp), %r10
        cmpl $0, THUNK_STACK_WORDS(%r10)
        jnz .Lcopy_stack_arguments
.Lcall:
        call *(%r10)
        mov -8(%rbp), %r11
        mov THUNK_THREAD_OFFSET(%r11), %r10
        mov -16(%rbp), %rcx
        mov %rcx, %fs:(%r10)
        movzwl THUNK_ALWAYS_REPORT(%r11), %ecx  // And THUNK_KEEPS, which follows it.
        or %fs:8(%r10), %ecx
        or %eax, %ecx
        jnz .Lunusual
.Lreturn:
        .cfi_remember_state
        leave
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_restore_state

.Lcopy_stack_arguments:
        mov THUNK_STACK_WORDS(%r10), %r10d
.Lcopy_two:                             // The count is even, which keeps the stack aligned.
        pushq 8(%rbp, %r10, 8)
        pushq (%rbp, %r10, 8)
        sub $2, %r10d
        jnz .Lcopy_two
        mov -8(%rbp), %r10
        jmp .Lcall

.Lunusual:
        test %eax, %eax
        jnz .Lreport
        mov %fs:8(%r10), %ecx           // From here on, ecx says whether to report in any case.
        or THUNK_ALWAYS_REPORT(%r11), %cl
        movzbl THUNK_KEPT_ARGUMENT(%r11), %edx
        mov -64(%rbp, %rdx, 8), %rdx
        lea cudatrace_kept(%rip), %rsi
        cmpb $KEEPS_KERNEL, THUNK_KEEPS(%r11)
        jb .Lreport
        ja .Lkeep_answer
        mov KEPT_NEWEST_KERNEL(%rsi), %edi
        cmp %rdx, (%rsi, %rdi, 8)
        je .Lkernel_kept
        inc %edi                        // Two threads may take one place, which loses a suspect.
        and $KEPT_COUNT - 1, %edi
        mov %rdx, (%rsi, %rdi, 8)
        mov %edi, KEPT_NEWEST_KERNEL(%rsi)
.Lkernel_kept:
        cmpb $0, KEPT_LAUNCHES_MUTED(%rsi)
        jz .Lreport
.Lnothing_new:
        test %ecx, %ecx
        jz .Lreturn
.Lreport:
        lea -64(%rbp), %rdi
        mov %rax, %rsi
        call cudatrace_thunk_returned
        jmp .Lreturn

.Lkeep_answer:
        mov -64(%rbp), %rdi
        test %rdi, %rdi
        jz .Lreport
        movabs $ADDRESS_MIXER, %r8      // The question and its answer become one word.
        imul %r8, %rdx
        add (%rdi), %rdx
        imul %r8, %rdx
        mov %rdx, %rdi
        shr $60, %rdi
        cmp %rdx, KEPT_ANSWERS(%rsi, %rdi, 8)
        je .Lnothing_new
        mov %rdx, KEPT_ANSWERS(%rsi, %rdi, 8)
        jmp .Lreport
        .cfi_endproc
        .size cudatrace_thunk, . - cudatrace_thunk

// The routes of most calls: the target is bound, and its successes go unheard. There is one for
// each even count of stack words, entered past the saves of arguments that nobody asks for.
        .balign 64
        .skip 64 - 15, 0xcc             // What follows the saves begins a cache line.
        symbol cudatrace_lean_routes, @function
        .set words, 0
        .rept LEAN_STACK_WORDS / 2 + 1
        .cfi_startproc
        .cfi_personality 0x1b, cudatrace_thunk_unwound
        mov %rdx, -56(%rsp)             // Their places in the frame lie in the red zone.
        mov %rsi, -64(%rsp)
        mov %rdi, -72(%rsp)
        push %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov %rsp, %rbp
        .cfi_def_cfa_register %rbp
        push %r10
        mov THUNK_THREAD_OFFSET(%r10), %r11
        pushq %fs:(%r11)
        sub $48, %rsp
        mov %rsp, %fs:(%r11)
        .set word, words
        .rept words
        pushq 8 + 8 * word(%rbp)
        .set word, word - 1
        .endr
        call *(%r10)
        mov -8(%rbp), %r11
        mov THUNK_THREAD_OFFSET(%r11), %r10
        mov -16(%rbp), %rcx
        mov %rcx, %fs:(%r10)
        mov %fs:8(%r10), %ecx
        or %eax, %ecx
        jnz .Lreport
        leave
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_endproc
        .set words, words + 2
        .org cudatrace_lean_routes + words / 2 * LEAN_ROUTE_SIZE, 0xcc
        .endr
        .size cudatrace_lean_routes, . - cudatrace_lean_routes

        .balign 64
        symbol cudatrace_thunk_code, @function
        .cfi_startproc
        .set index, 0
        .rept THUNK_COUNT
        endbr64
        lea cudatrace_thunks + index * THUNK_SIZE(%rip), %r10
        notrack jmp *THUNK_ROUTE(%r10)
        .set index, index + 1
        .endr
        .cfi_endproc
        .size cudatrace_thunk_code, . - cudatrace_thunk_code

        .bss
        .balign 4096
        symbol cudatrace_kept, @object
        .zero KEPT_SIZE
        symbol cudatrace_thunks, @object
        .zero THUNK_COUNT * THUNK_SIZE

        .section .note.GNU-stack, "", @progbits
