// Reading and building acc ops, for front ends and passes. Whichever generation of syntax was read,
// an op in memory has the operand groups and attributes of ops.def.
#ifndef GANGWAY_DIALECT_ACC_ACC_H
#define GANGWAY_DIALECT_ACC_ACC_H

#include "dialect/acc/enums.h"
#include "ir/builder.h"

// Attributes that other ops carry.
#define ACC_DECLARE_ATTR "acc.declare"
#define ACC_ROUTINE_INFO_ATTR "acc.routine_info"
#define ACC_SPECIALIZED_ROUTINE_ATTR "acc.specialized_routine"
#define ACC_PAR_DIMS_ATTR "acc.par_dims"
#define ACC_COLLAPSE_COUNT_ATTR "acc.collapse_count"

const Type *acc_bounds_type(void);
const Type *acc_token_type(void);

// These take NULL, so that they can be asked of a value's defining op.
bool acc_is_op(const Op *op);
bool acc_is_compute(const Op *op);   // parallel, serial or kernels
bool acc_is_loop_like(const Op *op); // what an acc.loop without bounds may wrap
bool acc_is_data_entry(const Op *op);
bool acc_is_data_exit(const Op *op);
bool acc_is_recipe(const Op *op);
// The nearest compute construct around `op`, or NULL.
Op *acc_enclosing_compute(const Op *op);

// ---- Clauses that device_type selects among

typedef enum {
  ACC_CLAUSE_ASYNC,
  ACC_CLAUSE_WAIT,
  ACC_CLAUSE_NUM_GANGS,
  ACC_CLAUSE_NUM_WORKERS,
  ACC_CLAUSE_VECTOR_LENGTH,
  ACC_CLAUSE_GANG,
  ACC_CLAUSE_WORKER,
  ACC_CLAUSE_VECTOR,
  ACC_CLAUSE_SEQ,
  ACC_CLAUSE_INDEPENDENT,
  ACC_CLAUSE_AUTO,
  ACC_CLAUSE_COLLAPSE,
  ACC_CLAUSE_TILE,
  ACC_CLAUSE_BIND,
  ACC_CLAUSE_COUNT,
} AccClause;

// One occurrence of such a clause. `(AccEntry){0}` is the bare keyword, for every device.
typedef struct {
  AccDeviceType device;
  Values values;
  bool has_devnum;           // wait: values[0] is the device number
  VEC(AccGangArg) gang_args; // a loop's gang: what each value is
  const Attr *constant;      // collapse, a routine's gang dimension (i64); bind (symbol or string)
} AccEntry;
typedef VEC(AccEntry) AccEntries;

// These work on every op. On enter_data, exit_data, wait and kernel_environment, whose async and
// wait have no device types, they see and store one entry, for ACC_DEVICE_NONE.
bool acc_takes_clause(const Op *op, AccClause clause);
AccEntries acc_entries(const Op *op, AccClause clause);
void acc_set_entries(Op *op, AccClause clause, AccEntries entries);
void acc_add_entry(Op *op, AccClause clause, AccEntry entry);
// Adds `clause(values)`, or the bare keyword if there are none.
void acc_add_clause(Op *op, AccClause clause, AccDeviceType device, Values values);
// The first entry for exactly that device type, or NULL.
const AccEntry *acc_find_entry(const Op *op, AccClause clause, AccDeviceType device);
// The entry for that device type, else the one for ACC_DEVICE_NONE, else NULL.
const AccEntry *acc_entry_or_default(const Op *op, AccClause clause, AccDeviceType device);
// The first value of acc_find_entry(), or NULL.
Value *acc_clause_value(const Op *op, AccClause clause, AccDeviceType device);
// A loop's `gang(num:)`, `gang(dim:)` or `gang(static:)` for exactly that device type, or NULL.
Value *acc_gang_value(const Op *loop, AccGangArg arg, AccDeviceType device);
const char *acc_clause_name(AccClause clause);

// ---- Data ops

// The `dataClause` that the op has when the attribute is absent.
AccDataClause acc_default_clause(OpCode code);
AccDataClause acc_data_clause(const Op *op);
// A set of AccModifier.
int acc_modifiers_of(const Op *op);
bool acc_is_structured(const Op *op);
bool acc_is_implicit(const Op *op);
// The host variable; NULL on delete and detach.
Value *acc_var(const Op *op);
// An entry op's result or an exit op's operand.
Value *acc_device_var(const Op *op);
// The exit op that takes the entry op's result, or NULL.
Op *acc_exit_of(const Op *entry);

// Any of the values may be NULL. The upper bound is inclusive.
typedef struct {
  Value *lower, *upper, *extent, *stride, *start;
  bool stride_in_bytes;
} AccBounds;
Value *acc_build_bounds(Builder *b, AccBounds bounds);
AccBounds acc_read_bounds(const Op *bounds);

// Only `var` and `var_type` are required.
typedef struct {
  Value *var;
  const Type *var_type;
  Value *var_ptr_ptr;
  Values bounds;
  AccDataClause clause; // 0: the op's default
  int modifiers;
  bool is_unstructured, is_implicit;
  const char *name;
  const char *recipe; // a symbol
} AccData;
Op *acc_build_entry(Builder *b, OpCode code, AccData data);
AccData acc_read_data(const Op *op);
// An exit op with the entry op's variable, bounds, async and attributes.
Op *acc_build_exit(Builder *b, OpCode code, const Op *entry);

// ---- Attributes with parameters

// `#acc<par_dims[...]>`. The set has bit `1 << dim` for each AccParDim, listed highest rank first.
const Attr *acc_par_dims_attr(unsigned dims);
// Also reads `#acc<active_par_dims[...]>`; 0 for NULL.
unsigned acc_par_dims_of(const Attr *attr);

const Attr *acc_declare_attr(AccDataClause clause, bool is_implicit);
// The clause of the op's `acc.declare`, or 0 if it has none.
AccDataClause acc_declared_clause(const Op *op);

// The acc.routine symbols that a function's `acc.routine_info` lists.
Strings acc_routines_of(const Op *function);
void acc_add_routine_info(Op *function, const char *routine);

typedef struct {
  const char *routine; // NULL if the function is not specialized
  AccParLevel level;
  const char *function;
} AccSpecialized;
const Attr *acc_specialized_attr(AccSpecialized specialized);
AccSpecialized acc_specialized_of(const Op *function);

#endif
