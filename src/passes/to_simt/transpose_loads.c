// Loads that cross the band's innermost loop go through shared memory. The block fetches its patch
// with neighbouring threads along the loop where those loads are contiguous, and the body reads
// that copy.
#include "passes/schedule/staging.h"
#include "passes/to_simt/tile_builder.h"

typedef struct {
  Value *first[2]; // the indices of the patch's corner, along x and y
  int width, height;
} Patch;

static Value *slot_of(Builder *b, Patch patch, const Op *load, Value *buffer, Value *column,
                      Value *row) {
  // The odd pitch spreads a row over the banks.
  Value *index = llvm_add(b, llvm_mul(b, column, llvm_i64(b, patch.height + 1)), row);
  return llvm_element(b, accessed_type(load), buffer, index);
}

// Past an edge, a thread fetches the last element again.
static void fetch(const TileBuilder *t, Builder *b, Patch patch, const Op *load, Value *buffer) {
  Value *thread = llvm_resize_unsigned(b, t->kernel->thread, I64),
        *height = llvm_i64(b, patch.height);
  Value *row = llvm_binary(b, OP_LLVM_UREM, thread, height),
        *first = llvm_binary(b, OP_LLVM_UDIV, thread, height);
  Values columns = {0}, values = {0};
  for (int done = 0; done < patch.width; done += BLOCK_THREADS / patch.height) {
    vec_push(&columns, llvm_add(b, first, llvm_i64(b, done)));
    Map mapping = {0};
    VEC_FOR_EACH (index, t->origin) {
      int axis = t->band.depth - 1 - index_index;
      if (axis < 2)
        index = llvm_min(b, llvm_add(b, patch.first[axis], axis ? row : vec_last(&columns)),
                         llvm_sub(b, t->space.extents[index_index], llvm_i64(b, 1)));
      map_put(&mapping, for_index(t->band.loops[index_index]), index);
    }
    vec_push(&values, recompute(b, op_result(load, 0), t->band.loops[0], &mapping));
  }
  VEC_FOR_EACH (value, values)
    llvm_store(b, value, slot_of(b, patch, load, buffer, columns.items[value_index], row));
}

static void read_copy(Band band, Patch patch, Op *load, Value *buffer) {
  Builder b = builder_before(load);
  Value *column = llvm_sub(&b, for_index(band_innermost(band)), patch.first[0]);
  Value *row = llvm_sub(&b, for_index(band.loops[band.depth - 2]), patch.first[1]);
  op_replace(load, VALUES(llvm_load(&b, accessed_type(load),
                                    slot_of(&b, patch, load, buffer, column, row))));
}

void transpose_loads(const TileBuilder *t, Builder *b) {
  int x = t->band.depth - 1, unroll = t->space.unroll[x - 1];
  Patch patch = {.width = MIN_WARP_SIZE, .height = unroll * BLOCK_THREADS / MIN_WARP_SIZE};
  Value *thread = llvm_resize_unsigned(b, t->kernel->thread, I64),
        *width = llvm_i64(b, patch.width);
  patch.first[0] = llvm_sub(b, t->origin.items[x], llvm_binary(b, OP_LLVM_UREM, thread, width));
  patch.first[1] =
      llvm_sub(b, t->origin.items[x - 1],
               llvm_mul(b, llvm_binary(b, OP_LLVM_UDIV, thread, width), llvm_i64(b, unroll)));
  build_barrier(t->kernel, b, WHOLE_BLOCK);
  Ops loads = find_crossing_loads(t->band);
  VEC_FOR_EACH (load, loads) {
    Value *buffer = reserve_shared(t->kernel, llvm_size_of(accessed_type(load)) * patch.width *
                                                  (patch.height + 1));
    fetch(t, b, patch, load, buffer);
    read_copy(t->band, patch, load, buffer);
  }
  build_barrier(t->kernel, b, WHOLE_BLOCK);
}
