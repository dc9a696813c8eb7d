// Flang's descriptors, for the routines of its runtime that device code may call.
#ifndef GANGWAY_DEVLIB_FORTRAN_DESCRIPTOR_H
#define GANGWAY_DEVLIB_FORTRAN_DESCRIPTOR_H

#include "gangway/abi/fortran.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The functions between these stay small and out of line, which halves the time to compile a
// kernel.
#define BEGIN_SELDOM_RUN                                                                           \
  _Pragma("clang attribute push(__attribute__((minsize, noinline)), apply_to = function)")
#define END_SELDOM_RUN _Pragma("clang attribute pop")

// Among ISO_Fortran_binding.h's. A logical has the code of _Bool or of an int_leastN_t.
enum {
  TYPE_INT8 = 7,
  TYPE_INT64 = 10,
  TYPE_LEAST8 = 12,
  TYPE_LEAST64 = 15,
  TYPE_FLOAT = 27,
  TYPE_DOUBLE = 28,
  TYPE_FLOAT_COMPLEX = 34,
  TYPE_DOUBLE_COMPLEX = 35,
  TYPE_BOOL = 39,
  TYPE_CHAR = 40,
  TYPE_STRUCT = 42,
  TYPE_CHAR16 = 43,
  TYPE_CHAR32 = 44,
};

static inline bool is_integer(const Descriptor *array) {
  return array->type >= TYPE_INT8 && array->type <= TYPE_INT64;
}

static inline bool is_logical(const Descriptor *array) {
  return array->type == TYPE_BOOL || (array->type >= TYPE_LEAST8 && array->type <= TYPE_LEAST64);
}

static inline bool is_real(const Descriptor *array) {
  return array->type == TYPE_FLOAT || array->type == TYPE_DOUBLE;
}

static inline bool is_complex(const Descriptor *array) {
  return array->type == TYPE_FLOAT_COMPLEX || array->type == TYPE_DOUBLE_COMPLEX;
}

static inline int64_t character_kind(const Descriptor *text) {
  return text->type == TYPE_CHAR32 ? 4 : text->type == TYPE_CHAR16 ? 2 : 1;
}

static inline void fill_with_blanks(char *text, int64_t bytes, int64_t kind) {
  for (int64_t i = 0; i < bytes; i++)
    text[i] = i % kind ? 0 : ' ';
}

static inline int64_t integer_at(const char *address, int64_t bytes) {
  return bytes == 1   ? *(const int8_t *)address
         : bytes == 2 ? *(const int16_t *)address
         : bytes == 4 ? *(const int32_t *)address
                      : *(const int64_t *)address;
}

static inline double real_at(const char *address, int64_t bytes) {
  return bytes == sizeof(float) ? *(const float *)address : *(const double *)address;
}

static inline _Noreturn void stop_at(const char *file, int line, const char *message) {
  printf("%s:%d: %s\n", file, line, message);
  abort();
}

static inline char *allocate(size_t bytes, const char *file, int line) {
  char *memory = malloc(bytes);
  if (!memory)
    stop_at(file, line, "no device memory for a temporary array");
  return memory;
}

static inline bool is_true(const Descriptor *mask, int64_t position) {
  return *element(mask, position);
}

// Gives the result contiguous storage for the extents that it has.
static inline void allocate_dense(Descriptor *result, int64_t element_bytes, const char *file,
                                  int line) {
  int64_t bytes = result->element_bytes = element_bytes;
  for (int k = 0; k < result->rank; k++) {
    result->dims[k] = (Axis){1, result->dims[k].extent, bytes};
    bytes *= result->dims[k].extent;
  }
  result->base = allocate((size_t)bytes + 1, file, line);
}

// Room for any rank.
enum { MAX_RANK = 15 };
typedef union {
  Descriptor is;
  char room[sizeof(Descriptor) + MAX_RANK * sizeof(Axis) + ADDENDUM_BYTES];
} AnyDescriptor;

static inline void set_type(Descriptor *data, const DerivedType *type) {
  if (data->extra & HAS_ADDENDUM)
    memcpy(&data->dims[data->rank], (const void *)&type, sizeof(void *));
}

static inline void check_dimension(const Descriptor *array, int dim, const char *file, int line) {
  if (dim < 1 || dim > array->rank)
    stop_at(file, line, "the array has no such dimension");
}

// The distance between the positions of neighbours along a dimension, which counts from 1.
static inline int64_t step_along(const Descriptor *array, int dim) {
  int64_t step = 1;
  for (int k = 0; k < dim - 1; k++)
    step *= array->dims[k].extent;
  return step;
}

// Allocates a result that lacks that dimension of the array.
static inline void allocate_without(Descriptor *result, const Descriptor *array, int dim,
                                    int64_t element_bytes, const char *file, int line) {
  check_dimension(array, dim, file, line);
  for (int k = 0; k < result->rank; k++)
    result->dims[k].extent = array->dims[k + (k >= dim - 1)].extent;
  allocate_dense(result, element_bytes, file, line);
}

// The position in the array at which the row begins that gives this element of such a result.
static inline int64_t start_of_row(const Descriptor *array, int dim, int64_t position) {
  int64_t step = step_along(array, dim);
  return position % step + position / step * step * array->dims[dim - 1].extent;
}

// ---- fortran_types.c. A type is given by its address on the host; NULL is an intrinsic one.

// These give a descriptor that has no data another type.
void _FortranAAllocatableInitDerivedForAllocate(Descriptor *data, const DerivedType *type, int rank,
                                                int corank);
void _FortranAAllocatableInitCharacterForAllocate(Descriptor *data, int64_t length, int kind,
                                                  int rank, int corank);
void _FortranAAllocatableInitIntrinsicForAllocate(Descriptor *data, int category, int kind,
                                                  int rank, int corank);
void __gw_initialize_elements(const Descriptor *data);
// Frees what the elements hold.
void __gw_destroy_elements(const Descriptor *data);
// Copies what an element holds too. Into new memory, or else over an element that exists.
void __gw_copy_element(char *to, const char *from, int64_t bytes, const DerivedType *type,
                       bool is_new);
// Stops unless the type can be assigned and destroyed without the user's procedures.
void __gw_check_type(const DerivedType *type, bool assigns, const char *file, int line);

#endif
