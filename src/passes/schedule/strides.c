#include "passes/schedule/strides.h"

#include "analysis/affine.h"
#include "analysis/loops.h"
#include "passes/schedule/schedule.h"

#include <stdlib.h>

enum { SECTOR_BYTES = 32, ASSUMED_TRIPS = 16, MAX_COMPARED_LOADS = 64 };

typedef struct {
  const Op *loop;
  Map known;
} StrideQuery;

static int64_t stride_of(StrideQuery *query, Value *value);

static int64_t scaled(int64_t stride, int64_t factor) {
  int64_t product = 0;
  return stride == STRIDE_LARGE || __builtin_mul_overflow(stride, factor, &product) ? STRIDE_LARGE
                                                                                    : product;
}

static int64_t summed(int64_t a, int64_t b) {
  int64_t sum = 0;
  return a == STRIDE_LARGE || b == STRIDE_LARGE || __builtin_add_overflow(a, b, &sum) ? STRIDE_LARGE
                                                                                      : sum;
}

static int64_t widest(int64_t a, int64_t b) {
  return llabs(a) > llabs(b) ? a : b;
}

static int64_t stride_of_address(StrideQuery *query, const Op *gep) {
  const Type *type = op_type_attr(gep, FIELD_elem_type);
  int64_t stride = stride_of(query, op_operand(gep, 0));
  int next_operand = 1;
  VEC_FOR_EACH (raw, op_attr(gep, FIELD_rawConstantIndices)->elements) {
    bool is_dynamic = raw->integer == GEP_DYNAMIC;
    if (raw_index > 0)
      type = llvm_member_type(type, is_dynamic ? 0 : raw->integer);
    if (is_dynamic)
      stride = summed(
          stride, scaled(stride_of(query, op_operand(gep, next_operand++)), llvm_size_of(type)));
  }
  return stride;
}

static int64_t stride_of_result(StrideQuery *query, const Op *op) {
  int64_t strides[3] = {0}, any = 0, factor = 0;
  VEC_FOR_EACH (use, op->operands) {
    int64_t stride = stride_of(query, use.value);
    any = widest(any, stride);
    if (use_index < COUNT_OF(strides))
      strides[use_index] = stride;
  }
  switch (op->code) {
  case OP_LLVM_GETELEMENTPTR:
    return stride_of_address(query, op);
  case OP_LLVM_ADD:
  case OP_LLVM_OR:
    return summed(strides[0], strides[1]);
  case OP_LLVM_SUB:
    return summed(strides[0], scaled(strides[1], -1));
  case OP_LLVM_MUL:
    for (int side = 0; side < 2; side++)
      if (match_int(op_operand(op, side), &factor))
        return scaled(strides[!side], factor);
    return any ? STRIDE_LARGE : 0;
  case OP_LLVM_SHL:
    if (match_int(op_operand(op, 1), &factor) && factor >= 0 && factor < 32)
      return scaled(strides[0], (int64_t)1 << factor);
    return any ? STRIDE_LARGE : 0;
  case OP_LLVM_SELECT:
    return widest(strides[1], strides[2]);
  case OP_SCF_IF:
    return op->results.count == 1 ? widest(stride_of(query, op_operand(op_body(op, 0)->last, 0)),
                                           stride_of(query, op_operand(op_body(op, 1)->last, 0)))
                                  : STRIDE_LARGE;
  default:
    // Casts, remainders, clamps and the like keep neighbours near each other.
    return op->regions.count || (any && !is_pure(op)) ? STRIDE_LARGE : any;
  }
}

static int64_t stride_of(StrideQuery *query, Value *value) {
  if (!value_is_inside(value, query->loop) || defined_by(value, OP_LLVM_ALLOCA))
    return 0;
  if (!value->op) {
    const Op *owner = value->block->region->op;
    return owner->code == OP_SCF_FOR && value->index == 0 ? owner == query->loop : STRIDE_LARGE;
  }
  int64_t *stride = map_get(&query->known, value);
  if (!stride) {
    stride = NEW(int64_t);
    *stride = stride_of_result(query, value->op);
    map_put(&query->known, value, stride);
  }
  return *stride;
}

int64_t stride_in(Value *value, const Op *loop) {
  StrideQuery query = {.loop = loop};
  return stride_of(&query, value);
}

double executions(const Op *op, const Op *scope) {
  double count = 1;
  for (op = op_parent(op); op != scope; op = op_parent(op)) {
    int64_t trips = ASSUMED_TRIPS;
    if (op->code == OP_SCF_FOR)
      match_int(op_operand(op, FOR_UPPER), &trips);
    if (is_loop(op))
      count *= (double)(trips < ASSUMED_TRIPS ? trips : ASSUMED_TRIPS);
  }
  return count;
}

double traffic_across(const Op *loop, Op *scope) {
  StrideQuery query = {.loop = loop};
  MemoryAccesses accesses = memory_accesses(scope);
  double traffic = 0;
  VEC_FOR_EACH (access, accesses) {
    if (!access.address || defined_by(pointer_base(access.address), OP_LLVM_ALLOCA))
      continue;
    int64_t stride = llabs(stride_of(&query, access.address));
    // Past a sector, each thread also needs a cache line of its own.
    double bytes = stride > 2L * SECTOR_BYTES ? 2 * SECTOR_BYTES : (double)stride;
    traffic += (1 + bytes) * (access.writes ? 1.25 : 1) * executions(access.op, scope);
  }
  return traffic;
}

bool reuses_neighbours(Op *loop) {
  Ops loads = ops_with_code(loop, OP_LLVM_LOAD);
  if (loads.count > MAX_COMPARED_LOADS)
    return false;
  Polynomial offsets[MAX_COMPARED_LOADS];
  Value *bases[MAX_COMPARED_LOADS];
  VEC_FOR_EACH (load, loads)
    offsets[load_index] = polynomial_of_address(op_operand(load, 0), &bases[load_index]);
  for (int i = 0; i < loads.count; i++) {
    Polynomial step, rest;
    if (!polynomial_split(offsets[i], for_index(loop), &step, &rest) || polynomial_is_zero(step))
      continue;
    Polynomial next = polynomial_add(offsets[i], step);
    for (int j = 0; j < loads.count; j++)
      if (bases[i] == bases[j] && polynomial_is_zero(polynomial_sub(next, offsets[j])))
        return true;
  }
  return false;
}
