// Functions with orphaned directives or thread queries that device code calls rather than inlines.
// Such a function asks for its caller's place as it starts, so one body serves every device and
// the host.
#include "passes/omp/lowering.h"

#include "ir/parse.h"

typedef struct {
  Ops found;
  Map seen;
} Reached;

static void reach_from(Reached *reached, const Op *code) {
  Ops ops = ops_preorder(code);
  VEC_FOR_EACH (op, ops) {
    Op *function = function_named_by(op);
    if (function && set_add(&reached->seen, function))
      vec_push(&reached->found, function);
  }
}

static bool is_for_other_files(const Op *op) {
  const Attr *linkage = op_attr(op, FIELD_linkage);
  return op->code == OP_LLVM_FUNC && op_body(op, 0) &&
         (op_attr(op, ACC_ROUTINE_INFO_ATTR) || op_attr(op, OMP_DECLARE_TARGET)) &&
         linkage != attr_from_text("#llvm.linkage<internal>");
}

// A `simd` loop or an atomic alone can stay for LLVM, which makes plain code of it.
static bool needs_place(const Op *op) {
  return is_place_query(op) || (omp_is_op(op) && behaviour_of_directive(op) & USES_OPENMP);
}

static Value **ask_for_place(Builder *b) {
  Value **parts = NEW_ARRAY(Value *, GW_OMP_PLACE_PARTS);
  for (int part = 0; part < GW_OMP_PLACE_PARTS; part++)
    parts[part] = llvm_resize(b, llvm_call(b, "__gw_omp_ask", I32, VALUES(llvm_i32(b, part))), I64);
  return parts;
}

static void forget_unused(Value *const *parts) {
  for (int part = 0; part < GW_OMP_PLACE_PARTS; part++) {
    Op *call = op_operand(parts[part]->op, 0)->op;
    if (parts[part]->uses)
      continue;
    op_erase(parts[part]->op);
    erase_with_operands(call);
  }
}

static void lower_function(Op *function, Map *facts) {
  drop_unwinding(function, is_place_query);
  expand_linear_clauses(function);
  Builder b = builder_at_start(op_body(function, 0), function->loc);
  Value **callers = ask_for_place(&b);
  Place place = {.facts = facts,
                 .home = IN_FUNCTION,
                 .threading = THREADS_FORKED,
                 .team = callers[GW_OMP_TEAM],
                 .teams = callers[GW_OMP_TEAMS],
                 .thread = callers[GW_OMP_THREAD],
                 .threads = callers[GW_OMP_THREADS],
                 .active_level = callers[GW_OMP_ACTIVE_LEVEL],
                 .callers = callers,
                 .is_in_teams = true,
                 .is_in_lanes = true};
  // The caller's place is told already, and must be so again for whatever runs next.
  begin_telling(&place, NULL);
  need_telling(place);
  lower_nested(place, function);
  end_telling(place, NULL);
  Ops barriers = ops_with_code(function, OP_OMP_BARRIER);
  VEC_FOR_EACH (barrier, barriers)
    lower_barrier(place, barrier);
  forget_unused(callers);
}

void lower_device_functions(Op *module, Ops regions, Map *facts) {
  Reached reached = {0};
  FOR_EACH_OP (op, op_body(module, 0))
    if (is_for_other_files(op) && !is_host_only(facts, op) && set_add(&reached.seen, op))
      vec_push(&reached.found, op);
  VEC_FOR_EACH (region, regions)
    reach_from(&reached, region);
  VEC_FOR_EACH (function, reached.found)
    reach_from(&reached, function);
  VEC_FOR_EACH (function, reached.found) {
    yield_at_flushes(function);
    if (ops_where(function, needs_place).count)
      lower_function(function, facts);
  }
}
