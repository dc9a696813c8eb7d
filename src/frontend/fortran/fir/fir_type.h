// Flang's types, which the IR carries as text, taken apart; and the LLVM types they become.
#ifndef GANGWAY_FRONTEND_FORTRAN_FIR_FIR_TYPE_H
#define GANGWAY_FRONTEND_FORTRAN_FIR_FIR_TYPE_H

#include "ir/op.h"

typedef enum {
  FIR_INTEGER,
  FIR_REAL,
  FIR_COMPLEX,
  FIR_LOGICAL,
  FIR_CHARACTER, // length
  FIR_ARRAY,     // extents, target
  FIR_RECORD,    // fields; a type that is mentioned inside itself has none there
  FIR_REFERENCE, // target
  FIR_BOX,       // a descriptor; target
  FIR_OTHER,
} FirKind;

typedef struct FirType FirType;
struct FirType {
  FirKind kind;
  const FirType *target;
  // NULL if the size is known only at run time. A box's is that of the descriptor in memory.
  const Type *llvm;
  VEC(int64_t) extents; // DYNAMIC_SIZE where unknown; none for an assumed rank
  VEC(const FirType *) fields;
  Strings field_names;
  const char *name; // of a record, as Flang spells it; interned
  int64_t length, character_bytes;
  bool is_allocatable, is_pointer; // a reference, or a box that holds such a one
  bool is_polymorphic;             // a box
};

// A descriptor's layout, in bytes. A dimension is a lower bound, an extent and a stride.
enum { DESCRIPTOR_LENGTH = 8, DESCRIPTOR_KIND = 16, DESCRIPTOR_DIMENSIONS = 24, MAX_RANK = 15 };

// Call before each file: what was parsed lives in the arena.
void fir_types_reset(void);
const FirType *fir_type(const Type *type);
const FirType *fir_type_of(const Value *value);

// What references and boxes lead to, and that without its array.
const FirType *fir_data(const FirType *type);
const FirType *fir_element(const FirType *type);
int fir_rank(const FirType *type);
// The box of an allocatable or a pointer, given the reference to it; else NULL.
const FirType *fir_referenced_box(const FirType *type);
bool fir_is_number(const FirType *type); // or a logical
// Whether a record holds one, at any depth.
bool fir_has_descriptor(const FirType *type);
bool fir_has_allocatable(const FirType *type);

// Makes the printer write them by aliases.
void alias_long_types(const Op *module);

// `!fir.NAME<inner>`.
const Type *fir_wrap(const char *name, const Type *inner);
// T of `!fir.ref<T>` or another wrapper.
const Type *fir_unwrap(const Type *type);
// The element of whatever references, boxes and array the type is made of.
const Type *fir_element_type(const Type *type);

#endif
