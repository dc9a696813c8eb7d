// What the standard algorithms' benchmark and its CUB twin share: 2^27 keys, the timer and the checks.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <vector>

#ifdef SMALL
constexpr long key_count = 1 << 15;
#elif defined(CPU)
constexpr long key_count = 1 << 23;
#else
constexpr long key_count = 1 << 27;
#endif

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

ANYWHERE inline unsigned key_at(long i) {
  unsigned long bits = (i + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  return unsigned((bits ^ bits >> 27) * 0x94d049bb133111eb >> 32);
}

struct IsOdd {
  ANYWHERE bool operator()(unsigned key) const { return key & 1; }
};

// An order that no library can sort by radix.
struct Below {
  ANYWHERE bool operator()(unsigned a, unsigned b) const { return a < b; }
};

struct Larger {
  ANYWHERE unsigned operator()(unsigned a, unsigned b) const { return a > b ? a : b; }
};

struct Expected {
  unsigned sum = 0, largest = 0;
  long odd = 0;

  Expected() {
    for (long i = 0; i < key_count; i++) {
      sum += key_at(i);
      largest = std::max(largest, key_at(i));
      odd += key_at(i) & 1;
    }
  }
};

// With names on the command line, only those run. Returns whether the result was right.
template <class Reset, class Run, class Check>
bool measure(char **names, const char *name, Reset reset, Run run, Check is_right) {
  bool is_wanted = !*names;
  for (; *names; names++)
    is_wanted |= !strcmp(*names, name);
  if (!is_wanted)
    return true;
  enum { WARM_UPS = 2, REPEATS = 11 };
  std::vector<double> times;
  for (int i = 0; i < WARM_UPS + REPEATS; i++) {
    reset();
    auto start = std::chrono::steady_clock::now();
    run();
    std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    if (i >= WARM_UPS)
      times.push_back(time.count());
  }
  std::sort(times.begin(), times.end());
  bool is_ok = is_right();
  printf("RESULT %s %.4f %.4f %.4f %d %s\n", name, times[REPEATS / 2], times[0], times.back(),
         REPEATS, is_ok ? "ok" : "WRONG");
  fflush(stdout);
  return is_ok;
}
