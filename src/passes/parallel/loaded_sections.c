// The host knows such a value only if the construct is about to copy it in. So it tests that, and
// only then works the sections out, on a throwaway copy of the region in which the host's loads
// stand in for the device's. Otherwise the sections are empty, and their data must be present.
#include "passes/parallel/loaded_sections.h"

#include "analysis/alias.h"
#include "analysis/dependence.h"
#include "dialect/gw/compute.h"
#include "dialect/launch/marks.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/acc/variables.h"
#include "passes/parallel/environment.h"
#include "passes/parallel/touched.h"

// A value in a clause's data that stays the same throughout the region.
typedef struct {
  const Op *clause;
  int64_t offset;
  Ops loads;
  Value *on_host;
} Field;
typedef VEC(Field *) Fields;

typedef struct {
  Value *arg;   // a pointer passed by value, or
  Field *field; // one that the region loads
  bool is_written;
  Extent extent;
} Target;
typedef VEC(Target) Targets;

static Field *field_at(Fields *fields, const Op *clause, int64_t offset, const Type *type) {
  VEC_FOR_EACH (field, *fields)
    if (field->clause == clause && field->offset == offset &&
        accessed_type(field->loads.items[0]) == type)
      return field;
  Field *field = NEW(Field);
  *field = (Field){.clause = clause, .offset = offset};
  vec_push(fields, field);
  return field;
}

static bool is_copied_whole(const Op *clause) {
  return clause && clause->code == OP_ACC_COPYIN &&
         (!op_group(clause, FIELD_bounds).count || op_attr(clause, GW_INFERRED_RECORD));
}

static Fields find_fields(Op *region) {
  Fields fields = {0};
  MemoryAccesses all = memory_accesses(region), writes = {0};
  VEC_FOR_EACH (access, all)
    if (access.writes)
      vec_push(&writes, access);
  VEC_FOR_EACH (access, all) {
    const Type *type = is_plain_load(access.op) ? accessed_type(access.op) : NULL;
    int64_t offset = 0;
    if (!type || (type != PTR && type->kind != TYPE_INTEGER))
      continue;
    const Op *clause = clause_behind(strip_constant_offsets(access.address, &offset));
    bool is_first = op_parent(access.op) == region &&
                    (!writes.count || op_comes_before(access.op, op_ancestor_in(writes.items[0].op,
                                                                                access.op->block)));
    if (!is_copied_whole(clause) || (!is_first && is_clobbered(access, writes)))
      continue;
    Field *field = field_at(&fields, clause, offset, type);
    vec_push(&field->loads, access.op);
  }
  return fields;
}

static bool has_own_clause(const Op *region, const Field *field) {
  int64_t parent = 0;
  const Value *root = constant_root(acc_var(field->clause), &parent);
  Values clauses = op_group(op_parent(region), FIELD_dataClauseOperands);
  VEC_FOR_EACH (clause, clauses) {
    Value *pointer = acc_is_data_entry(clause->op) ? op_value(clause->op, FIELD_varPtrPtr) : NULL;
    int64_t offset = 0;
    if (pointer && is_same_expression(constant_root(pointer, &offset), root) &&
        offset == parent + field->offset)
      return true;
  }
  return false;
}

static Targets find_targets(const Op *region, Values unknown, Fields fields) {
  Targets targets = {0};
  VEC_FOR_EACH (arg, unknown)
    vec_push(&targets, (Target){.arg = arg});
  VEC_FOR_EACH (field, fields)
    if (accessed_type(field->loads.items[0]) == PTR && !has_own_clause(region, field))
      vec_push(&targets, (Target){.field = field});
  return targets;
}

// ---- The copy of the region

static Value *host_address_of(Builder *b, const Field *field) {
  return llvm_offset(b, acc_var(field->clause), field->offset);
}

static bool is_only_subtracted(const Op *address) {
  FOR_EACH_USE (use, op_result(address, 0))
    if (use->user->code != OP_LLVM_SUB ||
        !defined_by(op_operand(use->user, !use_index(use)), OP_LLVM_PTRTOINT))
      return false;
  return true;
}

// The length of a range leads to no access, so taking it does not put its pointers out of sight.
static void take_lengths_on_host(Op *copy) {
  Ops casts = ops_with_code(copy, OP_LLVM_PTRTOINT), lengths = {0};
  VEC_FOR_EACH (cast, casts)
    if (compute_operand_of(op_operand(cast, 0)) && is_only_subtracted(cast))
      vec_push(&lengths, cast);
  VEC_FOR_EACH (cast, lengths)
    op_replace(cast, VALUES(compute_pass_in(copy, compute_on_host(copy, op_result(cast, 0)))));
}

static Op *copy_with_host_loads(Op *region, Op *test, Fields fields, Map *mapping) {
  Builder b = builder_in(test, 0);
  VEC_FOR_EACH (field, fields) {
    field->on_host =
        llvm_load(&b, accessed_type(field->loads.items[0]), host_address_of(&b, field));
    op_set_attr(field->on_host->op, FIELD_alignment,
                op_attr(field->loads.items[0], FIELD_alignment));
  }
  Op *copy = build_clone(&b, region, mapping);
  VEC_FOR_EACH (field, fields)
    VEC_FOR_EACH (load, field->loads)
      op_replace(mapped(mapping, op_result(load, 0))->op,
                 VALUES(compute_pass_in(copy, field->on_host)));
  take_lengths_on_host(copy);
  return copy;
}

static Targets measure_targets(Op *copy, Targets targets, const Map *mapping) {
  Targets measured = {0};
  Map by_base = accesses_by_base(copy);
  VEC_FOR_EACH (target, targets) {
    Value *arg =
        target.arg ? mapped(mapping, target.arg) : compute_pass_in(copy, target.field->on_host);
    MemoryAccesses accesses = accesses_through(&by_base, arg);
    target.is_written = any_writes(accesses);
    target.extent = empty_extent(copy);
    if (!find_all_pointer_users(arg, NULL) || !measure_accesses(copy, accesses, &target.extent))
      continue;
    finish_extent(copy, &target.extent);
    vec_push(&measured, target);
  }
  return measured;
}

// ---- The host's code

static Value *host_pointer_of(Target target) {
  return target.arg ? op_operand(compute_operand_of(target.arg)->op, 0) : target.field->on_host;
}

// Each section is three results: its pointer, its first byte and its length.
static void yield_sections(Op *test, Targets targets) {
  Builder b = builder_in(test, 0), otherwise = builder_in(test, 1);
  Values sections = {0}, empty = {0};
  VEC_FOR_EACH (target, targets) {
    Extent extent = target.extent;
    Values section =
        VALUES(host_pointer_of(target), extent.start, llvm_sub(&b, extent.end, extent.start));
    VEC_FOR_EACH (value, section) {
      vec_push(&sections, value);
      vec_push(&empty, llvm_zero(&otherwise, value->type));
      op_add_result(test, value->type);
    }
  }
  scf_set_yield(test, 0, sections);
  scf_set_yield(test, 1, empty);
}

static void erase_unused(Block *block) {
  FOR_EACH_OP_REVERSE (op, block)
    if (op->results.count == 1 && !op_result(op, 0)->uses)
      op_erase(op);
}

static bool uses_environment(const Op *test, const Op *environment) {
  Values used = op_live_ins(test);
  VEC_FOR_EACH (value, used)
    if (value_is_inside(value, environment) || acc_is_data_entry(value->op))
      return true;
  return false;
}

static void require_absent(Op *test, Fields fields) {
  Builder b = builder_before(test);
  Value *holds = llvm_int(&b, I1, 1);
  Map asked = {0};
  VEC_FOR_EACH (field, fields)
    if (field->on_host->op->block && set_add(&asked, field->clause)) {
      Value *first = host_address_of(&b, field);
      holds = llvm_and(&b, holds,
                       op_result(build(&b, OP_LAUNCH_IS_ABSENT, VALUES(first), TYPES(I1)), 0));
    }
  op_set_operand(test, 0, holds);
}

static void add_section(Op *region, const Op *test, int index, Target target) {
  Builder b = builder_before(op_parent(region));
  const Op *named = target.arg ? compute_operand_of(target.arg)->op : target.field->clause;
  AccBounds bounds = {.lower = op_result(test, 3 * index + 1),
                      .extent = op_result(test, 3 * index + 2)};
  AccData data = {.var = op_result(test, 3 * index),
                  .var_type = I8,
                  .var_ptr_ptr = target.field ? host_address_of(&b, target.field) : NULL,
                  .clause = target.is_written ? ACC_DATA_COPY : ACC_DATA_COPYIN,
                  .name = op_text_attr(named, FIELD_name)};
  vec_push(&data.bounds, acc_build_bounds(&b, bounds));
  Op *clause = add_inferred_clause(region, OP_ACC_COPYIN, data, target.extent.is_uncertain);
  op_set_attr(clause, GW_FOR_POINTER, target.arg ? attr_unit() : NULL);
  diag_remark(region->loc, "implicit %s of what the loops touch through %s%s, unless %s present",
              target.is_written ? "copy" : "copyin", target.arg ? "" : "a pointer in ",
              quoted_name(data.name, "a variable"),
              target.arg ? "it or its bounds are" : "either is");
}

Values infer_loaded_sections(Op *region, Values unknown) {
  Op *environment = op_parent(region);
  Fields fields = find_fields(region);
  Targets targets = fields.count ? find_targets(region, unknown, fields) : (Targets){0};
  if (!targets.count)
    return unknown;
  Builder b = builder_before(environment);
  Op *test = scf_if(&b, llvm_int(&b, I1, 0), NO_TYPES);
  Map mapping = {0}, inferred = {0};
  Op *copy = copy_with_host_loads(region, test, fields, &mapping);
  targets = measure_targets(copy, targets, &mapping);
  op_erase(copy);
  yield_sections(test, targets);
  erase_unused(op_body(test, 0));
  if (!targets.count || uses_environment(test, environment)) {
    op_erase(test);
    return unknown;
  }
  require_absent(test, fields);
  VEC_FOR_EACH (target, targets) {
    add_section(region, test, target_index, target);
    if (target.arg)
      set_add(&inferred, target.arg);
  }
  Values left = {0};
  VEC_FOR_EACH (arg, unknown)
    if (!set_has(&inferred, arg))
      vec_push(&left, arg);
  return left;
}
