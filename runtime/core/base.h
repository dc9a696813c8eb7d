// What every part of the runtime uses: where the program is, fatal errors, memory and variables of
// the environment.
#ifndef GANGWAY_CORE_BASE_H
#define GANGWAY_CORE_BASE_H

#include "acc_prof.h"
#include "gangway/abi.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A program may hold the whole library, so nothing declared here may clash with its names. The
// build makes hidden symbols local.
#define EXPORT __attribute__((visibility("default")))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

// A directive, or a call of the routine `function` if there is no file.
typedef struct {
  const char *file, *function;
  int line;
  acc_construct_t construct;
} Site;

// What the calling thread is doing.
extern _Thread_local Site here;

static inline void enter_routine(const char *name) {
  here = (Site){.function = name, .construct = acc_construct_runtime_api};
}

// A short string, returned by value for use in one message.
typedef struct {
  char text[320];
} Phrase;

Phrase phrase(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
Phrase site_phrase(Site site);
// The name in quotes, or "the data" for NULL.
Phrase variable_phrase(const char *name);

// Reports an error `here` and ends the program with status 1.
_Noreturn void fail(acc_error_t code, const char *pattern, ...)
    __attribute__((format(printf, 2, 3)));
bool has_failed(void);

// These never return NULL. allocate() zeroes.
void *allocate(size_t bytes);
void *reallocate(void *memory, size_t bytes);
void *duplicate(const void *memory, size_t bytes);

// A growable array, whose owner frees `items`.
#define LIST(T)                                                                                    \
  struct {                                                                                         \
    T *items;                                                                                      \
    int count, capacity;                                                                           \
  }
#define list_push(list, ...)                                                                       \
  do {                                                                                             \
    if ((list)->count == (list)->capacity) {                                                       \
      (list)->capacity = (list)->capacity ? 2 * (list)->capacity : 4;                              \
      (list)->items = (__typeof__((list)->items))reallocate(                                       \
          (void *)(list)->items, (size_t)(list)->capacity * sizeof(__typeof__(*(list)->items)));   \
    }                                                                                              \
    (list)->items[(list)->count] = __VA_ARGS__;                                                    \
    (list)->count++;                                                                               \
  } while (0)

// NULL if the variable is unset or empty.
const char *setting_text(const char *name);
// Anything but a whole number from `least` to `most` is an error.
long setting_number(const char *name, long fallback, long least, long most);
// A size such as 4096, 64KB, 2M or 1gb; 0 if the variable is unset.
size_t setting_bytes(const char *name);

static inline size_t min_size(size_t a, size_t b) {
  return a < b ? a : b;
}
static inline size_t max_size(size_t a, size_t b) {
  return a > b ? a : b;
}
static inline size_t round_up(size_t size, size_t step) {
  return (size + step - 1) / step * step;
}

#endif
