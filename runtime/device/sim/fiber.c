// A context is a stack pointer, below the callee-saved registers and the address to resume at.
#include "device/sim/fiber.h"

#include <string.h>

#define FUNCTION(name, code)                                                                       \
  __asm__(".pushsection .text\n"                                                                   \
          ".balign 16\n"                                                                           \
          ".globl " name "\n"                                                                      \
          ".hidden " name "\n"                                                                     \
          ".type " name ", %function\n" name ":\n" code ".size " name ", . - " name "\n"           \
          ".popsection\n")

#if defined(__x86_64__)

enum { SAVED_REGISTERS = 6 };

FUNCTION("fiber_switch", "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
                         "  mov %rsp, (%rdi)\n"
                         "  mov %rsi, %rsp\n"
                         "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
                         "  ret\n");

// The null return address above the function's both aligns the stack and ends backtraces.
void *fiber_create(char *top, void (*function)(void)) {
  void *frame[SAVED_REGISTERS + 2] = {[SAVED_REGISTERS] = (void *)function};
  return memcpy(top - sizeof frame, (const void *)frame, sizeof frame);
}

#elif defined(__aarch64__)

enum { SAVED_X19 = 0, SAVED_X30 = 11, SAVED_REGISTERS = 20 };

#define EACH_PAIR(op)                                                                              \
  "  " op " x19, x20, [sp]; " op " x21, x22, [sp, 16]; " op " x23, x24, [sp, 32]\n"                \
  "  " op " x25, x26, [sp, 48]; " op " x27, x28, [sp, 64]; " op " x29, x30, [sp, 80]\n"            \
  "  " op " d8, d9, [sp, 96]; " op " d10, d11, [sp, 112]\n"                                        \
  "  " op " d12, d13, [sp, 128]; " op " d14, d15, [sp, 144]\n"

// clang-format off
FUNCTION("fiber_switch", "  sub sp, sp, 160\n"
                         EACH_PAIR("stp")
                         "  mov x2, sp; str x2, [x0]\n"
                         "  mov sp, x1\n"
                         EACH_PAIR("ldp")
                         "  add sp, sp, 160\n"
                         "  ret\n");
// clang-format on

// A null return address ends backtraces. Branch protection lets x16 reach any function.
void fiber_start(void);
FUNCTION("fiber_start", "  mov x16, x19; mov x30, 0\n"
                        "  br x16\n");

void *fiber_create(char *top, void (*function)(void)) {
  void *frame[SAVED_REGISTERS] = {[SAVED_X19] = (void *)function,
                                  [SAVED_X30] = (void *)fiber_start};
  return memcpy(top - sizeof frame, (const void *)frame, sizeof frame);
}

#else
#error "Gangway's runtime supports x86-64 and AArch64"
#endif
