// `BATCH NUMBER` runs one of the programs that programs.def lists.
#include "support.h"

#include <stdint.h>
#include <stdio.h>

enum { REAL = 10, SPECIAL = 100 };

#define ELEMENT_TYPES(DO)                                                                          \
  DO(1, int8_t) DO(2, int16_t) DO(4, int32_t) DO(8, int64_t) DO(REAL + 4, float) DO(REAL + 8, double)

int queue1, queue2, queue3;

int opaque(int value) {
  return value;
}

double not_a_number(void) {
  return NAN;
}

void fill(int label, int code, int count, void *data) {
  static const double specials[] = {NAN, -0.0, 0.0, -0.0, INFINITY, -INFINITY};
  uint32_t state = (uint32_t)label;
  for (int i = 0; i < count; i++) {
    state = state * 1664525 + 1013904223;
    uint32_t kind = (state >> 8) % 16;
    double value = code > SPECIAL && kind < 6 ? specials[kind] : (int)(state >> 16) % 121 - 60;
#define STORE(number, type)                                                                        \
  if (code % SPECIAL == (number))                                                                  \
    ((type *)data)[i] = (type)value;
    ELEMENT_TYPES(STORE)
  }
}

static void print(double value, int keeps_sign) {
  printf(isnan(value) ? " nan" : " %.17g", keeps_sign ? value : value + 0.0);
}

void show(int label, int code, int count, const void *data) {
  printf("%d:", label);
  for (int i = 0; i < count; i++) {
#define PRINT(number, type)                                                                        \
  if (code % SPECIAL == (number))                                                                  \
    print((double)((const type *)data)[i], code > SPECIAL);
    ELEMENT_TYPES(PRINT)
  }
  puts("");
}

void show_scalar(int label, double value) {
  show(label, REAL + 8, 1, &value);
}

int main(int count, char **arguments) {
#define PROGRAM(number)                                                                            \
  void program##number(void);                                                                      \
  if (count == 2 && atoi(arguments[1]) == (number))                                                \
    return program##number(), 0;
#include "programs.def"
  return 2;
}
