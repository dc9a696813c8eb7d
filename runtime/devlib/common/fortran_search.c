// FINDLOC, MAXLOC and MINLOC for device code.
#include "fortran_descriptor.h"

#include <math.h>

// Searches `count` positions that are `step` apart. Counts from 1, and gives 0 for none.
typedef int64_t Finder(const void *context, int64_t first, int64_t step, int64_t count);

static void give_subscripts(Descriptor *result, const Descriptor *array, int kind, int64_t found,
                            const char *file, int line) {
  result->dims[0].extent = array->rank;
  allocate_dense(result, kind, file, line);
  for (int64_t k = 0, rest = found - 1; k < array->rank; k++) {
    int64_t subscript = found ? rest % array->dims[k].extent + 1 : 0;
    memcpy(element(result, k), &subscript, (size_t)kind);
    rest /= found ? array->dims[k].extent : 1;
  }
}

// Inlined, so that no call goes through a pointer.
static inline __attribute__((always_inline)) void
search_along(Descriptor *result, const Descriptor *array, int kind, int dim, Finder *finder,
             const void *context, const char *file, int line) {
  allocate_without(result, array, dim, kind, file, line);
  for (int64_t i = 0; i < element_count(result); i++) {
    int64_t found = finder(context, start_of_row(array, dim, i), step_along(array, dim),
                           array->dims[dim - 1].extent);
    memcpy(element(result, i), &found, (size_t)kind);
  }
}

// ---- FINDLOC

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
  int64_t kind = character_kind(search->array);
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

static int64_t find(const void *context, int64_t first, int64_t step, int64_t count) {
  const Search *search = context;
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
  give_subscripts(result, array, kind, found, file, line);
}

void _FortranAFindlocDim(Descriptor *result, const Descriptor *array, const Descriptor *value,
                         int kind, int dim, const char *file, int line, const Descriptor *mask,
                         bool from_back) {
  search_along(result, array, kind, dim, find, &(Search){array, value, mask, from_back}, file,
               line);
}

// ---- MAXLOC and MINLOC

typedef struct {
  const Descriptor *array, *mask;
  int sign; // 1 for the largest
  bool from_back;
} Extreme;

static int compare_strings(const char *x, const char *y, int64_t bytes, int64_t kind) {
  uint64_t mask = ~0ULL >> (64 - 8 * kind);
  for (int64_t at = 0; at < bytes; at += kind) {
    uint64_t a = integer_at(x + at, kind) & mask, b = integer_at(y + at, kind) & mask;
    if (a != b)
      return a > b ? 1 : -1;
  }
  return 0;
}

// A NaN gives way to any number.
static bool is_better(const Extreme *extreme, const char *x, const char *best) {
  int64_t bytes = extreme->array->element_bytes;
  int order;
  if (extreme->array->type >= TYPE_CHAR) {
    order = compare_strings(x, best, bytes, character_kind(extreme->array));
  } else if (is_integer(extreme->array)) {
    order = (integer_at(x, bytes) > integer_at(best, bytes)) -
            (integer_at(x, bytes) < integer_at(best, bytes));
  } else {
    double a = real_at(x, bytes), b = real_at(best, bytes);
    if (isnan(a) || isnan(b))
      return isnan(b) && (extreme->from_back || !isnan(a));
    order = (a > b) - (a < b);
  }
  return order == extreme->sign || (order == 0 && extreme->from_back);
}

static int64_t find_extreme(const void *context, int64_t first, int64_t step, int64_t count) {
  const Extreme *extreme = context;
  int64_t found = 0;
  for (int64_t i = 0, at = first; i < count; i++, at += step)
    if ((!extreme->mask || is_true(extreme->mask, at)) &&
        (!found || is_better(extreme, element(extreme->array, at),
                             element(extreme->array, first + (found - 1) * step))))
      found = i + 1;
  return found;
}

#define LOCATE(name, sign)                                                                         \
  void _FortranA##name(Descriptor *result, const Descriptor *array, int kind, const char *file,    \
                       int line, const Descriptor *mask, bool from_back) {                         \
    give_subscripts(                                                                               \
        result, array, kind,                                                                       \
        find_extreme(&(Extreme){array, mask, sign, from_back}, 0, 1, element_count(array)), file,  \
        line);                                                                                     \
  }
#define LOCATE_ALONG(name, sign)                                                                   \
  void _FortranA##name##Dim(Descriptor *result, const Descriptor *array, int kind, int dim,        \
                            const char *file, int line, const Descriptor *mask, bool from_back) {  \
    search_along(result, array, kind, dim, find_extreme, &(Extreme){array, mask, sign, from_back}, \
                 file, line);                                                                      \
  }
#define LOCATE_BOTH(type) LOCATE(Maxloc##type, 1) LOCATE(Minloc##type, -1)
LOCATE_BOTH(Integer1)
LOCATE_BOTH(Integer2)
LOCATE_BOTH(Integer4)
LOCATE_BOTH(Integer8)
LOCATE_BOTH(Real4)
LOCATE_BOTH(Real8)
LOCATE_BOTH(Character)
LOCATE_ALONG(Maxloc, 1)
LOCATE_ALONG(Minloc, -1)

// ---- MAXVAL and MINVAL of strings

static void give_extreme(Descriptor *result, Extreme extreme, const char *file, int line) {
  const Descriptor *array = extreme.array;
  int64_t found = find_extreme(&extreme, 0, 1, element_count(array));
  allocate_dense(result, array->element_bytes, file, line);
  if (found)
    memcpy(result->base, element(array, found - 1), (size_t)array->element_bytes);
  else
    memset(result->base, extreme.sign > 0 ? 0 : -1, (size_t)array->element_bytes);
}

void _FortranAMaxvalCharacter(Descriptor *result, const Descriptor *array, const char *file,
                              int line, const Descriptor *mask) {
  give_extreme(result, (Extreme){array, mask, 1, false}, file, line);
}

void _FortranAMinvalCharacter(Descriptor *result, const Descriptor *array, const char *file,
                              int line, const Descriptor *mask) {
  give_extreme(result, (Extreme){array, mask, -1, false}, file, line);
}
