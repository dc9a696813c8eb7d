// Assignment in device code, where Flang has not made loops of it: strings of another length, a
// procedure's allocatables, and types with allocatable components.
#include "fortran_descriptor.h"

BEGIN_SELDOM_RUN

enum { KEEPS_LENGTH = 1, TAKES_TYPE = 2, IS_TEMPORARY = 4 };

static bool must_reallocate(const Descriptor *to, const Descriptor *from, int manner) {
  bool differs = !to->base || (manner & TAKES_TYPE && type_of(to) != type_of(from)) ||
                 (manner & TAKES_TYPE && to->type != from->type) ||
                 (!(manner & KEEPS_LENGTH) && to->type != TYPE_STRUCT &&
                  to->element_bytes != from->element_bytes);
  for (int k = 0; k < from->rank; k++)
    differs |= to->dims[k].extent != from->dims[k].extent;
  return to->attribute == IS_ALLOCATABLE && differs;
}

static void reallocate(Descriptor *to, const Descriptor *from, int manner, const char *file,
                       int line) {
  if (to->base)
    __gw_destroy_elements(to);
  free(to->base);
  if (manner & TAKES_TYPE) {
    to->type = from->type;
    set_type(to, type_of(from));
  }
  bool keeps_size = manner & KEEPS_LENGTH || (to->type == TYPE_STRUCT && !(manner & TAKES_TYPE));
  for (int k = 0; k < from->rank; k++)
    to->dims[k].extent = from->dims[k].extent;
  allocate_dense(to, keeps_size ? to->element_bytes : from->element_bytes, file, line);
  for (int k = 0; k < from->rank; k++)
    to->dims[k].lower = from->dims[k].lower;
}

static void copy_elements(const Descriptor *to, const Descriptor *from, bool is_new) {
  int64_t kept = from->element_bytes < to->element_bytes ? from->element_bytes : to->element_bytes;
  for (int64_t i = 0, count = element_count(to); i < count; i++) {
    __gw_copy_element(element(to, i), element(from, i), kept, type_of(to), is_new);
    fill_with_blanks(element(to, i) + kept, to->element_bytes - kept, character_kind(to));
  }
}

// The right side is saved first, since the two may overlap.
static void assign(Descriptor *to, const Descriptor *from, int manner, const char *file, int line) {
  if (!(manner & IS_TEMPORARY))
    __gw_check_type(type_of(manner & TAKES_TYPE ? from : to), true, file, line);
  AnyDescriptor saved;
  memcpy(&saved, from, descriptor_bytes(from));
  allocate_dense(&saved.is, from->element_bytes, file, line);
  copy_elements(&saved.is, from, true);
  for (int k = 0; k < from->rank; k++)
    saved.is.dims[k].lower = from->dims[k].lower;
  bool is_new = must_reallocate(to, &saved.is, manner);
  if (is_new)
    reallocate(to, &saved.is, manner, file, line);
  copy_elements(to, &saved.is, is_new || manner & IS_TEMPORARY);
  __gw_destroy_elements(&saved.is);
  free(saved.is.base);
}

#define ASSIGNMENT(name, manner)                                                                   \
  void _FortranA##name(Descriptor *to, const Descriptor *from, const char *file, int line) {       \
    assign(to, from, manner, file, line);                                                          \
  }
ASSIGNMENT(Assign, 0)
ASSIGNMENT(AssignExplicitLengthCharacter, KEEPS_LENGTH)
ASSIGNMENT(AssignPolymorphic, TAKES_TYPE)
ASSIGNMENT(AssignTemporary, TAKES_TYPE | IS_TEMPORARY)

END_SELDOM_RUN
