// How the runtime shares GPUs with the program's own CUDA code, on a mock of the driver.
// RUN: bash %S/Inputs/build-mock %t && cd %t
// RUN: gwcc -acc -I %root/runtime %s libcuda.so.1 -o contexts
// RUN: export LD_LIBRARY_PATH=%t MOCK_GPUS="90 90 90"
// RUN: for name in named initialised adopted kept per_thread reset reset_last forked waited; do \
// RUN:   ./contexts $name || exit; done
// RUN: env ACC_DEVICE_NUM=2 ./contexts environment
// RUN: not ./contexts reset_with_data 2>&1 | FileCheck %s --check-prefix=RESET
// RUN: not ./contexts used_after_fork 2>&1 | FileCheck %s --check-prefix=FORK
// RUN: env MOCK_SAYS_STOP=1 ./contexts late | FileCheck %s --check-prefix=LATE
// RUN: gwcc -acc -fPIC -shared -Dmain=run_test -I %root/runtime %s libcuda.so.1 -o libcontexts.so
// RUN: echo 'int run_test(int, char **); int main(int n, char **v) { return run_test(n, v); }' | \
// RUN:   clang -xc - -L. -lcontexts -o foreign -Wl,-rpath-link,.
// RUN: env MOCK_SAYS_STOP=1 ./foreign late | FileCheck %s --check-prefix=LATE
// RUN: env MOCK_GPUS="70 61" ./contexts on_cores
// RUN: env MOCK_OLD_DRIVER=1 ./contexts on_cores
// RUN: env MOCK_GPUS="70 80" ./contexts second
// RUN: not env MOCK_GPUS=70 ACC_DEVICE_TYPE=nvidia ./contexts second 2>&1 | FileCheck %s --check-prefix=OLD
// RUN: not env MOCK_GPUS="70 80" ACC_DEVICE_NUM=0 ./contexts second 2>&1 | FileCheck %s --check-prefix=OLD
// RUN: not env NV_ACC_CUDA_STACKSIZE=8x ./contexts kept 2>&1 | FileCheck %s --check-prefix=SIZE
// RUN: env NV_ACC_CUDA_STACKSIZE=8kb NV_ACC_CUDA_HEAPSIZE=67108864 ./contexts kept

// RESET: contexts.c:{{[0-9]+}}: error: GPU 0 cannot be used: the program reset it while it held data
// FORK: contexts.c:{{[0-9]+}}: error: GPU 0 cannot be used: this process was forked
// LATE: handler 7
// LATE-NEXT: destructor 7
// LATE-NEXT: the driver stops
// OLD: error: {{.*}}GPU 0 (Mock 0) is cc70, but {{.*}} was compiled for cc75 and later
// SIZE: error: NV_ACC_CUDA_STACKSIZE is '8x', but must be a size
#include "Inputs/mock_cuda.h"

#include <assert.h>
#include <openacc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int table[4] = {1, 2, 3, 4}, kept_value = 7, fetched;
#pragma acc declare copyin(table)

// Returns the GPU that it used.
static int round_trip(void) {
  int value = 5, copy[4] = {0};
#pragma acc enter data copyin(value) async(1)
  value = 0;
#pragma acc exit data copyout(value) async(1)
  acc_memcpy_from_device(copy, acc_deviceptr(table), sizeof table);
  assert(value == 5 && copy[3] == 4);
  return acc_get_device_num(acc_device_nvidia);
}

static void expect_only(int number) {
  assert(round_trip() == number && mock_gpu() == number);
  for (int i = 0; i < 3; i++)
    assert(mock_has_context(i) == (i == number));
}

static void named(void) {
  acc_set_device_type(acc_device_nvidia);
  assert(!strcmp(acc_get_property_string(0, acc_device_nvidia, acc_property_name), "Mock 0"));
  assert(acc_get_property(0, acc_device_nvidia, acc_property_memory) == 1 << 30);
  assert(!mock_has_context(0));
  acc_set_device_num(1, acc_device_nvidia);
  assert(acc_get_property(2, acc_device_nvidia, acc_property_free_memory) == 1 << 30);
  assert(mock_gpu() == 1);
  expect_only(1);
}

static void initialised(void) {
  acc_init(acc_device_nvidia);
  assert(mock_gpu() == 0);
  acc_set_device_num(2, acc_device_nvidia);
  expect_only(2);
  acc_set_device_num(0, acc_device_nvidia);
  assert(round_trip() == 0 && mock_has_context(2));
}

static void *follow(void *result) {
  *(int *)result = round_trip();
  return NULL;
}

static int in_thread(void *(*function)(void *)) {
  int result = -1;
  pthread_t thread;
  pthread_create(&thread, NULL, function, &result);
  pthread_join(thread, NULL);
  return result;
}

static void adopted(void) {
  assert(acc_get_device_type() == acc_device_nvidia);
  mock_set_gpu(1);
  expect_only(1);
  assert(in_thread(follow) == 1);
}

static void kept(void) {
  assert(round_trip() == 0);
  mock_set_gpu(2);
  assert(round_trip() == 0 && mock_gpu() == 2);
}

static void environment(void) {
  mock_set_gpu(1);
  assert(round_trip() == 2 && mock_gpu() == 1);
}

static void *choose_second(void *result) {
  mock_set_gpu(1);
  return follow(result);
}

static void per_thread(void) {
  assert(in_thread(choose_second) == 1);
  acc_set_device_num(2, acc_device_nvidia);
  assert(in_thread(choose_second) == 2);
}

static void reset(void) {
  acc_copyin(&kept_value, sizeof kept_value);
  acc_shutdown(acc_device_nvidia);
  cuDevicePrimaryCtxReset(0);
  expect_only(0);
  cuDevicePrimaryCtxReset(0);
  mock_set_gpu(0);
  expect_only(0);
}

static void reset_last(void) {
#pragma acc enter data copyin(kept_value) async(1)
#pragma acc update self(kept_value) async(1)
  cuDevicePrimaryCtxReset(0);
#pragma acc exit data delete(kept_value) async(2)
  assert(!mock_has_context(0));
}

static void reset_with_data(void) {
#pragma acc enter data copyin(kept_value)
  cuDevicePrimaryCtxReset(0);
#pragma acc exit data copyout(kept_value)
}

static int status_of_child(bool uses_gpu) {
#pragma acc enter data copyin(kept_value) async(1)
  if (!fork())
    exit(uses_gpu ? round_trip() : 0);
  int status;
  wait(&status);
  return status;
}

static void forked(void) {
  assert(status_of_child(false) == 0);
  expect_only(0);
}

static void used_after_fork(void) {
  exit(WEXITSTATUS(status_of_child(true)));
}

static void waited(void) {
#pragma acc enter data copyin(kept_value)
  kept_value = 0;
#pragma acc update self(kept_value) async(1)
  cuCtxSynchronize();
  assert(kept_value == 7);
  kept_value = 0;
#pragma acc exit data copyout(kept_value) async(2)
  cuCtxSynchronize();
  assert(kept_value == 7);
}

static void late_handler(void) {
#pragma acc wait(1)
  printf("handler %d\n", fetched);
}

__attribute__((destructor)) static void late_destructor(void) {
  if (!fetched)
    return;
  kept_value = 0;
#pragma acc exit data copyout(kept_value)
  printf("destructor %d\n", kept_value);
}

static void late(void) {
  atexit(late_handler);
  acc_memcpy_from_device_async(&fetched, acc_copyin(&kept_value, sizeof(int)), sizeof(int), 1);
}

static void on_cores(void) {
  assert(acc_get_device_type() == acc_device_multicore && !acc_get_num_devices(acc_device_nvidia));
  int sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < 5; i++)
    sum += i;
  assert(sum == 10);
}

static void second(void) {
  expect_only(1);
}

int main(int argc, char **argv) {
#define X(name) {#name, name}
  static const struct {
    const char *name;
    void (*run)(void);
  } tests[] = {X(named), X(initialised), X(adopted), X(kept), X(environment), X(per_thread),
               X(reset), X(reset_last), X(reset_with_data), X(forked), X(used_after_fork),
               X(waited), X(late), X(on_cores), X(second)};
  for (size_t i = 0; i < sizeof tests / sizeof *tests; i++)
    if (argc == 2 && !strcmp(argv[1], tests[i].name))
      return tests[i].run(), 0;
  return 2;
}
