// An array's descriptor as plain values. Compute constructs address arrays through views, so that
// their kernels take bounds and strides as arguments and never read a descriptor.
#ifndef GANGWAY_FRONTEND_FORTRAN_FIR_VIEW_H
#define GANGWAY_FRONTEND_FORTRAN_FIR_VIEW_H

#include "frontend/fortran/fir/fir.h"

// All integers are i64.
typedef struct {
  Value *lower, *extent;
  Value *stride; // in the view's units
  int axis;      // the dimension of the whole array that this one runs along
} Dimension;

typedef struct {
  Value *base;      // an !llvm.ptr to the whole array
  const Type *unit; // the element type, or i8
  Value *element_bytes;
  int rank, axes;
  Dimension dims[MAX_RANK];
  Value *starts[MAX_RANK]; // where a section starts along each axis, in units
  Value *box;              // a descriptor to take the type from, or NULL
  Value *is_present;       // NULL unless that may be an absent argument
} View;

// The views of one function.
typedef struct {
  Map of_value;
  Values stand_ins;
} Views;

// The data of a variable, as it is at `b`. With `may_be_absent`, an absent one is empty and null.
View view_of_variable(Views *views, Builder *b, Value *variable, bool may_be_absent);
Value *view_address(Builder *b, const View *view);
Value *view_stride_bytes(Builder *b, const View *view, int dimension);

// Whether the strides are whole elements, and one in the first dimension; and the view if they are.
Value *view_has_unit_stride(Builder *b, const View *view, const Type *element);
View view_with_unit_stride(Builder *b, View view, const Type *element);

// A box, or a reference to one, for which no descriptor is made unless something needs it.
Value *view_stand_in(Views *views, Builder *b, const Type *type, View view);
// A reference to a new descriptor of that type, which the program may change.
Value *view_descriptor(Builder *b, const Type *box_type, const View *view);

// Answers what the ops of a compute construct ask of arrays from their views.
void lower_array_accesses(Views *views, Op *construct);
// Makes descriptors for the stand-ins that are still used.
void replace_stand_ins(Views *views);

#endif
