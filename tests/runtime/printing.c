// The two halves of a GPU's printf, on a mock of the driver whose kernels are host threads.
// RUN: bash %S/Inputs/build-mock %t -DKERNEL %s && cd %t
// RUN: gwcc -acc=gpu %s -o printing
// RUN: env LD_LIBRARY_PATH=%t ./printing > lines
// RUN: test "$(sort -u lines | grep -cE '^thread [0-3] line [0-9]+ is [0-9.]+$')" = 120000
// RUN: grep -v '^thread' lines | FileCheck %s --strict-whitespace --match-full-lines
// RUN: tail -1 lines | grep last

// CHECK:first
// CHECK-NEXT:   -7|-1099511627776  |3.14|xyz|      ab|x|%|0x2c|+1.00e-300||12345678|wide|(null)|0x10
// CHECK-NEXT:last
#include <stdio.h>

#ifdef KERNEL
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define __nvvm_membar_sys() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define __nvvm_nanosleep(nanoseconds) usleep((nanoseconds) / 1000)
#include "devlib/nvptx/output.c"

void __assertfail(const char *condition, const char *file, unsigned line, const char *function,
                  size_t character_size) {
  __builtin_trap();
}

int cuModuleGetGlobal_v2(void **address, size_t *bytes, void *module, const char *name) {
  *address = &__gw_output;
  return strcmp(name, "__gw_output");
}

// Together they fill the ring several times.
static void *print_lines(void *thread) {
  for (int i = 0; i < 30000; i++)
    __gw_printf("thread %zu line %d is %g\n", (size_t)thread, i, i * 0.5);
  return NULL;
}

int cuLaunchKernel(void) {
  pthread_t threads[4];
  for (size_t i = 0; i < 4; i++)
    pthread_create(&threads[i], NULL, print_lines, (void *)i);
  for (int i = 0; i < 4; i++)
    pthread_join(threads[i], NULL);
  __gw_printf("%5d|%-*ld|%.*f|%.3s|%8s|%c|%%|%#hhx|%+.2e|%s|%s|%ls|%s|%p\n", -7, 16, -(1L << 40), 2,
              3.14159, (char[]){'x', 'y', 'z', '!'}, "ab", 'x', 300, 1e-300, "", "12345678", L"wide",
              NULL, (void *)16);
  return 0;
}
#else
int main(void) {
  puts("first");
#pragma acc serial
  printf("the mock runs its own kernel\n");
  puts("last");
}
#endif
