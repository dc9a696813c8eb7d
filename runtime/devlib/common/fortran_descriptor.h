// Flang's descriptors, for the routines of its runtime that device code may call.
#ifndef GANGWAY_DEVLIB_FORTRAN_DESCRIPTOR_H
#define GANGWAY_DEVLIB_FORTRAN_DESCRIPTOR_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  int64_t lower, extent, stride;
} Dimension;

// CFI_cdesc_t, as Flang lays it out.
typedef struct {
  char *base;
  int64_t element_bytes;
  int32_t version;
  uint8_t rank, type, attribute, extra;
  Dimension dims[];
} Descriptor;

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

static inline int64_t element_count(const Descriptor *array) {
  int64_t count = 1;
  for (int k = 0; k < array->rank; k++)
    count *= array->dims[k].extent;
  return count;
}

// By its position in array element order. A scalar is at every position.
static inline char *element(const Descriptor *array, int64_t position) {
  char *address = array->base;
  for (int k = 0; k < array->rank; k++) {
    address += position % array->dims[k].extent * array->dims[k].stride;
    position /= array->dims[k].extent;
  }
  return address;
}

static inline bool is_true(const Descriptor *mask, int64_t position) {
  return *element(mask, position);
}

// Gives the result contiguous storage for the extents that it has.
static inline void allocate_dense(Descriptor *result, int64_t element_bytes, const char *file,
                                  int line) {
  int64_t bytes = result->element_bytes = element_bytes;
  for (int k = 0; k < result->rank; k++) {
    result->dims[k] = (Dimension){1, result->dims[k].extent, bytes};
    bytes *= result->dims[k].extent;
  }
  result->base = allocate((size_t)bytes + 1, file, line);
}

#endif
