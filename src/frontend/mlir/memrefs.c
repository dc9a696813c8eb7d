// memref ops as llvm ops. A memref is kept apart as its address, sizes and strides, so that a
// compute region takes plain values and its subscripts can be analysed. Only where it passes
// through a call, a branch or a loop is it packed into one value.
#include "frontend/mlir/lower.h"

#include "dialect/acc/acc.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "ir/parse.h"
#include "ir/print.h"
#include "passes/acc/variables.h"

#include <string.h>

typedef struct {
  const Type *type;
  Value *address; // of the first element
  Values sizes, strides;
} View;

// Takes each memref value to its View.
typedef Map Views;

static bool is_fixed(const Type *memref) {
  VEC_FOR_EACH (dim, memref->dims)
    if (dim == DYNAMIC_SIZE)
      return false;
  return !memref->layout;
}

const Type *lowered_type(const Type *type) {
  if (type->kind != TYPE_MEMREF)
    return type->kind == TYPE_INDEX ? I64 : type;
  if (is_fixed(type))
    return PTR;
  Types fields = {0};
  vec_push(&fields, PTR);
  for (int i = 0; i < 2 * type->dims.count; i++)
    vec_push(&fields, I64);
  return llvm_struct_type(fields);
}

static const Type *element_of(const Type *memref) {
  return lowered_type(memref->types.items[0]);
}

// For a fixed shape.
static const Type *array_of(const Type *memref) {
  const Type *type = element_of(memref);
  for (int i = memref->dims.count - 1; i >= 0; i--)
    type = llvm_array_type(type, memref->dims.items[i]);
  return type;
}

static Value *element_count(Builder *b, const View *view) {
  Value *count = llvm_i64(b, 1);
  VEC_FOR_EACH (size, view->sizes)
    count = llvm_mul(b, count, size);
  return count;
}

static Value *byte_count(Builder *b, const View *view) {
  return llvm_mul(b, element_count(b, view), llvm_i64(b, llvm_size_of(element_of(view->type))));
}

// A row-major view, whose unknown sizes are `dynamic`.
static View dense_view(Builder *b, const Type *type, Value *address, Values dynamic) {
  View view = {
      type, address,
      .strides = {.items = NEW_ARRAY(Value *, type->dims.count), .count = type->dims.count}};
  int next = 0;
  VEC_FOR_EACH (dim, type->dims)
    vec_push(&view.sizes, dim == DYNAMIC_SIZE ? dynamic.items[next++] : llvm_i64(b, dim));
  for (int i = type->dims.count - 1; i >= 0; i--)
    view.strides.items[i] = i == type->dims.count - 1
                                ? llvm_i64(b, 1)
                                : llvm_mul(b, view.strides.items[i + 1], view.sizes.items[i + 1]);
  return view;
}

static Value *pack(Builder *b, const View *view) {
  if (is_fixed(view->type))
    return view->address;
  Value *packed = llvm_insert(b, llvm_undef(b, lowered_type(view->type)), view->address, 0);
  for (int i = 0; i < view->sizes.count; i++) {
    packed = llvm_insert(b, packed, view->sizes.items[i], 1 + i);
    packed = llvm_insert(b, packed, view->strides.items[i], 1 + view->sizes.count + i);
  }
  return packed;
}

static View unpack(Value *memref) {
  const Type *type = memref->type;
  Builder b = memref->op ? builder_after(memref->op)
                         : builder_at_start(memref->block, memref->block->region->op->loc);
  memref->type = lowered_type(type);
  Values dynamic = {0};
  for (int i = 0; i < type->dims.count; i++)
    if (type->dims.items[i] == DYNAMIC_SIZE)
      vec_push(&dynamic, llvm_extract(&b, memref, 1 + i));
  View view = dense_view(&b, type, is_fixed(type) ? memref : llvm_extract(&b, memref, 0), dynamic);
  for (int i = 0; type->layout && i < type->dims.count; i++)
    view.strides.items[i] = llvm_extract(&b, memref, 1 + type->dims.count + i);
  return view;
}

static Value *element_address(Builder *b, const View *view, Values indices) {
  Value *offset = llvm_i64(b, 0);
  for (int i = 0; i < indices.count; i++)
    offset = llvm_add(b, offset, llvm_mul(b, indices.items[i], view->strides.items[i]));
  return llvm_element(b, element_of(view->type), view->address, offset);
}

// ---- The ops that make memrefs

static const View *view_of(Views *views, Value *memref);

static View allocate(Builder *b, const Op *op) {
  const Type *type = op_result(op, 0)->type;
  View view = dense_view(b, type, NULL, op_group(op, FIELD_dynamicSizes));
  if (type->layout)
    diag_error(op->loc, "an allocation with a layout cannot be compiled");
  if (op->code == OP_MEMREF_ALLOC) {
    int64_t alignment = op_int_attr(op, FIELD_alignment, 16);
    Value *bytes = byte_count(b, &view);
    view.address = llvm_call(b, "aligned_alloc", PTR, VALUES(llvm_i64(b, alignment), bytes));
    return view;
  }
  view.address = is_fixed(type) ? llvm_alloca(b, array_of(type), NULL)
                                : llvm_alloca(b, element_of(type), element_count(b, &view));
  op_set_attr(view.address->op, FIELD_alignment, op_attr(op, FIELD_alignment));
  if (name_of(op_result(op, 0)))
    op_set_attr(view.address->op, GW_NAME, attr_string(name_of(op_result(op, 0))));
  return view;
}

// `static_sizes` and the like, with their operands filled in.
static Values mixed_list(Builder *b, const Op *op, const char *name) {
  Attrs constants = op_attr(op, format("static_%s", name))->elements;
  Values dynamic = op_group(op, name), values = {0};
  int next = 0;
  VEC_FOR_EACH (item, constants)
    vec_push(&values,
             item->integer == DYNAMIC_SIZE ? dynamic.items[next++] : llvm_i64(b, item->integer));
  return values;
}

static View subview(Builder *b, const Op *op, const View *source) {
  View view = {op_result(op, 0)->type,
               .address = element_address(b, source, mixed_list(b, op, "offsets"))};
  Values sizes = mixed_list(b, op, "sizes"), steps = mixed_list(b, op, "strides");
  Attrs fixed = op_attr(op, FIELD_static_sizes)->elements;
  for (int i = 0; i < sizes.count; i++) {
    // The result may leave out dimensions of size 1.
    int kept = view.sizes.count;
    if (kept == view.type->dims.count || fixed.items[i]->integer != view.type->dims.items[kept])
      continue;
    vec_push(&view.sizes, sizes.items[i]);
    vec_push(&view.strides, llvm_mul(b, source->strides.items[i], steps.items[i]));
  }
  return view;
}

static View reinterpret(Builder *b, const Op *op, const View *source) {
  if (source->type->layout)
    diag_error(op->loc, "reinterpreting a memref with a layout cannot be compiled");
  Value *offset = mixed_list(b, op, "offsets").items[0];
  return (View){op_result(op, 0)->type,
                llvm_element(b, element_of(source->type), source->address, offset),
                mixed_list(b, op, "sizes"), mixed_list(b, op, "strides")};
}

// A data op's bounds count innermost first, and now need the strides that the type had.
static Values data_bounds(Builder *b, const Op *op, const View *view) {
  Values given = op_group(op, FIELD_bounds), bounds = {0};
  int rank = view->sizes.count;
  if (given.count && given.count != rank)
    diag_error(op->loc, "%d bounds for a memref of rank %d", given.count, rank);
  for (int i = 0; i < rank; i++) {
    AccBounds dim = {.extent = view->sizes.items[rank - 1 - i]};
    if (i < given.count && defined_by(given.items[i], OP_ACC_BOUNDS))
      dim = acc_read_bounds(given.items[i]->op);
    dim.stride = view->strides.items[rank - 1 - i];
    dim.stride_in_bytes = false;
    vec_push(&bounds, acc_build_bounds(b, dim));
  }
  return bounds;
}

static void lower_data_op(Op *op, const View *view) {
  Builder b = builder_before(op);
  bool is_whole = is_fixed(view->type) && !op_group(op, FIELD_bounds).count;
  if (!is_whole)
    op_set_group(op, FIELD_bounds, data_bounds(&b, op, view));
  if (acc_var(op))
    op_set_attr(op, FIELD_varType,
                attr_type(is_whole ? array_of(view->type) : element_of(view->type)));
}

static View make_view(Views *views, Value *memref) {
  Op *op = memref->op;
  if (!op || !(starts_with(op->name, "memref.") || acc_is_data_entry(op)) || op->regions.count)
    return unpack(memref);
  Builder b = builder_before(op);
  if (op->code == OP_MEMREF_ALLOC || op->code == OP_MEMREF_ALLOCA)
    return allocate(&b, op);
  if (op->code == OP_MEMREF_GET_GLOBAL)
    return dense_view(&b, memref->type, llvm_address_of(&b, op_text_attr(op, FIELD_name)),
                      NO_VALUES);
  View view = *view_of(views, op_operand(op, 0));
  if (op->code == OP_MEMREF_SUBVIEW)
    return subview(&b, op, &view);
  if (op->code == OP_MEMREF_REINTERPRET_CAST)
    return reinterpret(&b, op, &view);
  if (op->code == OP_MEMREF_VIEW)
    return dense_view(&b, memref->type, llvm_element(&b, I8, view.address, op_operand(op, 1)),
                      op_group(op, FIELD_sizes));
  view.type = memref->type;
  if (acc_is_data_entry(op)) {
    lower_data_op(op, &view);
    view.address = memref;
    memref->type = PTR;
  }
  return view;
}

static const View *view_of(Views *views, Value *memref) {
  if (!map_get(views, memref)) {
    View view = make_view(views, memref);
    map_put(views, memref, arena_copy(&view, sizeof view));
  }
  return map_get(views, memref);
}

// ---- The ops that use them

static void copy(Builder b, const View *from, const View *to) {
  if (from->sizes.count && !from->type->layout && !to->type->layout) {
    llvm_memcpy(&b, to->address, from->address, byte_count(&b, from));
    return;
  }
  Values indices = {0};
  VEC_FOR_EACH (size, from->sizes) {
    Value *zero = llvm_i64(&b, 0);
    Op *loop = scf_for(&b, zero, size, llvm_i64(&b, 1), NO_VALUES);
    vec_push(&indices, for_index(loop));
    b = builder_in(loop, 0);
  }
  Value *element = llvm_load(&b, element_of(from->type), element_address(&b, from, indices));
  llvm_store(&b, element, element_address(&b, to, indices));
}

static Value *size_at(Builder *b, const View *view, Value *dimension) {
  Value *size = llvm_i64(b, 0);
  for (int i = 0; i < view->sizes.count; i++)
    size = llvm_select(b, llvm_icmp(b, EQ, dimension, llvm_i64(b, i)), view->sizes.items[i], size);
  return size;
}

static void lower_access(Views *views, Op *op) {
  Builder b = builder_before(op);
  const View *view = view_of(views, op_operand(op, op->code == OP_MEMREF_STORE));
  if (op->code == OP_MEMREF_LOAD) {
    Value *address = element_address(&b, view, op_group(op, FIELD_indices));
    value_replace(op_result(op, 0), llvm_load(&b, element_of(view->type), address));
  } else if (op->code == OP_MEMREF_STORE) {
    llvm_store(&b, op_operand(op, 0), element_address(&b, view, op_group(op, FIELD_indices)));
  } else if (op->code == OP_MEMREF_DIM) {
    value_replace(op_result(op, 0), size_at(&b, view, op_operand(op, 1)));
  } else if (op->code == OP_MEMREF_COPY) {
    copy(b, view, view_of(views, op_operand(op, 1)));
  } else {
    llvm_call(&b, "free", NULL, VALUES(view->address));
  }
}

static bool is_memref(const Views *views, const Value *value) {
  return value->type->kind == TYPE_MEMREF || map_get(views, value);
}

static void lower_operands(Views *views, Op *op) {
  if (acc_is_data_exit(op) && is_memref(views, op_operand(op, 0)))
    lower_data_op(op, view_of(views, op_operand(op, 0)));
  if (op->code == OP_ACC_ATOMIC_READ)
    op_set_attr(op, FIELD_element_type,
                attr_type(lowered_type(op_type_attr(op, FIELD_element_type))));
  Builder b = builder_before(op);
  for (int i = 0; i < op->operands.count; i++)
    if (is_memref(views, op_operand(op, i))) {
      const View *view = view_of(views, op_operand(op, i));
      op_set_operand(op, i, acc_is_op(op) ? view->address : pack(&b, view));
    }
}

static void lower_scope(Op *scope) {
  Builder b = builder_before(scope);
  Op *region = build(&b, OP_SCF_EXECUTE_REGION, NO_VALUES, value_types(scope->results));
  Op *exit = op_body(scope, 0)->last;
  b = builder_before(exit);
  build(&b, OP_SCF_YIELD, op_operands(exit), NO_TYPES);
  op_erase(exit);
  region_move_blocks(op_region(scope, 0), op_region(region, 0), NULL);
  op_replace(scope, region->results);
}

static void make_views(Views *views, Values values) {
  VEC_FOR_EACH (value, values)
    if (value->type->kind == TYPE_MEMREF)
      view_of(views, value);
}

static void make_argument_views(Views *views, const Op *op) {
  VEC_FOR_EACH (region, op->regions)
    FOR_EACH_BLOCK (block, region)
      make_views(views, block->args);
}

static bool is_access(const Op *op) {
  return op->code == OP_MEMREF_LOAD || op->code == OP_MEMREF_STORE || op->code == OP_MEMREF_DIM ||
         op->code == OP_MEMREF_COPY || op->code == OP_MEMREF_DEALLOC;
}

static void lower_body(const Op *function) {
  Ops scopes = ops_with_code(function, OP_MEMREF_ALLOCA_SCOPE);
  VEC_FOR_EACH (scope, scopes)
    lower_scope(scope);
  Views views = {0};
  Ops ops = ops_preorder(function);
  make_argument_views(&views, function);
  VEC_FOR_EACH (op, ops) {
    make_argument_views(&views, op);
    make_views(&views, op->results);
    if (is_access(op))
      lower_access(&views, op);
    else if (!starts_with(op->name, "memref."))
      lower_operands(&views, op);
  }
  VEC_FOR_EACH (op, ops)
    if (starts_with(op->name, "memref."))
      op_erase(op);
}

// `dense<...> : tensor<...>` serves an llvm global too, but for scalars and `index`.
static const Attr *initial_value(const Attr *dense, const Type *memref) {
  const char *text = attr_to_text(dense), *element = type_to_text(element_of(memref));
  int length = (int)(strrchr(text, ':') - text);
  if (!memref->dims.count) {
    const char *number = strchr(text, '<') + 1;
    return attr_from_text(format("%.*s%s%s", (int)(strchr(number, '>') - number), number,
                                 element_of(memref) == I1 ? "" : " : ",
                                 element_of(memref) == I1 ? "" : element));
  }
  Text shape = {0};
  VEC_FOR_EACH (dim, memref->dims)
    text_format(&shape, "%lldx", (long long)dim);
  return attr_from_text(format("%.*s: tensor<%s%s>", length, text, text_string(&shape), element));
}

static void lower_global(Op *op) {
  const Type *type = op_type_attr(op, FIELD_type);
  const Attr *value = op_attr(op, FIELD_initial_value);
  const char *visibility = op_text_attr(op, FIELD_sym_visibility);
  bool is_internal = value && visibility && equals(visibility, "private");
  Builder b = builder_before(op);
  Op *global = build(&b, OP_LLVM_GLOBAL, NO_VALUES, NO_TYPES);
  op_erase(op);
  op_set_attr(global, FIELD_sym_name, op_attr(op, FIELD_sym_name));
  op_set_attr(global, FIELD_global_type, attr_type(array_of(type)));
  op_set_attr(global, FIELD_constant, op_attr(op, FIELD_constant));
  op_set_attr(global, FIELD_alignment, op_attr(op, FIELD_alignment));
  op_set_attr(global, FIELD_addr_space, attr_int(I32, 0));
  op_set_attr(global, FIELD_linkage,
              attr_opaque(is_internal ? "#llvm.linkage<internal>" : "#llvm.linkage<external>"));
  if (value && value->kind != ATTR_UNIT) {
    op_set_attr(global, FIELD_value, initial_value(value, type));
  } else if (value) {
    b = builder_at_end(region_add_block(op_region(global, 0)), op->loc);
    build(&b, OP_LLVM_RETURN, VALUES(llvm_zero(&b, array_of(type))), NO_TYPES);
  }
}

void lower_memrefs(Op *module) {
  FOR_EACH_OP (op, op_body(module, 0)) {
    if (op->code == OP_LLVM_FUNC || op->code == OP_ACC_GLOBAL_CTOR ||
        op->code == OP_ACC_GLOBAL_DTOR)
      lower_body(op);
    else if (op->code == OP_MEMREF_GLOBAL)
      lower_global(op);
  }
}
