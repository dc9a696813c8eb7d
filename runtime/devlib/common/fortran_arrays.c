// The routines of Flang's runtime that work on descriptors, for device code. They take intrinsic
// types and derived types without allocatable components.
#include "fortran_descriptor.h"

#include <math.h>

void _FortranAShallowCopyDirect(const Descriptor *to, const Descriptor *from, const char *file,
                                int line) {
  (void)file, (void)line;
  for (int64_t i = 0, count = element_count(to); i < count; i++)
    memcpy(element(to, i), element(from, i), (size_t)to->element_bytes);
}

bool _FortranAIsContiguous(const Descriptor *array) {
  int64_t expected = array->element_bytes;
  bool has_gaps = false;
  for (int k = 0; k < array->rank; k++) {
    has_gaps |= array->dims[k].extent != 1 && array->dims[k].stride != expected;
    expected *= array->dims[k].extent;
  }
  return !has_gaps || expected == 0;
}

void _FortranACopyInAssign(Descriptor *copy, const Descriptor *array, const char *file, int line) {
  memcpy(copy, array, descriptor_bytes(array));
  allocate_dense(copy, array->element_bytes, file, line);
  _FortranAShallowCopyDirect(copy, array, file, line);
}

void _FortranACopyOutAssign(const Descriptor *array, Descriptor *copy, const char *file, int line) {
  if (array)
    _FortranAShallowCopyDirect(array, copy, file, line);
  free(copy->base);
  copy->base = NULL;
}

bool _FortranAPointerIsAssociatedWith(const Descriptor *pointer, const Descriptor *target) {
  if (!target)
    return pointer->base;
  bool is_same = pointer->base && pointer->base == target->base && pointer->rank == target->rank &&
                 element_count(target) > 0;
  for (int k = 0; is_same && k < pointer->rank; k++)
    is_same = pointer->dims[k].extent == target->dims[k].extent &&
              (pointer->dims[k].extent == 1 || pointer->dims[k].stride == target->dims[k].stride);
  return is_same;
}

// ---- Routines that allocate their result, whose descriptor Flang has given its type

static void allocate_result(Descriptor *result, int64_t element_bytes, int rank, int64_t count,
                            const char *file, int line) {
  if (rank)
    result->dims[0].extent = count;
  allocate_dense(result, element_bytes, file, line);
}

static void transfer(Descriptor *result, const Descriptor *source, const Descriptor *mold, int rank,
                     int64_t count, const char *file, int line) {
  allocate_result(result, mold->element_bytes, rank, count, file, line);
  int64_t size = source->element_bytes, left = count * mold->element_bytes;
  for (int64_t i = 0; i < element_count(source) && left > 0; i++, left -= size)
    memcpy(result->base + i * size, element(source, i), (size_t)(left < size ? left : size));
}

void _FortranATransfer(Descriptor *result, const Descriptor *source, const Descriptor *mold,
                       const char *file, int line) {
  int64_t bytes = element_count(source) * source->element_bytes, size = mold->element_bytes;
  transfer(result, source, mold, mold->rank > 0, mold->rank && size ? (bytes + size - 1) / size : 1,
           file, line);
}

void _FortranATransferSize(Descriptor *result, const Descriptor *source, const Descriptor *mold,
                           const char *file, int line, int64_t count) {
  transfer(result, source, mold, 1, count, file, line);
}

void _FortranAPack(Descriptor *result, const Descriptor *array, const Descriptor *mask,
                   const Descriptor *padding, const char *file, int line) {
  int64_t kept = 0, size = array->element_bytes;
  for (int64_t i = 0; i < element_count(array); i++)
    kept += is_true(mask, i);
  int64_t count = padding ? element_count(padding) : kept;
  allocate_result(result, size, 1, count, file, line);
  for (int64_t i = 0, next = 0; next < kept; i++)
    if (is_true(mask, i))
      memcpy(result->base + size * next++, element(array, i), (size_t)size);
  for (int64_t i = kept; padding && i < count; i++)
    memcpy(result->base + size * i, element(padding, i), (size_t)size);
}

void _FortranAUnpack(Descriptor *result, const Descriptor *vector, const Descriptor *mask,
                     const Descriptor *field, const char *file, int line) {
  for (int k = 0; k < mask->rank; k++)
    result->dims[k] = mask->dims[k];
  allocate_dense(result, vector->element_bytes, file, line);
  for (int64_t i = 0, next = 0, count = element_count(mask); i < count; i++)
    memcpy(element(result, i), is_true(mask, i) ? element(vector, next++) : element(field, i),
           (size_t)vector->element_bytes);
}

static void adjust(Descriptor *result, const Descriptor *texts, bool to_left, const char *file,
                   int line) {
  int64_t kind = character_kind(texts), bytes = texts->element_bytes;
  for (int k = 0; k < texts->rank; k++)
    result->dims[k] = texts->dims[k];
  allocate_dense(result, bytes, file, line);
  for (int64_t i = 0; i < element_count(texts); i++) {
    const char *text = element(texts, i);
    int64_t blanks = 0;
    while (blanks < bytes &&
           integer_at(text + (to_left ? blanks : bytes - kind - blanks), kind) == ' ')
      blanks += kind;
    fill_with_blanks(element(result, i), bytes, kind);
    memcpy(element(result, i) + (to_left ? 0 : blanks), text + (to_left ? blanks : 0),
           (size_t)(bytes - blanks));
  }
}

void _FortranAAdjustl(Descriptor *result, const Descriptor *texts, const char *file, int line) {
  adjust(result, texts, true, file, line);
}

void _FortranAAdjustr(Descriptor *result, const Descriptor *texts, const char *file, int line) {
  adjust(result, texts, false, file, line);
}

void _FortranARepeat(Descriptor *result, const Descriptor *text, int64_t copies, const char *file,
                     int line) {
  if (copies < 0)
    stop_at(file, line, "REPEAT's count is negative");
  allocate_result(result, copies * text->element_bytes, 0, 1, file, line);
  for (int64_t i = 0; i < copies; i++)
    memcpy(result->base + i * text->element_bytes, text->base, (size_t)text->element_bytes);
}

void _FortranATrim(Descriptor *result, const Descriptor *text, const char *file, int line) {
  int64_t kind = character_kind(text);
  int64_t bytes = text->element_bytes;
  while (bytes > 0 && integer_at(text->base + bytes - kind, kind) == ' ')
    bytes -= kind;
  allocate_result(result, bytes, 0, 1, file, line);
  memcpy(result->base, text->base, (size_t)bytes);
}

// An array constructor with arrays among its items. Flang allocates the result if it can tell its
// size; otherwise that grows here.
typedef struct {
  Descriptor *array;
  int64_t count, capacity;
  const char *file;
  int line;
} Constructor;

void _FortranAInitArrayConstructorVector(Constructor *constructor, Descriptor *array,
                                         bool takes_length, const char *file, int line) {
  (void)takes_length;
  if (!array->base)
    array->dims[0] = (Axis){1, 0, array->element_bytes};
  *constructor = (Constructor){array, 0, array->dims[0].extent, file, line};
}

void _FortranAPushArrayConstructorSimpleScalar(Constructor *constructor, const void *value) {
  Descriptor *array = constructor->array;
  size_t size = (size_t)array->element_bytes, used = size * (size_t)constructor->count;
  if (constructor->count == constructor->capacity) {
    constructor->capacity = 2 * constructor->capacity + 4;
    char *old = array->base;
    array->base =
        allocate(size * (size_t)constructor->capacity, constructor->file, constructor->line);
    if (old)
      memcpy(array->base, old, used);
    free(old);
  }
  memcpy(array->base + used, value, size);
  if (++constructor->count > array->dims[0].extent)
    array->dims[0].extent = constructor->count;
}

void _FortranAPushArrayConstructorValue(Constructor *constructor, const Descriptor *items) {
  for (int64_t i = 0, count = element_count(items); i < count; i++)
    _FortranAPushArrayConstructorSimpleScalar(constructor, element(items, i));
}
