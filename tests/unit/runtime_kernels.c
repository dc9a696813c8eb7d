// Kernels on sim, with GANGWAY_CHECK, and gangs on the host's threads.
#include "Inputs/runtime.h"

#include <stdatomic.h>

enum { ALL_LANES = ~0u };

// A sum over the block: shuffles within each warp, then shared memory.
KERNEL(block_sum) {
  int value = LOAD(INTS(params)[thread_index()]), *partial = __gw_shared(), lane = __gw_lane();
  for (int distance = 16; distance; distance /= 2)
    value += __gw_shuffle(ALL_LANES, value, lane ^ distance);
  if (lane % 32)
    return;
  STORE(partial[lane / 32], value);
  __gw_barrier();
  if (lane == 0)
    STORE(INTS(params)[thread_index() + 1], LOAD(partial[0]) + LOAD(partial[1]) + LOAD(partial[2]));
}

// The halves of a warp synchronize apart, and a different number of times.
KERNEL(rotate_halves) {
  int lane = __gw_lane(), half = lane / 16, *data = INTS(params);
  for (int round = 0; round <= half; round++) {
    int value = LOAD(data[half * 16 + (lane + 1) % 16]);
    __gw_warp_barrier(0xffffu << half * 16);
    STORE(data[lane], value);
    __gw_warp_barrier(0xffffu << half * 16);
  }
}

TEST(threads_synchronize) {
  int data[192];
  for (int i = 0; i < 192; i++)
    data[i] = i;
  run(&rotate_halves, SYNC, COPY, data, 32, 1, 32);
  assert_true(data[0] == 1 && data[15] == 0 && data[16] == 18 && data[31] == 17);
  run(&block_sum, SYNC, COPY, data, 192, 2, 96);
  assert_true(data[1] == 95 * 96 / 2 && data[97] == 95 * 96 / 2 + 96 * 96);
}

static int counter = 5;
static void *counter_slot;
static const GwGlobal counter_global = {"counter",
                                        &counter,
                                        sizeof counter,
                                        GW_GLOBAL_WRITTEN,
                                        {[GW_CODE_SIM] = (void *)&counter_slot}};

KERNEL(count) {
  (void)params;
  STORE(*(int *)counter_slot, LOAD(*(int *)counter_slot) + 1);
}

TEST(globals_follow_the_present_table) {
  count.globals = (const GwGlobal *[]){&counter_global};
  count.global_count = 1;
  launch(NULL, &count, 1, 1, NULL);
  assert_int_equal(counter, 6);
  Draft *declaration = begin(GW_DECLARE_GLOBAL, SYNC, 1);
  section(declaration, 0, GW_TO, &counter, 0, 1);
  finish(declaration);
  launch(NULL, &count, 1, 1, NULL);
  acc_delete_finalize(&counter, sizeof counter);
  assert_int_equal(counter, 6);
  acc_update_self(&counter, sizeof counter);
  assert_int_equal(counter, 7);
}

KERNEL(twice) {
  STORE(INTS(params)[thread_index()], 2 * LOAD(INTS(params)[thread_index()]));
}

KERNEL(shift) {
  STORE(INTS(params)[thread_index()], LOAD(INTS(params)[thread_index() + 1]));
}

KERNEL(set_flag) {
  STORE(INTS(params)[0], 7);
}

KERNEL(mismatched) {
  (void)params;
  if (__gw_lane())
    __gw_barrier();
  else
    __gw_warp_barrier(ALL_LANES);
}

static int data[8] = {1, 2, 3, 4, 5, 6, 7, 8};

static void follow_host_pointer(void) {
  GwDirective *directive = enter(begin(GW_PARALLEL_CONSTRUCT, SYNC, 0));
  launch(directive, &twice, 1, 1, __gw_device_pointer(directive, data, "p", 1));
}

static void run_off_section(void) {
  run(&twice, SYNC, COPY, data, 4, 1, 5);
}

static void read_unwritten(void) {
  run(&twice, SYNC, GW_FROM, data, 8, 1, 8);
}

static void read_stale(void) {
  Draft *directive = begin(GW_ENTER_DATA, SYNC, 1);
  section(directive, 0, GW_TO, data, 0, 8);
  finish(directive);
  data[3] = 0;
  run(&twice, SYNC, COPY, data, 8, 1, 8);
}

static void race(void) {
  run(&shift, SYNC, COPY, data, 8, 1, 7);
}

static void deadlock(void) {
  launch(NULL, &mismatched, 1, 2, NULL);
}

TEST(faults_are_named) {
  assert_fails(follow_host_pointer, "kernel.c:7: error: kernel twice (test.c:5)", "host memory",
               "'p'");
  assert_fails(run_off_section, "offset 16 of 'a' (16 bytes, from test.c:10)");
  assert_fails(read_unwritten, "offset 0 of 'a'", "nothing has written");
  assert_fails(read_stale, "offset 12 of 'a'", "the host has changed");
  assert_fails(race, "kernel.c:8: error", "another iteration reads at kernel.c:7");
  assert_fails(deadlock, "different barriers");
}

TEST(equal_writes_do_not_conflict) {
  int flag = 0;
  run(&set_flag, SYNC, COPY, &flag, 1, 4, 4);
  assert_int_equal(flag, 7);
}

static void mark_gang(int64_t gang, int64_t gangs, void *marks) {
  if (gang < gangs && acc_on_device(acc_device_multicore))
    *(atomic_long *)marks += 1L << gang;
}

TEST(each_gang_runs_once) {
  setenv("ACC_NUM_CORES", "3", 1);
  acc_set_device_type(acc_device_multicore);
  for (int round = 0; round < 200; round++) {
    atomic_long marks = 0;
    int gangs = round % 10;
    __gw_run_gangs(mark_gang, gangs, &marks, "test.c", 1, "f");
    assert_int_equal(marks, (1 << (gangs ? gangs : 3)) - 1);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(threads_synchronize), cmocka_unit_test(globals_follow_the_present_table),
      cmocka_unit_test(faults_are_named),    cmocka_unit_test(equal_writes_do_not_conflict),
      cmocka_unit_test(each_gang_runs_once),
  };
  setenv("GANGWAY_CHECK", "1", 1);
  start_sim();
  return cmocka_run_group_tests(tests, NULL, NULL);
}
