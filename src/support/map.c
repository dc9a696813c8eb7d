#include "support/map.h"

#include "support/arena.h"

#include <stdint.h>

typedef struct MapEntry {
  const void *key, *value;
} MapEntry;

static MapEntry *slot_for(const Map *map, const void *key) {
  size_t index = (size_t)(((uintptr_t)key * 0x9e3779b97f4a7c15U) >> 32);
  for (;; index++) {
    MapEntry *entry = &map->entries[index & (map->capacity - 1)];
    if (entry->key == key || !entry->key)
      return entry;
  }
}

static void grow(Map *map) {
  Map old = *map;
  map->capacity = old.capacity ? 2 * old.capacity : 8;
  map->entries = NEW_ARRAY(MapEntry, map->capacity);
  for (size_t i = 0; i < old.capacity; i++)
    if (old.entries[i].key)
      *slot_for(map, old.entries[i].key) = old.entries[i];
}

void *map_get(const Map *map, const void *key) {
  return map->capacity && key ? (void *)slot_for(map, key)->value : NULL;
}

void map_put(Map *map, const void *key, const void *value) {
  if (4 * map->count >= 3 * map->capacity)
    grow(map);
  MapEntry *entry = slot_for(map, key);
  map->count += !entry->key;
  *entry = (MapEntry){key, value};
}

bool set_add(Map *set, const void *key) {
  if (set_has(set, key))
    return false;
  map_put(set, key, key);
  return true;
}

bool set_has(const Map *set, const void *key) {
  return map_get(set, key) != NULL;
}
