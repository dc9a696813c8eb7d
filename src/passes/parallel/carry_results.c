// gw-carry-results: gives the sequential value to a scalar that the loops of a `parallel` region
// update in shared memory. A flag can stay there. Anything else becomes a value that the loop
// carries: a reduction is accumulated afterwards, and gw-parallelize decides about the rest.
#include "analysis/alias.h"
#include "analysis/dependence.h"
#include "analysis/loops.h"
#include "analysis/observation.h"
#include "analysis/reduction_chain.h"
#include "analysis/results.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/acc/variables.h"
#include "passes/parallel/environment.h"
#include "passes/scalar/scalar.h"

typedef struct {
  Op *region, *clause;
  Value *arg;
  Ops loops;                 // the outermost ones with a directive that store it
  bool is_used_elsewhere;    // outside those
  ReductionKind kind;        // REDUCE_NONE unless each of them reduces it so
  bool is_flag, has_variety; // all loops only set it; or they differ in what they do
} Result;

static Ops accesses_of(Value *arg, const Op *scope) {
  Ops users = {0};
  Ops accesses = {0};
  find_all_pointer_users(arg, &users);
  VEC_FOR_EACH (user, users)
    if (!is_pure(user) && op_is_inside(user, scope))
      vec_push(&accesses, user);
  return accesses;
}

static Op *outermost_directed_loop(const Op *op, const Op *region) {
  Op *outermost = NULL;
  for (Op *around = op_parent(op); around != region; around = op_parent(around))
    if (around->code == OP_SCF_FOR && has_directive(around))
      outermost = around;
  return outermost;
}

// Fails if the scalar is used other than by plain loads and stores.
static bool find_loops(Result *r) {
  Ops accesses = accesses_of(r->arg, r->region);
  Map found = {0};
  VEC_FOR_EACH (op, accesses) {
    Op *loop = outermost_directed_loop(op, r->region);
    int64_t offset = 0;
    if ((!is_plain_load(op) && !is_plain_store(op)) || is_in_threads_loop(op) ||
        strip_constant_offsets(accessed_address(op), &offset) != r->arg)
      return false;
    if (loop && is_plain_store(op) && set_add(&found, loop))
      vec_push(&r->loops, loop);
  }
  VEC_FOR_EACH (op, accesses)
    r->is_used_elsewhere |= !set_has(&found, outermost_directed_loop(op, r->region));
  return r->loops.count > 0;
}

static bool is_read_in(const Op *loop, Value *arg) {
  Ops accesses = accesses_of(arg, loop);
  VEC_FOR_EACH (op, accesses)
    if (op->code == OP_LLVM_LOAD)
      return true;
  return false;
}

static bool is_under_test(const Op *op, const Op *loop) {
  for (op = op_parent(op); op != loop; op = op_parent(op))
    if (op->code != OP_SCF_FOR)
      return true;
  return false;
}

// Iterations that store one value cannot disagree. Of several that find something, any may win.
static bool is_flag_in(const Op *loop, Value *arg) {
  Ops accesses = accesses_of(arg, loop);
  Value *first = NULL;
  bool is_one_value = true;
  bool only_finds = true;
  VEC_FOR_EACH (op, accesses) {
    only_finds &= op->code == OP_LLVM_STORE && is_under_test(op, loop);
    if (op->code != OP_LLVM_STORE)
      continue;
    first = first ? first : op_operand(op, 0);
    is_one_value &= op_operand(op, 0) == first && !value_is_inside(first, loop);
  }
  return is_one_value || only_finds;
}

// A scalar that the user shares is left alone unless the loop does nothing but update it.
static bool is_only_updated(const Result *r) {
  VEC_FOR_EACH (loop, r->loops)
    if (!is_independent(loop) || !is_read_in(loop, r->arg) || is_flag_in(loop, r->arg) ||
        is_observed_in(op_body(loop, 0), r->arg, CALLS_OBSERVE))
      return false;
  return true;
}

static void copy_parts(Builder *b, const Type *type, Value *from, Value *to, Ops *stores) {
  bool is_complex = is_llvm_aggregate(type);
  for (int64_t i = 0; i < (is_complex ? llvm_member_count(type) : 1); i++) {
    int64_t offset = is_complex ? llvm_member_offset(type, i) : 0;
    Value *part =
        llvm_load(b, is_complex ? llvm_member_type(type, i) : type, llvm_offset(b, from, offset));
    vec_push(stores, llvm_store(b, part, llvm_offset(b, to, offset)));
  }
}

// Returns the stores after the loop.
static Ops carry_through(const Result *r, Op *loop) {
  const Type *type = op_type_attr(r->clause, "varType");
  Builder b = builder_before(loop);
  Value *slot = llvm_alloca(&b, type, NULL);
  op_set_attr(slot->op, GW_NAME, op_attr(r->clause, "name"));
  copy_parts(&b, type, r->arg, slot, &(Ops){0});
  Ops accesses = accesses_of(r->arg, loop);
  VEC_FOR_EACH (op, accesses) {
    int64_t offset = 0;
    strip_constant_offsets(accessed_address(op), &offset);
    op_set_operand(op, op->code == OP_LLVM_STORE, llvm_offset(&b, slot, offset));
  }
  Ops stores = {0};
  b = builder_after(loop);
  copy_parts(&b, type, slot, r->arg, &stores);
  clean_region(r->region);
  return stores;
}

static ReductionKind accumulate_if_reduced(Op *store, Op *loop) {
  Value *total = op_operand(store, 0);
  Chain chain;
  if (total->op != loop || !match_carried_chain(loop, total->index, &chain) ||
      chain.kind == REDUCE_NONE)
    return REDUCE_NONE;
  combine_steps(chain);
  Builder b = builder_before(loop);
  Value *first = for_init(loop, total->index);
  op_set_operand(loop, FOR_INITS + total->index, build_identity(&b, chain.exact_kind, total->type));
  b = builder_before(store);
  build_accumulate(&b, chain.exact_kind, total, accessed_address(store));
  FOR_EACH_USE (use, total) {
    b = builder_before(use->user);
    if (use->user != store && use->user->code != OP_GW_ACCUMULATE)
      use_set(use, build_combine(&b, chain.exact_kind, first, total));
  }
  op_erase(store);
  return chain.kind;
}

static void settle_in(Result *r, Op *loop, bool is_first) {
  bool is_flag = is_flag_in(loop, r->arg);
  Ops stores = is_flag ? (Ops){0} : carry_through(r, loop);
  ReductionKind kind = REDUCE_NONE;
  VEC_FOR_EACH (store, stores)
    if (op_is_inside(store, r->region))
      kind = accumulate_if_reduced(store, loop);
  remove_dead_code(r->region);
  bool is_alike = is_flag ? r->is_flag : kind != REDUCE_NONE && kind == r->kind;
  r->has_variety |= !is_first && !is_alike;
  r->kind = kind;
  r->is_flag = is_flag;
}

static bool is_run_by_each_gang(const Op *loop, const Op *region) {
  int64_t levels = op_int_attr(loop, GW_LEVELS, 0);
  return (!is_independent(loop) || (levels && !(levels & LEVEL_ANY_GANG))) &&
         loops_in(region).count > loops_in(loop).count + 1;
}

static void warn_of_missing_clause(const Result *r) {
  const char *name = op_text_attr(r->clause, "name");
  name = name ? name : "a scalar";
  const char *clause = r->kind == REDUCE_NONE || r->has_variety
                           ? format("copy(%s)", name)
                           : format("reduction(%s:%s)", reduction_spelling(r->kind), name);
  diag_warning(r->region->loc, "'%s' is in no clause; taking %s, which other compilers need", name,
               clause);
}

static void carry_result(Op *region, Value *arg, Op *clause) {
  Result r = {.region = region, .clause = clause, .arg = arg, .kind = REDUCE_NONE};
  const char *reason = op_text_attr(clause, GW_RESULT);
  if (!is_single_thread_region(region) && find_loops(&r) && (reason || is_only_updated(&r))) {
    bool would_race = r.is_used_elsewhere;
    VEC_FOR_EACH (loop, r.loops) {
      if (!op_is_inside(loop, region))
        continue;
      would_race |= is_run_by_each_gang(loop, region);
      settle_in(&r, loop, loop_index == 0);
    }
    if (reason ? would_race || r.has_variety : r.kind == REDUCE_NONE)
      op_set_attr(region, GW_ONE_GANG, attr_unit());
    if (!reason && r.kind != REDUCE_NONE)
      diag_remark(r.loops.items[0]->loc, "implicit reduction(%s) on %s", reduction_spelling(r.kind),
                  quoted_name(op_text_attr(clause, "name"), "a scalar"));
  }
  if (reason && equals(reason, RESULT_OF_LOOP))
    warn_of_missing_clause(&r);
}

static bool is_whole_number(const Op *clause) {
  const Type *type = clause ? op_type_attr(clause, "varType") : NULL;
  return type && is_scalar_type(type) && !is_llvm_ptr(type) && !op_group(clause, "bounds").count &&
         clause->code != OP_ACC_FIRSTPRIVATE_MAP &&
         (op_attr(clause, GW_RESULT) || op_attr(clause, GW_NOT_NULL) ||
          variable_at(acc_var(clause)).type == type);
}

static void carry_results(Op *region) {
  Values args = {0};
  VEC_FOR_EACH (arg, op_body(region, 0)->args)
    if (!is_kernels_region(region) && is_whole_number(clause_behind(arg)))
      vec_push(&args, arg);
  VEC_FOR_EACH (arg, args)
    if (arg->uses)
      carry_result(region, arg, clause_behind(arg));
}

void pass_gw_carry_results(Op *root, const PassOptions *options) {
  (void)options;
  for_each_compute_region(root, carry_results);
}
