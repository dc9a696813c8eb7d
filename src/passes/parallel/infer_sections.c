// gw-infer-sections: tells the runtime which bytes the region's loops touch through each pointer in
// no clause, so that it can copy them if they are absent. It does the same for an array in no
// clause, of which the wrong part may be present.
#include "analysis/alias.h"
#include "analysis/dependence.h"
#include "dialect/gw/compute.h"
#include "dialect/launch/marks.h"
#include "dialect/llvm/build.h"
#include "passes/acc/variables.h"
#include "passes/parallel/end_pointers.h"
#include "passes/parallel/environment.h"
#include "passes/parallel/host_variables.h"
#include "passes/parallel/loaded_sections.h"
#include "passes/parallel/touched.h"
#include "passes/scalar/scalar.h"

typedef struct {
  Op *region;
  Values unknown; // the arguments whose sections do not follow from the others
  Map moved;      // the copies of host values in front of the environment
} Inference;

static Value *repeat_before(Op *environment, Value *value, Map *mapping) {
  if (value_is_inside(value, environment) && !map_get(mapping, value)) {
    VEC_FOR_EACH (use, value->op->operands)
      repeat_before(environment, use.value, mapping);
    Builder b = builder_before(environment);
    build_clone(&b, value->op, mapping);
  }
  return mapped(mapping, value);
}

static Op *add_section(Inference *inference, OpCode entry, AccData data, Extent extent) {
  Op *region = inference->region, *environment = op_parent(region);
  finish_extent(region, &extent);
  Builder b = builder_before(region);
  Value *size = llvm_sub(&b, extent.end, extent.start);
  AccBounds bounds = {.lower = repeat_before(environment, extent.start, &inference->moved)};
  bounds.extent = repeat_before(environment, size, &inference->moved);
  b = builder_before(environment);
  data.var_type = I8;
  vec_push(&data.bounds, acc_build_bounds(&b, bounds));
  return add_inferred_clause(region, entry, data, extent.is_uncertain);
}

// The copy of a struct would still point to the host.
static void attach_members(Op *region, const Op *clause, MemoryAccesses accesses) {
  Map attached = {0};
  VEC_FOR_EACH (access, accesses) {
    int64_t offset = 0;
    if (!is_plain_load(access.op) || accessed_type(access.op) != PTR ||
        strip_constant_offsets(access.address, &offset) != pointer_base(access.address) ||
        !set_add(&attached, attr_int(I64, offset)))
      continue;
    Builder b = builder_before(op_parent(region));
    AccData data = {.var = llvm_offset(&b, acc_var(clause), offset),
                    .var_type = PTR,
                    .name = op_text_attr(clause, FIELD_name)};
    add_environment_clause(region, OP_ACC_ATTACH, data, OP_ACC_DETACH);
  }
}

// Whether a data construct around the region has a section of that pointer variable.
static bool has_section_around(const Op *region, const Value *pointer) {
  for (const Op *op = op_parent(region); loaded_from(pointer) && op; op = op_parent(op)) {
    Values clauses = op->code == OP_ACC_DATA ? op_group(op, FIELD_dataClauseOperands) : NO_VALUES;
    VEC_FOR_EACH (clause, clauses)
      if (acc_is_data_entry(clause->op) && is_same_expression(acc_var(clause->op), pointer))
        return true;
  }
  return false;
}

static bool has_open_end(const Type *type) {
  while (is_llvm_struct(type) && llvm_member_count(type))
    type = llvm_member_type(type, llvm_member_count(type) - 1);
  return is_llvm_array(type) && llvm_member_count(type) <= 1;
}

// The size of the struct whose members alone the region reaches through the pointer, or 0.
static int64_t size_of_pointee(const Value *arg) {
  int64_t size = 0;
  FOR_EACH_USE (use, arg) {
    const Op *user = use->user;
    if (user->code != OP_LLVM_GETELEMENTPTR)
      continue;
    const Type *type = op_type_attr(user, FIELD_elem_type);
    int64_t first = op_attr(user, FIELD_rawConstantIndices)->elements.items[0]->integer;
    if (!(first == GEP_DYNAMIC ? is_int(op_operand(user, 1), 0) : first == 0) || has_open_end(type))
      return 0;
    if (is_llvm_struct(type) && llvm_size_of(type) > size)
      size = llvm_size_of(type);
  }
  return size;
}

// Subscripts of a struct's own arrays may be anything.
static bool take_whole_struct(Op *region, const Value *arg, Extent *extent) {
  Builder b = builder_before(region);
  int64_t size = size_of_pointee(arg);
  *extent = (Extent){llvm_i64(&b, 0), llvm_i64(&b, size), llvm_int(&b, I1, 1), true};
  return size > 0;
}

static void infer_for_pointer(Inference *inference, Value *arg, MemoryAccesses accesses) {
  Op *region = inference->region, *pointer = compute_operand_of(arg)->op;
  AccData data = {.var = op_operand(pointer, 0),
                  .clause = any_writes(accesses) ? ACC_DATA_COPY : ACC_DATA_COPYIN,
                  .name = op_text_attr(pointer, FIELD_name)};
  if (value_is_inside(data.var, op_parent(region)) || has_section_around(region, data.var))
    return;
  Extent extent = empty_extent(region);
  if (!find_all_pointer_users(arg, NULL) ||
      !(measure_accesses(region, accesses, &extent) || take_whole_struct(region, arg, &extent))) {
    vec_push(&inference->unknown, arg);
    return;
  }
  Op *clause = add_section(inference, OP_ACC_COPYIN, data, extent);
  op_set_attr(clause, GW_RESTRICT, op_attr(pointer, GW_RESTRICT));
  op_set_attr(clause, GW_INFERRED_RECORD, size_of_pointee(arg) ? attr_unit() : NULL);
  op_replace(pointer, clause->results);
  attach_members(region, clause, accesses);
  diag_remark(region->loc, "implicit %s of what the loops touch through %s, unless already present",
              data.clause == ACC_DATA_COPY ? "copy" : "copyin",
              quoted_name(data.name, "a pointer"));
}

static bool is_implicit_variable(const Op *clause) {
  return clause && clause->code == OP_ACC_COPYIN && acc_is_implicit(clause) &&
         !op_attr(clause, GW_INFERRED_SECTION);
}

// A C++ object behind a reference comes as an array of bytes.
static bool is_array(const Op *clause) {
  const Type *type = op_type_attr(clause, FIELD_varType);
  return op_group(clause, FIELD_bounds).count ||
         (is_llvm_array(type) && llvm_member_type(type, 0) != I8);
}

static void add_check(Inference *inference, const Op *clause, Extent touched) {
  add_section(inference, OP_ACC_NOCREATE,
              (AccData){.var = acc_var(clause), .name = op_text_attr(clause, FIELD_name)}, touched);
}

// Only what is surely touched counts: a guess must not cost a copy of the array. With nothing to
// guess from, OpenACC needs all of it, whereas OpenMP lets a region use only the part that is
// mapped.
static void check_array(Inference *inference, Op *clause, MemoryAccesses accesses) {
  Extent certain = empty_extent(inference->region);
  bool is_touched = false, is_known = find_all_pointer_users(op_result(clause, 0), NULL);
  MemoryAccesses merged = merge_neighbours(accesses);
  VEC_FOR_EACH (access, merged) {
    Extent wider = certain;
    bool is_measured = extend_by_access(inference->region, access, WITHIN_THE_ARRAY, &wider);
    is_known &= is_measured;
    if (is_measured && !wider.is_uncertain) {
      certain = wider;
      is_touched = true;
    }
  }
  if (!is_known && !op_attr(clause, GW_OPENMP_RULES))
    op_set_attr(clause, GW_INFERRED_RECORD, attr_unit());
  if (is_touched)
    add_check(inference, clause, certain);
}

// A base class may reach the members of a class derived from it, which its own clause lacks.
static void check_struct(Inference *inference, Op *clause, MemoryAccesses accesses) {
  Builder b = builder_before(inference->region);
  Extent beyond = empty_extent(inference->region);
  bool is_exceeded = false;
  VEC_FOR_EACH (access, accesses) {
    int64_t offset = 0, size = llvm_size_of(op_type_attr(clause, FIELD_varType));
    if (strip_constant_offsets(access.address, &offset) != pointer_base(access.address) ||
        (offset >= 0 && offset + access.size <= size))
      continue;
    beyond.start = llvm_min(&b, beyond.start, llvm_i64(&b, offset));
    beyond.end = llvm_max(&b, beyond.end, llvm_i64(&b, offset + access.size));
    is_exceeded = true;
  }
  if (is_exceeded)
    add_check(inference, clause, beyond);
}

static void infer_sections(Op *region, HostVariables *variables) {
  Inference inference = {.region = region};
  Map by_base = accesses_by_base(region);
  // Backwards, the arguments are in the order of the source.
  for (int i = region->operands.count - 1; i >= 0; i--) {
    Value *arg = block_arg(op_body(region, 0), i);
    Op *clause = clause_behind(arg);
    MemoryAccesses accesses = accesses_through(&by_base, arg);
    if (defined_by(compute_operand_of(arg), OP_LAUNCH_DEVICE_POINTER))
      infer_for_pointer(&inference, arg, accesses);
    else if (is_implicit_variable(clause) && !is_never_present(variables, acc_var(clause)))
      (is_array(clause) ? check_array : check_struct)(&inference, clause, accesses);
  }
  erase_unused_host_values(region->block);
  Values left = infer_loaded_sections(region, inference.unknown);
  VEC_FOR_EACH (arg, left)
    diag_remark(region->loc, "%s must be present: its extent does not follow from the loops",
                quoted_name(op_text_attr(compute_operand_of(arg)->op, FIELD_name), "a pointer"));
}

void pass_gw_infer_sections(Op *root, const PassOptions *options) {
  HostVariables variables = {0};
  Ops regions = ops_with_code(root, OP_ACC_COMPUTE_REGION);
  VEC_FOR_EACH (region, regions) {
    if (op_parent(region)->code != OP_ACC_KERNEL_ENVIRONMENT || is_for_target(region, "cpu"))
      continue;
    if (compare_host_addresses(region))
      for_each_compute_region(op_parent(region), simplify_region);
    if (option_bool(options, "enable"))
      infer_sections(region, &variables);
    attach_ends_with_starts(region);
  }
}
