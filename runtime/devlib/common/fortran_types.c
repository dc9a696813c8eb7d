// Derived types in device code, by Flang's tables. Those are among the host's constants.
#include "fortran_descriptor.h"

#include "gangway/abi/simt.h"

BEGIN_SELDOM_RUN

static const DerivedType *readable(const DerivedType *type) {
  return type ? __gw_host_constant(type) : NULL;
}

#define FOR_EACH_COMPONENT(part, type)                                                             \
  for (const Component *part = __gw_host_constant((type)->components.items),                       \
                       *part##_end = part ? part + (type)->components.count : NULL;                \
       part != part##_end; part++)

static int64_t count_of(const Component *part) {
  return part->rank ? count_within(__gw_host_constant(part->bounds), part->rank) : 1;
}

static bool holds_allocatables(const DerivedType *type) {
  return type && !readable(type)->needs_no_destruction;
}

void __gw_check_type(const DerivedType *type, bool assigns, const char *file, int line) {
  if (type && !readable(type)->needs_no_finalization)
    stop_at(file, line, "device code cannot run a FINAL procedure");
  if (type && assigns && !readable(type)->has_no_defined_assignment)
    stop_at(file, line, "device code cannot run the defined assignment of a component");
}

// ---- Initialization

static uint8_t type_code(int category, int kind) {
  int size_class = __builtin_ctz((unsigned)kind | 16);
  switch (category) {
  case OF_REAL:
    return kind == sizeof(float) ? TYPE_FLOAT : TYPE_DOUBLE;
  case OF_COMPLEX:
    return kind == sizeof(float) ? TYPE_FLOAT_COMPLEX : TYPE_DOUBLE_COMPLEX;
  case OF_CHARACTER:
    return kind == 1 ? TYPE_CHAR : kind == 2 ? TYPE_CHAR16 : TYPE_CHAR32;
  case OF_LOGICAL:
    return kind == 1 ? TYPE_BOOL : (uint8_t)(TYPE_LEAST8 + size_class);
  default:
    return category == OF_DERIVED ? TYPE_STRUCT : (uint8_t)(TYPE_INT8 + size_class);
  }
}

static int64_t intrinsic_bytes(int category, int kind, int64_t length) {
  int64_t bytes = kind == 10 ? 16 : kind == 3 ? 2 : kind;
  return bytes * (category == OF_COMPLEX ? 2 : category == OF_CHARACTER ? length : 1);
}

static int64_t element_bytes_of(const Component *part) {
  return part->type ? readable(part->type)->bytes
                    : intrinsic_bytes(part->category, part->kind, part->length.value);
}

static int64_t bytes_in_record(const Component *part) {
  if (part->genre == GENRE_DATA)
    return count_of(part) * element_bytes_of(part);
  return (int64_t)(sizeof(Descriptor) + part->rank * sizeof(Axis)) +
         (part->category == OF_DERIVED ? ADDENDUM_BYTES : 0);
}

static void describe_nothing(Descriptor *descriptor, const Component *part) {
  enum { CFI_VERSION = 20240719 };
  memset(descriptor, 0, (size_t)bytes_in_record(part));
  descriptor->element_bytes = element_bytes_of(part);
  descriptor->version = CFI_VERSION;
  descriptor->rank = part->rank;
  descriptor->type = type_code(part->category, part->kind);
  descriptor->attribute = part->genre == GENRE_POINTER ? IS_POINTER : IS_ALLOCATABLE;
  descriptor->extra = part->category == OF_DERIVED ? HAS_ADDENDUM : 0;
  set_type(descriptor, part->type);
}

static void initialize(char *record, const DerivedType *type) {
  FOR_EACH_COMPONENT (part, type) {
    char *at = record + part->offset;
    if (part->initial)
      memcpy(at, __gw_host_constant(part->initial), (size_t)bytes_in_record(part));
    else if (part->genre != GENRE_DATA)
      describe_nothing((Descriptor *)at, part);
    else if (part->type)
      for (int64_t i = 0; i < count_of(part); i++)
        initialize(at + i * element_bytes_of(part), readable(part->type));
  }
  const ProcedurePointer *pointers = __gw_host_constant(type->procedure_pointers.items);
  for (int64_t i = 0; pointers && i < type->procedure_pointers.count; i++)
    *(void **)(record + pointers[i].offset) = pointers[i].initial;
}

void __gw_initialize_elements(const Descriptor *data) {
  const DerivedType *type = readable(type_of(data));
  for (int64_t i = 0; type && !type->needs_no_initialization && i < element_count(data); i++)
    initialize(element(data, i), type);
}

void _FortranAInitialize(const Descriptor *data, const char *file, int line) {
  (void)file, (void)line;
  __gw_initialize_elements(data);
}

void _FortranAAllocatableInitIntrinsicForAllocate(Descriptor *data, int category, int kind,
                                                  int rank, int corank) {
  (void)rank, (void)corank;
  if (data->base)
    return;
  data->type = type_code(category, kind);
  data->element_bytes = intrinsic_bytes(category, kind, 0);
  set_type(data, NULL);
}

void _FortranAAllocatableInitCharacterForAllocate(Descriptor *data, int64_t length, int kind,
                                                  int rank, int corank) {
  _FortranAAllocatableInitIntrinsicForAllocate(data, OF_CHARACTER, kind, rank, corank);
  if (!data->base)
    data->element_bytes = length > 0 ? length * kind : 0;
}

void _FortranAAllocatableInitDerivedForAllocate(Descriptor *data, const DerivedType *type, int rank,
                                                int corank) {
  (void)rank, (void)corank;
  if (data->base)
    return;
  data->type = TYPE_STRUCT;
  data->element_bytes = readable(type)->bytes;
  set_type(data, type);
}

// ---- Destruction

static void destroy(char *record, const DerivedType *type);

static void release(Descriptor *data) {
  for (int64_t i = 0; data->base && holds_allocatables(type_of(data)) && i < element_count(data);
       i++)
    destroy(element(data, i), readable(type_of(data)));
  free(data->base);
  data->base = NULL;
}

static void destroy(char *record, const DerivedType *type) {
  FOR_EACH_COMPONENT (part, type)
    if (part->genre == GENRE_ALLOCATABLE)
      release((Descriptor *)(record + part->offset));
    else if (part->genre == GENRE_DATA && holds_allocatables(part->type))
      for (int64_t i = 0; i < count_of(part); i++)
        destroy(record + part->offset + i * element_bytes_of(part), readable(part->type));
}

void __gw_destroy_elements(const Descriptor *data) {
  for (int64_t i = 0; holds_allocatables(type_of(data)) && i < element_count(data); i++)
    destroy(element(data, i), readable(type_of(data)));
}

void _FortranADestroyWithoutFinalization(const Descriptor *data) {
  if (data->base)
    __gw_destroy_elements(data);
}

void _FortranADestroy(const Descriptor *data) {
  __gw_check_type(type_of(data), false, "the end of a scope", 0);
  _FortranADestroyWithoutFinalization(data);
}

// ---- Copies

// Storage of the right size is kept, as it may be what a data clause has attached.
static void copy_allocatable(Descriptor *to, const Descriptor *from, size_t bytes, bool is_new) {
  if (!is_new && to->base &&
      (!from->base || type_of(to) != type_of(from) || to->element_bytes != from->element_bytes ||
       element_count(to) != element_count(from)))
    release(to);
  char *kept = is_new ? NULL : to->base;
  memcpy(to, from, bytes);
  if (!from->base)
    return;
  int64_t size = from->element_bytes, count = element_count(from);
  to->base = kept ? kept : allocate((size_t)(count * size) + 1, "an assignment", 0);
  if (!holds_allocatables(type_of(from)))
    memcpy(to->base, from->base, (size_t)(count * size));
  else
    for (int64_t i = 0; i < count; i++)
      __gw_copy_element(to->base + i * size, from->base + i * size, size, type_of(from), !kept);
}

void __gw_copy_element(char *to, const char *from, int64_t bytes, const DerivedType *type,
                       bool is_new) {
  int64_t done = 0;
  if (holds_allocatables(type))
    FOR_EACH_COMPONENT (part, readable(type)) {
      bool is_allocatable = part->genre == GENRE_ALLOCATABLE;
      if (!is_allocatable && !(part->genre == GENRE_DATA && holds_allocatables(part->type)))
        continue;
      int64_t at = part->offset, size = bytes_in_record(part);
      memcpy(to + done, from + done, (size_t)(at - done));
      done = at + size;
      if (is_allocatable)
        copy_allocatable((Descriptor *)(to + at), (const Descriptor *)(from + at), (size_t)size,
                         is_new);
      for (; !is_allocatable && at < done; at += element_bytes_of(part))
        __gw_copy_element(to + at, from + at, element_bytes_of(part), part->type, is_new);
    }
  memcpy(to + done, from + done, (size_t)(bytes - done));
}

// ---- Dynamic types. Each has one table, so addresses tell them apart.

bool _FortranAClassIs(const Descriptor *data, const DerivedType *wanted) {
  const DerivedType *type = type_of(data);
  while (type && type != wanted && readable(type)->has_parent)
    type = ((const Component *)__gw_host_constant(readable(type)->components.items))->type;
  return type == wanted;
}

bool _FortranASameTypeAs(const Descriptor *a, const Descriptor *b) {
  return type_of(a) || type_of(b) ? type_of(a) == type_of(b)
                                  : a->base && b->base && a->type == b->type;
}

bool _FortranAExtendsTypeOf(const Descriptor *a, const Descriptor *mold) {
  if (type_of(mold))
    return _FortranAClassIs(a, type_of(mold));
  return !mold->base || _FortranASameTypeAs(a, mold);
}

END_SELDOM_RUN
