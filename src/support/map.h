// A hash map from pointer identity to pointer, in the arena. `Map map = {0};` is an empty one.
// Interned strings work as keys. There is no iteration, so output never depends on addresses.
#ifndef GANGWAY_SUPPORT_MAP_H
#define GANGWAY_SUPPORT_MAP_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  struct MapEntry *entries;
  size_t count, capacity;
} Map;

// Returns NULL for an absent key.
void *map_get(const Map *map, const void *key);
void map_put(Map *map, const void *key, const void *value);

// A map used as a set. set_add() returns whether the key was new.
bool set_add(Map *set, const void *key);
bool set_has(const Map *set, const void *key);

#endif
