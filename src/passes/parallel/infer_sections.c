// gw-infer-sections: for a pointer in no clause, copies the bytes that the region's loops touch
// through it. The runtime does so only if none of them is on the device already.
//
// The section must not reach past the array, so each access counts only if the loops around it run,
// and only for the indices that the tests around it let through. A test on loaded data is taken to
// pass for any index.
#include "analysis/alias.h"
#include "analysis/dependence.h"
#include "analysis/loops.h"
#include "dialect/gw/compute.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/parallel/environment.h"
#include "passes/scalar/scalar.h"

#include <string.h>

enum { MAX_CASES = 16 };

// A list of conditions, each with the outcome that leads to the access.
typedef struct Path Path;
struct Path {
  Value *condition;
  bool outcome;
  const Path *next;
};

// What a path allows; all values are the host's.
typedef struct Limit Limit;
struct Limit {
  Op *loop;
  Value *start, *end;
  const Limit *outer;
};

typedef struct {
  Op *region;
  Builder host;
  MemoryAccess access;
  int cases;
  Value *arg;
  bool is_written;
  Value *start, *end; // of the section so far
} Section;
typedef VEC(Section *) Sections;

static bool add_cases(Section *s, const Path *path, Value *guard, const Limit *limits);

static bool mentions(Polynomial p, const Op *loop) {
  Polynomial factor;
  Polynomial rest;
  return !polynomial_split(p, for_index(loop), &factor, &rest) || !polynomial_is_zero(factor);
}

static bool add_case(Section *s, Value *guard, const Limit *limits) {
  Polynomials assumed = {0};
  Prover prover = {.scope = s->region, .assumed = &assumed};
  Builder *b = &s->host;
  assume_reached(&prover, s->access.op);
  for (; limits; limits = limits->outer) {
    if (map_get(&prover.limits, limits->loop))
      continue;
    Interval *interval = NEW(Interval);
    *interval = (Interval){polynomial_of(limits->start), polynomial_of(limits->end)};
    map_put(&prover.limits, limits->loop, interval);
    guard = llvm_and(b, guard, llvm_icmp(b, SLT, limits->start, limits->end));
  }
  for (Op *loop = op_parent(s->access.op); loop != s->region; loop = op_parent(loop)) {
    if (loop->code != OP_SCF_FOR)
      continue;
    Polynomial count =
        extreme_inside(&prover, polynomial_of(op_operand(loop, FOR_UPPER)), s->region, GREATEST);
    Value *most = polynomial_on_host(s->region, count);
    if (most)
      guard = llvm_and(b, guard, llvm_icmp(b, SGT, most, llvm_i64(b, 0)));
  }
  Interval range;
  if (++s->cases > MAX_CASES || !find_range(&prover, s->access, s->region, &range))
    return false;
  Value *start = polynomial_on_host(s->region, range.start);
  Value *end = polynomial_on_host(s->region, range.end);
  if (!start || !end)
    return false;
  guard = llvm_and(b, guard, all_nonnegative_on_host(s->region, assumed));
  s->start = llvm_select(b, guard, llvm_min(b, s->start, start), s->start);
  s->end = llvm_select(b, guard, llvm_max(b, s->end, end), s->end);
  return true;
}

// Narrows the limit to the indices for which `index predicate bound` holds.
static void narrow(Builder *b, Limit *limit, IntPredicate predicate, Value *bound) {
  Value *past = llvm_add(b, bound, llvm_i64(b, 1));
  if (predicate == NE) {
    Value *start = llvm_select(b, llvm_icmp(b, EQ, bound, limit->start), past, limit->start);
    limit->end = llvm_select(b, llvm_icmp(b, EQ, past, limit->end), bound, limit->end);
    limit->start = start;
  }
  if (predicate == EQ || predicate == SGE || predicate == SGT)
    limit->start = llvm_max(b, limit->start, predicate == SGT ? past : bound);
  if (predicate == EQ || predicate == SLE || predicate == SLT)
    limit->end = llvm_min(b, limit->end, predicate == SLT ? bound : past);
}

// The loop whose index both the difference and the access's address depend on, or NULL.
static Op *tested_loop(const Section *s, Prover *prover, Polynomial difference) {
  Value *base = NULL;
  Polynomial offset = unwrapped(prover, polynomial_of_address(s->access.address, &base));
  for (Op *loop = op_parent(s->access.op); loop != s->region; loop = op_parent(loop)) {
    if (loop->code == OP_SCF_FOR && mentions(difference, loop) && mentions(offset, loop))
      return loop;
  }
  return NULL;
}

static bool add_compared_cases(Section *s, const Path *path, Value *guard, const Limit *limits) {
  const Op *compare = path->condition->op;
  Prover prover = {.scope = s->region, .assumed = &(Polynomials){0}};
  Polynomial difference = unwrapped(&prover, polynomial_sub(polynomial_of(op_operand(compare, 0)),
                                                            polynomial_of(op_operand(compare, 1))));
  Op *loop = tested_loop(s, &prover, difference);
  if (!loop)
    return add_cases(s, path->next, guard, limits);
  Polynomial factor;
  Polynomial rest;
  int64_t sign = 0;
  if (!polynomial_split(difference, for_index(loop), &factor, &rest) ||
      !polynomial_is_constant(factor, &sign) || (sign != 1 && sign != -1))
    return false;
  IntPredicate predicate = (IntPredicate)op_int_attr(compare, "predicate", 0);
  predicate = predicate >= ULT ? predicate - ULT + SLT : predicate;
  predicate = path->outcome ? predicate : opposite_predicate(predicate);
  Value *bound = polynomial_on_host(s->region, polynomial_mul(rest, polynomial_constant(-sign)));
  // Leaving out one index in the middle, as `i != j` does, changes no section.
  if (!bound)
    return predicate == NE && add_cases(s, path->next, guard, limits);
  const Limit *earlier = limits;
  while (earlier && earlier->loop != loop)
    earlier = earlier->outer;
  Limit limit = {loop, earlier ? earlier->start : llvm_i64(&s->host, 0),
                 earlier ? earlier->end : polynomial_on_host(s->region, trip_count(&prover, loop)),
                 limits};
  if (!limit.end)
    return false;
  narrow(&s->host, &limit, sign > 0 ? predicate : mirrored_predicate(predicate), bound);
  return add_cases(s, path->next, guard, &limit);
}

static bool add_cases(Section *s, const Path *path, Value *guard, const Limit *limits) {
  if (!path)
    return add_case(s, guard, limits);
  Value *condition = path->condition;
  const Op *op = condition->op;
  if (is_host_computable(s->region, condition)) {
    Value *value = compute_on_host(s->region, condition);
    guard = llvm_and(&s->host, guard, path->outcome ? value : llvm_not(&s->host, value));
    return is_int(guard, 0) || add_cases(s, path->next, guard, limits);
  }
  if (defined_by(condition, OP_LLVM_ICMP) && op_operand(op, 0)->type->kind == TYPE_INTEGER)
    return add_compared_cases(s, path, guard, limits);
  if (defined_by(condition, OP_LLVM_XOR) && is_int(op_operand(op, 1), 1))
    return add_cases(s, &(Path){op_operand(op, 0), !path->outcome, path->next}, guard, limits);
  bool is_select = defined_by(condition, OP_LLVM_SELECT);
  bool is_branch = defined_by(condition, OP_SCF_IF);
  if (!is_select && !is_branch && !defined_by(condition, OP_LLVM_AND) &&
      !defined_by(condition, OP_LLVM_OR))
    return add_cases(s, path->next, guard, limits);
  // Each of these is a choice between two conditions by a first one.
  for (int side = 0; side < 2; side++) {
    Value *chosen = is_select   ? op_operand(op, 1 + side)
                    : is_branch ? op_operand(op_body(op, side)->last, condition->index)
                                : op_operand(op, side == (op->code == OP_LLVM_OR));
    bool is_settled = chosen == op_operand(op, 0);
    if (is_settled && path->outcome == side)
      continue;
    Path first = {op_operand(op, 0), !side, path->next};
    if (!add_cases(s, is_settled ? &first : &(Path){chosen, path->outcome, &first}, guard, limits))
      return false;
  }
  return true;
}

static const Path *path_to(const Op *op, const Op *region) {
  const Op *parent = op_parent(op);
  if (parent == region)
    return NULL;
  if (parent->code != OP_SCF_IF)
    return path_to(parent, region);
  Path *path = NEW(Path);
  *path = (Path){op_operand(parent, 0), op->block == op_body(parent, 0), path_to(parent, region)};
  return path;
}

static Value *repeat_before(Op *environment, Value *value, Map *mapping) {
  if (value_is_inside(value, environment) && !map_get(mapping, value)) {
    VEC_FOR_EACH (use, value->op->operands) {
      repeat_before(environment, use.value, mapping);
    }
    Builder b = builder_before(environment);
    build_clone(&b, value->op, mapping);
  }
  return mapped(mapping, value);
}

static bool is_named_around(const Op *op, const char *name) {
  for (op = op_parent(op); name && op; op = op_parent(op)) {
    Values clauses =
        op_has_group(op, "dataClauseOperands") ? op_group(op, "dataClauseOperands") : NO_VALUES;
    VEC_FOR_EACH (clause, clauses) {
      const char *named = clause->op ? op_text_attr(clause->op, "name") : NULL;
      if (named && starts_with(named, name) && (!named[strlen(name)] || named[strlen(name)] == '['))
        return true;
    }
  }
  return false;
}

static Value *host_pointer_of(const Section *s) {
  return op_operand(compute_operand_of(s->arg)->op, 0);
}

// Only the first of two sections that overlap is copied, so it has to cover both.
static void absorb_if_overlapping(Section *first, const Section *later) {
  Builder *b = &first->host;
  Value *from = llvm_cast(b, OP_LLVM_PTRTOINT, host_pointer_of(first), I64);
  Value *shift = llvm_sub(b, llvm_cast(b, OP_LLVM_PTRTOINT, host_pointer_of(later), I64), from);
  Value *start = llvm_add(b, later->start, shift);
  Value *end = llvm_add(b, later->end, shift);
  Value *highest_start = llvm_max(b, first->start, start);
  Value *overlaps = llvm_icmp(b, SLT, highest_start, llvm_min(b, first->end, end));
  first->start = llvm_select(b, overlaps, llvm_min(b, first->start, start), first->start);
  first->end = llvm_select(b, overlaps, llvm_max(b, first->end, end), first->end);
}

static void add_clause(Section *s, Map *moved) {
  Op *pointer = compute_operand_of(s->arg)->op;
  bool is_written = s->is_written;
  Op *environment = op_parent(s->region);
  Builder *b = &s->host;
  Value *size = llvm_sub(b, s->end, s->start);
  AccBounds bounds = {.lower = repeat_before(environment, s->start, moved)};
  bounds.extent = repeat_before(environment, size, moved);
  Builder outside = builder_before(environment);
  AccData data = {.var = op_operand(pointer, 0),
                  .var_type = I8,
                  .bounds = VALUES(acc_build_bounds(&outside, bounds)),
                  .clause = is_written ? ACC_DATA_COPY : ACC_DATA_COPYIN,
                  .name = op_text_attr(pointer, "name")};
  Op *clause = add_environment_clause(s->region, OP_ACC_COPYIN, data,
                                      is_written ? OP_ACC_COPYOUT : OP_ACC_DELETE);
  op_set_attr(clause, GW_INFERRED_SECTION, attr_unit());
  op_set_attr(acc_exit_of(clause), GW_INFERRED_SECTION, attr_unit());
  op_set_attr(clause, GW_RESTRICT, op_attr(pointer, GW_RESTRICT));
  op_replace(pointer, clause->results);
  diag_remark(s->region->loc,
              "implicit %s of what the loops touch through %s, unless already present",
              is_written ? "copy" : "copyin", quoted_name(data.name, "a pointer"));
}

static bool measure(Section *s, MemoryAccesses accesses) {
  Builder *b = &s->host;
  s->start = llvm_i64(b, INT64_MAX);
  s->end = llvm_i64(b, INT64_MIN);
  VEC_FOR_EACH (access, accesses) {
    if (!access.address || pointer_base(access.address) != s->arg)
      continue;
    s->access = access;
    s->cases = 0;
    s->is_written |= access.writes;
    if (!add_cases(s, path_to(access.op, s->region), llvm_int(b, I1, 1), NULL))
      return false;
  }
  Value *is_empty = llvm_icmp(b, SGE, s->start, s->end);
  s->start = llvm_select(b, is_empty, llvm_i64(b, 0), s->start);
  s->end = llvm_select(b, is_empty, llvm_i64(b, 0), s->end);
  return s->access.op != NULL;
}

// Those that are written come first.
static Sections find_sections(Op *region) {
  MemoryAccesses accesses = memory_accesses(region);
  Sections sections = {0};
  Sections only_read = {0};
  VEC_FOR_EACH (arg, op_body(region, 0)->args) {
    const Op *pointer = defined_by(compute_operand_of(arg), OP_GW_DEVICE_POINTER);
    if (!pointer || value_is_inside(op_operand(pointer, 0), op_parent(region)) ||
        is_named_around(region, op_text_attr(pointer, "name")))
      continue;
    Section *s = NEW(Section);
    *s = (Section){.region = region, .host = builder_before(region), .arg = arg};
    if (!find_all_pointer_users(arg, NULL) || !measure(s, accesses))
      diag_remark(region->loc, "%s must be present: its extent does not follow from the loops",
                  quoted_name(op_text_attr(pointer, "name"), "a pointer"));
    else if (s->is_written)
      vec_push(&sections, s);
    else
      vec_push(&only_read, s);
  }
  VEC_FOR_EACH (s, only_read) {
    vec_push(&sections, s);
  }
  return sections;
}

static void infer_sections(Op *region) {
  if (op_parent(region)->code != OP_ACC_KERNEL_ENVIRONMENT)
    return;
  Sections sections = find_sections(region);
  for (int later = sections.count - 1; later > 0; later--) {
    for (int first = 0; first < later; first++)
      absorb_if_overlapping(sections.items[first], sections.items[later]);
  }
  Map moved = {0};
  VEC_FOR_EACH (s, sections) {
    add_clause(s, &moved);
  }
  FOR_EACH_OP_REVERSE (op, region->block) {
    if (is_pure(op) && op->results.count == 1 && !op_result(op, 0)->uses)
      op_erase(op);
  }
}

void pass_gw_infer_sections(Op *root, const PassOptions *options) {
  if (option_bool(options, "enable"))
    for_each_compute_region(root, infer_sections);
}
