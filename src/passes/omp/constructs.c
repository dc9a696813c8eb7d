// The constructs inside a target region, from the outermost in.
#include "passes/omp/lowering.h"

#include "dialect/scf/build.h"

#include "passes/acc/variables.h"

#include <string.h>

void move_into(Op *construct, Op *holder) {
  op_move_before(construct, op_body(holder, 0)->last);
  SharedList privates = privates_of(construct);
  VEC_FOR_EACH (variable, privates)
    privatize(variable, construct, construct->next);
}

void dissolve_construct(Op *construct) {
  Values operands = op_operands(construct);
  inline_region(op_region(construct, 0), NO_VALUES, construct);
  op_erase(construct);
  erase_dead_maps(operands);
}

// ---- Work for some of the threads

static Op *if_thread_is(Builder *b, Place place, Value *thread) {
  return scf_if(b, llvm_icmp(b, EQ, or_else(b, place.thread, 0), thread), NO_TYPES);
}

static void end_with_barrier(Place place, Op *construct) {
  Builder b = builder_after(construct);
  if (!op_attr(construct, FIELD_nowait))
    build_team_barrier(&b, place);
}

// The other threads get the bytes of the first one's variable, and assign those to their own.
static void broadcast(Place place, Op *single, Value *address, const Attr *assign) {
  Variable variable = variable_at(address);
  if (!variable.type) {
    diag_error(single->loc, "in device code, 'copyprivate' must name a variable of this function");
    return;
  }
  Builder b = builder_after(single);
  Value *message = llvm_alloca(&b, variable.type, variable.count);
  op_set_attr(message->op, FIELD_alignment, attr_int(I64, USUAL_ALIGNMENT));
  Value *bytes =
      llvm_mul(&b, or_else(&b, variable.count, 1), llvm_i64(&b, llvm_size_of(variable.type)));
  Value *is_source = llvm_icmp(&b, EQ, place.thread, llvm_i64(&b, 0));
  llvm_call(&b, "__gw_omp_broadcast", NULL,
            VALUES(llvm_select(&b, is_source, address, message), bytes,
                   llvm_resize_unsigned(&b, is_source, I32), llvm_resize(&b, place.threads, I32)));
  b = builder_in(scf_if(&b, is_source, NO_TYPES), 1);
  if (variable.count)
    llvm_memcpy(&b, address, message, bytes);
  else
    llvm_call(&b, assign->text, NULL, VALUES(address, message));
}

static void lower_one_thread(Place place, Op *op) {
  Builder b = builder_before(op);
  if (op->code == OP_OMP_SINGLE) {
    end_with_barrier(place, op);
    Values copied = place.threads ? op_group(op, FIELD_copyprivate_vars) : NO_VALUES;
    VEC_FOR_EACH (address, copied)
      broadcast(place, op, address,
                op_attr(op, FIELD_copyprivate_syms)->elements.items[address_index]);
  }
  Value *filter = op->code == OP_OMP_MASKED ? op_value(op, FIELD_filtered_thread_id) : NULL;
  move_into(op, if_thread_is(&b, place, or_else(&b, filter, 0)));
  lower_nested(place, op);
  dissolve_construct(op);
}

// The loop of one iteration is there to hold the reductions.
static void lower_sections(Place place, Op *sections) {
  Builder b = builder_before(sections);
  Op *once =
      build_counted_loop(&b, llvm_i64(&b, 0), llvm_i64(&b, 1), llvm_i64(&b, 1), ACC_CLAUSE_SEQ);
  end_with_barrier(place, sections);
  int number = 0;
  FOR_EACH_OP (section, op_body(sections, 0)) {
    if (section->code != OP_OMP_SECTION)
      continue;
    b = builder_in(once, 0);
    Op *branch = if_thread_is(
        &b, place,
        llvm_binary(&b, OP_LLVM_SREM, llvm_i64(&b, number++), or_else(&b, place.threads, 1)));
    inline_region(op_region(section, 0), op_body(sections, 0)->args, op_body(branch, 0)->last);
  }
  SharedList privates = privates_of(sections);
  VEC_FOR_EACH (variable, privates)
    privatize(variable, once, sections);
  b = builder_before(once);
  if (op_attr(sections, FIELD_private_needs_barrier))
    build_team_barrier(&b, place);
  SharedList reductions = reductions_of(sections);
  VEC_FOR_EACH (variable, reductions)
    reduce_share(place, variable, OMP_BIND_PARALLEL, once);
  lower_nested(place, once);
  Values operands = op_operands(sections);
  op_erase(sections);
  erase_dead_maps(operands);
}

static void lower_scope(Place place, Op *scope) {
  end_with_barrier(place, scope);
  SharedList privates = privates_of(scope), reductions = reductions_of(scope);
  VEC_FOR_EACH (variable, privates)
    privatize(variable, scope, scope->next);
  VEC_FOR_EACH (variable, reductions)
    if (is_declared_reduction(variable) || !place.threads)
      reduce_as_declared(place, variable, OMP_BIND_PARALLEL, scope, scope->next);
    else
      reduce_by_hand(place, variable, scope, scope->next);
  lower_nested(place, scope);
  dissolve_construct(scope);
}

// Its loop has seen to any that orders threads. A function that is not inlined cannot know its
// loop.
static void lower_ordered_region(Place place, Op *region) {
  if (place.home == IN_FUNCTION && !op_attr(region, FIELD_par_level_simd))
    diag_error(region->loc,
               "in a function that a device may call, 'ordered' must stand in its loop");
  lower_nested(place, region);
  dissolve_construct(region);
}

// ---- Atomics

static void build_fence(Builder *b) {
  enum { ORDER_SEQ_CST = 7 };
  op_set_attr(build(b, OP_LLVM_FENCE, NO_VALUES, NO_TYPES), FIELD_ordering,
              attr_int(I64, ORDER_SEQ_CST));
}

static bool is_flush(const Op *op) {
  return op->code == OP_OMP_FLUSH || op->code == OP_LLVM_FENCE;
}

void yield_at_flushes(Op *scope) {
  Ops flushes = ops_where(scope, is_flush);
  VEC_FOR_EACH (flush, flushes) {
    Builder b = builder_after(flush);
    llvm_call(&b, "__gw_omp_yield", NULL, NO_VALUES);
  }
}

// The acc dialect has an op of the same name and shape for each that an atomic is made of.
static void respell_as_acc(Op *op) {
  Builder b = builder_before(op);
  Op *twin = build(&b, op_def_named(intern(format("acc%s", op->name + strlen("omp"))))->code,
                   op_operands(op), NO_TYPES);
  op_set_attr(twin, FIELD_element_type, op_attr(op, FIELD_element_type));
  if (op->regions.count) {
    region_move_blocks(op_region(op, 0), op_region(twin, 0), NULL);
    FOR_EACH_OP (inner, op_body(twin, 0))
      if (omp_is_op(inner))
        respell_as_acc(inner);
  }
  op_erase(op);
}

static void lower_atomic(Op *op) {
  Builder before = builder_before(op), after = builder_after(op);
  if (enum_value(&omp_memory_orders, op_attr(op, FIELD_memory_order), OMP_ORDER_RELAXED) !=
      OMP_ORDER_RELAXED) {
    build_fence(&before);
    build_fence(&after);
  }
  respell_as_acc(op);
}

// ---- The walk

static void lower_loop_or_region(Place place, Op *op) {
  join_task_reductions(op);
  const char *reason = why_not_one_loop(place, op);
  Op *versions = reason ? separate_single_thread(place, op) : NULL;
  if (versions)
    lower_nested(place, versions);
  else if (!reason)
    lower_as_one_loop(place, op);
  else if (op->code == OP_OMP_TEAMS)
    number_teams(place, op, reason);
  else if (op->code == OP_OMP_PARALLEL)
    number_threads(place, op, reason);
  else
    lower_as_shares(place, op);
}

static void lower_construct(Place place, Op *op) {
  Builder b = builder_before(op);
  if ((op->code == OP_OMP_TEAMS && place.compute) || op->code == OP_OMP_PARALLEL ||
      omp_is_wrapper(op)) {
    lower_loop_or_region(place, op);
  } else if (op->code == OP_OMP_SINGLE || op->code == OP_OMP_MASTER || op->code == OP_OMP_MASKED) {
    lower_one_thread(place, op);
  } else if (op->code == OP_OMP_SECTIONS) {
    lower_sections(place, op);
  } else if (op->code == OP_OMP_SCOPE) {
    lower_scope(place, op);
  } else if (op->code == OP_OMP_ORDERED_REGION) {
    lower_ordered_region(place, op);
  } else if (op->code == OP_OMP_ALLOCATE_DIR || op->code == OP_OMP_ALLOCATE_FREE) {
    lower_allocate_directive(op);
  } else if (op->code == OP_OMP_CRITICAL) {
    guard_critical(op);
    lower_nested(place, op);
    dissolve_construct(op);
  } else if (starts_with(op->name, "omp.atomic.")) {
    lower_atomic(op);
  } else if (op->code == OP_OMP_FLUSH) {
    build_fence(&b);
    op_erase(op);
  } else if (op->code == OP_OMP_BARRIER) {
    if (!place.threads)
      op_erase(op);
  } else if (!lower_tasking(place, op) && op->code != OP_OMP_MAP_INFO &&
             op->code != OP_OMP_MAP_BOUNDS && !op_has_trait(op, TERMINATOR)) {
    diag_error(op->loc, "'%s' is not supported in a target region", op->name + sizeof "omp");
  }
}

static void collect(Place place, Op *scope, Ops *found) {
  VEC_FOR_EACH (region, scope->regions)
    FOR_EACH_BLOCK (block, region)
      FOR_EACH_OP (op, block)
        if (omp_is_op(op) || is_place_query(op))
          vec_push(found, op);
        else if (may_ask_place(place.facts, op))
          need_telling(place);
        else
          collect(place, op, found);
}

void lower_nested(Place place, Op *scope) {
  Ops ops = {0};
  collect(place, scope, &ops);
  VEC_FOR_EACH (op, ops)
    if (op->block && omp_is_op(op))
      lower_construct(place, op);
    else if (op->block)
      answer_query(place, op);
}
