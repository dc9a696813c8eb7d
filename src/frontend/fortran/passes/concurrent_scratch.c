// Variables that every iteration of a DO CONCURRENT uses as scratch. Fortran lets iterations share
// a variable if each defines it before reading it. Such a variable shows itself by a store whose
// address does not follow from all of the loop's indices. A local one that nothing else reads
// becomes private. Otherwise the loop is left to the analysis.
#include "dialect/acc/acc.h"
#include "frontend/fortran/fir/places.h"
#include "frontend/fortran/fir/recipes.h"
#include "frontend/fortran/fir/variable.h"
#include "frontend/fortran/passes/loops.h"
#include "frontend/fortran/passes/passes.h"

// ---- Which of the loop's indices a value follows from

// Two bits for each index, as it takes both a remainder and a quotient to tell its values apart.
typedef uint64_t IndexSet;
static const IndexSet REMAINDERS = 0x5555555555555555;

static IndexSet first_indices(int count) {
  return count < 32 ? ((IndexSet)1 << 2 * count) - 1 : ~(IndexSet)0;
}

static IndexSet as_remainders(IndexSet set) {
  return (set | set >> 1) & REMAINDERS;
}

static IndexSet what_result_keeps(const Op *op, IndexSet set) {
  if (is_op(op, "arith.remsi arith.andi arith.cmpi"))
    return as_remainders(set);
  return is_op(op, "arith.divsi arith.shrsi arith.shrui") ? as_remainders(set) << 1 : set;
}

typedef struct {
  Map sets; // from values, and from the storage of variables
  bool has_grown;
} Origins;

static IndexSet origins_of(const Origins *origins, const void *key) {
  const IndexSet *set = map_get(&origins->sets, key);
  return set ? *set : 0;
}

static void add_origins(Origins *origins, const void *key, IndexSet more) {
  IndexSet all = origins_of(origins, key) | more;
  if (all == origins_of(origins, key))
    return;
  map_put(&origins->sets, key, arena_copy(&all, sizeof all));
  origins->has_grown = true;
}

// An op, so that it differs from the key of the variable's address.
static const void *storage_of(const Value *address) {
  while (address->op && address->op->operands.count && derives_address(address->op))
    address = op_operand(address->op, 0);
  return address->op ? (const void *)address->op : (const void *)&address->uses;
}

static bool is_reference(const Value *value) {
  return fir_type_of(value)->kind == FIR_REFERENCE || fir_type_of(value)->kind == FIR_BOX;
}

// An inner loop that starts at the same place in every iteration revisits its elements.
static void follow_loop(Origins *origins, const Op *loop) {
  VEC_FOR_EACH (index, op_body(loop, 0)->args) {
    const Value *first =
        loop->code == OP_ACC_LOOP ? loop_control(loop, index_index).first : op_operand(loop, 0);
    add_origins(origins, index, origins_of(origins, first));
  }
}

static void follow_op(Origins *origins, Op *op) {
  bool is_call = is_op(op, "fir.call"),
       reads = is_call || (is_op(op, "fir.load") && !derives_address(op));
  IndexSet set = 0;
  VEC_FOR_EACH (use, op->operands) {
    set |= origins_of(origins, use.value);
    if (reads && is_reference(use.value))
      set |= origins_of(origins, storage_of(use.value));
  }
  VEC_FOR_EACH (region, op->regions)
    if (region->first && region->first->last)
      VEC_FOR_EACH (use, region->first->last->operands)
        set |= origins_of(origins, use.value);
  VEC_FOR_EACH (result, op->results)
    add_origins(origins, result, what_result_keeps(op, set));
  if (is_op(op, "fir.store"))
    add_origins(origins, storage_of(op_operand(op, 1)), set);
  Accesses arguments = is_call ? accesses_of(op) : (Accesses){0};
  VEC_FOR_EACH (argument, arguments)
    if (argument.writes)
      add_origins(origins, storage_of(argument.address), set);
}

static void propagate(Origins *origins, const Op *scope) {
  Ops ops = ops_preorder(scope);
  while (origins->has_grown) {
    origins->has_grown = false;
    VEC_FOR_EACH (op, ops) {
      if (is_op(op, "acc.loop fir.do_loop"))
        follow_loop(origins, op);
      else
        follow_op(origins, op);
    }
  }
}

static Origins find_origins(const Op *loop) {
  Origins origins = {0};
  VEC_FOR_EACH (index, op_body(loop, 0)->args)
    add_origins(&origins, index, first_indices(index_index + 1) & ~first_indices(index_index));
  propagate(&origins, loop);
  return origins;
}

// What follows from an element that the loop reads, and so may repeat whatever its subscripts are.
static Origins find_loaded_values(const Op *loop) {
  Origins loaded = {0};
  Ops loads = ops_named(loop, "fir.load");
  VEC_FOR_EACH (load, loads)
    if (fir_is_number(fir_type_of(op_result(load, 0))) &&
        made_by(op_operand(load, 0), "hlfir.designate fir.array_coor") &&
        op_operand(load, 0)->op->operands.count > 1)
      add_origins(&loaded, op_result(load, 0), first_indices(1));
  propagate(&loaded, loop);
  return loaded;
}

// A procedure that is given a whole array may choose its element by another argument.
static bool callee_revisits(const Origins *outer, Access argument, IndexSet all) {
  const Op *callee = symbol_lookup(op_root(argument.op), fir_callee(argument.op));
  const Value *dummy = NULL;
  Origins origins = {0};
  VEC_FOR_EACH (parameter, op_body(callee, 0)->args) {
    const Value *actual = op_operand(argument.op, parameter_index);
    add_origins(&origins, parameter, origins_of(outer, actual));
    add_origins(&origins, storage_of(parameter), origins_of(outer, storage_of(actual)));
    dummy = actual == argument.address ? parameter : dummy;
  }
  propagate(&origins, callee);
  Accesses accesses = accesses_in(callee);
  VEC_FOR_EACH (access, accesses)
    if (access.writes && op_operand(access.place.declare, 0) == dummy &&
        !(is_op(access.op, "fir.call") && access.reads) &&
        origins_of(&origins, access.address) != all)
      return true;
  return false;
}

// ---- Finding scratch variables

typedef struct {
  Op *loop;
  Place place;
  bool is_guess;     // only a procedure of another file may store there
  bool is_set_first; // in the loop
  bool is_indirect;  // its subscripts are loaded, and may all differ
} Scratch;
typedef VEC(Scratch) Scratches;

static bool has_clause_on(const Op *loop, const Op *declare) {
  VEC_FOR_EACH (use, loop->operands)
    if (acc_is_data_entry(use.value->op) && place_of(acc_var(use.value->op)).declare == declare)
      return true;
  return false;
}

// The analysis follows a scalar that is only loaded and stored, and finds its reductions.
static bool is_left_to_analysis(Access access) {
  const FirType *type = fir_type_of(op_result(access.place.declare, 0));
  return is_op(access.op, "fir.store") && type->kind == FIR_REFERENCE &&
         fir_is_number(type->target);
}

static bool may_be_scratch(const Op *loop, const Origins *origins, Access access,
                           bool is_indirect) {
  IndexSet all = first_indices(op_body(loop, 0)->args.count);
  const Op *declare = access.place.declare;
  return access.writes && !access.is_descriptor &&
         (is_indirect || origins_of(origins, access.address) != all) &&
         !op_is_inside(declare, loop) && !is_left_to_analysis(access) &&
         !starts_with(access.op->name, "acc.") && !fir_declares(declare, "parameter") &&
         !(fir_declares(declare, "intent_in") && access.is_guess) &&
         !has_clause_on(loop, declare) &&
         (!is_op(access.op, "fir.call") || fir_calls_runtime(access.op) || access.is_guess ||
          !access.reads || callee_revisits(origins, access, all));
}

// Such a subscript may well differ in every iteration, as that of a periodic shift does.
static bool has_part_of_each_index(const Op *loop, IndexSet set) {
  IndexSet all = first_indices(op_body(loop, 0)->args.count);
  return set != all && as_remainders(set) == as_remainders(all);
}

static void note_scratch(Scratches *found, Op *loop, Accesses accesses, Access store,
                         IndexSet set) {
  Scratch scratch = {.loop = loop, .place = store.place, .is_guess = store.is_guess};
  scratch.is_indirect = set == first_indices(op_body(loop, 0)->args.count);
  bool is_read = false, is_first = true;
  VEC_FOR_EACH (access, accesses) {
    if (access.is_descriptor || access.place.declare != store.place.declare ||
        !places_overlap(access.place, store.place))
      continue;
    scratch.is_set_first |= is_first && access.writes;
    is_read |= access.reads || is_op(access.op, "fir.call");
    is_first = false;
  }
  if (is_read &&
      (scratch.is_set_first || !(scratch.is_indirect || has_part_of_each_index(loop, set))))
    vec_push(found, scratch);
}

static void find_scratch(Scratches *found, Op *loop) {
  Origins origins = find_origins(loop), loaded = find_loaded_values(loop);
  Accesses accesses = accesses_in(loop);
  Map seen = {0};
  VEC_FOR_EACH (access, accesses)
    if (may_be_scratch(loop, &origins, access, origins_of(&loaded, access.address)) &&
        set_add(&seen,
                intern(format("%p %s %d %lx", (void *)access.place.declare, access.place.components,
                              access.is_guess, origins_of(&origins, access.address)))))
      note_scratch(found, loop, accesses, access, origins_of(&origins, access.address));
}

// ---- Deciding

static bool is_in_scratch_loop(Scratches all, const Scratch *scratch, const Op *op) {
  VEC_FOR_EACH (other, all)
    if (other.place.declare == scratch->place.declare && other.is_set_first &&
        op_is_inside(op, other.loop) && !op_is_inside(scratch->loop, other.loop))
      return true;
  return false;
}

// What the rest of the procedure does with the variable's data.
static Access use_elsewhere(Scratches all, const Scratch *scratch, Accesses accesses) {
  Access use = {.writes = global_of(scratch->place.declare) != NULL};
  VEC_FOR_EACH (access, accesses) {
    bool is_allocation = access.is_descriptor && !access.reads;
    if (access.place.declare != scratch->place.declare || is_allocation ||
        is_in_scratch_loop(all, scratch, access.op))
      continue;
    use.reads |= access.reads;
    use.writes |= access.writes;
  }
  return use;
}

static bool is_small(const FirType *type) {
  enum { SMALL_BYTES = 512 };
  return type->kind == FIR_REFERENCE && type->target->kind != FIR_BOX && type->target->llvm &&
         llvm_size_of(type->target->llvm) <= SMALL_BYTES;
}

static void separate(Scratches all, const Scratch *scratch, Accesses accesses) {
  const Op *declare = scratch->place.declare;
  Value *variable = op_result(declare, 0);
  const FirType *type = fir_type_of(variable);
  Access use = use_elsewhere(all, scratch, accesses);
  bool can_be_private = scratch->is_set_first && !use.reads && is_local_variable(declare) &&
                        !fir_has_descriptor(fir_element(type));
  // An element that two iterations set is undefined afterwards, so a result has none such.
  if (has_clause_on(scratch->loop, declare) || (scratch->is_indirect && !can_be_private))
    return;
  if (can_be_private &&
      (is_small(type) || !(scratch->is_indirect || (scratch->is_guess && use.writes)))) {
    diag_remark(scratch->loop->loc, "implicit %s(%s)", use.writes ? "local_init" : "local",
                place_name((Place){.declare = declare, .components = ""}));
    add_private_copy(scratch->loop, use.writes ? OP_ACC_FIRSTPRIVATE : OP_ACC_PRIVATE,
                     clause_data(variable, NULL));
  } else if (!scratch->is_guess) {
    leave_to_analysis(scratch->loop);
  }
}

void pass_fortran_separate_concurrent_scratch(Op *module, const PassOptions *options) {
  (void)options;
  FOR_EACH_OP (function, op_body(module, 0)) {
    Scratches all = {0};
    Ops loops = ops_with_code(function, OP_ACC_LOOP);
    VEC_FOR_EACH (loop, loops)
      if (is_concurrent_loop(loop) && !acc_find_entry(loop, ACC_CLAUSE_SEQ, ACC_DEVICE_NONE))
        find_scratch(&all, loop);
    Accesses accesses = all.count ? accesses_in(function) : (Accesses){0};
    VEC_FOR_EACH (scratch, all)
      separate(all, &scratch, accesses);
  }
}
