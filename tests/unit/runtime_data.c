// The present table, data clauses and queues.
#include "Inputs/runtime.h"

#include <malloc.h>
#include <pthread.h>

#if !__GLIBC_PREREQ(2, 33)
#define mallinfo2 mallinfo
#endif

KERNEL(increment) {
  STORE(INTS(params)[thread_index()], LOAD(INTS(params)[thread_index()]) + 1);
}

static int on_device(const int *host) {
  int value;
  acc_memcpy_from_device(&value, acc_deviceptr((void *)host), sizeof value);
  return value;
}

static void *pointer_on_device(const void *host) {
  void *value;
  acc_memcpy_from_device((void *)&value, acc_deviceptr((void *)host), sizeof value);
  return value;
}

TEST(both_counts_keep_data) {
  int a[4] = {0};
  acc_copyin(a, sizeof a);
  acc_copyin(a, sizeof a);
  Draft *region = begin(GW_DATA_CONSTRUCT, SYNC, 1);
  section(region, 0, COPY, a, 0, 4);
  enter(region);
  run(&increment, SYNC, COPY, a, 4, 1, 4);
  acc_copyout_finalize(a, sizeof a);
  assert_true(acc_is_present(a, sizeof a) && a[3] == 0);
  leave(region);
  assert_true(!acc_is_present(a, sizeof a) && a[3] == 1);
}

TEST(clauses_act_together) {
  int a[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  Draft *region = begin(GW_PARALLEL_CONSTRUCT, SYNC, 3);
  section(region, 0, GW_PRESENT, a, 1, 2);
  section(region, 1, GW_FROM, a, 2, 6);
  section(region, 2, GW_TO, a, 0, 8);
  enter(region);
  assert_ptr_equal(__gw_address(region->directive, 0), __gw_address(region->directive, 1));
  launch(region->directive, &increment, 1, 8, __gw_address(region->directive, 2));
  leave(region);
  assert_memory_equal(a, ((int[]){1, 2, 4, 5, 6, 7, 8, 9}), sizeof a);
  assert_false(acc_is_present(a, 1));
}

TEST(pointer_before_a_section_translates) {
  int a[100];
  Draft *region = begin(GW_DATA_CONSTRUCT, SYNC, 1);
  section(region, 0, 0, a, 50, 10);
  enter(region);
  int *device = acc_deviceptr(a + 50);
  assert_ptr_equal(__gw_device_pointer(NULL, a, "a", 1), (uintptr_t)device - 50 * sizeof(int));
  assert_ptr_equal(__gw_device_pointer(NULL, a + 60, "end", 0), device + 10);
  assert_ptr_equal(__gw_device_pointer(NULL, a + 60, "next", 1), a + 60);
  assert_ptr_equal(acc_hostptr(device + 1), a + 51);
  leave(region);
}

TEST(only_the_section_is_copied) {
  int a[3][4][5] = {0};
  acc_copyin(a, sizeof a);
  run(&increment, SYNC, GW_PRESENT, a[0][0], 60, 1, 60);
  Draft *update = begin(GW_UPDATE, SYNC, 1);
  section(update, 0, GW_FROM, a[0][0], 1, 2);
  bound(update, 0, 2, 2, sizeof a[0][0], 0);
  bound(update, 0, 0, 3, sizeof a[0], 0);
  finish(update);
  for (int i = 0; i < 60; i++)
    assert_int_equal(a[i / 20][i / 5 % 4][i % 5], i / 5 % 4 >= 2 && (i % 5 == 1 || i % 5 == 2));
  acc_delete(a, sizeof a);
}

TEST(rows_are_attached) {
  int first[2] = {1, 2}, second[2] = {3, 4}, *rows[2] = {second, first};
  Draft *region = begin(GW_DATA_CONSTRUCT, SYNC, 1);
  section(region, 0, COPY, (int *)rows, 0, 2);
  bound(region, 0, 0, 2, sizeof(int *), 1);
  enter(region);
  assert_ptr_equal(pointer_on_device((const void *)&rows[1]), acc_deviceptr(first));
  run(&increment, SYNC, GW_PRESENT, second, 2, 1, 2);
  leave(region);
  assert_true(rows[0] == second && second[1] == 5 && !acc_is_present(first, 1));
}

TEST(copies_spare_attached_pointers) {
  int data[2] = {0};
  struct {
    int before, *pointer, after;
  } record = {1, data, 2};
  acc_copyin(&record, sizeof record);
  void *device = acc_copyin(data, sizeof data);
  acc_attach((void **)&record.pointer);
  acc_attach((void **)&record.pointer);
  record.after = 3;
  acc_update_device(&record, sizeof record);
  acc_update_self(&record, sizeof record);
  acc_detach((void **)&record.pointer);
  assert_true(record.pointer == data && on_device(&record.after) == 3);
  assert_ptr_equal(pointer_on_device((const void *)&record.pointer), device);
  acc_detach((void **)&record.pointer);
  assert_ptr_equal(pointer_on_device((const void *)&record.pointer), data);
  acc_delete(data, sizeof data);
  acc_delete(&record, sizeof record);
}

TEST(struct_present_in_pieces) {
  int members[3] = {1, 2, 3};
  acc_copyin(&members[1], sizeof(int));
  members[1] = 0;
  run(&increment, SYNC, COPY | GW_IMPLICIT | GW_RECORD, members, 3, 1, 3);
  assert_memory_equal(members, ((int[]){2, 0, 4}), sizeof members);
  acc_copyout(&members[1], sizeof(int));
  assert_int_equal(members[1], 3);
}

TEST(constants_are_not_copied_back) {
  static const int table[2] = {1, 2};
  acc_copyin((void *)table, sizeof table);
  acc_copyout((void *)table, sizeof table);
  assert_false(acc_is_present((void *)table, 1));
}

TEST(queues_wait_for_a_wait) {
  int a[2] = {0}, b[2] = {0};
  run(&increment, 1, COPY, a, 2, 1, 2);
  run(&increment, 2, COPY, b, 2, 1, 2);
  acc_wait_async(1, 3);
  assert_true(a[0] == 0 && b[0] == 0);
  acc_wait(3);
  assert_true(a[0] == 1 && b[0] == 0);
  // This upload must see what the queue has yet to download.
  run(&increment, 2, COPY, b, 2, 1, 2);
  acc_wait_all();
  assert_int_equal(b[1], 2);
}

TEST(synchronous_work_follows_the_queues) {
  int a[2] = {0};
  acc_copyin(a, sizeof a);
  run(&increment, 1, GW_PRESENT, a, 2, 1, 2);
  acc_copyout(a, sizeof a);
  assert_int_equal(a[1], 1);
}

TEST(devices_have_their_own_tables) {
  int a = 1, b = 0;
  acc_copyin(&a, sizeof a);
  acc_set_device_num(1, acc_device_not_host);
  assert_false(acc_is_present(&a, sizeof a));
  acc_create(&b, sizeof b);
  acc_memcpy_d2d(&b, &a, sizeof a, 1, 0);
  assert_int_equal(on_device(&b), 1);
  acc_shutdown(acc_device_not_host);
  assert_false(acc_is_present(&b, sizeof b));
  acc_set_device_num(0, acc_device_not_host);
}

// A model of the table: which of many words are mapped, and how often.
TEST(many_mappings_match_a_model) {
  enum { COUNT = 100000 };
  static int words[COUNT], counts[COUNT];
  unsigned seed = 1;
  for (int step = 0; step < 4 * COUNT; step++) {
    int i = step < COUNT ? step : rand_r(&seed) % COUNT;
    assert_int_equal(acc_is_present(&words[i], sizeof(int)), counts[i] > 0);
    if (step < COUNT || rand_r(&seed) % 2) {
      acc_create(&words[i], sizeof(int));
      counts[i]++;
    } else {
      acc_delete(&words[i], sizeof(int));
      counts[i] -= counts[i] > 0;
    }
  }
  acc_shutdown(acc_device_current);
}

TEST(a_million_cycles_leak_nothing) {
  int a[4] = {0};
  size_t device_bytes = acc_get_property(0, acc_device_current, acc_property_free_memory);
  size_t host_bytes = mallinfo2().uordblks;
  for (int i = 0; i < 1000000; i++) {
    acc_copyin(a, sizeof a);
    acc_copyout(a, sizeof a);
  }
  assert_int_equal(acc_get_property(0, acc_device_current, acc_property_free_memory), device_bytes);
  assert_true(mallinfo2().uordblks < host_bytes + 100000);
}

enum { THREADS = 8, ROUNDS = 200 };
static int shared_table[16], sums[THREADS][8];

static void *use_device(void *argument) {
  int thread = (int)(intptr_t)argument;
  acc_set_device_num(thread % 2, acc_device_current);
  for (int round = 0; round < ROUNDS; round++) {
    acc_copyin(shared_table, sizeof shared_table);
    run(&increment, round % 2 ? thread / 4 : SYNC, COPY, sums[thread], 8, 2, 4);
    if (round % 3)
      acc_wait(thread / 4);
    else
      acc_wait_all();
    acc_delete(shared_table, sizeof shared_table);
  }
  return NULL;
}

TEST(threads_share_devices) {
  pthread_t threads[THREADS];
  for (intptr_t i = 0; i < THREADS; i++)
    pthread_create(&threads[i], NULL, use_device, (void *)i);
  for (int i = 0; i < THREADS; i++) {
    pthread_join(threads[i], NULL);
    assert_int_equal(sums[i][7], ROUNDS);
  }
  assert_false(acc_is_present(shared_table, 1));
}

static int big[100];

static void use_absent(void) {
  run(&increment, SYNC, GW_PRESENT, big, 100, 1, 1);
}

static void use_partly_present(void) {
  Draft *region = begin(GW_DATA_CONSTRUCT, SYNC, 1);
  section(region, 0, 0, big, 0, 10);
  enter(region);
  run(&increment, SYNC, COPY, big, 100, 1, 1);
}

static void exhaust_memory(void) {
  Draft *region = begin(GW_ENTER_DATA, SYNC, 1);
  section(region, 0, 0, (int *)0x100000, 0, INT64_MAX / 16);
  finish(region);
}

static void choose_missing_device(void) {
  acc_set_device_num(2, acc_device_current);
}

static void use_bad_queue(void) {
  acc_wait(-7);
}

TEST(errors_say_what_and_where) {
  assert_fails(use_absent, "test.c:10: error: 'a' (400 bytes", "not present");
  assert_fails(use_partly_present, "partially present", "400 bytes", "by test.c:10", "40 bytes",
               "since test.c:13");
  assert_fails(exhaust_memory, "test.c:16: error: out of memory", "'a'");
  assert_fails(choose_missing_device, "acc_set_device_num: error: there is no sim device 2");
  assert_fails(use_bad_queue, "acc_wait: error: -7");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(errors_say_what_and_where),
      cmocka_unit_test(both_counts_keep_data),
      cmocka_unit_test(clauses_act_together),
      cmocka_unit_test(pointer_before_a_section_translates),
      cmocka_unit_test(only_the_section_is_copied),
      cmocka_unit_test(rows_are_attached),
      cmocka_unit_test(copies_spare_attached_pointers),
      cmocka_unit_test(struct_present_in_pieces),
      cmocka_unit_test(constants_are_not_copied_back),
      cmocka_unit_test(queues_wait_for_a_wait),
      cmocka_unit_test(synchronous_work_follows_the_queues),
      cmocka_unit_test(devices_have_their_own_tables),
      cmocka_unit_test(many_mappings_match_a_model),
      cmocka_unit_test(a_million_cycles_leak_nothing),
      cmocka_unit_test(threads_share_devices),
  };
  if (argc > 1)
    cmocka_set_test_filter(argv[1]);
  start_sim();
  return cmocka_run_group_tests(tests, NULL, NULL);
}
