// The reducing intrinsics that Flang does not inline, for device code: those along a dimension that
// is no constant, and the rarer ones.
#include "fortran_descriptor.h"

#include <float.h>
#include <math.h>

BEGIN_SELDOM_RUN

typedef enum {
  SUM,
  PRODUCT,
  MAXVAL,
  MINVAL,
  IALL,
  IANY,
  IPARITY,
  COUNT,
  ALL,
  ANY,
  NORM2
} Operation;

// `count` positions that are `step` apart. The mask may be NULL.
typedef struct {
  const Descriptor *array, *mask;
  int64_t first, step, count;
} Row;

// NULL if the mask leaves it out.
static const char *item(const Row *row, int64_t i) {
  int64_t at = row->first + i * row->step;
  return !row->mask || is_true(row->mask, at) ? element(row->array, at) : NULL;
}

static int64_t combine(Operation operation, int64_t a, int64_t b) {
  switch (operation) {
  case PRODUCT:
    return (int64_t)((uint64_t)a * (uint64_t)b);
  case MAXVAL:
    return a > b ? a : b;
  case MINVAL:
    return a < b ? a : b;
  case IALL:
  case ALL:
    return a & b;
  case IANY:
  case ANY:
    return a | b;
  case IPARITY:
    return a ^ b;
  default:
    return (int64_t)((uint64_t)a + (uint64_t)b);
  }
}

// A logical counts as 0 or 1.
static int64_t reduce_integers(const Row *row, Operation operation) {
  int64_t bytes = row->array->element_bytes, huge = INT64_MAX >> (64 - 8 * bytes);
  int64_t result = operation == MAXVAL   ? -huge - 1
                   : operation == MINVAL ? huge
                   : operation == IALL   ? -1
                                         : operation == PRODUCT || operation == ALL;
  for (int64_t i = 0; i < row->count; i++) {
    const char *x = item(row, i);
    if (x)
      result = combine(operation, result, is_logical(row->array) ? *x != 0 : integer_at(x, bytes));
  }
  return result;
}

// A NaN gives way to any number.
static double find_extreme(const Row *row, double sign, bool of_magnitude) {
  int64_t bytes = row->array->element_bytes;
  double best = NAN;
  bool has_any = false;
  for (int64_t i = 0; i < row->count; i++) {
    const char *x = item(row, i);
    has_any |= x != NULL;
    if (x)
      best = fmax(best, of_magnitude ? fabs(real_at(x, bytes)) : sign * real_at(x, bytes));
  }
  return sign * (has_any ? best : bytes == sizeof(float) ? -FLT_MAX : -DBL_MAX);
}

// Scaling by the largest element keeps the squares in range.
static double find_norm(const Row *row) {
  double largest = find_extreme(row, 1, true), sum = 0;
  double scale = largest > 0 && isfinite(largest) ? largest : 1;
  for (int64_t i = 0; i < row->count; i++) {
    double x = real_at(item(row, i), row->array->element_bytes) / scale;
    sum += x * x;
  }
  return scale * sqrt(sum);
}

typedef struct {
  double real, imaginary;
} Number;

static Number reduce_numbers(const Row *row, Operation operation) {
  if (operation != SUM && operation != PRODUCT)
    return (Number){operation == NORM2 ? find_norm(row)
                                       : find_extreme(row, operation == MAXVAL ? 1 : -1, false),
                    0};
  bool has_parts = is_complex(row->array);
  int64_t bytes = row->array->element_bytes >> has_parts;
  Number r = {operation == PRODUCT, 0};
  for (int64_t i = 0; i < row->count; i++) {
    const char *at = item(row, i);
    if (!at)
      continue;
    Number x = {real_at(at, bytes), has_parts ? real_at(at + bytes, bytes) : 0};
    r = operation == SUM ? (Number){r.real + x.real, r.imaginary + x.imaginary}
        : has_parts      ? (Number){r.real * x.real - r.imaginary * x.imaginary,
                                    r.real * x.imaginary + r.imaginary * x.real}
                         : (Number){r.real * x.real, 0};
  }
  return r;
}

static void store_real(char *to, int64_t bytes, double x) {
  if (bytes == sizeof(float))
    *(float *)to = (float)x;
  else
    *(double *)to = x;
}

static void reduce_into(char *to, int64_t bytes, const Row *row, Operation operation) {
  if (!is_real(row->array) && !is_complex(row->array)) {
    int64_t value = reduce_integers(row, operation);
    memcpy(to, &value, (size_t)bytes);
    return;
  }
  Number value = reduce_numbers(row, operation);
  store_real(to, bytes >> is_complex(row->array), value.real);
  if (is_complex(row->array))
    store_real(to + bytes / 2, bytes / 2, value.imaginary);
}

static void reduce_along(Descriptor *result, int64_t bytes, const Descriptor *array, int dim,
                         const Descriptor *mask, Operation operation, const char *file, int line) {
  if (!is_integer(array) && !is_logical(array) && !is_real(array) && !is_complex(array))
    stop_at(file, line, "device code cannot reduce this type along a dimension");
  allocate_without(result, array, dim, bytes, file, line);
  for (int64_t i = 0; i < element_count(result); i++) {
    Row row = {array, mask, start_of_row(array, dim, i), step_along(array, dim),
               array->dims[dim - 1].extent};
    reduce_into(element(result, i), bytes, &row, operation);
  }
}

static Row whole(const Descriptor *array, const Descriptor *mask) {
  return (Row){array, mask, 0, 1, element_count(array)};
}

#define ALONG_WITH_MASK(name, operation)                                                           \
  void _FortranA##name##Dim(Descriptor *result, const Descriptor *array, int dim,                  \
                            const char *file, int line, const Descriptor *mask) {                  \
    reduce_along(result, array->element_bytes, array, dim, mask, operation, file, line);           \
  }
ALONG_WITH_MASK(Sum, SUM)
ALONG_WITH_MASK(Product, PRODUCT)
ALONG_WITH_MASK(Maxval, MAXVAL)
ALONG_WITH_MASK(Minval, MINVAL)
ALONG_WITH_MASK(IAll, IALL)
ALONG_WITH_MASK(IAny, IANY)
ALONG_WITH_MASK(IParity, IPARITY)

#define ALONG(name, operation)                                                                     \
  void _FortranA##name##Dim(Descriptor *result, const Descriptor *array, int dim,                  \
                            const char *file, int line) {                                          \
    reduce_along(result, array->element_bytes, array, dim, NULL, operation, file, line);           \
  }
ALONG(All, ALL)
ALONG(Any, ANY)
ALONG(Parity, IPARITY)
ALONG(Norm2, NORM2)

void _FortranACountDim(Descriptor *result, const Descriptor *array, int dim, int kind,
                       const char *file, int line) {
  reduce_along(result, kind, array, dim, NULL, COUNT, file, line);
}

#define TOTAL(name, Result, operation)                                                             \
  Result _FortranA##name(const Descriptor *array, const char *file, int line, int dim,             \
                         const Descriptor *mask) {                                                 \
    (void)file, (void)line, (void)dim;                                                             \
    Row row = whole(array, mask);                                                                  \
    Result result;                                                                                 \
    reduce_into((char *)&result, sizeof result, &row, operation);                                  \
    return result;                                                                                 \
  }
#define TOTALS(type, Result)                                                                       \
  TOTAL(Sum##type, Result, SUM)                                                                    \
  TOTAL(Product##type, Result, PRODUCT)                                                            \
  TOTAL(Maxval##type, Result, MAXVAL)                                                              \
  TOTAL(Minval##type, Result, MINVAL)
#define INTEGER_TOTALS(kind, Result)                                                               \
  TOTALS(Integer##kind, Result)                                                                    \
  TOTAL(IAll##kind, Result, IALL)                                                                  \
  TOTAL(IAny##kind, Result, IANY)                                                                  \
  TOTAL(IParity##kind, Result, IPARITY)
INTEGER_TOTALS(1, int8_t)
INTEGER_TOTALS(2, int16_t)
INTEGER_TOTALS(4, int32_t)
INTEGER_TOTALS(8, int64_t)
TOTALS(Real4, float)
TOTALS(Real8, double)

#define TOTAL_WITHOUT_MASK(name, Result, value)                                                    \
  Result _FortranA##name(const Descriptor *array, const char *file, int line, int dim) {           \
    (void)file, (void)line, (void)dim;                                                             \
    Row row = whole(array, NULL);                                                                  \
    return (Result)(value);                                                                        \
  }
TOTAL_WITHOUT_MASK(Parity, bool, reduce_integers(&row, IPARITY))
TOTAL_WITHOUT_MASK(Norm2_4, float, find_norm(&row))
TOTAL_WITHOUT_MASK(Norm2_8, double, find_norm(&row))

// ---- Bessel functions of a range of orders. Flang's hints of the first two are not needed.

#define BESSEL(name, kind, Real, function)                                                         \
  void _FortranABessel##name##_##kind(Descriptor *result, int first, int last, Real x, Real hint,  \
                                      Real other_hint, const char *file, int line) {               \
    (void)hint, (void)other_hint;                                                                  \
    result->dims[0].extent = last < first ? 0 : last - first + 1;                                  \
    allocate_dense(result, sizeof x, file, line);                                                  \
    for (int n = first; n <= last; n++)                                                            \
      ((Real *)result->base)[n - first] = function(n, x);                                          \
  }                                                                                                \
  void _FortranABessel##name##X0_##kind(Descriptor *result, int first, int last, const char *file, \
                                        int line) {                                                \
    _FortranABessel##name##_##kind(result, first, last, 0, 0, 0, file, line);                      \
  }
BESSEL(Jn, 4, float, jnf)
BESSEL(Jn, 8, double, jn)
BESSEL(Yn, 4, float, ynf)
BESSEL(Yn, 8, double, yn)

END_SELDOM_RUN
