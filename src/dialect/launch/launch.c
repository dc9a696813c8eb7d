#include "dialect/launch/launch.h"

#include "dialect/llvm/build.h"
#include "ir/dialect.h"
#include "ir/verify.h"

#include <assert.h>

#define ASIDE "gw.aside"

const Type *launch_token_type(void) {
  return type_opaque("!launch.token");
}

const Type *launch_clause_type(void) {
  return type_opaque("!launch.clause");
}

const Type *launch_directive_type(void) {
  return type_opaque("!launch.directive");
}

bool is_launch_op(const Op *op) {
  extern const Dialect launch_dialect;
  return dialect_of(op->name) == &launch_dialect;
}

// ---- Clauses

static const struct {
  const char *name;
  uint32_t flag;
} clause_flags[] = {
    {"to", GW_TO},
    {"from", GW_FROM},
    {"always_to", GW_ALWAYS_TO},
    {"always_from", GW_ALWAYS_FROM},
    {"present", GW_PRESENT},
    {"no_create", GW_NO_CREATE},
    {"zero", GW_ZERO},
    {"finalize", GW_FINALIZE},
    {"if_present", GW_IF_PRESENT},
    {"implicit", GW_IMPLICIT},
    {"attach_only", GW_ATTACH_ONLY},
    {"deviceptr", GW_DEVICEPTR},
    {"firstprivate", GW_FIRSTPRIVATE},
    {"resident", GW_RESIDENT},
    {"link", GW_LINK},
    {"openmp", GW_OPENMP},
    {"record", GW_RECORD},
    {"inferred", GW_INFERRED},
    {"floats", GW_OF_FLOATS},
    {"doubles", GW_OF_DOUBLES},
    {"integers", GW_OF_INTEGERS},
    {"result", GW_RESULT},
    {"uncertain", GW_UNCERTAIN},
    {"shares_origin", GW_SHARES_ORIGIN},
    {"end_pointer", GW_END_POINTER},
    {"pointer", GW_POINTER},
    {"indexed", GW_INDEXED},
    {"bare_variable", GW_BARE_VARIABLE},
    {"bare_member", GW_BARE_MEMBER},
    {"initial_value", GW_INITIAL_VALUE},
    {"room", GW_ROOM},
    {"capture", GW_CAPTURE},
};

uint32_t launch_clause_flag(const char *name) {
  for (int i = 0; i < COUNT_OF(clause_flags); i++)
    if (equals(clause_flags[i].name, name))
      return clause_flags[i].flag;
  return 0;
}

static const Attr *flags_attr(uint32_t flags) {
  Attrs names = {0};
  for (int i = 0; i < COUNT_OF(clause_flags); i++) {
    if (flags & clause_flags[i].flag)
      vec_push(&names, attr_string(clause_flags[i].name));
    flags &= ~clause_flags[i].flag;
  }
  assert(!flags);
  return attr_array(names);
}

static const Attr *unless_zero(int64_t value) {
  return value ? attr_int(I64, value) : NULL;
}

Value *launch_build_clause(Builder *b, LaunchClause clause) {
  Op *op = build(b, OP_LAUNCH_CLAUSE, VALUES(clause.base, clause.origin, clause.pointer),
                 TYPES(launch_clause_type()));
  int64_t indirect = 0;
  VEC_FOR_EACH (bound, clause.bounds) {
    op_splice_operands(op, op->operands.count, 0, VALUES(bound.lower, bound.count, bound.stride));
    indirect |= bound.is_indirect ? INT64_C(1) << bound_index : 0;
  }
  op_set_attr(op, FIELD_flags, flags_attr(clause.flags));
  op_set_attr(op, FIELD_elementBytes, attr_int(I64, clause.element_bytes));
  op_set_attr(op, FIELD_name, clause.name && *clause.name ? attr_string(clause.name) : NULL);
  op_set_attr(op, FIELD_descriptorBytes, unless_zero(clause.descriptor_bytes));
  op_set_attr(op, FIELD_indirect, unless_zero(indirect));
  return op_result(op, 0);
}

LaunchClause launch_read_clause(const Op *op) {
  LaunchClause clause = {.name = op_text_attr(op, FIELD_name),
                         .base = op_value(op, FIELD_base),
                         .origin = op_value(op, FIELD_origin),
                         .pointer = op_value(op, FIELD_pointer),
                         .element_bytes = op_int_attr(op, FIELD_elementBytes, 0),
                         .descriptor_bytes = op_int_attr(op, FIELD_descriptorBytes, 0)};
  VEC_FOR_EACH (name, op_attr(op, FIELD_flags)->elements)
    clause.flags |= launch_clause_flag(name->text);
  Values bounds = op_group(op, FIELD_bounds);
  int64_t indirect = op_int_attr(op, FIELD_indirect, 0);
  for (int i = 0; i + 2 < bounds.count; i += 3, indirect /= 2)
    vec_push(&clause.bounds, ((LaunchBound){bounds.items[i], bounds.items[i + 1],
                                            bounds.items[i + 2], indirect % 2 != 0}));
  return clause;
}

// ---- Directives

static const char *const kind_names[] = {
    [GW_PARALLEL_CONSTRUCT] = "parallel",
    [GW_KERNELS_CONSTRUCT] = "kernels",
    [GW_SERIAL_CONSTRUCT] = "serial",
    [GW_DATA_CONSTRUCT] = "data",
    [GW_DECLARE_REGION] = "declare",
    [GW_HOST_DATA] = "host_data",
    [GW_ENTER_DATA] = "enter_data",
    [GW_EXIT_DATA] = "exit_data",
    [GW_UPDATE] = "update",
    [GW_WAIT] = "wait",
    [GW_DECLARE_ENTER] = "declare_enter",
    [GW_DECLARE_EXIT] = "declare_exit",
    [GW_DECLARE_GLOBAL] = "declare_global",
};

int launch_kind_of(const Op *op) {
  for (int kind = 0; kind < COUNT_OF(kind_names); kind++)
    if (equals(kind_names[kind], op_text_attr(op, FIELD_kind)))
      return kind;
  return -1;
}

Value *launch_build_begin(Builder *b, LaunchBegin begin) {
  Op *op =
      build(b, OP_LAUNCH_BEGIN, VALUES(begin.enabled, begin.queue), TYPES(launch_directive_type()));
  op_set_group(op, FIELD_waits, begin.waits);
  op_set_group(op, FIELD_clauses, begin.clauses);
  if (begin.after)
    launch_set_after(op, begin.after);
  op_set_attr(op, FIELD_kind, attr_string(kind_names[begin.kind]));
  Attrs kernels = {0};
  VEC_FOR_EACH (kernel, begin.kernels)
    vec_push(&kernels, attr_symbol(kernel));
  op_set_attr(op, FIELD_kernels, kernels.count ? attr_array(kernels) : NULL);
  return op_result(op, 0);
}

LaunchBegin launch_read_begin(const Op *op) {
  LaunchBegin begin = {.kind = (GwDirectiveKind)launch_kind_of(op),
                       .enabled = op_value(op, FIELD_enabled),
                       .queue = op_value(op, FIELD_queue),
                       .waits = op_group(op, FIELD_waits),
                       .clauses = op_group(op, FIELD_clauses),
                       .after = op_value(op, FIELD_after)};
  const Attr *kernels = op_attr(op, FIELD_kernels);
  for (int i = 0; kernels && i < kernels->elements.count; i++)
    vec_push(&begin.kernels, kernels->elements.items[i]->text);
  return begin;
}

void launch_set_after(Op *begin, Value *token) {
  op_set_group(begin, FIELD_after, VALUES(token));
}

int launch_clause_index(const Op *address) {
  const Op *begin = launch_directive_of(address)->op;
  FOR_EACH_USE (use, op_value(address, FIELD_clause))
    if (use->user == begin)
      return use_index(use) - op_group_span(begin, FIELD_clauses).start;
  return -1;
}

void launch_build_end(Builder *b, Value *directive) {
  Op *end = build(b, OP_LAUNCH_END, VALUES(directive), TYPES(launch_token_type()));
  build(b, OP_LAUNCH_WAIT, end->results, NO_TYPES);
}

// ---- The ops in a directive

LaunchKernel launch_read_kernel(const Op *op) {
  return (LaunchKernel){.function = op_attr(op, FIELD_kernel)->text,
                        .flags = (op_attr(op, FIELD_synchronizes) ? GW_LAUNCH_SYNCHRONIZES : 0) |
                                 (op_attr(op, FIELD_inParts) ? GW_LAUNCH_IN_PARTS : 0) |
                                 (op_attr(op, FIELD_selfContained) ? GW_LAUNCH_SELF_CONTAINED : 0),
                        .blocks = op_value(op, FIELD_blocks),
                        .lanes = op_value(op, FIELD_lanes),
                        .rows = op_value(op, FIELD_rows),
                        .shared_bytes = op_value(op, FIELD_sharedBytes),
                        .scratch_bytes = op_value(op, FIELD_scratchBytes),
                        .args = op_group(op, FIELD_args)};
}

void launch_mark_self_contained(Op *kernel) {
  op_set_attr(kernel, FIELD_selfContained, attr_unit());
}

Op *launch_function_of(const Op *op) {
  Op *function =
      symbol_resolve(op, op_attr(op, op->code == OP_LAUNCH_KERNEL ? FIELD_kernel : FIELD_function));
  return function && function->code == OP_LLVM_FUNC ? function : NULL;
}

bool launch_is_indexed(const Op *pointer) {
  return op_attr(pointer, FIELD_indexed) != NULL;
}

void launch_mark_indexed(Op *pointer) {
  op_set_attr(pointer, FIELD_indexed, attr_unit());
}

bool launch_takes_directive(const Op *op) {
  return is_launch_op(op) && op_has_group(op, FIELD_directive);
}

Value *launch_directive_of(const Op *op) {
  return op_value(op, FIELD_directive);
}

void launch_set_directive(Op *op, Value *directive) {
  op_set_group(op, FIELD_directive, VALUES(directive));
}

Value *launch_call_aside(Builder *b, const char *name, const Type *result, Values args) {
  Value *value = llvm_call(b, name, result, args);
  op_set_attr(b->before ? b->before->prev : b->block->last, ASIDE, attr_unit());
  return value;
}

bool launch_is_aside(const Op *op) {
  return op_attr(op, ASIDE) != NULL;
}
