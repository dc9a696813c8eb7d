#include "support/uniquer.h"

#include "support/arena.h"

#include <string.h>

typedef struct UniquerEntry {
  uint64_t hash;
  const void *object;
} Entry;

static unsigned generation;

void uniquer_reset(void) {
  generation++;
}

static void grow(Uniquer *set) {
  Uniquer old = *set;
  set->capacity = old.capacity ? 2 * old.capacity : 256;
  set->entries = NEW_ARRAY(Entry, set->capacity);
  for (size_t i = 0; i < old.capacity; i++) {
    if (!old.entries[i].object)
      continue;
    size_t index = old.entries[i].hash;
    while (set->entries[index & (set->capacity - 1)].object)
      index++;
    set->entries[index & (set->capacity - 1)] = old.entries[i];
  }
}

const void **uniquer_slot(Uniquer *set, uint64_t hash, const void *pattern, SameFunction *same) {
  if (set->generation != generation)
    *set = (Uniquer){.generation = generation};
  if (4 * set->count >= 3 * set->capacity)
    grow(set);
  for (size_t index = hash;; index++) {
    Entry *entry = &set->entries[index & (set->capacity - 1)];
    if (!entry->object) {
      entry->hash = hash;
      set->count++;
      return &entry->object;
    }
    if (entry->hash == hash && same(entry->object, pattern))
      return &entry->object;
  }
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length) {
  const unsigned char *cursor = bytes;
  uint64_t word = 0;
  for (; length >= sizeof word; cursor += sizeof word, length -= sizeof word) {
    memcpy(&word, cursor, sizeof word);
    hash = hash_word(hash, word);
  }
  for (word = length; length; length--)
    word = word << 8 | *cursor++;
  return hash_word(hash, word);
}
