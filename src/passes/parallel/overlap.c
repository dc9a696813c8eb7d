// An array's extent comes from the subscripts, or else from its data clause. A few plain arrays are
// compared in pairs. Many, and the rows behind a table of pointers, are left to the runtime, which
// sorts them.
#include "passes/parallel/overlap.h"

#include "analysis/alias.h"
#include "dialect/gw/compute.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "passes/parallel/environment.h"
#include "passes/parallel/extent.h"

// The code that compares pairs grows with the square of this.
enum { MAX_PAIRED_ARRAYS = 16 };

typedef struct {
  ArrayArgument array;
  MemoryAccesses accesses;
  bool is_written;
  Extent bytes;   // of the array, or of each row
  Extent entries; // of a table, the bytes that hold the pointers to those rows
} Footprint;
typedef VEC(Footprint) Footprints;

// The bytes of the section that a clause names, if it has one dimension.
static bool section_of(const Op *clause, Interval *section) {
  Values bounds = clause ? op_group(clause, FIELD_bounds) : NO_VALUES;
  const Type *type = clause ? op_type_attr(clause, FIELD_varType) : NULL;
  if (!type || bounds.count > 1 || op_attr(clause, GW_INFERRED_SECTION))
    return false;
  Polynomial size = polynomial_constant(llvm_size_of(type));
  *section = (Interval){polynomial_constant(0), size};
  if (bounds.count == 0)
    return defined_by(acc_var(clause), OP_LLVM_ALLOCA) ||
           defined_by(acc_var(clause), OP_LLVM_ADDRESSOF);
  AccBounds fields = acc_read_bounds(bounds.items[0]->op);
  bool is_dense =
      !fields.stride || is_int(fields.stride, fields.stride_in_bytes ? llvm_size_of(type) : 1);
  // `present(p[0:1])` often stands for all of p.
  if (!fields.extent || !is_dense || is_int(fields.extent, 0) || is_int(fields.extent, 1))
    return false;
  if (fields.lower)
    section->start = polynomial_mul(polynomial_of(fields.lower), size);
  section->end = polynomial_add(section->start, polynomial_mul(polynomial_of(fields.extent), size));
  return true;
}

static bool extend_by_section(Op *region, Value *arg, Extent *extent) {
  Interval section;
  if (!section_of(clause_behind(arg), &section))
    return false;
  Builder b = builder_before(region);
  extent->start = llvm_min(&b, extent->start, polynomial_on_host(region, section.start));
  extent->end = llvm_max(&b, extent->end, polynomial_on_host(region, section.end));
  return true;
}

// The host reads the table once, so the region must leave it as it is.
static bool add_row(Op *region, MemoryAccess access, MemoryAccesses all, Footprint *footprint) {
  MemoryAccess entry = memory_accesses(pointer_base(access.address)->op).items[0];
  return !is_clobbered(entry, all) &&
         extend_by_access(region, entry, WITHIN_THE_ARRAY, &footprint->entries) &&
         extend_by_access(region, access, MAY_EXCEED, &footprint->bytes);
}

static bool measure(Op *region, ArrayArgument array, Footprint *footprint) {
  MemoryAccesses all = memory_accesses(region);
  *footprint =
      (Footprint){.array = array, .bytes = empty_extent(region), .entries = empty_extent(region)};
  VEC_FOR_EACH (access, all) {
    ArrayArgument own = array_argument_of(access);
    if (own.arg != array.arg || own.is_table != array.is_table)
      continue;
    vec_push(&footprint->accesses, access);
    footprint->is_written |= access.writes;
    if (array.is_table ? !add_row(region, access, all, footprint)
                       : !extend_by_access(region, access, MAY_EXCEED, &footprint->bytes) &&
                             !extend_by_section(region, array.arg, &footprint->bytes))
      return false;
  }
  finish_extent(region, &footprint->bytes);
  finish_extent(region, &footprint->entries);
  return true;
}

bool can_test_overlap(Op *region, ArrayArgument array) {
  Op *last_kept = region->prev;
  Footprint footprint;
  bool succeeds = measure(region, array, &footprint);
  while (region->prev != last_kept)
    op_erase(region->prev);
  return succeeds;
}

static bool may_conflict(Footprint a, Footprint b) {
  VEC_FOR_EACH (x, a.accesses) {
    VEC_FOR_EACH (y, b.accesses) {
      if ((x.writes || y.writes) && objects_may_alias(x, y))
        return true;
    }
  }
  return false;
}

static Value *ends_before(Builder *b, Footprint x, Footprint y) {
  Value *x_address = llvm_cast(b, OP_LLVM_PTRTOINT, compute_operand_of(x.array.arg), I64);
  Value *y_address = llvm_cast(b, OP_LLVM_PTRTOINT, compute_operand_of(y.array.arg), I64);
  Value *end = llvm_binary(b, OP_LLVM_ADD, x_address, x.bytes.end);
  return llvm_icmp(b, SLE, end, llvm_binary(b, OP_LLVM_ADD, y_address, y.bytes.start));
}

static Value *compare_in_pairs(Builder *b, Footprints footprints) {
  Value *holds = llvm_int(b, I1, 1);
  VEC_FOR_EACH (x, footprints) {
    for (int i = 0; i < x_index; i++) {
      Footprint y = footprints.items[i];
      if (!may_conflict(x, y))
        continue;
      Value *is_below = ends_before(b, x, y);
      holds = llvm_and(b, holds, llvm_or(b, is_below, ends_before(b, y, x)));
    }
  }
  return holds;
}

static Value *ask_runtime(Builder *b, Footprints footprints) {
  Values fields = {0};
  VEC_FOR_EACH (x, footprints) {
    Value *row[] = {
        compute_operand_of(x.array.arg), x.entries.start, x.entries.end, x.bytes.start, x.bytes.end,
        llvm_i64(b, x.is_written)};
    for (int i = 0; i < COUNT_OF(row); i++)
      vec_push(&fields, row[i]);
  }
  return op_result(build(b, OP_LAUNCH_ROWS_APART, fields, TYPES(I1)), 0);
}

Value *build_overlap_test(Op *region, ArrayArguments arrays) {
  Footprints footprints = {0};
  Builder b = builder_before(region);
  Value *is_valid = llvm_int(&b, I1, 1);
  bool has_table = false;
  VEC_FOR_EACH (array, arrays) {
    Footprint footprint;
    measure(region, array, &footprint);
    vec_push(&footprints, footprint);
    is_valid =
        llvm_and(&b, is_valid, llvm_and(&b, footprint.bytes.is_valid, footprint.entries.is_valid));
    has_table |= array.is_table;
  }
  bool is_sorted = has_table || arrays.count > MAX_PAIRED_ARRAYS;
  return llvm_and(&b, is_valid, (is_sorted ? ask_runtime : compare_in_pairs)(&b, footprints));
}

void mark_as_disjoint(Op *region, ArrayArguments arrays) {
  Builder b = builder_before(region);
  VEC_FOR_EACH (array, arrays) {
    Op *mark = build(&b, OP_LLVM_GETELEMENTPTR, VALUES(compute_operand_of(array.arg)),
                     TYPES(array.arg->type));
    op_set_attr(mark, FIELD_elem_type, attr_type(I8));
    op_set_attr(mark, FIELD_rawConstantIndices, attr_i32_array((int32_t[]){0}, 1));
    op_set_attr(mark, array.is_table ? GW_DISJOINT_ROWS : GW_DISJOINT, attr_unit());
    op_set_operand(region, array.arg->index, op_result(mark, 0));
  }
}
