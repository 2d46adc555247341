// The thunks. Each passes every argument on untouched, and looks at the status that comes back.
//
// Between two CUDA calls a framework runs enough code to empty the first caches and TLBs, so a call
// costs what it touches. A successful call of a frequent function touches one page of our code and
// one of our data. Only a launch also runs a little C++, which the linker sorts to just before these.
#include "hooks/abi.h"
#include "hooks/x86_64/convention.h"

        .macro symbol name, type
        .globl \name
        .hidden \name
        .type \name, \type
\name:
        .endm

        .section .text.sorted.cudatrace_2, "ax", @progbits
// A route makes the call. There is one for each even count of stack words, which keeps the stack
// aligned, and it is entered past the saves of arguments that nobody asks for. r10 is the Thunk. r11
// must reach the target untouched, because in it a PLT made by mold tells the loader which slot to
// bind.
        .macro route words
        .balign 64, 0xcc
        .skip 64 - 30 - LAUNCH_MARK_SIZE, 0xcc  // What follows the saves begins a cache line.
        mov THUNK_THREAD_OFFSET(%r10), %rax     // A launch enters here. rax is free, as no CUDA
        mov %fs:THREAD_LAUNCH_MARK(%rax), %rax  // function takes a varying list.
        test %rax, %rax
        .byte 0x0f, 0x84                // jz, of one size wherever it stands
        .long cudatrace_thunk_entry_route - . - 4
        movb $1, (%rax)
cudatrace_thunk_route_\words:
        .pushsection .rodata.cudatrace_thunk_routes, "a"
        .long cudatrace_thunk_route_\words - cudatrace_thunk_code
        .popsection
        .cfi_startproc
        .cfi_personality 0x1b, cudatrace_thunk_unwound
        mov %r9, -32(%rsp)              // Their places in the ThunkFrame lie in the red zone.
        mov %r8, -40(%rsp)
        mov %rcx, -48(%rsp)
        mov %rdx, -56(%rsp)
        mov %rsi, -64(%rsp)
        mov %rdi, -72(%rsp)
        push %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        push %r10
        .cfi_def_cfa_offset 24
        mov THUNK_THREAD_OFFSET(%r10), %rbp
        pushq %fs:(%rbp)
        .cfi_def_cfa_offset 32
        sub $48, %rsp
        .cfi_def_cfa_offset 80
        mov %rsp, %fs:(%rbp)
        lea 64(%rsp), %rbp
        .cfi_def_cfa %rbp, 16
        .if \words
        sub $8 * \words, %rsp
        .endif
        .set word, 0                    // A wide load would wait for the caller's narrow stores.
        .rept \words / 2
        movq 16 + 8 * word(%rbp), %xmm8
        movhps 24 + 8 * word(%rbp), %xmm8
        movups %xmm8, 8 * word(%rsp)
        .set word, word + 2
        .endr
        call *(%r10)
        mov -8(%rbp), %rsi
        mov THUNK_THREAD_OFFSET(%rsi), %rdi
        mov -16(%rbp), %rcx
        mov %rcx, %fs:(%rdi)
        movzwl THUNK_ALWAYS_REPORT(%rsi), %ecx  // And THUNK_KEEPS, which follows it.
        or %fs:8(%rdi), %ecx
        or %eax, %ecx
        jnz cudatrace_thunk_tail
        add $64 + 8 * \words, %rsp      // `leave` would wait for the target to give rbp back.
        pop %rbp
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_endproc
        .type cudatrace_thunk_route_\words, @function
        .size cudatrace_thunk_route_\words, . - cudatrace_thunk_route_\words
        .endm

        .pushsection .rodata.cudatrace_thunk_routes, "a"
        .balign 4
        symbol cudatrace_thunk_routes, @object
        .popsection
        route 0                         // A short jump to the tail keeps it in one cache line.

// Where a route goes on when the call failed, or something is wanted of its success. rsi is the
// Thunk, and rdi its thread offset.
        symbol cudatrace_thunk_tail, @function
        .cfi_startproc
        .cfi_personality 0x1b, cudatrace_thunk_unwound
        .cfi_def_cfa %rbp, 16
        .cfi_offset %rbp, -16
        test %eax, %eax
        jnz .Lreport
        mov %fs:8(%rdi), %ecx           // From here on, ecx says whether to report in any case.
        or THUNK_ALWAYS_REPORT(%rsi), %cl
        cmpb $KEEPS_LAUNCH, THUNK_KEEPS(%rsi)
        jb .Lreport
        ja .Lkeep_answer
        push %rax
        push %rcx
        movzbl THUNK_KEPT_ARGUMENT(%rsi), %ecx
        mov cudatrace_kept(%rip), %rdx
        mov %fs:THREAD_LAUNCH_MARK(%rdi), %rsi
        lea -64(%rbp), %rdi
        call cudatrace_launched
        pop %rcx
        pop %rax
        cmpb $0, cudatrace_kept + KEPT_LAUNCHES_MUTED(%rip)
        je .Lreport
.Lnothing_new:
        test %ecx, %ecx
        jnz .Lreport
.Lreturn:
        .cfi_remember_state
        leave
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_restore_state
.Lreport:
        lea -64(%rbp), %rdi
        mov %rax, %rsi
        call cudatrace_thunk_returned
        jmp .Lreturn

.Lkeep_answer:
        movzbl THUNK_KEPT_ARGUMENT(%rsi), %edx
        mov -64(%rbp, %rdx, 8), %rdx
        lea cudatrace_kept(%rip), %rsi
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
        .size cudatrace_thunk_tail, . - cudatrace_thunk_tail

        .irp words, 2, 4, 6, 8, 10, 12, 14, 16
        route \words
        .endr
        .subsection 1                   // These are rare, and would crowd the first page.
// Shows the call to the observer, in a ThunkFrame where the route will build its own, and goes on by
// the route that saves every argument. No function that comes here takes a floating-point one.
        symbol cudatrace_thunk_entry_route, @function
        .cfi_startproc
        .irp register, rbp, r10, rax, r9, r8, rcx, rdx, rsi, rdi, r11, r10
        push %\register
        .cfi_adjust_cfa_offset 8
        .endr
        lea 16(%rsp), %rdi
        call cudatrace_thunk_entering
        .irp register, r10, r11, rdi, rsi, rdx, rcx, r8, r9
        pop %\register
        .cfi_adjust_cfa_offset -8
        .endr
        add $24, %rsp
        .cfi_def_cfa_offset 8
        push %rcx
        .cfi_def_cfa_offset 16
        mov THUNK_STACK_WORDS(%r10), %eax
        shr %eax
        lea cudatrace_thunk_routes(%rip), %rcx
        movslq (%rcx, %rax, 4), %rax
        lea cudatrace_thunk_code(%rip), %rcx
        add %rcx, %rax
        pop %rcx
        .cfi_def_cfa_offset 8
        notrack jmp *%rax
        .cfi_endproc
        .size cudatrace_thunk_entry_route, . - cudatrace_thunk_entry_route

        .irp words, 18, 20, 22, 24, 26, 28, MOST_STACK_WORDS
        route \words
        .endr
        .subsection 0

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

#include "hooks/thunk_data.inc"

        .section .note.GNU-stack, "", @progbits
