#include "support/vec.h"

#include "support/arena.h"

#include <string.h>

void *vec_make_room(void *items, int count, int *capacity, size_t item_size) {
  *capacity = count ? 2 * count : 1;
  void *grown = arena_alloc((size_t)*capacity * item_size);
  return count ? memcpy(grown, items, (size_t)count * item_size) : grown;
}
