// omp-target-lowering. An omp.target becomes an acc.parallel, and the data constructs become
// enter_data, exit_data and update, so that one analysis and one runtime serve both models.
#include "passes/omp/lowering.h"

#include "dialect/scf/build.h"
#include "passes/acc/targets.h"

static bool is_device_construct(const Op *op) {
  return op->code == OP_OMP_TARGET || op->code == OP_OMP_TARGET_DATA ||
         op->code == OP_OMP_TARGET_ENTER_DATA || op->code == OP_OMP_TARGET_EXIT_DATA ||
         op->code == OP_OMP_TARGET_UPDATE;
}

static const char *why_not_spmd(Op *target) {
  Ops children = omp_eligible_children(target);
  if (!children.count)
    return "it holds no teams or parallel construct";
  const Op *captured = omp_captured_op(children.items[0]);
  if (!op_attr(target, OMP_COMBINED))
    return children.count == 1 && captured->code == OP_OMP_LOOP_NEST &&
                   children.items[0]->code == OP_OMP_TEAMS
               ? "its loop's bounds are known only on the device"
               : "it holds other code than one nested construct";
  if (captured->code != OP_OMP_LOOP_NEST)
    return format("its '%s' holds other code than one loop construct",
                  captured->name + sizeof "omp");
  return omp_fitting_kernel_type(target) == OMP_KERNEL_SPMD
             ? "its loop's bounds are known only on the device"
             : "its loop is not shared among all threads";
}

static void report_mode(Op *target) {
  static const char *const modes[] = {[OMP_KERNEL_BARE] = "bare",
                                      [OMP_KERNEL_SPMD] = "SPMD",
                                      [OMP_KERNEL_SPMD_NO_LOOP] = "SPMD no-loop"};
  OmpKernelType type = omp_kernel_type(target);
  if (type == OMP_KERNEL_GENERIC)
    diag_remark(target->loc, "target region in generic mode, not SPMD: %s", why_not_spmd(target));
  else
    diag_remark(target->loc, "target region in %s mode", modes[type]);
}

// Every thread of a bare kernel runs the body of its teams construct.
static void start_all_threads(Op *teams) {
  Builder b = builder_before(teams);
  Op *parallel = build(&b, OP_OMP_PARALLEL, NO_VALUES, NO_TYPES);
  op_set_group(parallel, FIELD_num_threads, op_group(teams, FIELD_thread_limit));
  Block *outer = op_body(teams, 0), *inner = block_create();
  block_insert(inner, op_region(teams, 0), outer->next);
  ops_move(outer->first, NULL, inner, NULL);
  while (outer->next)
    block_insert(outer->next, op_region(parallel, 0), NULL);
  op_insert(parallel, outer, NULL);
  b = builder_at_end(outer, teams->loc);
  build(&b, OP_OMP_TERMINATOR, NO_VALUES, NO_TYPES);
}

static void pass_host_values(Op *target) {
  Values values = op_group(target, FIELD_host_eval_vars),
         args = omp_clause_args(target, FIELD_host_eval_vars);
  VEC_FOR_EACH (arg, args)
    value_replace(arg, values.items[arg_index]);
}

static bool has_size_with_dimensions(const Op *op) {
  switch (op->code) {
  case OP_OMP_TARGET:
    return op_group(op, FIELD_thread_limit).count > 1;
  case OP_OMP_TEAMS:
    return op_group(op, FIELD_thread_limit).count > 1 ||
           op_group(op, FIELD_num_teams_upper).count > 1;
  case OP_OMP_PARALLEL:
    return op_group(op, FIELD_num_threads).count > 1;
  default:
    return false;
  }
}

static bool check_clauses(Op *target) {
  Ops sized = ops_where(target, has_size_with_dimensions);
  if (sized.count || has_size_with_dimensions(target)) {
    diag_error((sized.count ? sized.items[0] : target)->loc,
               "a number of teams or threads must have one dimension in a target region");
    return false;
  }
  if (op_value(target, FIELD_in_reduction_vars)) {
    diag_error(target->loc, "the 'in_reduction' clause is not supported on 'target'");
    return false;
  }
  SharedList privates = privates_of(target);
  VEC_FOR_EACH (variable, privates)
    if (is_firstprivate(variable) && variable.alignment > USUAL_ALIGNMENT) {
      diag_error(target->loc, "a firstprivate copy of 'target' can be aligned to at most %d bytes",
                 USUAL_ALIGNMENT);
      return false;
    }
  return true;
}

typedef struct {
  Map facts;
  Ops regions; // the compute constructs made so far
  bool has_gpu;
} Lowering;

// The target moves into the compute construct, where its arguments stay until their uses are known.
static void lower_version(Lowering *lowering, Op *target, Home home) {
  Builder b = builder_before(target);
  Value *limit = op_value(target, FIELD_thread_limit), *one = llvm_i64(&b, 1);
  Place place = {.facts = &lowering->facts,
                 .home = home,
                 .threading = home == ON_GPU ? THREADS_OF_BLOCK : THREADS_FORKED,
                 .thread_limit = limit ? llvm_resize(&b, limit, I64) : NULL};
  Op *compute = place.compute = build(&b, OP_ACC_PARALLEL, NO_VALUES, NO_TYPES);
  vec_push(&lowering->regions, compute);
  op_set_attr(compute, GW_TARGET, attr_string(home == ON_GPU ? "gpu" : "cpu"));
  ask_for_gangs(compute, one);
  b = builder_before(compute);
  copy_nowait(&b, target, compute);
  b = builder_at_end(region_add_block(op_region(compute, 0)), target->loc);
  op_move_before(target, build(&b, OP_ACC_YIELD, NO_VALUES, NO_TYPES));

  pass_host_values(target);
  if (behaviour_of(place.facts, target) & TAKES_LOCKS)
    op_set_attr(compute, OMP_TAKES_LOCKS, attr_unit());
  answer_settings(place, target);
  Op *first = op_body(target, 0)->first;
  track_chosen_threads(&place, target, first);
  begin_telling(&place, first);
  lower_nested(place, target);
  end_telling(place, NULL);
  lower_target_data_clauses(
      target, compute, acc_clause_value(compute, ACC_CLAUSE_NUM_GANGS, ACC_DEVICE_NONE) != one);
  dissolve_construct(target);
}

// There is always a version for the CPU, since any region may fall back to the host.
static void lower_target(Lowering *lowering, Op *target) {
  if (!check_clauses(target))
    return;
  report_mode(target);
  Ops children = omp_eligible_children(target);
  if (omp_kernel_type(target) == OMP_KERNEL_BARE && children.count &&
      children.items[0]->code == OP_OMP_TEAMS)
    start_all_threads(children.items[0]);
  fold_sizes(target);
  drop_unwinding(target, NULL);
  mark_concurrent_loops(target);
  inline_openmp_callees(target, &lowering->facts);
  give_teams_their_statics(target);
  expand_linear_clauses(target);
  privatize_stepped_variables(target);

  Builder b = builder_before(target), after = builder_after(target);
  wait_for_dependences(&b, target);
  restore_device(&after, select_device(&b, target));
  if (lowering->has_gpu && !op_attr(target, OMP_HOST_ONLY)) {
    Op *choice = scf_if(&b, build_is_target(&b, "gpu"), NO_TYPES);
    op_move_before(target, op_body(choice, 1)->last);
    b = builder_in(choice, 0);
    Op *offloaded = build_clone(&b, target, &(Map){0});
    assume_offloaded(offloaded);
    yield_at_flushes(offloaded);
    lower_version(lowering, offloaded, ON_GPU);
  }
  lower_version(lowering, target, ON_CPU);
}

// What only device constructs named would make the host's translation declare it for nothing.
static void erase_unused_recipes(Op *module) {
  static const char *const lists[] = {FIELD_private_syms, FIELD_reduction_syms,
                                      FIELD_in_reduction_syms, FIELD_task_reduction_syms};
  Map used = {0};
  Ops ops = ops_where(module, omp_is_op);
  VEC_FOR_EACH (op, ops)
    for (int i = 0; i < COUNT_OF(lists); i++) {
      Attrs symbols = op_attr(op, lists[i]) ? op_attr(op, lists[i])->elements : (Attrs){0};
      VEC_FOR_EACH (symbol, symbols)
        set_add(&used, symbol->text);
    }
  FOR_EACH_OP (op, op_body(module, 0))
    if ((op->code == OP_OMP_PRIVATE || op->code == OP_OMP_DECLARE_REDUCTION) &&
        !set_has(&used, op_text_attr(op, FIELD_sym_name)))
      op_erase(op);
}

static void check_requirements(Op *module) {
  int64_t required =
      enum_value(&omp_requirements, op_attr(module, OMP_REQUIRES), OMP_REQUIRES_NONE);
  if (required & OMP_REQUIRES_REVERSE_OFFLOAD)
    diag_error(module->loc, "'requires reverse_offload' is not supported");
}

static void lower_constructs(Lowering *lowering, Op *root, Ops constructs) {
  int errors = diag_error_count();
  expand_mappers(root, constructs);
  constructs = ops_where(root, is_device_construct);
  VEC_FOR_EACH (op, constructs) {
    if (!is_llvm_code(op))
      diag_error(op->loc, "'%s' can be lowered only in an llvm.func", op->name);
    if (diag_error_count() != errors)
      return;
    if (op->code == OP_OMP_TARGET)
      lower_target(lowering, op);
    else
      lower_data_directive(op);
  }
}

void pass_omp_target_lowering(Op *root, const PassOptions *options) {
  int errors = diag_error_count();
  check_requirements(root);
  lower_declare_target(root);
  Lowering lowering = {.has_gpu = has_word("gpu gpu,cpu cpu,gpu", option_text(options, "targets"))};
  Ops constructs = ops_where(root, is_device_construct);
  defer_constructs(constructs);
  if (constructs.count)
    lower_constructs(&lowering, root, constructs);
  if (diag_error_count() != errors)
    return;
  lower_device_functions(root, lowering.regions, &lowering.facts);
  share_critical_locks(root);
  lower_declare_target(root);
  if (constructs.count || lowering.facts.count)
    erase_unused_recipes(root);
}
