// Growable arrays in the arena. `VEC(Op *) ops = {0};` is an empty one.
#ifndef GANGWAY_SUPPORT_VEC_H
#define GANGWAY_SUPPORT_VEC_H

#include <stddef.h>

#define VEC(T)                                                                                     \
  struct {                                                                                         \
    T *items;                                                                                      \
    int count, capacity;                                                                           \
  }

// Returns storage with room for one more item. A capacity below the count marks borrowed storage.
void *vec_make_room(void *items, int count, int *capacity, size_t item_size);

#define vec_push(vec, ...)                                                                         \
  do {                                                                                             \
    __typeof__(*(vec)->items) pushed_ = __VA_ARGS__;                                               \
    if ((vec)->count >= (vec)->capacity)                                                           \
      (vec)->items = (__typeof__((vec)->items))vec_make_room((void *)(vec)->items, (vec)->count,   \
                                                             &(vec)->capacity, sizeof pushed_);    \
    (vec)->items[(vec)->count++] = pushed_;                                                        \
  } while (0)

#define vec_pop(vec) ((vec)->items[--(vec)->count])
#define vec_last(vec) ((vec)->items[(vec)->count - 1])

// Binds `item` to a copy of each element, including those pushed meanwhile. `vec` is evaluated
// repeatedly, so pass a variable.
#define VEC_FOR_EACH(item, vec)                                                                    \
  for (int item##_index = 0, item##_open = 1; item##_open && item##_index < (vec).count;           \
       item##_index++)                                                                             \
    for (__typeof__(*(vec).items) item = (item##_open = 0, (vec).items[item##_index]);             \
         !item##_open; item##_open = 1)

typedef VEC(const char *) Strings;

#endif
