// Runs the cases that generate.py writes. Each is a function with directives and its twin without;
// both get the same arrays, and must leave the same bytes in them.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ARRAYS = 16, PARAMETERS = 8, RUNS = 3 };

#define ELEMENT_TYPES(X)                                                                           \
  X('b', unsigned char)                                                                            \
  X('s', short)                                                                                    \
  X('i', int)                                                                                      \
  X('u', unsigned)                                                                                 \
  X('l', long long)                                                                                \
  X('f', float)                                                                                    \
  X('d', double)

typedef void Function(const int *parameters, void **arrays);

typedef struct {
  int number;
  Function *parallel, *serial;
  const char *types; // a letter for each array
  int runs[RUNS][PARAMETERS]; // the first parameter is the arrays' length
} Case;

static size_t element_size(char type) {
#define X(letter, T)                                                                               \
  if (type == (letter))                                                                            \
    return sizeof(T);
  ELEMENT_TYPES(X)
#undef X
  abort();
}

static double element(char type, const void *array, size_t index) {
#define X(letter, T)                                                                               \
  if (type == (letter))                                                                            \
    return (double)((const T *)array)[index];
  ELEMENT_TYPES(X)
#undef X
  abort();
}

// Small whole numbers, so that floating-point sums are exact in any order.
static void *new_array(char type, size_t length, unsigned state) {
  void *array = malloc(length * element_size(type));
  for (size_t i = 0; i < length; i++) {
    state = state * 1664525 + 1013904223;
#define X(letter, T)                                                                               \
  if (type == (letter))                                                                            \
    ((T *)array)[i] = (T)(state >> 26);
    ELEMENT_TYPES(X)
#undef X
  }
  return array;
}

static int agrees(const Case *test, int run, int which, const void *got, const void *expected) {
  char type = test->types[which];
  size_t size = element_size(type);
  for (size_t i = 0; i < (size_t)test->runs[run][0]; i++)
    if (memcmp((const char *)got + i * size, (const char *)expected + i * size, size) != 0) {
      printf("FAIL case %d run %d: array %d, element %zu is %.17g, not %.17g\n", test->number, run,
             which, i, element(type, got, i), element(type, expected, i));
      return 0;
    }
  return 1;
}

static int passes(const Case *test, int run) {
  void *got[MAX_ARRAYS], *expected[MAX_ARRAYS];
  int count = (int)strlen(test->types), is_right = 1;
  for (int i = 0; i < count; i++) {
    got[i] = new_array(test->types[i], (size_t)test->runs[run][0], (unsigned)i);
    expected[i] = new_array(test->types[i], (size_t)test->runs[run][0], (unsigned)i);
  }
  test->parallel(test->runs[run], got);
  test->serial(test->runs[run], expected);
  for (int i = 0; i < count; i++) {
    is_right = is_right && agrees(test, run, i, got[i], expected[i]);
    free(got[i]);
    free(expected[i]);
  }
  return is_right;
}

// With an argument, starts at that case and names each before it runs.
static int run_cases(const Case *cases, int count, int argc, char **argv) {
  int failed = 0, ran = 0;
  setvbuf(stdout, NULL, _IOLBF, 0);
  for (int i = 0; i < count; i++) {
    if (argc > 1 && cases[i].number < atoi(argv[1]))
      continue;
    if (argc > 1)
      printf("case %d\n", cases[i].number);
    int run = 0;
    while (run < RUNS && passes(&cases[i], run))
      run++;
    failed += run < RUNS;
    ran++;
  }
  printf("%d of %d cases agree\n", ran - failed, ran);
  return failed > 0;
}

#pragma acc routine seq
static inline unsigned scramble(unsigned x) {
  for (unsigned turn = x & 3; turn > 0; turn--)
    x = x * 5 + 1;
  return x;
}

#pragma acc routine vector
static inline unsigned sum_below(unsigned seed, int count) {
  unsigned sum = 0;
#pragma acc loop vector reduction(+ : sum)
  for (int i = 0; i < count; i++)
    sum += seed ^ (unsigned)i;
  return sum;
}
