// A context is a stack pointer, below the callee-saved registers and the address to resume at.
#include "device/sim/fiber.h"

#include <string.h>

#ifndef __x86_64__
#error "Gangway's runtime supports x86-64 only"
#endif

enum { SAVED_REGISTERS = 6 };

__asm__(".pushsection .text\n"
        ".globl fiber_switch\n"
        ".hidden fiber_switch\n"
        ".type fiber_switch, @function\n"
        "fiber_switch:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n"
        ".size fiber_switch, . - fiber_switch\n"
        ".popsection\n");

// The null return address above the function's both aligns the stack and ends backtraces.
void *fiber_create(char *top, void (*function)(void)) {
  void *frame[SAVED_REGISTERS + 2] = {[SAVED_REGISTERS] = (void *)function};
  return memcpy(top - sizeof frame, (const void *)frame, sizeof frame);
}
