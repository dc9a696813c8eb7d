// What the runtime's unit tests share: directives and kernels written against the ABI, as the
// compiler would emit them, for the `sim` device.
#ifndef GANGWAY_TESTS_RUNTIME_H
#define GANGWAY_TESTS_RUNTIME_H

#include "gangway/abi.h"
#include "openacc.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))
#define LOAD(place) (__gw_sim_load(&(place), sizeof(place), "kernel.c:7"), (place))
#define STORE(place, value)                                                                        \
  do {                                                                                             \
    __typeof__(place) stored = (value);                                                            \
    __gw_sim_store(&(place), sizeof(place), "kernel.c:8");                                         \
    (place) = stored;                                                                              \
  } while (0)
#define INTS(params) (*(int **)(params)[1])

enum { COPY = GW_TO | GW_FROM, SYNC = GW_ASYNC_SYNC };

static GwImage image = {
    .version = GW_ABI_VERSION, .devices = GW_FOR_SIM | GW_FOR_MULTICORE, .source = "test.c"};

static inline void start_sim(void) {
  setenv("ACC_DEVICE_TYPE", "sim", 1);
  setenv("GANGWAY_SIM_DEVICES", "2", 1);
  __gw_register(&image);
}

static inline GwDirective *begin(GwDirectiveKind kind, int queue) {
  return __gw_begin(kind, 1, queue, "test.c", 10 + (int)kind, "f");
}

static inline void section(GwDirective *directive, uint32_t flags, int *base, int lower,
                           int count) {
  __gw_clause(directive, flags, "a", base, sizeof(int), NULL);
  __gw_bound(directive, lower, count, sizeof(int), 0);
}

static inline void finish(GwDirective *directive) {
  __gw_enter(directive);
  __gw_end(directive);
}

static inline void launch(GwDirective *directive, GwKernel *kernel, int blocks, int lanes,
                          void *data) {
  void *params[] = {NULL, (void *)&data};
  __gw_launch(directive, kernel, 5, GW_LAUNCH_SYNCHRONIZES, blocks, lanes, 1, 1024, 256, params,
              (const uint16_t[]){8, 8, 0});
}

// A parallel construct with one clause on `data[0:count]`.
static inline void run(GwKernel *kernel, int queue, uint32_t flags, int *data, int count,
                       int blocks, int lanes) {
  GwDirective *directive = begin(GW_PARALLEL_CONSTRUCT, queue);
  section(directive, flags, data, 0, count);
  __gw_enter(directive);
  launch(directive, kernel, blocks, lanes, __gw_address(directive, 0));
  __gw_end(directive);
}

#define KERNEL(name)                                                                               \
  static void name##_entry(void **params);                                                         \
  static GwKernel name = {.image = &image, .symbol = #name, .code[GW_CODE_SIM] = name##_entry};    \
  static void name##_entry(void **params)

static inline int thread_index(void) {
  return __gw_block() * __gw_lanes() + __gw_lane();
}

// Runs `program` in a child, which must end with status 1 and print each of the words.
#define assert_fails(program, ...) expect_failure(program, (const char *[]){__VA_ARGS__, NULL})
static inline void expect_failure(void (*program)(void), const char *const *words) {
  int ends[2], status;
  char output[4096] = "";
  assert_int_equal(pipe(ends), 0);
  fflush(NULL);
  if (!fork()) {
    dup2(ends[1], STDERR_FILENO);
    program();
    _exit(0);
  }
  close(ends[1]);
  wait(&status);
  ssize_t length = read(ends[0], output, sizeof output - 1);
  close(ends[0]);
  assert_true(length > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 1);
  for (; *words; words++)
    if (!strstr(output, *words))
      fail_msg("no \"%s\" in: %s", *words, output);
}

#endif
