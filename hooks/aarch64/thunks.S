// The thunks. Each passes every argument on untouched, and looks at the status that comes back.
//
// x9 is the Thunk. x16 must reach the target untouched, because in it a PLT tells the loader which
// slot to bind. So must x8, which says where a large result goes.
#include "hooks/abi.h"
#include "hooks/aarch64/macros.inc"

// From the stack pointer, once the ThunkFrame is built. Its last two words are the frame record.
#define FRAME_OUTER 64
#define FRAME_RECORD 80

        .macro route name
        .hidden \name
        function \name
        .cfi_personality 0x1b, cudatrace_thunk_unwound
        .endm

// Leaves the address of this thread's ThreadCalls in x10.
        .macro thread_calls
        mrs x10, tpidr_el0
        ldr x11, [x9, THUNK_THREAD_OFFSET]
        add x10, x10, x11
        .endm

        .macro build_frame
        enter
        sub sp, sp, FRAME_RECORD
        arguments stp
        str x9, [sp, FRAME_OUTER + 8]
        .endm

        .section .text.sorted.cudatrace_2, "ax", %progbits
        .balign 64
// Another thread may just have made this thunk. A branch does not keep the loads after it behind the
// caller's load of its slot, so without the barrier they could find the Thunk still empty.
        .type dispatch, %function
dispatch:
        .cfi_startproc
        dmb ishld
        ldr x17, [x9, THUNK_ROUTE]
        br x17
        end dispatch

        route cudatrace_thunk_launch_route
        thread_calls
        ldr x11, [x10, THREAD_LAUNCH_MARK]
        cbz x11, cudatrace_thunk_entry_route
        mov w12, 1
        strb w12, [x11]
        b cudatrace_thunk_route
        end cudatrace_thunk_launch_route

// Shows the call to the observer first. No function that comes here takes a floating-point argument.
        route cudatrace_thunk_entry_route
        build_frame
        mov x0, sp
        stp x8, x16, [sp, -16]!
        bl cudatrace_thunk_entering
        ldp x8, x16, [sp], 16
        arguments ldp
        ldr x9, [sp, FRAME_OUTER + 8]
        b .Lcall
        end cudatrace_thunk_entry_route

        route cudatrace_thunk_route
        build_frame
.Lcall:
        thread_calls
        ldr x11, [x10]
        str x11, [sp, FRAME_OUTER]
        mov x11, sp
        str x11, [x10]
        ldr w11, [x9, THUNK_STACK_WORDS]  // As x86-64 counts them, with two registers fewer.
        b 2f
1:      add x12, x29, x11, lsl 3
        ldp x12, x13, [x12]
        stp x12, x13, [sp, -16]!
2:      subs x11, x11, 2
        b.gt 1b
        ldr x17, [x9]
        blr x17

        sub sp, x29, FRAME_RECORD
        ldp x12, x9, [sp, FRAME_OUTER]
        thread_calls
        str x12, [x10]
        cbnz w0, .Lreport
        ldr w2, [x10, 8]                // From here on, w2 says whether to report in any case.
        ldrb w11, [x9, THUNK_ALWAYS_REPORT]
        orr w2, w2, w11
        ldrb w11, [x9, THUNK_KEEPS]
        cbnz w11, .Lkeep
.Lnothing_new:
        cbnz w2, .Lreport
.Lreturn:
        .cfi_remember_state
        leave
        ret
        .cfi_restore_state
.Lreport:
        mov x1, x0
        mov x0, sp
        bl cudatrace_thunk_returned
        b .Lreturn

.Lkeep:
        ldrb w3, [x9, THUNK_KEPT_ARGUMENT]
        cmp w11, KEEPS_LAUNCH
        b.ne .Lkeep_answer
        stp x0, x2, [sp, -16]!
        add x0, sp, 16
        ldr x1, [x10, THREAD_LAUNCH_MARK]
        adrp x2, cudatrace_kept
        ldr x2, [x2, :lo12:cudatrace_kept]
        bl cudatrace_launched
        ldp x0, x2, [sp], 16
        adrp x11, cudatrace_kept + KEPT_LAUNCHES_MUTED
        ldrb w11, [x11, :lo12:cudatrace_kept + KEPT_LAUNCHES_MUTED]
        cbz w11, .Lreport
        b .Lnothing_new

.Lkeep_answer:
        ldr x11, [sp]
        cbz x11, .Lreport
        ldr x11, [x11]
        ldr x12, [sp, x3, lsl 3]
        ldr x13, .Lmixer                // The question and its answer become one word.
        madd x12, x12, x13, x11
        mul x12, x12, x13
        adrp x13, cudatrace_kept + KEPT_ANSWERS
        add x13, x13, :lo12:cudatrace_kept + KEPT_ANSWERS
        lsr x14, x12, 60
        ldr x11, [x13, x14, lsl 3]
        cmp x11, x12
        b.eq .Lnothing_new
        str x12, [x13, x14, lsl 3]
        b .Lreport
        end cudatrace_thunk_route
        .balign 8
.Lmixer:
        .quad ADDRESS_MIXER

        .balign 64
        .globl cudatrace_thunk_code
        .hidden cudatrace_thunk_code
        .type cudatrace_thunk_code, %function
cudatrace_thunk_code:
        .cfi_startproc
        .set index, 0
        .rept THUNK_COUNT
        bti c
        adrp x9, cudatrace_thunks + index * THUNK_SIZE
        add x9, x9, :lo12:cudatrace_thunks + index * THUNK_SIZE
        b dispatch
        .set index, index + 1
        .endr
        end cudatrace_thunk_code

#include "hooks/thunk_data.inc"
