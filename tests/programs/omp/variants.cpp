// Context selectors, and C++'s part in mappers and declared reductions.
#include "../c/Inputs/expect.h"
#include <omp.h>

#pragma omp declare target
static int on_gpu(int) { return 1; }
static int in_parallel(int) { return 2; }
static int in_both(int) { return 3; }
#pragma omp declare variant(on_gpu) match(device = {kind(nohost)})
#pragma omp declare variant(in_parallel) match(construct = {parallel}, device = {kind(host)})
#pragma omp declare variant(in_both) match(construct = {teams, parallel}, device = {arch(nvptx64)})
static int place(int) { return 0; }
static int through_a_call() { return place(0); }

inline int width(float) { return 1; }
#pragma omp begin declare variant match(device = {arch(amdgcn, nvptx)}, implementation = {extension(match_any)})
inline int width(float) { return 32; }
#pragma omp end declare variant
#pragma omp begin declare variant match(device = {arch(amdgcn)})
inline int width(float) { return no_such_function(); }
#pragma omp end declare variant
#pragma omp end declare target

static void variants(bool offloads) {
  int got[4];
#pragma omp target map(got)
  got[0] = through_a_call(), got[1] = width(0.f);
#pragma omp target teams distribute parallel for map(got)
  for (int i = 2; i < 3; i++)
    got[i] = place(i);
#pragma omp parallel num_threads(1)
  got[3] = place(0);
  EXPECT(got[0] == offloads && got[1] == (offloads ? 32 : 1) && got[2] == 2 + offloads);
  EXPECT(got[3] == 2 && place(0) == 0 && through_a_call() == 0 && width(0.f) == 1);
}

template <class T> T twice(T x) { return 2 * x; }
#pragma omp declare variant(twice<T>) match(construct = {target})
template <class T> T once(T x) { return x; }
static int overloaded(int) { return 10; }
static int overloaded(double, int) { return 20; }
#pragma omp declare variant(overloaded) match(construct = {target})
static int single(double, int = 0) { return 0; }

static void overloads() {
  int got;
  [[omp::sequence(directive(target, map(from : got)), omp::directive(masked))]] got = once(100) + single(1.0);
  EXPECT(got == 220 && once(1) == 1 && overloaded(1) == 10);
}

static bool is_enabled;
static const void *with_device_pointer(int *, const int *p, omp_interop_t) { return p; }
static const void *disabled(int *, const int *) { return nullptr; }
#pragma omp declare variant(with_device_pointer) match(construct = {dispatch})                     \
    adjust_args(need_device_ptr : p) append_args(interop(targetsync))
static const void *address(int *other, const int *p) { return other; }
#pragma omp declare variant(disabled) match(user = {condition(!is_enabled)})
static const void *optional(int *other, const int *) { return other; }

static void dispatch() {
  int a[4], b;
  const void *got;
#pragma omp target data map(alloc : a)
  for (int plain = 0; plain < 2; plain++) {
#pragma omp dispatch nocontext(plain)
    got = address(&b, a);
    EXPECT(got == (plain ? &b : omp_get_mapped_ptr(a, omp_get_default_device())));
    is_enabled = plain;
    EXPECT(optional(&b, a) == (plain ? &b : nullptr));
  }
}

template <int Size> static void metadirectives(bool offloads, bool is_wide) {
  int teams[Size];
#pragma omp target map(from : teams)
#pragma omp metadirective when(device = {kind(gpu)}, user = {condition(is_wide)} : teams distribute num_teams(Size)) \
    when(user = {condition(score(1) : Size > 100)} : parallel for) otherwise(nothing)
  for (int i = 0; i < Size; i++)
    teams[i] = omp_get_num_teams();
  EXPECT(teams[Size - 1] == (offloads && is_wide ? Size : 1));
#pragma omp metadirective when(target_device = {kind(nohost)} : target map(teams))
  teams[0] = omp_is_initial_device();
  EXPECT(teams[0] == !offloads);
}

namespace statistics {
template <class T> struct Range {
  T low = 1000, high = -1000;
  int *lives = nullptr;
  Range() = default;
  explicit Range(int *counter) : lives(counter) { count(1); }
  ~Range() { count(-1); }
  void count(int change) {
    if (lives)
#pragma omp atomic
      *lives += change;
  }
  void add(T x) { low = x < low ? x : low, high = x > high ? x : high; }
};
static void merge(Range<int> &into, const Range<int> &from) {
  if (from.low <= from.high)
    into.add(from.low), into.add(from.high);
}
#pragma omp declare reduction(widen : Range<int> : merge(omp_out, omp_in)) initializer(omp_priv(omp_orig.lives))
} // namespace statistics

template <class T> struct Buffer {
  T *data;
  int count;
  int size() const { return count; }
#pragma omp declare mapper(Buffer b) map(b, b.data[0 : b.size()])
};

static void objects(Buffer<int> &buffer) {
  int lives = 0, low, high;
#pragma omp target map(lives) map(from : low, high)
  {
    statistics::Range<int> range(&lives);
#pragma omp parallel for reduction(widen : range) num_threads(40)
    for (int i = 0; i < buffer.count; i++)
      range.add(buffer.data[i]);
    low = range.low, high = range.high;
  }
  EXPECT(low == -4 && high == 9 && lives == 0);
}

int main() {
  bool offloads = omp_get_num_devices();
  variants(offloads);
  overloads();
  dispatch();
  metadirectives<3>(offloads, true);
  metadirectives<3>(offloads, false);
  int data[] = {3, 9, -4, 1};
  Buffer<int> buffer = {data, 4};
  objects(buffer);
  return failures != 0;
}
