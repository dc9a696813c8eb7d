// Building omp ops: the steps that need nothing of a directive's text.
#ifndef GANGWAY_FRONTEND_OPENMP_BUILD_H
#define GANGWAY_FRONTEND_OPENMP_BUILD_H

#include "dialect/acc/acc.h"
#include "dialect/gw/reduction.h"
#include "dialect/omp/omp.h"

// ---- build.c

// Does nothing if the value is NULL.
void set_optional(Op *op, const char *group, Value *value);
// Uses up the acc.bounds of `data`.
Value *build_map(Builder *b, AccData data, int flags, OmpCapture capture);
// Copies the bytes of a variable.
void build_copy(Builder *b, const Type *type, Value *to, Value *from);
// The symbols of the functions that make and end a private object; NULL where bytes will do.
typedef struct {
  const char *construct, *destroy;
} Life;
// The symbol of a declaration in the user's module.
const Attr *privatizer_for(const Op *user, const Type *type, bool is_first, Life life);
const Attr *reduction_declaration_for(const Op *user, const Type *type, ReductionKind kind);
// A function that assigns its second argument to its first. `assign` is as an OmpVariable's.
const Attr *assigner_for(const Op *user, const Type *type, const char *assign);
// Returns NULL if the module has a symbol of that name already.
Op *declare_recipe(const Op *user, OpCode code, const char *name, const Type *type);
Builder open_region(Op *op, int region, Types args);
// Passes a value into an omp.target as it is, and returns the region's argument.
Value *pass_by_value(Op *target, Value *value);

// ---- isolate.c

typedef enum { CATEGORY_SCALAR, CATEGORY_POINTER, CATEGORY_AGGREGATE, CATEGORY_COUNT } Category;
extern const char *const category_names[CATEGORY_COUNT];
Category category_at(Value *address);
enum { USUAL_MAP = -1, FIRSTPRIVATE_MAP = 0 };

typedef struct {
  Op *op;
  int default_maps[CATEGORY_COUNT]; // a set of OmpMapFlag, or one of the two above
  bool has_device_globals;          // the file puts globals on the device
} Target;

// Whether the host can compute what the value will be when the target's region starts.
bool is_known_to_host(const Target *target, Value *value);
// Makes that operand a host_eval argument.
void evaluate_on_host(const Target *target, Op *user, int operand);
// Gives the region an argument for each outer value that it uses.
void isolate(const Target *target);

#endif
