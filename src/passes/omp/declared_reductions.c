// Reductions that a program declares. Each team or thread has a copy, and the declaration's own
// code starts, combines and ends those.
#include "passes/omp/lowering.h"

#include "dialect/acc/recipes.h"
#include "dialect/scf/build.h"
#include "dialect/simt/simt.h"

enum { ALLOC_REGION, INITIALIZER_REGION, COMBINER_REGION, CLEANUP_REGION = 4 };

bool is_declared_reduction(Shared variable) {
  return kind_of(variable) == REDUCE_NONE;
}

static const Type *storage_type(Shared variable) {
  const Block *alloc = variable.is_by_reference ? op_body(variable.recipe, ALLOC_REGION) : NULL;
  const Op *storage = alloc ? defined_by(op_operand(alloc->last, 0), OP_LLVM_ALLOCA) : NULL;
  if (storage)
    return op_type_attr(storage, FIELD_elem_type);
  const Type *element = op_type_attr(variable.recipe, FIELD_byref_element_type);
  return element ? element : op_type_attr(variable.recipe, FIELD_type);
}

Elements elements_of(Builder *b, Shared variable) {
  Elements elements = {variable, storage_type(variable), variable.original, llvm_i64(b, 1),
                       llvm_i64(b, 0)};
  if (!defined_by(variable.original, OP_OMP_MAP_INFO))
    return elements;
  AccData data = data_of_map(b, variable.original->op);
  Span span = build_span(b, data.var_type, data.bounds);
  VEC_FOR_EACH (bounds, data.bounds)
    op_erase(bounds->op);
  int64_t bytes = llvm_size_of(data.var_type);
  elements.shift = llvm_mul(b, span.first, llvm_i64(b, bytes));
  elements.original = llvm_element(b, I8, data.var, elements.shift);
  elements.count = llvm_mul(b, span.count, llvm_i64(b, bytes / llvm_size_of(elements.type)));
  return elements;
}

Value *give_copy(Builder *b, Elements elements) {
  Value *copy = llvm_alloca(b, elements.type, elements.count);
  op_set_attr(copy->op, GW_NAME, attr_string("reduction"));
  op_set_attr(copy->op, FIELD_alignment, attr_int(I64, USUAL_ALIGNMENT));
  value_replace(elements.variable.copy,
                is_int(elements.shift, 0)
                    ? copy
                    : llvm_element(b, I8, copy, llvm_sub(b, llvm_i64(b, 0), elements.shift)));
  return copy;
}

// Runs one of the regions on each element of some arrays. One that works on values has its result
// stored in `result`.
static void apply(Elements elements, int region, Values arrays, Value *result, Op *anchor) {
  Shared variable = elements.variable;
  const Block *body = op_body(variable.recipe, region);
  if (!body)
    return;
  Builder b = builder_before(anchor);
  Value *index = each_element(&b, elements.count);
  Values args = {0};
  for (int i = 0; i < body->args.count; i++) {
    Value *address = llvm_element(&b, elements.type, arrays.items[i], index);
    vec_push(&args, variable.is_by_reference ? address : llvm_load(&b, elements.type, address));
  }
  Values yielded = inline_copy(op_region(variable.recipe, region), args, b.before);
  if (result && !variable.is_by_reference)
    llvm_store(&b, yielded.items[0], llvm_element(&b, elements.type, result, index));
}

void initialize_elements(Elements elements, Value *copy, Op *anchor) {
  apply(elements, INITIALIZER_REGION, VALUES(elements.original, copy), copy, anchor);
}

void combine_elements(Elements elements, Value *into, Value *from, Op *anchor) {
  apply(elements, COMBINER_REGION, VALUES(into, from), into, anchor);
}

void destroy_elements(Elements elements, Value *copy, Op *anchor) {
  apply(elements, CLEANUP_REGION, VALUES(copy), NULL, anchor);
}

// ---- A block's threads

typedef struct {
  Elements elements;
  Value *first;
} Slots;

static Value *slot_at(Builder *b, Slots slots, Value *thread) {
  return llvm_element(b, slots.elements.type, slots.first,
                      llvm_mul(b, thread, slots.elements.count));
}

// Combines every `step`th slot from `first` on, and ends them.
static void gather(Builder b, Slots slots, Value *into, Value *first, Value *end, int step) {
  Op *loop = build_counted_loop(&b, first, end, llvm_i64(&b, step), ACC_CLAUSE_SEQ);
  b = builder_in(loop, 0);
  Value *slot = slot_at(&b, slots, for_index(loop));
  combine_elements(slots.elements, into, slot, b.before);
  destroy_elements(slots.elements, slot, b.before);
}

static Builder if_thread_is_below(Builder *b, Place place, Value *end) {
  return builder_in(scf_if(b, llvm_icmp(b, SLT, place.thread, end), NO_TYPES), 0);
}

// Each thread leaves its part in a slot. A warp's worth of threads gather those, and the first
// gathers theirs. An object is never moved: a slot is one more copy.
static void combine_in_block(Place place, Elements elements, int64_t count, Value *copy, Op *end) {
  Slots slots = {elements, team_variable(place, elements.type, count * place.most_threads)};
  Builder b = builder_before(end);
  Value *own = slot_at(&b, slots, place.thread), *width = llvm_i64(&b, MIN_WARP_SIZE);
  initialize_elements(elements, own, end);
  combine_elements(elements, own, copy, end);
  build_team_barrier(&b, place);
  Value *next = llvm_add(&b, place.thread, width);
  gather(if_thread_is_below(&b, place, width), slots, own, next, place.threads, MIN_WARP_SIZE);
  build_team_barrier(&b, place);
  Value *zero = llvm_i64(&b, 0), *parts = llvm_min(&b, place.threads, width);
  gather(if_thread_is_below(&b, place, llvm_i64(&b, 1)), slots, elements.original, zero, parts, 1);
  build_team_barrier(&b, place);
}

// ---- Any sharers

static bool has_company(Place place, OmpBinding sharers) {
  if (sharers == OMP_BIND_TEAMS)
    return place.teams;
  return sharers == OMP_BIND_PARALLEL && place.threads && place.threading != THREADS_IN_TURN;
}

void reduce_as_declared(Place place, Shared variable, OmpBinding sharers, Op *start, Op *end) {
  Builder b = builder_before(start);
  Elements elements = elements_of(&b, variable);
  Value *copy = give_copy(&b, elements);
  initialize_elements(elements, copy, start);
  int64_t count = 0;
  b = builder_before(end);
  if (!has_company(place, sharers)) {
    combine_elements(elements, elements.original, copy, end);
  } else if (sharers == OMP_BIND_PARALLEL && place.threading == THREADS_OF_BLOCK &&
             place.team_loop && match_int(elements.count, &count)) {
    combine_in_block(place, elements, count, copy, end);
  } else {
    build_reduction_lock(&b, place, true);
    combine_elements(elements, elements.original, copy, end);
    build_reduction_lock(&b, place, false);
  }
  destroy_elements(elements, copy, end);
}
