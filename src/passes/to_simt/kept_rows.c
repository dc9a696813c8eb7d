// Lane loops whose rows stay in registers; see passes/schedule/kept_rows.h. Each run of 32 lanes
// takes an equal stretch of the row, so that a lane's elements lie at constant distances.
#include "passes/to_simt/kernel.h"

typedef struct {
  Kernel *kernel;
  Op *loop;
  Value *first, *count; // of the lane's iterations: an i64 and an i32
  Map starts;           // where its first iteration makes each access that walks through memory
} Lane;

int kept_trips(const Op *loop) {
  return (int)op_attr(loop, GW_UNROLL)->elements.items[0]->integer;
}

void declare_kept_rows(Kernel *k) {
  Ops ops = ops_preorder(k->region);
  VEC_FOR_EACH (op, ops) {
    if (op_int_attr(op, GW_KEPT_ROW, -1) < 0 || map_get(&k->kept_rows, op_attr(op, GW_KEPT_ROW)))
      continue;
    Value *count = llvm_i64(&k->entry, kept_trips(op_parent(op)));
    map_put(&k->kept_rows, op_attr(op, GW_KEPT_ROW),
            llvm_alloca(&k->entry, accessed_type(op), count));
  }
}

static Value *register_of(const Lane *lane, Builder *b, const Op *access, int place) {
  Value *copy = map_get(&lane->kernel->kept_rows, op_attr(access, GW_KEPT_ROW));
  return llvm_element(b, accessed_type(access), copy, llvm_i64(b, place));
}

static void locate_lane(Lane *lane, Builder *b) {
  Kernel *k = lane->kernel;
  Value *run = llvm_i32(b, MIN_WARP_SIZE), *one = llvm_i32(b, 1);
  Value *trips = llvm_resize(b, op_operand(lane->loop, FOR_UPPER), I32);
  Value *each = llvm_binary(b, OP_LLVM_LSHR, llvm_add(b, trips, llvm_sub(b, k->lane_count, one)),
                            log2_of(b, k->lane_count));
  Value *place = llvm_binary(b, OP_LLVM_UREM, k->lane, run);
  Value *first = llvm_add(b, llvm_mul(b, llvm_sub(b, k->lane, place), each), place);
  Value *left = llvm_max(b, llvm_sub(b, trips, first), llvm_i32(b, 0));
  lane->count = llvm_min(b, each, llvm_ceil_div(b, left, run));
  lane->first = llvm_resize_unsigned(b, first, I64);
  FOR_EACH_OP (op, op_body(lane->loop, 0)) {
    Walk walk;
    if (!match_walk(op, lane->loop, &walk))
      continue;
    Value *start = llvm_element(b, I8, walk.base, build_polynomial(b, walk.rest, NULL));
    Value *step = build_polynomial(b, walk.step, NULL);
    Value **stream = NEW_ARRAY(Value *, 2);
    stream[0] = llvm_element(b, I8, start, llvm_mul(b, step, lane->first));
    stream[1] = llvm_mul(b, step, llvm_i64(b, MIN_WARP_SIZE));
    map_put(&lane->starts, op, (void *)stream);
  }
}

static Op *clone_for_place(const Lane *lane, Builder *b, const Op *op, int place, Map *mapping) {
  Value **stream = (Value **)map_get(&lane->starts, op);
  Value *address =
      stream ? llvm_element(b, I8, stream[0], llvm_mul(b, stream[1], llvm_i64(b, place))) : NULL;
  Op *clone = build_clone(b, op, mapping);
  if (address)
    op_set_operand(clone, is_plain_store(op), address);
  op_set_attr(clone, GW_KEPT_ROW, NULL);
  op_set_attr(clone, GW_REACHES_MEMORY, NULL);
  return clone;
}

static Op *if_lane_has(const Lane *lane, Builder *b, int place, Values totals) {
  Op *guard = scf_if(b, llvm_icmp(b, SGT, lane->count, llvm_i32(b, place)), value_types(totals));
  scf_set_yield(guard, 1, totals);
  return guard;
}

// The registers that the lane does not fill are undefined, so they hold nothing from the last row.
static void fill_copies(const Lane *lane, Builder *b) {
  Ops loads = {0};
  FOR_EACH_OP (op, op_body(lane->loop, 0))
    if (is_plain_load(op) && op_attr(op, GW_REACHES_MEMORY))
      vec_push(&loads, op);
  for (int place = 0; loads.count && place < kept_trips(lane->loop); place++) {
    VEC_FOR_EACH (load, loads)
      llvm_store(b, llvm_undef(b, accessed_type(load)), register_of(lane, b, load, place));
    Builder then = builder_in(if_lane_has(lane, b, place, NO_VALUES), 0);
    VEC_FOR_EACH (load, loads) {
      Value *value = op_result(clone_for_place(lane, &then, load, place, &(Map){0}), 0);
      llvm_store(&then, value, register_of(lane, &then, load, place));
    }
  }
}

static void run_op(const Lane *lane, Builder *b, const Op *op, int place, Map *mapping) {
  bool is_kept = op_attr(op, GW_KEPT_ROW) != NULL;
  if (is_kept && is_plain_load(op)) {
    map_put(mapping, op_result(op, 0),
            llvm_load(b, accessed_type(op), register_of(lane, b, op, place)));
    return;
  }
  if (is_kept)
    llvm_store(b, mapped(mapping, op_operand(op, 0)), register_of(lane, b, op, place));
  if (!is_kept || op_attr(op, GW_REACHES_MEMORY))
    clone_for_place(lane, b, op, place, mapping);
}

static Values run_from(const Lane *lane, Builder *b, int place, Values totals) {
  if (place == kept_trips(lane->loop))
    return totals;
  Op *guard = if_lane_has(lane, b, place, totals);
  Builder then = builder_in(guard, 0);
  Map mapping = {0};
  map_put(&mapping, for_index(lane->loop),
          llvm_add(&then, lane->first, llvm_i64(&then, (int64_t)place * MIN_WARP_SIZE)));
  VEC_FOR_EACH (total, totals)
    map_put(&mapping, for_carried(lane->loop, total_index), total);
  for (Op *op = op_body(lane->loop, 0)->first; op->next; op = op->next)
    run_op(lane, &then, op, place, &mapping);
  Values next = {0};
  for (int i = 0; i < totals.count; i++)
    vec_push(&next, mapped(&mapping, for_yielded(lane->loop, i)));
  scf_set_yield(guard, 0, run_from(lane, &then, place + 1, next));
  return guard->results;
}

Values run_kept_row(Kernel *k, Builder *b, Op *loop) {
  Lane lane = {.kernel = k, .loop = loop};
  locate_lane(&lane, b);
  fill_copies(&lane, b);
  return run_from(&lane, b, 0, loop_identities(b, loop));
}
