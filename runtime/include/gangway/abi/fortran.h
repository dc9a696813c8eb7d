// Flang's descriptors of data and of derived types, which the runtime and device code both read.
#ifndef GANGWAY_ABI_FORTRAN_H
#define GANGWAY_ABI_FORTRAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  int64_t lower, extent, stride;
} Axis;

// CFI_cdesc_t, as Flang lays it out. An addendum may follow: the type, and a length parameter.
typedef struct {
  char *base;
  int64_t element_bytes;
  int32_t version;
  uint8_t rank, type, attribute, extra;
  Axis dims[];
} Descriptor;
enum { HAS_ADDENDUM = 1, ADDENDUM_BYTES = 16 };
enum { IS_POINTER = 1, IS_ALLOCATABLE = 2 }; // `attribute`

// The tables of the module __fortran_type_info refer to one another by descriptors.
typedef struct {
  const void *items;
  int64_t unused[3], count, stride;
} TypeList;

typedef struct DerivedType DerivedType;
struct DerivedType {
  int64_t bindings[8], name[3], bytes, uninstantiated[5], kinds[6], length_kinds[6];
  TypeList components;
  int64_t components_addendum[2];
  TypeList procedure_pointers;
  int64_t procedure_pointers_addendum[2], specials[8];
  int32_t special_set;
  bool has_parent, needs_no_initialization, needs_no_destruction, needs_no_finalization;
  bool has_no_defined_assignment;
};

enum { GENRE_DATA = 1, GENRE_POINTER, GENRE_ALLOCATABLE };
enum { OF_INTEGER, OF_UNSIGNED, OF_REAL, OF_COMPLEX, OF_CHARACTER, OF_LOGICAL, OF_DERIVED };

typedef struct {
  int64_t genre, value;
} TypeValue;

// A parent is the first component.
typedef struct {
  int64_t name[3];
  uint8_t genre, category, kind, rank;
  int64_t offset;
  TypeValue length;
  const DerivedType *type;
  int64_t type_rest[4], length_values[8];
  const TypeValue *bounds; // a lower and an upper one for each dimension
  int64_t bounds_rest[10];
  const void *initial;
} Component;

typedef struct {
  int64_t name[3], offset;
  void *initial;
} ProcedurePointer;

static inline size_t descriptor_bytes(const Descriptor *descriptor) {
  return sizeof(Descriptor) + descriptor->rank * sizeof(Axis) +
         (descriptor->extra & HAS_ADDENDUM ? ADDENDUM_BYTES : 0);
}

// Its address on the host; NULL for an intrinsic type.
static inline const DerivedType *type_of(const Descriptor *data) {
  const DerivedType *type = NULL;
  if (data->extra & HAS_ADDENDUM)
    memcpy((void *)&type, &data->dims[data->rank], sizeof(void *));
  return type;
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

// Of a component that lies in its record.
static inline int64_t count_within(const TypeValue *bounds, int rank) {
  int64_t count = 1;
  for (const TypeValue *lower = bounds; rank > 0; rank--, lower += 2)
    count *= lower[1].value < lower->value ? 0 : lower[1].value - lower->value + 1;
  return count;
}

// A GwDirectiveKind with those clause flags, for the allocatable components of the records.
// `extent` adds the records themselves, or the targets of their pointers.
enum { GW_WITH_RECORDS = 1, GW_WITH_POINTERS = 2 };
void __gw_fortran_map_components(int32_t kind, uint32_t flags, uint32_t extent, int64_t async,
                                 const DerivedType *type, const Descriptor *records,
                                 const char *name);

#endif
