// Reading and building Flang's ops, which the IR knows only by name. llvm ops may stand among them:
// fir.convert joins the two worlds, and Flang's lowering leaves nothing of it.
#ifndef GANGWAY_FRONTEND_FORTRAN_FIR_FIR_H
#define GANGWAY_FRONTEND_FORTRAN_FIR_FIR_H

#include "dialect/llvm/build.h"
#include "frontend/fortran/fir/fir_type.h"

// These take NULL. `names` is one name, or several with spaces between them.
bool is_op(const Op *op, const char *names);
Op *made_by(const Value *value, const char *names);
Ops ops_named(const Op *root, const char *names);

// Operand groups, by position in `operandSegmentSizes`.
enum { SEGMENT_SHAPE = 1, SEGMENT_SLICE = 2 }; // embox, rebox, array_coor; declare has a shape
enum { EMBOX_LENGTHS = 3, COOR_INDICES = 3, COOR_LENGTHS = 4 };
enum { DECLARE_LENGTHS = 2, DECLARE_SCOPE = 3, DECLARE_STORAGE = 4 };
enum { ALLOCATE_LENGTHS = 0, ALLOCATE_EXTENTS = 1 }; // alloca, allocmem
Values fir_segment(const Op *op, int index);
Value *fir_segment_value(const Op *op, int index); // the first, or NULL
void fir_set_segments(Op *op, const int32_t *sizes, int count);

// The called symbol, or "" if the op is no direct call.
const char *fir_callee(const Op *op);
bool fir_calls_pure(const Op *call);
// Whether it calls Flang's runtime library or an LLVM intrinsic, and so none of the user's code.
bool fir_calls_runtime(const Op *call);
// The component that a fir.coordinate_of selects, or -1 if it does something else.
int fir_component(const Op *op);
// Whether a fir.declare lists the attribute, such as "optional".
bool fir_declares(const Op *declare, const char *attribute);
// The fir.global behind a fir.declare or a fir.address_of, or NULL.
Op *global_of(const Op *op);
// "x" for "_QMmFfEx".
const char *source_name(const char *unique_name);
// "m" for the variable "_QMmEx" with the tag E, or the procedure "_QMmPf" with P; else NULL.
const char *owning_module(const char *unique_name, char tag);
Value *without_converts(Value *value);

Builder builder_after_value(Value *value);
Value *fir_build(Builder *b, const char *name, Values operands, const Type *result);
Value *fir_convert(Builder *b, Value *value, const Type *type);
// As an assignment does, which may be between real and complex.
Value *fir_convert_number(Builder *b, Value *value, const Type *type);
Value *fir_index(Builder *b, int64_t value);
// Both branches exist, and yield nothing.
Op *fir_if(Builder *b, Value *condition);
// A place that runs only if the condition holds.
Builder fir_when(Builder *b, Value *condition);
// A nest from 1 to each extent, the first innermost. Returns the indices, and leaves `b` inside.
Values fir_unordered_loops(Builder *b, Values extents);
// Its results are the lower bound, the extent and the stride in bytes.
Op *fir_box_dims(Builder *b, Value *box, int k);
// The address of an element of an HLFIR variable, by indices that count from 1.
Value *hlfir_element(Builder *b, Value *array, Values indices);
// The fir.shape, fir.shape_shift or fir.shift among the op's operands that gives its result's, or
// NULL.
Value *hlfir_shape(const Op *op);
// What the declaration of a variable or a component says; NULL for one.
Value *hlfir_lower_bound(const Value *variable, int k);
Value *fir_address_of(Builder *b, const Op *global);
// `shape` and `length` may be NULL.
Value *fir_embox(Builder *b, Value *address, Value *shape, Value *length, const Type *type);
Value *fir_shape(Builder *b, Values extents);
Value *fir_load(Builder *b, Value *reference);
Op *fir_store(Builder *b, Value *value, Value *reference);
Value *fir_is_null(Builder *b, Value *reference);
// Declares the function if need be. A NULL `result` means none.
Value *fir_call(Builder *b, const char *name, const Type *result, Values arguments);
// The address of a constant copy, ended by NUL.
Value *fir_string(Builder *b, const char *text);
// Ends the program with the message, at the builder's place in the source.
void fir_fail(Builder *b, const char *message);
// A temporary, which ends up in the innermost loop or construct that holds its uses.
Value *fir_temporary(Builder *b, const Type *type);
// A variable that stays where it is put. `name` may be NULL.
Value *fir_local(Builder *b, const Type *type, const char *name);

// Whether the op computes an address, a shape or a descriptor without reading or writing data.
bool fir_is_addressing(const Op *op);
// Whether it changes nothing. It may read, and may fail on operands that make no sense.
bool fir_only_computes(const Op *op);
void fir_erase_dead_code(Op *scope);
// The same for one value, and what only that uses.
void fir_erase_if_dead(Value *value);

// The compute constructs, and the functions that a directive puts on the device.
Ops device_scopes(const Op *module);
// With the procedures that they call, which need no directive, and OpenMP's recipes.
Ops all_device_code(const Op *module);

#endif
