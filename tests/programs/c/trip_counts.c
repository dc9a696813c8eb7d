// Loops at the ends of their types' ranges run exactly the iterations that C gives them.
#include <assert.h>
#include <limits.h>
#include <stdint.h>

#define LOOP(NAME, T, TEST, ADVANCE)                                                               \
  static void NAME(T first, T last, int step) {                                                    \
    uint64_t sum = 0, expected = 0;                                                                \
    (void)step;                                                                                    \
    for (T i = first; i TEST last; ADVANCE)                                                        \
      expected += (uint64_t)i * 2 + 1;                                                             \
    _Pragma("acc parallel loop reduction(+:sum)") for (T i = first; i TEST last; ADVANCE)          \
        sum += (uint64_t)i * 2 + 1;                                                                \
    assert(sum == expected);                                                                       \
  }

LOOP(int_up, int, <, i += step)
LOOP(int_down, int, >=, i -= step)
LOOP(unsigned_up, unsigned, <=, i += 3)
LOOP(unsigned_down, unsigned, >, i--)
LOOP(long_up, int64_t, <, i++)
LOOP(long_down, int64_t, >, i -= 5)
LOOP(size_up, uint64_t, <, i += step)
LOOP(size_down, uint64_t, >, i -= 2)
LOOP(char_up, unsigned char, <, i++)

int main(void) {
  int_up(INT_MIN, INT_MAX - (1 << 24), 1 << 24);
  int_up(5, 5, 1);
  int_up(INT_MAX, INT_MIN, 7);
  int_down(INT_MAX, -1000000000, 99999999);
  int_down(3, 4, 2);
  unsigned_up(INT_MAX - 10U, INT_MAX + 11U, 0);
  unsigned_up(UINT_MAX, 5, 0);
  unsigned_down(UINT_MAX, UINT_MAX - 70, 0);
  unsigned_down(9, 0, 0);
  long_up(INT64_MAX, INT64_MIN, 0);
  long_up(INT64_MAX - 40, INT64_MAX, 0);
  long_down(INT64_MIN, INT64_MAX, 0);
  long_down((INT64_C(1) << 40) + 23, INT64_C(1) << 40, 0);
  size_up(UINT64_MAX, 10, 1);
  size_up(UINT64_MAX - 100, UINT64_MAX - 10, 7);
  size_up(INT64_MAX - 20, (uint64_t)INT64_MAX + 20, 3);
  size_down(10, UINT64_MAX, 0);
  size_down(UINT64_MAX, UINT64_MAX - 9, 0);
  char_up(100, 255, 0);
  return 0;
}
