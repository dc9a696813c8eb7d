// Maps what the components of Fortran's derived types lead to, at any depth, by Flang's tables.
#include "core/directive.h"
#include "gangway/abi/fortran.h"

#include <search.h>
#include <stdlib.h>

typedef struct {
  GwDirective *directive;
  uint32_t flags;
  const char *name;
  bool follows_pointers;
  void *seen;                    // a tree of descriptors' addresses, as pointers may form a cycle
  LIST(const Descriptor *) todo; // a list may be too long for recursion
} Walk;

static void add_clause(Walk *walk, const Descriptor *data, bool attaches) {
  Clause *clause =
      directive_add_clause(walk->directive, walk->flags, walk->name, data->base,
                           (size_t)data->element_bytes, attaches ? (void **)data : NULL);
  clause->pointer_bytes = descriptor_bytes(data);
  clause->rank = data->rank;
  for (int k = 0; k < data->rank; k++)
    list_push(&walk->directive->bounds, (Bound){0, data->dims[k].extent, data->dims[k].stride, 0});
}

static int compare_addresses(const void *a, const void *b) {
  return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void find_descriptors(Walk *walk, const char *record, const DerivedType *type) {
  const Component *parts = type->components.items;
  for (const Component *part = parts; part && part < parts + type->components.count; part++) {
    const Descriptor *data = (const Descriptor *)(record + part->offset);
    if (part->genre == GENRE_DATA) {
      for (int64_t i = 0; part->type && i < count_within(part->bounds, part->rank); i++)
        find_descriptors(walk, record + part->offset + i * part->type->bytes, part->type);
    } else if ((part->genre != GENRE_POINTER || walk->follows_pointers) && data->base &&
               !tfind(data, &walk->seen, compare_addresses)) {
      if (!tsearch(data, &walk->seen, compare_addresses))
        fail(acc_error_system, "no memory to list the components of '%s'", walk->name);
      list_push(&walk->todo, data);
    }
  }
}

static void search_elements(Walk *walk, const Descriptor *data, const DerivedType *type) {
  for (int64_t i = 0, count = type ? element_count(data) : 0; i < count; i++)
    find_descriptors(walk, element(data, i), type);
}

static void keep(void *item) {
  (void)item;
}

EXPORT void __gw_fortran_map_components(int32_t kind, uint32_t flags, uint32_t extent,
                                        int64_t async, const DerivedType *type,
                                        const Descriptor *records, const char *name) {
  if (!records->base)
    return;
  enter_routine("a deep copy");
  Walk walk = {.directive = directive_begin(kind, device_current(), async),
               .flags = flags,
               .name = name,
               .follows_pointers = extent & GW_WITH_POINTERS};
  if (extent & GW_WITH_RECORDS)
    add_clause(&walk, records, false);
  search_elements(&walk, records, type);
  for (int i = 0; i < walk.todo.count; i++) {
    add_clause(&walk, walk.todo.items[i], kind != GW_UPDATE);
    search_elements(&walk, walk.todo.items[i], type_of(walk.todo.items[i]));
  }
  directive_enter(walk.directive, NULL, 0);
  __gw_close(walk.directive, GW_AWAITED);
  tdestroy(walk.seen, keep);
  free((void *)walk.todo.items);
}
