// A construct takes its scalars by value, as if no routine of another file changed them. If there
// are such routines, the host asks them first, and runs a second version if one does.
#include "passes/acc/implicit_data.h"

#include "analysis/alias.h"
#include "analysis/results.h"
#include "dialect/llvm/build.h"
#include "passes/acc/loops.h"
#include "passes/acc/routines.h"
#include "passes/acc/summaries.h"
#include "passes/acc/variables.h"

typedef struct {
  Op *construct;
  Ops later; // the host's code that follows it
  Builder host;
  Value *is_needed; // whether to run the second version
  Ops clauses;      // of the scalars that it must share with the routines
  Ops iterated;     // of those that each iteration of the first version has a copy of
} Versions;

static void add_reason(Versions *v, Op *clause, Value *holds) {
  v->is_needed = v->is_needed ? llvm_or(&v->host, v->is_needed, holds) : holds;
  if (!v->clauses.count || vec_last(&v->clauses) != clause)
    vec_push(&v->clauses, clause);
}

// ---- Arguments

static bool is_parallel_loop(const Op *op) {
  return op->code == OP_ACC_LOOP && op_body(op, 0)->args.count &&
         loop_mode(op, ACC_DEVICE_NONE) == LOOP_INDEPENDENT;
}

// The outermost loop around the op, a parallel one if there is any; NULL if gangs would repeat it.
// A construct of one gang counts as a loop.
static Op *loop_of(const Op *op) {
  const Op *construct = acc_enclosing_compute(op);
  const Op *outermost = is_single_gang(construct) ? construct : outermost_loop(op);
  while ((op = op_enclosing(op, OP_ACC_LOOP)))
    outermost = is_parallel_loop(op) ? op : outermost;
  return outermost && runs_once(outermost) ? (Op *)outermost : NULL;
}

// The loops that do more than load the scalar. There are none if other code does so too.
static Ops loops_passing(const Op *clause) {
  Ops loops = {0};
  Map seen = {0};
  FOR_EACH_USE (use, op_result(clause, 0)) {
    if (acc_is_compute(use->user) || is_plain_load(use->user))
      continue;
    Op *loop = loop_of(use->user);
    if (!loop || !is_direct_call(use->user))
      return (Ops){0};
    if (set_add(&seen, loop))
      vec_push(&loops, loop);
  }
  return loops;
}

// Other constructs do not count, since they may have the variable as a temporary too.
static Ops host_code_after(const Op *construct) {
  Ops ops = ops_preorder(enclosing_function(construct)), later = {0};
  bool is_after = false;
  VEC_FOR_EACH (op, ops) {
    if (is_after && !is_pure(op) && !is_annotation(op) && !acc_enclosing_compute(op) &&
        op->code != OP_ACC_FIRSTPRIVATE && op->code != OP_ACC_PRIVATE)
      vec_push(&later, op);
    is_after |= op == construct;
  }
  return later;
}

static bool is_read_next(Ops later, Value *variable) {
  VEC_FOR_EACH (op, later)
    VEC_FOR_EACH (use, op->operands)
      if (is_same_expression(use.value, variable))
        return op->code != OP_LLVM_STORE || use_index == 0;
  return !defined_by(pointer_base(variable), OP_LLVM_ALLOCA);
}

// What the construct loads after a routine has set it is a temporary.
static bool is_result(const Versions *v, const Op *clause) {
  FOR_EACH_USE (use, op_result(clause, 0))
    if (is_plain_load(use->user))
      return false;
  return is_read_next(v->later, acc_var(clause));
}

static void study_argument(Versions *v, Op *clause) {
  Ops loops = loops_passing(clause);
  ScalarUsage usage = {0};
  bool is_parallel = true;
  VEC_FOR_EACH (loop, loops) {
    add_scalar_usage(&usage, op_result(clause, 0), loop);
    is_parallel &= is_parallel_loop(loop);
  }
  if (!usage.handovers.count || usage.known & WRITES_VALUE)
    return;
  if (is_result(v, clause))
    add_reason(v, clause, build_has_effects(&v->host, usage, NULL, WRITES_VALUE));
  else if (is_parallel)
    add_reason(v, clause, build_has_effects(&v->host, usage, NULL, UPDATES_VALUE));
  if (is_parallel)
    vec_push(&v->iterated, clause);
}

// The innermost parallel loop that holds all of the scalar's uses in `loop`.
static Op *owning_loop(Op *loop, const Value *scalar) {
  Ops inner = ops_with_code(loop, OP_ACC_LOOP);
  Op *owner = loop;
  VEC_FOR_EACH (candidate, inner) {
    bool holds_all = is_parallel_loop(candidate);
    FOR_EACH_USE (use, scalar)
      holds_all &= !op_is_inside(use->user, loop) || op_is_inside(use->user, candidate);
    owner = holds_all ? candidate : owner;
  }
  return owner;
}

// With a gang's copy in their routines' reach, the loops could have no other threads.
static void copy_for_each_iteration(const Op *clause) {
  const Type *type = op_type_attr(clause, FIELD_varType);
  Value *scalar = op_result(clause, 0);
  Ops loops = loops_passing(clause);
  VEC_FOR_EACH (outermost, loops) {
    Op *loop = owning_loop(outermost, scalar);
    Builder b = builder_at_start(op_body(loop, 0), loop->loc);
    Value *copy = llvm_alloca(&b, type, NULL);
    value_replace_inside(scalar, copy, loop);
    llvm_store(&b, llvm_load(&b, type, scalar), copy);
  }
}

// ---- Globals

static bool is_changeable_global(Value *address) {
  const Op *global = addressed_symbol(pointer_base(address)->op);
  return global && !is_constant_global(global) && !op_attr(global, FIELD_thread_local_);
}

// ---- The second version

static void run_on_one_thread(Op *construct) {
  static const AccClause sizes[] = {ACC_CLAUSE_NUM_GANGS, ACC_CLAUSE_NUM_WORKERS,
                                    ACC_CLAUSE_VECTOR_LENGTH};
  Ops calls = ops_with_code(construct, OP_LLVM_CALL);
  // The linker need not spend time on copies of routines for a version that seldom runs.
  VEC_FOR_EACH (call, calls)
    if (is_direct_call(call) && callee_of(call) && !op_body(callee_of(call), 0))
      op_set_attr(call, FIELD_no_inline, attr_unit());
  Builder b = builder_before(construct);
  for (int i = 0; i < COUNT_OF(sizes); i++) {
    acc_set_entries(construct, sizes[i], (AccEntries){0});
    acc_add_clause(construct, sizes[i], ACC_DEVICE_NONE, VALUES(llvm_i32(&b, 1)));
  }
}

static void add_second_version(Versions *v) {
  Map mapping = {0};
  Op *second = clone_unless(v->construct, llvm_not(&v->host, v->is_needed), &mapping);
  op_set_attr(second, GW_FALLBACK, attr_unit());
  Text names = {0};
  VEC_FOR_EACH (first, v->clauses) {
    Op *clause = mapped(&mapping, op_result(first, 0))->op;
    const char *name = op_text_attr(clause, FIELD_name);
    text_format(&names, "%s'%s'", first_index ? ", " : "", name ? name : "a scalar");
    if (clause->code == OP_ACC_FIRSTPRIVATE)
      copy_instead(second, clause, NULL);
    else
      op_set_attr(clause, GW_NO_KNOWN_WRITER, NULL);
  }
  if (second->code == OP_ACC_PARALLEL)
    run_on_one_thread(second);
  diag_remark(second->loc, "tested at run time: no routine of another file changes %s; %s",
              text_string(&names),
              second->code == OP_ACC_PARALLEL
                  ? "the region runs on one thread if the test fails"
                  : "a second version of the region runs if the test fails");
}

static bool is_taken_by_value(const Op *clause) {
  const Type *type = op_type_attr(clause, FIELD_varType);
  return op_attr(clause, GW_NO_KNOWN_WRITER) ||
         (clause->code == OP_ACC_FIRSTPRIVATE && acc_is_implicit(clause) && is_scalar_type(type) &&
          !is_llvm_ptr(type));
}

void allow_for_other_files(Op *construct) {
  ScalarUsage by_name = usage_by_name(construct);
  // Only OpenMP's constructs have a target yet, and their scalars keep the standard's meaning.
  if (!by_name.handovers.count || op_attr(construct, GW_TARGET))
    return;
  Ops clauses = all_clauses(construct);
  Versions v = {.construct = construct,
                .later = host_code_after(construct),
                .host = builder_before(construct)};
  VEC_FOR_EACH (clause, clauses) {
    if (!is_taken_by_value(clause))
      continue;
    if (clause->code == OP_ACC_FIRSTPRIVATE)
      study_argument(&v, clause);
    if (is_changeable_global(acc_var(clause)))
      add_reason(&v, clause, build_has_effects(&v.host, by_name, acc_var(clause), WRITES_VALUE));
  }
  if (v.is_needed)
    add_second_version(&v);
  VEC_FOR_EACH (clause, v.iterated)
    copy_for_each_iteration(clause);
}
