// What the runtime's unit tests share: directives and kernels written against the ABI, as the
// compiler would emit them, for the `sim` device.
#ifndef GANGWAY_TESTS_RUNTIME_H
#define GANGWAY_TESTS_RUNTIME_H

#include "gangway/abi.h"
#include "openacc.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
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

// A descriptor whose operands are all constants. Messages point into it, so all are kept.
enum { MAX_CLAUSES = 3 };
typedef struct Draft {
  GwConstruct header;
  GwClause clauses[MAX_CLAUSES];
  GwBound bounds[MAX_CLAUSES][3];
  int64_t constants[40];
  GwOperand kernel, argument;
  uint16_t sizes[3];
  char file[8], name[8];
  GwDirective *directive;
  struct Draft *previous;
} Draft;
static _Atomic(Draft *) last_draft;

#define LIST_OF(draft, member, count)                                                              \
  ((GwList){(uint32_t)((char *)&(draft)->member - (char *)(draft)), count})

static inline GwOperand constant(Draft *draft, int64_t value) {
  draft->constants[draft->header.constants.count] = value;
  return draft->header.clauses.count + draft->header.constants.count++;
}

static inline Draft *begin(GwDirectiveKind kind, int queue, uint32_t clause_count) {
  Draft *draft = malloc(sizeof *draft);
  *draft = (Draft){.sizes = {8, 8, 0}, .file = "test.c", .name = "a"};
  draft->previous = atomic_exchange(&last_draft, draft);
  draft->header = (GwConstruct){.kind = kind,
                                .flags = GW_AWAITED,
                                .file = offsetof(Draft, file),
                                .line = 10 + (int)kind,
                                .constants = LIST_OF(draft, constants, 0),
                                .clauses = LIST_OF(draft, clauses, clause_count)};
  draft->header.enabled = constant(draft, 1);
  draft->header.queue = constant(draft, queue);
  return draft;
}

static inline void bound(Draft *draft, int clause, int64_t lower, int64_t count, int64_t stride,
                         bool is_indirect) {
  draft->bounds[clause][draft->clauses[clause].bounds.count++] = (GwBound){
      constant(draft, lower), constant(draft, count), constant(draft, stride), is_indirect};
}

static inline void section(Draft *draft, int clause, uint32_t flags, int *base, int64_t lower,
                           int64_t count) {
  GwOperand address = constant(draft, (intptr_t)base);
  draft->clauses[clause] = (GwClause){.flags = flags,
                                      .name = offsetof(Draft, name),
                                      .base = address,
                                      .origin = address,
                                      .element_bytes = constant(draft, sizeof(int)),
                                      .pointer = constant(draft, 0),
                                      .bounds = LIST_OF(draft, bounds[clause], 0)};
  bound(draft, clause, lower, count, sizeof(int), false);
}

static inline GwDirective *enter(Draft *draft) {
  return draft->directive = __gw_open(NULL, &draft->header);
}

static inline void leave(const Draft *draft) {
  __gw_close(draft->directive, GW_AWAITED);
}

static inline void finish(Draft *draft) {
  __gw_run(NULL, &draft->header);
}

// Unless `argument` is set, the kernel takes the first clause's address.
static inline void add_launch(Draft *draft, GwKernel *kernel, int blocks, int lanes) {
  draft->kernel = constant(draft, (intptr_t)kernel);
  draft->header.kernels = LIST_OF(draft, kernel, 1);
  draft->header.launch = (GwLaunch){.flags = GW_LAUNCH_SYNCHRONIZES,
                                    .line = 5,
                                    .kernel = draft->kernel,
                                    .blocks = constant(draft, blocks),
                                    .lanes = constant(draft, lanes),
                                    .rows = constant(draft, 1),
                                    .shared_bytes = constant(draft, 1024),
                                    .scratch_bytes = constant(draft, 256),
                                    .arguments = LIST_OF(draft, argument, 1),
                                    .sizes = LIST_OF(draft, sizes, 3)};
}

// In an open directive, or with NULL as a construct of its own.
static inline void launch(GwDirective *directive, GwKernel *kernel, int blocks, int lanes,
                          void *data) {
  Draft *draft = begin(GW_PARALLEL_CONSTRUCT, SYNC, 0);
  draft->argument = constant(draft, (intptr_t)data);
  add_launch(draft, kernel, blocks, lanes);
  if (directive)
    __gw_launch(directive, &draft->header);
  else
    finish(draft);
}

// A parallel construct with one clause on `data[0:count]`.
static inline void run(GwKernel *kernel, int queue, uint32_t flags, int *data, int count,
                       int blocks, int lanes) {
  Draft *draft = begin(GW_PARALLEL_CONSTRUCT, queue, 1);
  section(draft, 0, flags, data, 0, count);
  add_launch(draft, kernel, blocks, lanes);
  finish(draft);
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
