// FINDLOC for device code.
#include "fortran_descriptor.h"

typedef struct {
  const Descriptor *array, *value, *mask;
  bool from_back;
} Search;

// `part` 1 is the imaginary one.
static double number_at(const Descriptor *array, const char *address, int part) {
  int64_t bytes = array->element_bytes;
  if (is_complex(array))
    return real_at(address + part * bytes / 2, bytes / 2);
  return part ? 0 : is_real(array) ? real_at(address, bytes) : (double)integer_at(address, bytes);
}

// The shorter is padded with blanks.
static bool are_equal_strings(const Search *search, const char *x) {
  int64_t kind = search->array->type == TYPE_CHAR ? 1 : search->array->type == TYPE_CHAR16 ? 2 : 4;
  int64_t x_bytes = search->array->element_bytes, y_bytes = search->value->element_bytes;
  for (int64_t at = 0; at < x_bytes || at < y_bytes; at += kind)
    if ((at < x_bytes ? integer_at(x + at, kind) : ' ') !=
        (at < y_bytes ? integer_at(search->value->base + at, kind) : ' '))
      return false;
  return true;
}

static bool is_match(const Search *search, int64_t position) {
  const Descriptor *array = search->array, *value = search->value;
  const char *x = element(array, position), *y = value->base;
  if (search->mask && !is_true(search->mask, position))
    return false;
  if (is_logical(array))
    return !*x == !*y;
  if (is_integer(array) && is_integer(value))
    return integer_at(x, array->element_bytes) == integer_at(y, value->element_bytes);
  if (array->type >= TYPE_CHAR)
    return are_equal_strings(search, x);
  return number_at(array, x, 0) == number_at(value, y, 0) &&
         number_at(array, x, 1) == number_at(value, y, 1);
}

// Among `count` positions that are `step` apart. Counts from 1, and gives 0 for none.
static int64_t find(const Search *search, int64_t first, int64_t step, int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    int64_t at = search->from_back ? count - 1 - i : i;
    if (is_match(search, first + at * step))
      return at + 1;
  }
  return 0;
}

void _FortranAFindloc(Descriptor *result, const Descriptor *array, const Descriptor *value,
                      int kind, const char *file, int line, const Descriptor *mask,
                      bool from_back) {
  int64_t found = find(&(Search){array, value, mask, from_back}, 0, 1, element_count(array));
  result->dims[0].extent = array->rank;
  allocate_dense(result, kind, file, line);
  for (int64_t k = 0, rest = found - 1; k < array->rank; k++) {
    int64_t subscript = found ? rest % array->dims[k].extent + 1 : 0;
    memcpy(element(result, k), &subscript, (size_t)kind);
    rest /= found ? array->dims[k].extent : 1;
  }
}

void _FortranAFindlocDim(Descriptor *result, const Descriptor *array, const Descriptor *value,
                         int kind, int dim, const char *file, int line, const Descriptor *mask,
                         bool from_back) {
  if (dim < 1 || dim > array->rank)
    stop_at(file, line, "FINDLOC's array has no such dimension");
  int64_t step = 1, count = array->dims[dim - 1].extent;
  for (int k = 0; k < result->rank; k++) {
    result->dims[k].extent = array->dims[k + (k >= dim - 1)].extent;
    step *= k < dim - 1 ? array->dims[k].extent : 1;
  }
  allocate_dense(result, kind, file, line);
  for (int64_t i = 0; i < element_count(result); i++) {
    int64_t found = find(&(Search){array, value, mask, from_back},
                         i % step + i / step * step * count, step, count);
    memcpy(element(result, i), &found, (size_t)kind);
  }
}
