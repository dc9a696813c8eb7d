// sim's heap, for local arrays.
#include "../common/spill.h"

#include <stdio.h>
#include <stdlib.h>

// Blocks run one after another, so there is nobody to wait for.
void *__gw_heap_wait(uint64_t bytes) {
  void *memory = malloc(bytes);
  if (memory)
    return memory;
  printf("the device has no room for a local array of %lu bytes\n", bytes);
  abort();
}

static void *take_memory(uint64_t bytes, bool is_first) {
  (void)is_first;
  return __gw_heap_wait(bytes);
}

static void give_memory(void *memory, uint64_t bytes) {
  (void)bytes;
  free(memory);
}
