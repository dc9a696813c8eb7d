// dynamic_cast, over the type information of the Itanium ABI's section 2.9.5. All of that is the
// host's, and is read through __gw_host_constant().
#include "gangway/abi.h"

#include <stdbool.h>
#include <stddef.h>

_Noreturn void __gw_stop(const char *message);

enum { MAX_PARTS = 32 };
enum { BASE_IS_VIRTUAL = 1, BASE_IS_PUBLIC = 2, BASE_OFFSET_SHIFT = 8 };

typedef struct Class {
  const void *const *vtable;
  const char *name;
  union {
    const struct Class *only_base;
    struct {
      unsigned flags, base_count;
    };
  };
  struct {
    const struct Class *type;
    long offset_and_flags;
  } bases[];
} Class;

// The tables of the classes that describe a class with one plain base, and with any others.
extern const void *const _ZTVN10__cxxabiv120__si_class_type_infoE[];
extern const void *const _ZTVN10__cxxabiv121__vmi_class_type_infoE[];
enum { TABLE_START = 2 };

typedef struct {
  const Class *type;
  const char *address;
  bool is_public;
} Part;

typedef struct {
  Part items[MAX_PARTS];
  int count;
} Parts;

static const Class *readable(const Class *type) {
  return __gw_host_constant(type);
}

static long table_entry(const char *object, long offset) {
  return *(const long *)__gw_host_constant(*(const char *const *)object + offset);
}

// Libraries may each describe a class. A name that starts with a star is a local class's.
static bool is_same(const Class *a, const Class *b) {
  if (a == b)
    return true;
  const char *left = __gw_host_constant(readable(a)->name);
  const char *right = __gw_host_constant(readable(b)->name);
  if (*left == '*')
    return false;
  for (; *left && *left == *right; left++)
    right++;
  return *left == *right;
}

// A virtual base is met once for each way to it.
static void add_part(Parts *parts, Part part) {
  for (int i = 0; i < parts->count; i++)
    if (parts->items[i].type == part.type && parts->items[i].address == part.address) {
      parts->items[i].is_public |= part.is_public;
      return;
    }
  if (parts->count == MAX_PARTS)
    __gw_stop("device code cannot use dynamic_cast on a class with so many bases");
  parts->items[parts->count++] = part;
}

static void add_bases(Parts *parts, Part part) {
  const Class *type = readable(part.type);
  if (type->vtable == _ZTVN10__cxxabiv120__si_class_type_infoE + TABLE_START)
    add_part(parts, (Part){type->only_base, part.address, part.is_public});
  if (type->vtable != _ZTVN10__cxxabiv121__vmi_class_type_infoE + TABLE_START)
    return;
  for (unsigned i = 0; i < type->base_count; i++) {
    long word = type->bases[i].offset_and_flags, offset = word >> BASE_OFFSET_SHIFT;
    if (word & BASE_IS_VIRTUAL)
      offset = table_entry(part.address, offset);
    add_part(parts, (Part){type->bases[i].type, part.address + offset,
                           part.is_public && word & BASE_IS_PUBLIC});
  }
}

// The object's subobjects of that class.
static __attribute__((noinline)) void find_parts(Part object, const Class *type, Parts *found) {
  Parts pending = {.items = {{object.type, object.address, true}}, .count = 1};
  found->count = 0;
  while (pending.count) {
    Part part = pending.items[--pending.count];
    if (is_same(part.type, type))
      add_part(found, part);
    else
      add_bases(&pending, part);
  }
}

static bool has_public_base(Part object, const Class *type, const char *address) {
  Parts found;
  find_parts(object, type, &found);
  for (int i = 0; i < found.count; i++)
    if (found.items[i].address == address && found.items[i].is_public)
      return true;
  return false;
}

const void *__dynamic_cast(const char *source, const Class *from, const Class *to, long hint) {
  enum { OFFSET_TO_TOP = -16, TYPE_OF_WHOLE = -8 };
  Part whole = {(const Class *)table_entry(source, TYPE_OF_WHOLE),
                source + table_entry(source, OFFSET_TO_TOP), true};
  if (whole.type == to && whole.address + hint == source && hint >= 0)
    return whole.address;
  Parts targets;
  find_parts(whole, to, &targets);
  const char *derived = NULL;
  int derived_count = 0;
  for (int i = 0; i < targets.count; i++)
    if (has_public_base(targets.items[i], from, source)) {
      derived = targets.items[i].address;
      derived_count++;
    }
  if (derived_count == 1)
    return derived;
  bool crosses =
      targets.count == 1 && targets.items[0].is_public && has_public_base(whole, from, source);
  return crosses ? targets.items[0].address : NULL;
}
