// Accesses that cross the band's innermost loop go through shared memory. The block fetches and
// stores its patch with neighbouring threads along the loop where those accesses are contiguous,
// and the body uses that copy.
#include "passes/schedule/staging.h"
#include "passes/to_simt/tile_builder.h"

typedef struct {
  Value *first[2]; // the indices of the patch's corner, along x and y
  int width, height;
  Map buffers; // by address
} Patch;

typedef struct {
  Value *column, *row; // in the patch
  Value *is_inside;
  Map indices; // past an edge, those of the last element
} Element;
typedef VEC(Element *) Elements;

static Value *slot_of(Builder *b, const Patch *patch, const Op *access, Value *column, Value *row) {
  // The odd pitch spreads a row over the banks.
  Value *index = llvm_add(b, llvm_mul(b, column, llvm_i64(b, patch->height + 1)), row);
  return llvm_element(b, accessed_type(access), map_get(&patch->buffers, accessed_address(access)),
                      index);
}

// The elements that this thread moves between memory and the patch.
static Elements elements_of(const TileBuilder *t, Builder *b, const Patch *patch) {
  Value *thread = llvm_resize_unsigned(b, t->kernel->thread, I64);
  Value *height = llvm_i64(b, patch->height);
  Value *row = llvm_binary(b, OP_LLVM_UREM, thread, height);
  Value *first = llvm_binary(b, OP_LLVM_UDIV, thread, height);
  Elements elements = {0};
  for (int done = 0; done < patch->width; done += BLOCK_THREADS / patch->height) {
    Element *element = NEW(Element);
    *element = (Element){llvm_add(b, first, llvm_i64(b, done)), row, llvm_int(b, I1, 1), {0}};
    VEC_FOR_EACH (index, t->origin) {
      int axis = t->band.depth - 1 - index_index;
      if (axis < 2) {
        Value *last = llvm_sub(b, t->space.extents[index_index], llvm_i64(b, 1));
        index = llvm_add(b, patch->first[axis], axis ? row : element->column);
        element->is_inside = llvm_and(b, element->is_inside, llvm_icmp(b, SLE, index, last));
        index = llvm_min(b, index, last);
      }
      map_put(&element->indices, for_index(t->band.loops[index_index]), index);
    }
    vec_push(&elements, element);
  }
  return elements;
}

static void fetch(const TileBuilder *t, Builder *b, const Patch *patch, const Op *load) {
  Elements elements = elements_of(t, b, patch);
  Values values = {0};
  VEC_FOR_EACH (element, elements)
    vec_push(&values, recompute(b, op_result(load, 0), t->band.loops[0], &element->indices));
  VEC_FOR_EACH (element, elements)
    llvm_store(b, values.items[element_index],
               slot_of(b, patch, load, element->column, element->row));
}

static void flush(const TileBuilder *t, Builder *b, const Patch *patch, const Op *store) {
  Elements elements = elements_of(t, b, patch);
  VEC_FOR_EACH (element, elements) {
    Builder inside = builder_in(scf_if(b, element->is_inside, NO_TYPES), 0);
    Value *slot = slot_of(&inside, patch, store, element->column, element->row);
    recompute(&inside, accessed_address(store), t->band.loops[0], &element->indices);
    Value *value = llvm_load(&inside, accessed_type(store), slot);
    op_set_operand(build_clone(&inside, store, &element->indices), 0, value);
  }
}

static void use_copy(Band band, const Patch *patch, Op *access) {
  Builder b = builder_before(access);
  Value *column = llvm_sub(&b, for_index(band_innermost(band)), patch->first[0]);
  Value *row = llvm_sub(&b, for_index(band.loops[band.depth - 2]), patch->first[1]);
  Value *slot = slot_of(&b, patch, access, column, row);
  if (is_plain_store(access))
    llvm_store(&b, op_operand(access, 0), slot);
  op_replace(access, is_plain_store(access) ? NO_VALUES
                                            : VALUES(llvm_load(&b, accessed_type(access), slot)));
}

static Patch locate_patch(const TileBuilder *t, Builder *b) {
  int x = t->band.depth - 1, unroll = t->space.unroll[x - 1];
  Patch patch = {.width = MIN_WARP_SIZE, .height = unroll * BLOCK_THREADS / MIN_WARP_SIZE};
  Value *thread = llvm_resize_unsigned(b, t->kernel->thread, I64);
  Value *width = llvm_i64(b, patch.width);
  patch.first[0] = llvm_sub(b, t->origin.items[x], llvm_binary(b, OP_LLVM_UREM, thread, width));
  patch.first[1] =
      llvm_sub(b, t->origin.items[x - 1],
               llvm_mul(b, llvm_binary(b, OP_LLVM_UDIV, thread, width), llvm_i64(b, unroll)));
  return patch;
}

void transpose_accesses(const TileBuilder *t, Builder *b) {
  Patch patch = locate_patch(t, b);
  Ops accesses = find_crossing_accesses(t->band);
  build_barrier(t->kernel, b, WHOLE_BLOCK);
  VEC_FOR_EACH (op, accesses) {
    int64_t bytes = llvm_size_of(accessed_type(op)) * patch.width * (patch.height + 1);
    if (!map_get(&patch.buffers, accessed_address(op)))
      map_put(&patch.buffers, accessed_address(op), reserve_shared(t->kernel, bytes));
    if (is_plain_load(op))
      fetch(t, b, &patch, op);
  }
  build_barrier(t->kernel, b, WHOLE_BLOCK);
  Op *last_before_body = b->before->prev;
  bool has_waited = false;
  VEC_FOR_EACH (op, accesses) {
    if (is_plain_store(op) && !has_waited)
      build_barrier(t->kernel, b, WHOLE_BLOCK);
    has_waited |= is_plain_store(op);
    if (is_plain_store(op))
      flush(t, b, &patch, op);
  }
  b->before = last_before_body->next;
  VEC_FOR_EACH (op, accesses)
    use_copy(t->band, &patch, op);
}
