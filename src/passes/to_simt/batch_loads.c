// A thread in a long sequential loop waits for each load in turn. This runs the loop in batches of
// iterations, whose loads all come first; the arithmetic keeps its order.
#include "passes/to_simt/batch_loads.h"

#include "analysis/affine.h"
#include "analysis/loops.h"
#include "passes/schedule/strides.h"
#include "passes/schedule/tile.h"

enum { BATCH_BYTES = 128, MAX_BATCH = 32, SHORT_BATCH = 8, MAX_BATCH_OPS = 480 };
// A longer body hides its own loads. More loops would each hold registers for their steps.
enum { MAX_LOOP_OPS = 100, MAX_LOOPS = 4 };

typedef struct {
  Op *op;
  Value *first, *step; // the address in iteration 0, and the bytes from each to the next
} Stream;
typedef VEC(Stream) Streams;

// A load that each iteration makes, at regular steps, of memory that the loop does not write.
static bool match_stream(Op *load, MemoryAccesses accesses, Stream *stream) {
  Op *loop = op_parent(load);
  Walk walk;
  if (!match_walk(load, loop, &walk) || defined_by(walk.base, OP_LLVM_ALLOCA))
    return false;
  MemoryAccess read = memory_accesses(load).items[0];
  VEC_FOR_EACH (access, accesses)
    if (access.writes && objects_may_alias(read, access))
      return false;
  Builder b = builder_before(loop);
  *stream = (Stream){load, llvm_element(&b, I8, walk.base, build_polynomial(&b, walk.rest, NULL)),
                     build_polynomial(&b, walk.step, NULL)};
  return true;
}

static Values run_batch(Builder *b, Op *loop, Streams streams, Op *batches, int size) {
  Map *mappings = NEW_ARRAY(Map, size);
  Value *start = llvm_mul(b, for_index(batches), llvm_i64(b, size));
  VEC_FOR_EACH (stream, streams) {
    Value *first = llvm_element(b, I8, stream.first, llvm_mul(b, start, stream.step));
    for (int i = 0; i < size; i++) {
      Op *load = build_clone(b, stream.op, &mappings[i]);
      Builder before = builder_before(load);
      Value *offset = llvm_mul(&before, stream.step, llvm_i64(&before, i));
      op_set_operand(load, 0, llvm_element(&before, I8, first, offset));
    }
  }
  Values carried = for_all_carried(batches);
  for (int i = 0; i < size; i++) {
    map_put(&mappings[i], for_index(loop), llvm_add(b, start, llvm_i64(b, i)));
    VEC_FOR_EACH (value, carried)
      map_put(&mappings[i], for_carried(loop, value_index), value);
    for (Op *op = op_body(loop, 0)->first; op->next; op = op->next)
      if (op->code != OP_LLVM_LOAD || !map_get(&mappings[i], op_result(op, 0)))
        build_clone(b, op, &mappings[i]);
    carried = (Values){0};
    for (int j = 0; j < loop->results.count; j++)
      vec_push(&carried, mapped(&mappings[i], for_yielded(loop, j)));
  }
  return carried;
}

// The loop itself then continues from what the batches leave.
static void batch_loop(Op *loop, Streams streams, int size) {
  Builder b = builder_before(loop);
  Value *zero = llvm_i64(&b, 0), *trips = llvm_max(&b, op_operand(loop, FOR_UPPER), zero);
  Value *count = llvm_binary(&b, OP_LLVM_UDIV, trips, llvm_i64(&b, size));
  Value *done = llvm_binary(&b, OP_LLVM_UDIV, op_operand(loop, FOR_LOWER), llvm_i64(&b, size));
  Op *batches = scf_for(&b, done, count, llvm_i64(&b, 1), op_group(loop, FIELD_initArgs));
  op_set_attr(batches, FIELD_loop_annotation, attr_opaque(NO_UNROLLING));
  Builder body = builder_in(batches, 0);
  scf_set_yield(batches, 0, run_batch(&body, loop, streams, batches, size));
  op_set_group(loop, FIELD_initArgs, batches->results);
  op_set_operand(loop, FOR_LOWER, llvm_mul(&b, count, llvm_i64(&b, size)));
  op_set_attr(loop, FIELD_loop_annotation, attr_opaque(NO_UNROLLING));
}

// What all threads read alike is in the cache.
static bool differs_between_threads(Streams streams, Band band) {
  VEC_FOR_EACH (stream, streams)
    for (int i = 0; i < band.depth; i++)
      if (stride_in(accessed_address(stream.op), band.loops[i]))
        return true;
  return false;
}

static void consider(Op *loop, Band band) {
  MemoryAccesses accesses = memory_accesses(loop);
  int weight = weight_of(loop), size = MAX_BATCH;
  if (weight > MAX_LOOP_OPS)
    return;
  Streams streams = {0};
  int64_t bytes = 0, trips = INT64_MAX;
  FOR_EACH_OP (op, op_body(loop, 0)) {
    Stream stream;
    if (is_plain_load(op) && match_stream(op, accesses, &stream)) {
      vec_push(&streams, stream);
      bytes += llvm_size_of(accessed_type(op));
      size = match_int(stream.step, NULL) ? size : MAX_BATCH / 2;
    }
  }
  match_int(op_operand(loop, FOR_UPPER), &trips);
  while (size > 1 &&
         (size * bytes > BATCH_BYTES || size * weight > MAX_BATCH_OPS || 2L * size > trips))
    size /= 2;
  if (size == 1 || !differs_between_threads(streams, band))
    return;
  batch_loop(loop, streams, size);
  if (size > SHORT_BATCH)
    batch_loop(loop, streams, size / 4);
  if (!op_attr(op_enclosing(loop, OP_ACC_COMPUTE_REGION), GW_UNREPORTED))
    diag_remark(loop->loc, "gpu: the loads of %d iterations are issued together", size);
}

static int depth_of(const Op *loop, const Op *outer) {
  int depth = 0;
  for (; loop != outer; loop = op_parent(loop))
    depth += is_loop(loop);
  return depth;
}

static bool is_as_long_for_all(const Op *loop, Band band) {
  for (int i = 0; i < band.depth; i++)
    if (stride_in(op_operand(loop, FOR_UPPER), band.loops[i]) == STRIDE_LARGE)
      return false;
  return true;
}

// Loops that the data bounds, and the innermost of three, are mostly short.
static void batch_in(Band band) {
  Ops loops = ops_with_code(band_innermost(band), OP_SCF_FOR), innermost = {0};
  VEC_FOR_EACH (loop, loops)
    if (!loops_in(loop).count)
      vec_push(&innermost, loop);
  VEC_FOR_EACH (loop, innermost)
    if (innermost.count <= MAX_LOOPS && !op_attr(loop, GW_SHORT) &&
        is_as_long_for_all(loop, band) &&
        op_attr(loop, FIELD_loop_annotation) != attr_opaque(FULL_UNROLLING) &&
        depth_of(loop, band_innermost(band)) < 3)
      consider(loop, band);
}

void batch_loads(Op *region) {
  Ops loops = ops_with_code(region, OP_SCF_FOR);
  // An interleaved band has its loads in flight already, and a team's loops are mostly short.
  VEC_FOR_EACH (loop, loops)
    if ((shared_by(loop) & LEVEL_VECTOR) && !is_threads_loop(loop) && !op_attr(loop, GW_UNROLL))
      batch_in(band_of(loop));
}
