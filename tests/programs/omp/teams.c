// A team's threads run at the same time and talk through memory.
#include "../c/Inputs/expect.h"
#include <omp.h>

// As many threads as a variable asks for, in whole warps or not.
static void reverse(int width) {
  int values[2][1024], counts[2];
#pragma omp target teams num_teams(2) thread_limit(width)
  {
    int tile[1024];
#pragma omp parallel num_threads(width)
    {
      int me = omp_get_thread_num(), team = omp_get_team_num();
      int odd[5] = {0};
      odd[(me + width) % 5] = me + team;
      tile[me] = 3 * me;
#pragma omp barrier
      values[team][me] = tile[width - 1 - me] + odd[(me + width) % 5];
      counts[team] = omp_get_num_threads();
    }
  }
  EXPECT(counts[0] == width && counts[1] == width);
  EXPECT_ALL(width, values[1][i] == 3 * (width - 1 - i) + i + 1);
}

// The team's scalars and restricted arrays change under a thread that waits at a barrier.
static void shared_scalars(int *restrict cells) {
  int seen[3][40], tickets[3] = {0}, sums[3] = {0};
#pragma omp target teams num_teams(3) map(cells[0 : 3])
  {
    int value = -1, total = 0, team = omp_get_team_num();
#pragma omp parallel num_threads(40)
    {
      int me = omp_get_thread_num(), own = 0, *counter = &tickets[team], ticket;
      for (int round = 0; round < 3; round++) {
        if (me == 39 - round) {
          value = round + team;
          cells[team] = 10 * round;
        }
#pragma omp barrier
        own += value + cells[team];
#pragma omp barrier
      }
#pragma omp for reduction(+ : total)
      for (int i = 0; i < 100; i++)
        total += i;
      seen[team][me] = own + total;
#pragma omp atomic capture
      ticket = (*counter)++;
#pragma omp atomic
      sums[team] += ticket;
    }
  }
  EXPECT_ALL(120, seen[i / 40][i % 40] == 33 + 3 * (i / 40) + 4950);
  EXPECT_ALL(3, tickets[i] == 40 && sums[i] == 780);
}

// Regions of several sizes, with the team's own code and a free loop between them.
static void several_regions(int size) {
  int results[2];
#pragma omp target teams num_teams(2)
  {
    int row[100], sum = 0, histogram[4] = {0};
#pragma omp parallel num_threads(7)
    {
      int own[size];
      own[size - 1] = omp_get_thread_num();
#pragma omp barrier
      row[own[size - 1]] = omp_get_num_threads();
    }
    int first = row[6];
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 100; i++)
      sum += row[i] = first + i;
#pragma omp parallel num_threads(70) reduction(+ : histogram)
    {
      histogram[omp_get_thread_num() % 4]++;
#pragma omp barrier
      histogram[3] += row[0];
    }
    results[omp_get_team_num()] = sum + 10000 * histogram[0] + histogram[3];
  }
  EXPECT_ALL(2, results[i] == 5650 + 180000 + 17 + 490);
}

// Each thread waits for the one after it, so none can finish in its turn.
static void relay(void) {
  int turn[2] = {3, 3}, order[2][4], length[2] = {0};
#pragma omp target teams num_teams(2)
#pragma omp parallel num_threads(4)
  {
    int me = omp_get_thread_num(), team = omp_get_team_num(), now = -1;
    while (now != me) {
#pragma omp atomic read acquire
      now = turn[team];
    }
    order[team][length[team]++] = me;
#pragma omp atomic write release
    turn[team] = me - 1;
  }
  EXPECT_ALL(8, order[i / 4][i % 4] == 3 - i % 4);
}

// Two threads of one warp, of which the first waits with nothing but `flush`.
static void flushed_flag(void) {
  int flag = 0, data = 0, got = 0;
#pragma omp target parallel sections num_threads(2) map(flag, data, got)
  {
    {
      while (!flag) {
#pragma omp flush
      }
#pragma omp flush
      got = data;
    }
#pragma omp section
    {
      data = 9;
#pragma omp flush
      flag = 1;
    }
  }
  EXPECT(got == 9);
}

static void locks(void) {
  omp_lock_t lock;
  omp_init_lock(&lock);
  int count = 0, depth = 0, failed = 0;
#pragma omp target teams num_teams(2) map(lock, count, depth, failed)
  {
    omp_nest_lock_t nested;
    omp_init_nest_lock(&nested);
#pragma omp parallel num_threads(5)
    {
      omp_set_lock(&lock);
      count = count * 3 % 1000 + 1;
      omp_unset_lock(&lock);
      if (omp_get_thread_num() == 4)
        omp_set_nest_lock(&nested);
#pragma omp barrier
      int got = omp_test_nest_lock(&nested);
#pragma omp critical(outer)
      {
#pragma omp critical(inner)
        depth += got;
        failed += !got;
      }
    }
  }
  EXPECT(count == 524 && depth == 4 && failed == 8 && omp_test_lock(&lock));
}

static int take_ticket(int *next) {
  int ticket;
#pragma omp atomic capture
  ticket = (*next)++;
  return ticket;
}

// The target's one copy of `next` is all its teams'.
static void critical_between_teams(void) {
  int slots[300] = {0}, next = 0;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 300; i++) {
#pragma omp critical
    slots[next++] += 1;
  }
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 300; i++)
    slots[take_ticket(&next)] += 1;
  EXPECT_ALL(300, slots[i] == 2);
}

// Each copy is larger than the stack of one of libomp's threads.
static void large_copies(int last) {
  static char scratch[20 << 20];
  int sum = 0;
#pragma omp target parallel num_threads(2) private(scratch) reduction(+ : sum) if (target : 0)
  {
    scratch[last] = (char)(omp_get_thread_num() + 1);
#pragma omp barrier
    sum += scratch[last];
  }
  EXPECT(sum == 3);
}

// One thread owns each chunk, or each residue, so its bin needs no atomic.
static void schedules(int chunk) {
  int bins[5][8] = {0}, owners[10];
#pragma omp target teams distribute parallel for schedule(static, chunk)
  for (int i = 0; i < 8 * chunk; i++)
    bins[0][i / chunk] = bins[0][i / chunk] % 7 * 2 + 1;
#pragma omp target parallel for schedule(dynamic, 50)
  for (int i = 0; i < 400; i++)
    bins[1][i / 50] = bins[1][i / 50] % 7 * 2 + 1;
#pragma omp target parallel for schedule(static, 1) num_threads(8)
  for (int i = 0; i < 400; i++)
    bins[2][i % 8] = bins[2][i % 8] % 7 * 2 + 1;
#pragma omp target teams distribute dist_schedule(static, 50)
  for (int i = 0; i < 400; i++)
    bins[3][i / 50] = bins[3][i / 50] % 7 * 2 + 1;
#pragma omp target teams distribute dist_schedule(static) num_teams(8)
  for (int i = 0; i < 400; i++)
    bins[4][i / 50] = bins[4][i / 50] % 7 * 2 + 1;
  EXPECT_ALL(40, bins[i / 8][i % 8] == 3);

#pragma omp target parallel for schedule(static) num_threads(4)
  for (int i = 0; i < 10; i++)
    owners[i] = omp_get_thread_num();
  EXPECT_ALL(10, owners[i] == "0001112233"[i] - '0');
}

// Each team and thread has a copy of its own, whatever it does with it.
static void copies_are_assigned(int threads) {
  int teams = 10, members = 10, singles = 10, order[2][50];
  double halves = 0;
#pragma omp target teams num_teams(3) reduction(+ : teams, members, singles, halves)
  {
    teams = 1;
    int own = 0;
    double part = 0;
#pragma omp parallel num_threads(45) reduction(+ : own)
    {
      own = 1;
#pragma omp for reduction(+ : part) schedule(static, 1)
      for (int i = 0; i < 90; i++)
        part = 0.5;
    }
#pragma omp parallel num_threads(1) reduction(+ : singles)
    singles = 2;
    members = own;
    halves = part;
  }
  EXPECT(teams == 13 && members == 145 && singles == 16 && halves == 67.5);

#pragma omp target teams distribute
  for (int row = 0; row < 2; row++) {
    order[row][0] = row;
#pragma omp parallel for num_threads(threads)
    for (int i = 1; i < 50; i++)
      order[row][i] = order[row][i - 1] + 1;
  }
  EXPECT(order[1][49] == 50);
}

// Blocks of a collapsed nest begin and end within rows. A region in a `loop` has no threads left.
static void nests(int width) {
  int owners[3][2][7], visits[4][5] = {0};
#pragma omp target parallel for collapse(3) schedule(static) num_threads(4)
  for (int i = 2; i >= 0; i--)
    for (int j = 0; j < 2; j++)
      for (int k = 0; k < 2 * width; k += 2)
        owners[2 - i][j][k / 2] = omp_get_thread_num();
  EXPECT_ALL(42, owners[i / 14][i / 7 % 2][i % 7] == (i >= 11) + (i >= 22) + (i >= 32));

#pragma omp target teams loop
  for (int i = 0; i < 4; i++)
#pragma omp loop bind(parallel)
    for (int j = 0; j < 5; j++)
#pragma omp parallel
#pragma omp single
      visits[i][j]++;
  EXPECT_ALL(20, visits[i / 5][i % 5] == 1);
}

static void levels(void) {
  int answers[8];
#pragma omp target
  {
    omp_set_num_threads(3);
#pragma omp parallel
    if (omp_get_thread_num() == 2) {
#pragma omp parallel num_threads(2)
      {
        answers[0] = omp_get_level();
        answers[1] = omp_get_active_level();
        answers[2] = omp_in_parallel();
        answers[3] = omp_get_num_threads();
        answers[4] = omp_get_thread_num();
        answers[5] = omp_get_team_size(1);
        answers[6] = omp_get_ancestor_thread_num(1);
        answers[7] = omp_get_team_size(2) - omp_get_team_size(3);
      }
    }
  }
  EXPECT_ALL(8, answers[i] == "21110322"[i] - '0');
}

// Ports of CUDA kernels let the threads that have no work skip the barriers.
static void early_leavers(void) {
  int swapped[64] = {0};
#pragma omp target teams num_teams(1) thread_limit(64)
  {
    int tile[64];
#pragma omp parallel num_threads(64)
    {
      int me = omp_get_thread_num();
      if (me >= 2 && me < 60) {
        tile[me] = me;
#pragma omp barrier
        swapped[me] = tile[me ^ 1];
      }
    }
  }
  EXPECT_ALL(64, swapped[i] == (i >= 2 && i < 60 ? i ^ 1 : 0));
}

// They also step their parameters, as if each thread had its own.
static void stepped_pointer(int *cells) {
  int *first = cells;
#pragma omp target teams num_teams(2) thread_limit(40) map(from : cells[0 : 80])
#pragma omp parallel num_threads(40)
  {
    cells += 40 * omp_get_team_num() + omp_get_thread_num();
#pragma omp barrier
    *cells = omp_get_thread_num();
  }
  EXPECT_ALL(80, first[i] == i % 40);
}

// A region that falls back to the host obeys libomp's settings, even beside a thread_limit.
static void on_the_host(int offload) {
  int threads = 0, limited = 0, teams = 0, devices = 0;
  omp_set_num_threads(3);
  omp_set_num_teams(5);
#pragma omp target parallel if (target : offload) map(threads, devices)
#pragma omp single
  {
    threads = omp_get_num_threads();
    devices = omp_is_initial_device() + omp_get_device_num();
  }
#pragma omp target teams thread_limit(64) if (target : offload) reduction(max : limited, teams)
#pragma omp parallel reduction(max : limited, teams)
  {
    limited = omp_get_num_threads();
    teams = omp_get_num_teams();
  }
  EXPECT(threads == 3 && limited <= 3 && teams == 5 && devices == 1 + omp_get_num_devices());

  // The launch of a CUDA kernel that does not fall back keeps its shape.
#pragma omp target teams num_teams(2) thread_limit(64) reduction(max : limited)
#pragma omp parallel reduction(max : limited)
  limited = omp_get_num_threads();
  EXPECT(limited == 64);
}

int main(void) {
  reverse(1);
  reverse(45);
  reverse(1024);
  shared_scalars((int[3]){0});
  several_regions(3);
  relay();
  flushed_flag();
  locks();
  critical_between_teams();
  large_copies((20 << 20) - 1);
  schedules(50);
  copies_are_assigned(1);
  nests(7);
  levels();
  early_leavers();
  stepped_pointer((int[80]){0});
  on_the_host(0);
  return failures != 0;
}
