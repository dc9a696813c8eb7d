// Reductions inside a target region.
#include "passes/omp/lowering.h"

#include "dialect/acc/recipes.h"
#include "dialect/scf/build.h"
#include "dialect/simt/simt.h"
#include "passes/acc/variables.h"

// A Fortran descriptor ends in an array of dimensions: a lower bound, an extent and a stride.
enum { DESCRIPTOR_DIMENSIONS = 7, EXTENT_OFFSET = 8 };

static const Type *reduced_type(Shared variable) {
  return op_type_attr(variable.recipe,
                      variable.is_by_reference ? FIELD_byref_element_type : FIELD_type);
}

static const Type *scalar_of(const Type *type) {
  while (is_llvm_array(type))
    type = llvm_member_type(type, 0);
  return type;
}

// Flang says which operator it is only in the declaration's name.
ReductionKind kind_of(Shared variable) {
  static const struct {
    const char *prefix;
    ReductionKind kind;
  } names[] = {{"add_reduction_", REDUCE_ADD},
               {"multiply_reduction_", REDUCE_MUL},
               {"and_reduction_", REDUCE_LOGICAL_AND},
               {"or_reduction_", REDUCE_LOGICAL_OR},
               {"eqv_reduction_", REDUCE_EQV},
               {"neqv_reduction_", REDUCE_NEQV},
               {"max_", REDUCE_MAX},
               {"min_", REDUCE_MIN},
               {"iand_", REDUCE_AND},
               {"ior_", REDUCE_OR},
               {"ieor_", REDUCE_XOR}};
  if (op_attr(variable.recipe, OMP_REDUCTION_KIND))
    return reduction_from_attr(op_attr(variable.recipe, OMP_REDUCTION_KIND));
  const Type *type = reduced_type(variable) ? scalar_of(reduced_type(variable)) : NULL;
  for (int i = 0; type && is_scalar_type(type) && i < COUNT_OF(names); i++)
    if (starts_with(op_text_attr(variable.recipe, FIELD_sym_name), names[i].prefix))
      return names[i].kind == REDUCE_MUL && is_llvm_struct(type) ? REDUCE_COMPLEX_MUL
                                                                 : names[i].kind;
  return REDUCE_NONE;
}

// The type of the descriptor that the operand points to, or NULL.
static const Type *descriptor_type(Shared variable) {
  const Block *alloc = variable.is_by_reference ? op_body(variable.recipe, 0) : NULL;
  const Op *storage = alloc && alloc->last->operands.count
                          ? defined_by(op_operand(alloc->last, 0), OP_LLVM_ALLOCA)
                          : NULL;
  const Type *type = storage ? op_type_attr(storage, FIELD_elem_type) : NULL;
  return type && is_llvm_struct(type) && type->types.count && is_llvm_ptr(type->types.items[0])
             ? type
             : NULL;
}

static ClauseVariable described_array(Builder *b, Shared variable, const Type *descriptor) {
  ClauseVariable array = {.address = llvm_load(b, PTR, variable.original),
                          .type = scalar_of(reduced_type(variable))};
  Value *count = llvm_i64(b, 1);
  const Type *dimensions = llvm_member_count(descriptor) > DESCRIPTOR_DIMENSIONS
                               ? llvm_member_type(descriptor, DESCRIPTOR_DIMENSIONS)
                               : NULL;
  for (int i = 0; dimensions && is_llvm_array(dimensions) && i < llvm_member_count(dimensions);
       i++) {
    int64_t offset = llvm_member_offset(descriptor, DESCRIPTOR_DIMENSIONS) +
                     llvm_member_offset(dimensions, i) + EXTENT_OFFSET;
    count = llvm_mul(b, count, llvm_load(b, I64, llvm_offset(b, variable.original, offset)));
  }
  int64_t fixed = llvm_size_of(reduced_type(variable)) / llvm_size_of(array.type);
  vec_push(&array.bounds,
           acc_build_bounds(b, (AccBounds){.lower = llvm_i64(b, 0),
                                           .extent = fixed > 1 ? llvm_i64(b, fixed) : count}));
  return array;
}

static ClauseVariable reduced_data(Builder *b, Shared variable) {
  if (descriptor_type(variable))
    return described_array(b, variable, descriptor_type(variable));
  if (!defined_by(variable.original, OP_OMP_MAP_INFO))
    return (ClauseVariable){.address = variable.original,
                            .type = reduced_type(variable),
                            .name = name_of(variable.original)};
  AccData data = data_of_map(b, variable.original->op);
  return (ClauseVariable){data.var, data.var_type, data.bounds, data.name};
}

// What the construct's body takes for the variable: its data, or a descriptor of that.
static Value *seen_as(Builder *b, Shared variable, Value *data) {
  const Type *descriptor = descriptor_type(variable);
  if (!descriptor)
    return data;
  Value *own = llvm_alloca(b, descriptor, NULL);
  llvm_memcpy(b, own, variable.original, llvm_i64(b, llvm_size_of(descriptor)));
  llvm_store(b, data, own);
  return own;
}

void reduce_over(Shared variable, Op *loop) {
  Builder b = builder_before(loop);
  ClauseVariable data = reduced_data(&b, variable);
  Value *copy = op_result(acc_add_reduction(loop, data, kind_of(variable)), 0);
  b = builder_at_start(op_body(loop, 0), loop->loc);
  value_replace_inside(variable.copy, seen_as(&b, variable, copy), loop);
  value_replace(variable.copy, descriptor_type(variable) ? variable.original : data.address);
}

bool is_scalar_reduction(Shared variable) {
  return !defined_by(variable.original, OP_OMP_MAP_INFO) && !descriptor_type(variable) &&
         reduced_type(variable) && is_scalar_type(reduced_type(variable));
}

Value *each_element(Builder *b, Value *count) {
  if (is_int(count, 1))
    return llvm_i64(b, 0);
  Op *loop = build_counted_loop(b, llvm_i64(b, 0), count, llvm_i64(b, 1), ACC_CLAUSE_SEQ);
  *b = builder_in(loop, 0);
  return for_index(loop);
}

static Value *as_word(Builder *b, Value *value) {
  Value *bits = llvm_cast(b, OP_LLVM_BITCAST, value, type_int((int)value->type->width));
  return llvm_resize_unsigned(b, bits, I64);
}

// Moves the builder to where the first thread of each warp has the warp's part, and returns that.
static Value *combine_warp(Builder *b, Place place, ReductionKind kind, Value *part) {
  const Type *type = part->type;
  Value *none = as_word(b, build_identity(b, kind, type)),
        *threads = llvm_resize(b, place.threads, I32);
  for (int distance = 1; distance < MAX_WARP_SIZE; distance *= 2) {
    Value *word = llvm_call(b, "__gw_omp_warp_peer", I64,
                            VALUES(as_word(b, part), none, threads, llvm_i32(b, distance)));
    Value *peer = llvm_resize(b, word, type_int((int)type->width));
    part = build_combine(b, kind, part, llvm_cast(b, OP_LLVM_BITCAST, peer, type));
  }
  Value *leads = llvm_call(b, "__gw_omp_leads_warp", I32, NO_VALUES);
  *b = builder_in(scf_if(b, llvm_icmp(b, NE, leads, llvm_i32(b, 0)), NO_TYPES), 0);
  return part;
}

static bool fits_word(const Type *type) {
  return (type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT) && type->width <= 64;
}

// A function's only thread may reduce into a GPU's stack, where there are no atomics.
static void combine_into(Builder b, Place place, ReductionKind kind, Value *part, Value *target) {
  if (place.home == IN_FUNCTION) {
    Value *threads = or_else(&b, place.threads, 1);
    Op *branch = scf_if(&b, llvm_icmp(&b, SGT, threads, llvm_i64(&b, 1)), NO_TYPES);
    b = builder_in(branch, 1);
    llvm_store(&b, build_combine(&b, kind, llvm_load(&b, part->type, target), part), target);
    b = builder_in(branch, 0);
  } else if (place.home == ON_GPU && place.threads && fits_word(part->type)) {
    part = combine_warp(&b, place, kind, part);
  }
  build_accumulate(&b, kind, part, target);
}

void reduce_by_hand(Place place, Shared variable, Op *start, Op *end) {
  Builder b = builder_before(start);
  ClauseVariable data = reduced_data(&b, variable);
  const Type *element = scalar_of(data.type);
  Span span = build_span(&b, data.type, data.bounds);
  VEC_FOR_EACH (bounds, data.bounds)
    op_erase(bounds->op);
  Value *count =
      llvm_mul(&b, span.count, llvm_i64(&b, llvm_size_of(data.type) / llvm_size_of(element)));
  Value *copy = llvm_alloca(&b, element, count),
        *target = llvm_element(&b, data.type, data.address, span.first);
  op_set_attr(copy->op, GW_NAME, attr_string(data.name ? data.name : "reduction"));
  op_set_attr(copy->op, FIELD_alignment, attr_int(I64, USUAL_ALIGNMENT));
  Value *origin = llvm_element(&b, data.type, copy, llvm_sub(&b, llvm_i64(&b, 0), span.first));
  value_replace(variable.copy, seen_as(&b, variable, origin));
  Value *index = each_element(&b, count);
  llvm_store(&b, build_identity(&b, kind_of(variable), element),
             llvm_element(&b, element, copy, index));
  b = builder_before(end);
  index = each_element(&b, count);
  Value *part = llvm_load(&b, element, llvm_element(&b, element, copy, index));
  target = llvm_element(&b, element, target, index);
  combine_into(b, place, kind_of(variable), part, target);
}

// An acc.loop gives a variable whose running value is used the sequential result, which is one of
// those that a loop construct allows. But it is faster on a GPU, where it may need no copy of an
// array, and combines a whole block's scalars at once.
bool is_reduced_by_hand(Place place, Shared variable) {
  if (place.home != ON_GPU)
    return true;
  if (place.threads)
    return is_scalar_reduction(variable) && !place.is_one_loop;
  return is_scalar_reduction(variable) || !place.is_one_loop;
}

void reduce_share(Place place, Shared variable, OmpBinding sharers, Op *loop) {
  if (is_declared_reduction(variable))
    reduce_as_declared(place, variable, sharers, loop, loop->next);
  else if (sharers != OMP_BIND_THREAD && place.threads && is_reduced_by_hand(place, variable))
    reduce_by_hand(place, variable, loop, loop->next);
  else
    reduce_over(variable, loop);
}

SharedList merged_reductions(Chain chain) {
  SharedList merged = {0};
  Map copies = {0};
  VEC_FOR_EACH (leaf, chain.leaves) {
    SharedList reductions = reductions_of(leaf);
    VEC_FOR_EACH (variable, reductions) {
      const Op *section = defined_by(variable.original, OP_OMP_MAP_INFO);
      Value *address = section ? op_value(section, FIELD_var_ptr) : variable.original;
      if (set_has(&copies, address)) {
        value_replace(variable.copy, address);
      } else {
        set_add(&copies, variable.copy);
        vec_push(&merged, variable);
      }
    }
  }
  return merged;
}
