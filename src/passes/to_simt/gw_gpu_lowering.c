// Turns each scheduled compute region for the gpu into a SIMT kernel and its launch.
#include "passes/pass.h"
#include "passes/schedule/atomic_tables.h"
#include "passes/schedule/reduction_copy.h"
#include "passes/schedule/versions.h"
#include "passes/to_simt/batch_loads.h"
#include "passes/to_simt/division.h"
#include "passes/to_simt/kernel.h"
#include "passes/to_simt/thread_loops.h"

enum { SMALL_KERNEL_OPS = 80, MAX_ALIAS_QUERIES = 1 << 16 };

// A barrier, fence or atomic brings other threads' stores into view, and those are listed too.
static bool only_orders(MemoryAccess access) {
  return !access.address &&
         (access.op->code == OP_SIMT_TEAM_BARRIER || access.op->code == OP_LLVM_FENCE ||
          access.op->code == OP_LLVM_CMPXCHG || op_attr(access.op, FIELD_ordering) ||
          op_attr(access.op, FIELD_volatile_));
}

// Lets loads use the read-only path, and move past any store.
static void mark_read_only(Op *region) {
  MemoryAccesses accesses = accesses_in_body(region), writes = {0};
  VEC_FOR_EACH (access, accesses)
    if (access.writes && !only_orders(access))
      vec_push(&writes, access);
  if ((int64_t)accesses.count * writes.count > MAX_ALIAS_QUERIES)
    return;
  VEC_FOR_EACH (access, accesses) {
    bool is_constant = is_plain_load(access.op) && compute_operand_of(pointer_base(access.address));
    VEC_FOR_EACH (write, writes)
      is_constant = is_constant && !objects_may_alias(access, write);
    if (is_constant)
      op_set_attr(access.op, FIELD_invariant, attr_unit());
  }
}

// Innermost first, so that a copy's updates can pass through those around it.
static void lower_reduction_copies(Op *region) {
  Ops copies = ops_with_code(region, OP_GW_REDUCTION_COPY);
  while (copies.count) {
    Op *copy = vec_pop(&copies);
    if (!bypass_reduction_copy(copy))
      expand_reduction_copy(copy);
  }
}

static bool has_staged_band(const Op *region) {
  FOR_EACH_OP (op, op_body(region, 0))
    if (op_attr(op, GW_STAGED))
      return true;
  return false;
}

// Shared memory updates only 32-bit integers by itself. Other updates retry when threads meet, so a
// small table gets as many copies as fit.
static void place_window(Kernel *k, AtomicTable *table) {
  enum { MOST_COPIES = 128 };
  Builder *b = &k->entry, *host = &k->host;
  table->window = reserve_shared(k, WINDOW_BYTES);
  table->copy_bits = table->own_copy = llvm_i64(b, 0);
  Value *bytes = table->type == I32 ? NULL : mapped_bytes(k->region, table->base);
  if (!bytes)
    return;
  Value *fitting = llvm_binary(host, OP_LLVM_SDIV, llvm_i64(host, WINDOW_BYTES),
                               llvm_select(host, llvm_icmp(host, SGT, bytes, llvm_i64(host, 0)),
                                           bytes, llvm_i64(host, WINDOW_BYTES)));
  Value *copies = compute_pass_in(k->region, power_of_two_within(host, fitting, 1, MOST_COPIES));
  table->copy_bits = log2_of(b, copies);
  table->own_copy =
      llvm_and(b, llvm_resize_unsigned(b, k->thread, I64), llvm_sub(b, copies, llvm_i64(b, 1)));
}

static void clear_and_flush(Kernel *k, const AtomicTable *table) {
  Share threads = thread_share(k, &k->entry, THREAD_LEVELS);
  clear_window(&k->entry, table, threads);
  build_barrier(k, &k->entry, WHOLE_BLOCK);
  Builder end = builder_before(op_body(k->region, 0)->last);
  build_barrier(k, &end, WHOLE_BLOCK);
  flush_window(&end, table, threads);
}

void prepare_body(Kernel *k, const PassOptions *options) {
  k->aligns_rows = option_bool(options, "align-rows");
  k->widens_accesses = option_bool(options, "wide-accesses");
  lower_reduction_copies(k->region);
  // What a routine only reads, its caller may have written in the same launch.
  if (option_bool(options, "read-only") && !k->is_routine)
    mark_read_only(k->region);
  if (option_bool(options, "unroll"))
    unroll_for_registers(k->region);
  if (option_bool(options, "batch-loads") && !threads_may_meet(k->region))
    batch_loads(k->region);
}

static void lower_kernel(Op *region, const PassOptions *options, bool may_use_tables) {
  Kernel k = {.region = region, .host = builder_before(region), .max_threads = BLOCK_THREADS};
  k.estimator = (Estimator){.host = &k.host, .is_launch = true};
  prepare_body(&k, options);
  Ops finals = detach_final_accumulations(&k);
  AtomicTables tables = may_use_tables ? find_atomic_tables(region) : (AtomicTables){0};
  // Each block adds a whole table at its end, so there should be few, large blocks.
  if (tables.count) {
    k.waves = 1;
    if (ops_preorder(region).count < SMALL_KERNEL_OPS && !lane_sharers(region).count)
      k.max_threads = MAX_BLOCK_THREADS;
  }

  k.has_epilogue = finals.count || tables.count;
  choose_block_shape(&k);
  begin_kernel(&k);
  predicate_groups(&k);
  VEC_FOR_EACH (table, tables) {
    place_window(&k, table);
    redirect_updates(table);
  }
  place_private_memory(&k);
  declare_kept_rows(&k);
  distribute_bands(&k);
  VEC_FOR_EACH (table, tables)
    clear_and_flush(&k, table);
  finish_reductions(&k, finals);
  count_down_distances(region);
  if (option_bool(options, "multiply-to-divide"))
    multiply_to_divide(region);
  launch_kernel(&k);
}

// Whether every table is so large that its window would catch few of the updates; a host value.
static Value *are_tables_large(Op *region) {
  enum { LARGE_TABLE_BYTES = 8 * WINDOW_BYTES };
  Builder b = builder_before(region);
  AtomicTables tables = find_atomic_tables(region);
  Value *are_large = llvm_int(&b, I1, tables.count > 0);
  VEC_FOR_EACH (table, tables) {
    Value *bytes = table->is_scattered ? mapped_bytes(region, table->base) : NULL;
    if (!bytes)
      return llvm_int(&b, I1, 0);
    are_large = llvm_and(&b, are_large, llvm_icmp(&b, SGT, bytes, llvm_i64(&b, LARGE_TABLE_BYTES)));
  }
  return are_large;
}

static void lower_region(Op *region, const PassOptions *options) {
  // Staging has first claim on shared memory, and on the block's size.
  bool may_use_tables = option_bool(options, "private-atomics") && !has_staged_band(region);
  Value *are_large = may_use_tables ? are_tables_large(region) : NULL;
  if (are_large && !match_int(are_large, NULL)) {
    Op *direct = copy_region(region);
    choose_version(are_large, direct, region);
    lower_kernel(direct, options, false);
  }
  lower_kernel(region, options,
               may_use_tables && (!match_int(are_large, NULL) || is_int(are_large, 0)));
}

void pass_gw_gpu_lowering(Op *root, const PassOptions *options) {
  lower_routines(root, options);
  Ops regions = ops_with_code(root, OP_ACC_COMPUTE_REGION);
  VEC_FOR_EACH (region, regions)
    if (is_for_target(region, "gpu"))
      lower_region(region, options);
}
