// The extent of a C++ object on which a kernel makes virtual calls.
#include "core/heap.h"
#include "core/image.h"

// A row of a file's table of the classes that it constructs.
typedef struct {
  uintptr_t table, table_bytes, bytes;
} GwClass;

// Nothing, if the device needs no copy. Before its functions, a virtual table has the way to the
// start of the whole object, and then the class's description.
static Range extent_of(const char *object, const GwClass *classes, const char *file, int line) {
  enum { OFFSET_TO_TOP = -2 };
  if (!object || !__gw_is_target(GW_TARGET_GPU) || is_managed(object))
    return (Range){0};
  bool is_absent = __gw_is_absent(object);
  if (!is_absent && !acc_is_present((void *)object, sizeof(void *)))
    return (Range){0};
  const ptrdiff_t *table = *(const ptrdiff_t *const *)object;
  for (; classes->table; classes++)
    if ((uintptr_t)table - 1 - classes->table < classes->table_bytes)
      return (Range){.start = (uintptr_t)(object + table[OFFSET_TO_TOP]), .size = classes->bytes};
  if (!is_absent)
    return (Range){0};
  here = (Site){.file = file, .function = "a construct", .line = line};
  fail(acc_error_not_present,
       "it makes a virtual call on an object that is not on the device, and whose class is not "
       "constructed in this file; put the whole object in a data clause, or in managed memory");
}

EXPORT void *__gw_lib_object_start(const char *object, const GwClass *classes, const char *file,
                                   int line) {
  return (void *)extent_of(object, classes, file, line).start;
}

EXPORT size_t __gw_lib_object_bytes(const char *object, const GwClass *classes, const char *file,
                                    int line) {
  return extent_of(object, classes, file, line).size;
}
