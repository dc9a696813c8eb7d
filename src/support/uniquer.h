// A set of objects compared by content, behind the interning of strings, types and attributes.
#ifndef GANGWAY_SUPPORT_UNIQUER_H
#define GANGWAY_SUPPORT_UNIQUER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  struct UniquerEntry *entries;
  size_t count, capacity;
  unsigned generation; // the entries die with the arena they are in
} Uniquer;

typedef bool SameFunction(const void *object, const void *pattern);

// The slot of the object that is the same as `pattern`. If it holds NULL, the caller fills it.
const void **uniquer_slot(Uniquer *set, uint64_t hash, const void *pattern, SameFunction *same);
// Empties every set.
void uniquer_reset(void);

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length);
static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 29);
}

#endif
