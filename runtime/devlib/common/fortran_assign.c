// Assignment of an intrinsic type in device code, where Flang has not made loops of it: strings of
// another length, and a procedure's allocatables.
#include "fortran_descriptor.h"

enum { ALLOCATABLE = 2 }; // CFI_attribute_allocatable

static bool must_reallocate(const Descriptor *to, const Descriptor *from) {
  bool differs = !to->base || to->element_bytes != from->element_bytes;
  for (int k = 0; k < from->rank; k++)
    differs |= to->dims[k].extent != from->dims[k].extent;
  return to->attribute == ALLOCATABLE && differs;
}

static void reallocate(Descriptor *to, const Descriptor *from, const char *file, int line) {
  free(to->base);
  for (int k = 0; k < from->rank; k++)
    to->dims[k].extent = from->dims[k].extent;
  allocate_dense(to, from->element_bytes, file, line);
  for (int k = 0; k < from->rank; k++)
    to->dims[k].lower = from->dims[k].lower;
}

// The right side is saved first, since the two may overlap.
void _FortranAAssignPolymorphic(Descriptor *to, const Descriptor *from, const char *file,
                                int line) {
  if (to->type != from->type || to->type == TYPE_STRUCT)
    stop_at(file, line, "device code cannot assign to a polymorphic variable");
  int64_t size = from->element_bytes, count = element_count(from);
  char *saved = allocate((size_t)(count * size) + 1, file, line);
  for (int64_t i = 0; i < count; i++)
    memcpy(saved + i * size, element(from, i), (size_t)size);
  if (must_reallocate(to, from))
    reallocate(to, from, file, line);
  int64_t kept = size < to->element_bytes ? size : to->element_bytes;
  for (int64_t i = 0, wanted = element_count(to); i < wanted; i++) {
    memcpy(element(to, i), saved + (from->rank ? i * size : 0), (size_t)kept);
    fill_with_blanks(element(to, i) + kept, to->element_bytes - kept, character_kind(to));
  }
  free(saved);
}
