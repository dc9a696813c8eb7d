// The lane loops of a row that have one trip count give each lane the same iterations. So what a
// lane has loaded or stored for an iteration, it can use again in a later loop.
#include "passes/schedule/kept_rows.h"

#include "analysis/loops.h"
#include "dialect/gw/compute.h"
#include "passes/schedule/routine_calls.h"
#include "passes/schedule/sizes.h"
#include "passes/schedule/tile.h"
#include "passes/schedule/versions.h"

enum { LEAST_TRIPS = 96, MOST_TRIPS_PER_LANE = 16, MAX_KEPT_BYTES = 192, MAX_WEIGHT = 400 };

// An array's row, of which each lane has its elements.
typedef struct {
  Walk walk;
  Ops accesses;
  Op *unseen_store; // whose value nothing has read from memory yet
  bool is_stale, saves_load;
} Copy;

typedef struct {
  Op *nest;
  Ops loops;
  VEC(Copy *) copies;
  Map dropped_stores;
} Row;

static bool differs_between_rows(const Row *row, Walk walk) {
  return value_is_inside(walk.base, row->nest) || !is_fixed_in(walk.rest, row->nest);
}

static Copy *find_copy(const Row *row, const Op *access, Walk walk) {
  VEC_FOR_EACH (copy, row->copies)
    if (!copy->is_stale && copy->walk.base == walk.base &&
        accessed_type(copy->accesses.items[0]) == accessed_type(access) &&
        polynomial_is_zero(polynomial_sub(copy->walk.step, walk.step)) &&
        polynomial_is_zero(polynomial_sub(copy->walk.rest, walk.rest)))
      return copy;
  return NULL;
}

// Memory itself is accessed, which every copy but `own` must allow for.
static void note_access(const Row *row, MemoryAccess access, const Copy *own) {
  VEC_FOR_EACH (copy, row->copies) {
    if (copy == own ||
        !objects_may_alias(access, memory_accesses(copy->accesses.items[0]).items[0]))
      continue;
    copy->unseen_store = NULL;
    copy->is_stale |= access.writes;
  }
}

static void note_op(const Row *row, Op *op, MemoryAccesses *writes) {
  MemoryAccesses accesses = memory_accesses(op);
  VEC_FOR_EACH (access, accesses) {
    note_access(row, access, NULL);
    if (access.writes)
      vec_push(writes, access);
  }
}

// A copy is filled before the loop, so not from a load that follows a write of its iteration.
static void follow_loop(Row *row, Op *loop) {
  MemoryAccesses writes = {0};
  FOR_EACH_OP (op, op_body(loop, 0)) {
    Walk walk;
    bool walks = match_walk(op, loop, &walk) && differs_between_rows(row, walk);
    Copy *copy = walks ? find_copy(row, op, walk) : NULL;
    bool is_load = is_plain_load(op);
    if (!walks || (!copy && is_load && is_clobbered(memory_accesses(op).items[0], writes))) {
      note_op(row, op, &writes);
      continue;
    }
    if (!copy || !is_load)
      note_access(row, memory_accesses(op).items[0], copy);
    if (copy) {
      copy->saves_load |= is_load;
    } else {
      copy = arena_copy(&(Copy){.walk = walk}, sizeof(Copy));
      vec_push(&row->copies, copy);
    }
    vec_push(&copy->accesses, op);
    if (is_load)
      continue;
    vec_push(&writes, memory_accesses(op).items[0]);
    if (copy->unseen_store)
      set_add(&row->dropped_stores, copy->unseen_store);
    copy->unseen_store = op;
  }
}

static bool can_keep(const Op *loop, const Op *first) {
  return loop->block == first->block && op_int_attr(loop, GW_BAND, 1) == 1 &&
         op_operand(loop, FOR_UPPER) == op_operand(first, FOR_UPPER) &&
         has_lane_use(loop, LANES_COALESCE) && !loops_in(loop).count && !has_private_memory(loop);
}

static bool study_row(Op *region, Row *row) {
  *row = (Row){.nest = outermost_parallel_loops(region).items[0], .loops = lane_sharers(region)};
  int weight = 0, next = 0;
  VEC_FOR_EACH (loop, row->loops) {
    if (!can_keep(loop, row->loops.items[0]))
      return false;
    weight += weight_of(loop);
  }
  if (row->loops.count < 2 || weight > MAX_WEIGHT ||
      !is_host_computable(region, op_operand(row->loops.items[0], FOR_UPPER)))
    return false;
  Block *body = row->loops.items[0]->block;
  FOR_EACH_OP (op, body) {
    if (next < row->loops.count && op == row->loops.items[next])
      follow_loop(row, row->loops.items[next++]);
    else
      note_op(row, op, &(MemoryAccesses){0});
  }
  // An array of the row's own ends here.
  VEC_FOR_EACH (copy, row->copies)
    if (copy->unseen_store && defined_by(copy->walk.base, OP_LLVM_ALLOCA) &&
        copy->walk.base->op->block == body)
      set_add(&row->dropped_stores, copy->unseen_store);
  return true;
}

// What is only loaded once has a copy too, so that those loads are issued together.
static bool needs_registers(const Copy *copy) {
  return copy->saves_load || is_plain_load(copy->accesses.items[0]);
}

// 0 if the copies save nothing, or take too many registers.
static int trips_per_lane(const Row *row) {
  int64_t bytes = 0;
  bool saves_load = false;
  VEC_FOR_EACH (copy, row->copies) {
    int64_t size = llvm_size_of(accessed_type(copy->accesses.items[0]));
    bytes += needs_registers(copy) ? (size + 3) & -4 : 0;
    saves_load |= copy->saves_load;
  }
  for (int trips = MOST_TRIPS_PER_LANE; saves_load && 2 * trips >= MOST_TRIPS_PER_LANE; trips /= 2)
    if (trips * bytes <= MAX_KEPT_BYTES)
      return trips;
  return 0;
}

static void record(const Row *row, int trips) {
  VEC_FOR_EACH (loop, row->loops) {
    op_set_attr(loop, GW_LANE_USE, attr_string(LANES_KEPT));
    op_set_attr(loop, GW_UNROLL, attr_i32_array(&trips, 1));
  }
  int number = 0;
  VEC_FOR_EACH (copy, row->copies) {
    if (!needs_registers(copy))
      continue;
    VEC_FOR_EACH (op, copy->accesses) {
      op_set_attr(op, GW_KEPT_ROW, attr_int(I32, number));
      if (is_plain_load(op) ? op_index == 0 : !set_has(&row->dropped_stores, op))
        op_set_attr(op, GW_REACHES_MEMORY, attr_unit());
    }
    number++;
  }
}

void add_version_for_kept_rows(Op *region) {
  Row row;
  int trips = !routine_calls_in(region).count && study_row(region, &row) ? trips_per_lane(&row) : 0;
  if (!trips)
    return;
  Builder b = builder_before(region);
  Value *length = host_trips(region, row.loops.items[0]);
  int64_t longest = (int64_t)trips * MAX_KEPT_LANES;
  Value *fits = llvm_and(&b, llvm_icmp(&b, SGE, length, llvm_i64(&b, LEAST_TRIPS)),
                         llvm_icmp(&b, SLE, length, llvm_i64(&b, longest)));
  if (is_int(fits, 0))
    return;
  diag_remark(row.nest->loc, "gpu: rows of %d to %d elements stay in registers from loop to loop",
              LEAST_TRIPS, (int)longest);
  Op *version = copy_region(region);
  study_row(version, &row);
  record(&row, trips);
  choose_version(fits, version, region);
}
