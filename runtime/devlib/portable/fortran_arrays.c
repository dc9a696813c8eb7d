// The routines of Flang's runtime that work on descriptors, for device code. They take intrinsic
// types and derived types without allocatable components.
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// CFI_cdesc_t, as Flang lays it out.
typedef struct {
  char *base;
  int64_t element_bytes;
  int32_t version;
  uint8_t rank, type, attribute, extra;
  struct {
    int64_t lower, extent, stride;
  } dims[];
} Descriptor;

static int64_t element_count(const Descriptor *array) {
  int64_t count = 1;
  for (int k = 0; k < array->rank; k++)
    count *= array->dims[k].extent;
  return count;
}

// By its position in array element order.
static char *element(const Descriptor *array, int64_t position) {
  char *address = array->base;
  for (int k = 0; k < array->rank; k++) {
    address += position % array->dims[k].extent * array->dims[k].stride;
    position /= array->dims[k].extent;
  }
  return address;
}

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
  *copy = *array;
  int64_t bytes = array->element_bytes;
  for (int k = 0; k < array->rank; k++) {
    copy->dims[k] = array->dims[k];
    copy->dims[k].stride = bytes;
    bytes *= array->dims[k].extent;
  }
  copy->base = malloc((size_t)bytes + 1);
  if (!copy->base) {
    printf("%s:%d: no device memory for a contiguous copy of an argument\n", file, line);
    abort();
  }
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

// Scaling by the largest element keeps the squares in range.
#define NORM2(kind, Real)                                                                          \
  Real _FortranANorm2_##kind(const Descriptor *array, const char *file, int line, int dim) {       \
    (void)file, (void)line, (void)dim;                                                             \
    int64_t count = element_count(array);                                                          \
    double largest = 0, sum = 0;                                                                   \
    for (int64_t i = 0; i < count; i++)                                                            \
      largest = fmax(largest, fabs((double)*(const Real *)element(array, i)));                     \
    double scale = largest > 0 && isfinite(largest) ? largest : 1;                                 \
    for (int64_t i = 0; i < count; i++) {                                                          \
      double x = *(const Real *)element(array, i) / scale;                                         \
      sum += x * x;                                                                                \
    }                                                                                              \
    return (Real)(scale * sqrt(sum));                                                              \
  }
NORM2(4, float)
NORM2(8, double)
