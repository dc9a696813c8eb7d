// The intrinsics that ask about an array's shape or rearrange its elements, for device code.
#include "fortran_descriptor.h"

BEGIN_SELDOM_RUN

// ---- Inquiries

int64_t _FortranASize(const Descriptor *array, const char *file, int line) {
  (void)file, (void)line;
  return element_count(array);
}

int64_t _FortranASizeDim(const Descriptor *array, int dim, const char *file, int line) {
  check_dimension(array, dim, file, line);
  return array->dims[dim - 1].extent;
}

int64_t _FortranALboundDim(const Descriptor *array, int dim, const char *file, int line) {
  return _FortranASizeDim(array, dim, file, line) ? array->dims[dim - 1].lower : 1;
}

#define INQUIRY(name, answer)                                                                      \
  void _FortranA##name(char *result, const Descriptor *array, int kind, const char *file,          \
                       int line) {                                                                 \
    for (int k = 0; k < array->rank; k++) {                                                        \
      int64_t lower = _FortranALboundDim(array, k + 1, file, line);                                \
      int64_t extent = array->dims[k].extent, value = answer;                                      \
      (void)lower, (void)extent;                                                                   \
      memcpy(result + (int64_t)k * kind, &value, (size_t)kind);                                    \
    }                                                                                              \
  }
INQUIRY(Shape, extent)
INQUIRY(Lbound, lower)
INQUIRY(Ubound, lower + extent - 1)

bool _FortranAIsAssumedSize(const Descriptor *array) {
  return array->rank && array->dims[array->rank - 1].extent == -1;
}

bool _FortranAIsContiguousUpTo(const Descriptor *array, int dim) {
  int64_t expected = array->element_bytes;
  for (int k = 0; k < dim && k < array->rank; expected *= array->dims[k++].extent)
    if (array->dims[k].extent > 1 && array->dims[k].stride != expected)
      return element_count(array) == 0;
  return true;
}

// For an argument of assumed rank.
void _FortranACopyAndUpdateDescriptor(Descriptor *to, const Descriptor *from,
                                      const DerivedType *type, uint8_t attribute, int bounds) {
  enum { KEEP_BOUNDS, START_AT_ONE };
  memcpy(to, from, descriptor_bytes(from));
  to->attribute = attribute;
  to->base = NULL;
  if (type)
    _FortranAAllocatableInitDerivedForAllocate(to, type, to->rank, 0);
  to->base = from->base;
  for (int k = 0; bounds != KEEP_BOUNDS && k < to->rank; k++)
    to->dims[k].lower = bounds == START_AT_ONE;
}

// ---- Rearranging

static void give(const Descriptor *result, int64_t position, const char *value) {
  __gw_copy_element(element(result, position), value, result->element_bytes, type_of(result), true);
}

static void allocate_like(Descriptor *result, const Descriptor *source, const char *file,
                          int line) {
  result->type = source->type;
  set_type(result, type_of(source));
  allocate_dense(result, source->element_bytes, file, line);
}

static int64_t integer_in(const Descriptor *array, int64_t position) {
  return integer_at(element(array, position), array->element_bytes);
}

// Where the result's element lies that is filled at this turn.
static int64_t position_in_order(const Descriptor *result, const Descriptor *order, int64_t turn) {
  int64_t position = 0;
  for (int k = 0; k < result->rank; k++) {
    int dim = (int)integer_in(order, k);
    position += turn % result->dims[dim - 1].extent * step_along(result, dim);
    turn /= result->dims[dim - 1].extent;
  }
  return position;
}

void _FortranAReshape(Descriptor *result, const Descriptor *source, const Descriptor *shape,
                      const Descriptor *padding, const Descriptor *order, const char *file,
                      int line) {
  for (int k = 0; k < result->rank; k++) {
    result->dims[k].extent = integer_in(shape, k);
    check_dimension(result, order ? (int)integer_in(order, k) : 1, file, line);
  }
  int64_t given = element_count(source), count = element_count(result);
  if (count > given && !(padding && element_count(padding)))
    stop_at(file, line, "RESHAPE has too few elements");
  allocate_like(result, source, file, line);
  for (int64_t i = 0; i < count; i++)
    give(result, order ? position_in_order(result, order, i) : i,
         i < given ? element(source, i) : element(padding, i - given));
}

// The position of an element, were that dimension left out.
static int64_t position_without(const Descriptor *array, int dim, int64_t position) {
  int64_t step = step_along(array, dim);
  return position % step + position / step / array->dims[dim - 1].extent * step;
}

void _FortranASpread(Descriptor *result, const Descriptor *source, int dim, int64_t copies,
                     const char *file, int line) {
  check_dimension(result, dim, file, line);
  for (int k = 0; k < result->rank; k++)
    result->dims[k].extent =
        k == dim - 1 ? (copies > 0 ? copies : 0) : source->dims[k - (k >= dim)].extent;
  allocate_like(result, source, file, line);
  for (int64_t i = 0; i < element_count(result); i++)
    give(result, i, element(source, position_without(result, dim, i)));
}

static void give_boundary(const Descriptor *result, int64_t position, const Descriptor *boundary,
                          int64_t row) {
  if (boundary)
    give(result, position, element(boundary, row));
  else if (result->type >= TYPE_CHAR)
    fill_with_blanks(element(result, position), result->element_bytes, character_kind(result));
  else
    memset(element(result, position), 0, (size_t)result->element_bytes);
}

static void shift(Descriptor *result, const Descriptor *source, const Descriptor *shifts,
                  bool is_circular, const Descriptor *boundary, int dim, const char *file,
                  int line) {
  check_dimension(source, dim, file, line);
  for (int k = 0; k < source->rank; k++)
    result->dims[k].extent = source->dims[k].extent;
  allocate_like(result, source, file, line);
  int64_t step = step_along(source, dim), extent = source->dims[dim - 1].extent;
  for (int64_t i = 0; i < element_count(source); i++) {
    int64_t row = position_without(source, dim, i), place = i / step % extent;
    int64_t from = place + integer_in(shifts, row);
    from = is_circular ? (from % extent + extent) % extent : from;
    if (from >= 0 && from < extent)
      give(result, i, element(source, i + (from - place) * step));
    else
      give_boundary(result, i, boundary, row);
  }
}

void _FortranACshift(Descriptor *result, const Descriptor *source, const Descriptor *shifts,
                     int dim, const char *file, int line) {
  shift(result, source, shifts, true, NULL, dim, file, line);
}

void _FortranAEoshift(Descriptor *result, const Descriptor *source, const Descriptor *shifts,
                      const Descriptor *boundary, int dim, const char *file, int line) {
  shift(result, source, shifts, false, boundary, dim, file, line);
}

void _FortranACshiftVector(Descriptor *result, const Descriptor *source, int64_t by,
                           const char *file, int line) {
  Descriptor shifts = {.base = (char *)&by, .element_bytes = sizeof by};
  shift(result, source, &shifts, true, NULL, 1, file, line);
}

void _FortranAEoshiftVector(Descriptor *result, const Descriptor *source, int64_t by,
                            const Descriptor *boundary, const char *file, int line) {
  Descriptor shifts = {.base = (char *)&by, .element_bytes = sizeof by};
  shift(result, source, &shifts, false, boundary, 1, file, line);
}

END_SELDOM_RUN
