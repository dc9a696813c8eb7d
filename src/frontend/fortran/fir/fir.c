// Helpers for Flang's ops; see fir.h.
#include "frontend/fortran/fir/fir.h"

#include "dialect/acc/acc.h"
#include "dialect/gw/gw.h"
#include "dialect/omp/omp.h"
#include "ir/print.h"

#include <ctype.h>
#include <string.h>

// Whether `word` is in the list, bounded by characters of `separators` or by its ends.
static bool lists(const char *list, const char *word, const char *separators) {
  size_t length = strlen(word);
  for (const char *at = strstr(list, word); at; at = strstr(at + length, word))
    if ((at == list || strchr(separators, at[-1])) && strchr(separators, at[length]))
      return true;
  return false;
}

bool is_op(const Op *op, const char *names) {
  return op && lists(names, op->name, " ");
}

Op *made_by(const Value *value, const char *names) {
  return value && is_op(value->op, names) ? value->op : NULL;
}

Ops ops_named(const Op *root, const char *names) {
  Ops all = ops_preorder(root), found = {0};
  VEC_FOR_EACH (op, all)
    if (is_op(op, names))
      vec_push(&found, op);
  return found;
}

Values fir_segment(const Op *op, int index) {
  Attrs sizes = op_attr(op, FIELD_operandSegmentSizes)->elements;
  int start = 0;
  for (int i = 0; i < index; i++)
    start += (int)sizes.items[i]->integer;
  Values values = {0};
  for (int i = 0; i < sizes.items[index]->integer; i++)
    vec_push(&values, op_operand(op, start + i));
  return values;
}

Value *fir_segment_value(const Op *op, int index) {
  Values values = fir_segment(op, index);
  return values.count ? values.items[0] : NULL;
}

void fir_set_segments(Op *op, const int32_t *sizes, int count) {
  op_set_attr(op, FIELD_operandSegmentSizes, attr_i32_array(sizes, count));
}

const char *fir_callee(const Op *op) {
  const Attr *callee = is_op(op, "fir.call") ? op_attr(op, FIELD_callee) : NULL;
  return callee ? callee->text : "";
}

bool fir_calls_pure(const Op *call) {
  const Attr *attributes = op_attr(call, FIELD_procedure_attrs);
  return attributes && lists(attr_to_text(attributes), "pure", "<>, ");
}

bool fir_calls_runtime(const Op *call) {
  const Op *callee = symbol_lookup(op_root(call), fir_callee(call));
  return callee && op_attr(callee, FIELD_fir_runtime);
}

int fir_component(const Op *op) {
  const Attr *fields = is_op(op, "fir.coordinate_of") ? op_attr(op, FIELD_field_indices) : NULL;
  if (!fields || fields->elements.count != 1 || op->operands.count != 1)
    return -1;
  return (int)fields->elements.items[0]->integer;
}

bool fir_declares(const Op *declare, const char *attribute) {
  const Attr *attributes = op_attr(declare, FIELD_fortran_attrs);
  return attributes && lists(attr_to_text(attributes), attribute, "<>, ");
}

const char *source_name(const char *unique_name) {
  // Flang spells names in lower case, and the marks between them in upper case.
  const char *name = unique_name + strlen(unique_name);
  while (name > unique_name && !isupper((unsigned char)name[-1]))
    name--;
  return name;
}

Op *global_of(const Op *op) {
  if (is_op(op, "fir.declare hlfir.declare")) {
    Value *storage = fir_segment_value(op, DECLARE_STORAGE);
    op = without_converts(storage ? storage : op_operand(op, 0))->op;
  }
  const Attr *symbol = is_op(op, "fir.address_of") ? op_attr(op, FIELD_symbol) : NULL;
  Op *global = symbol ? symbol_lookup(op_root(op), symbol->text) : NULL;
  return is_op(global, "fir.global") ? global : NULL;
}

const char *owning_module(const char *unique_name, char tag) {
  if (!starts_with(unique_name, "_QM"))
    return NULL;
  const char *name = unique_name + strlen("_QM"), *end = source_name(unique_name) - 1;
  return *end == tag && name + strcspn(name, "EFPS") == end
             ? intern_bytes(name, (size_t)(end - name))
             : NULL;
}

Value *without_converts(Value *value) {
  while (made_by(value, "fir.convert"))
    value = op_operand(value->op, 0);
  return value;
}

Builder builder_after_value(Value *value) {
  return value->op ? builder_after(value->op)
                   : builder_at_start(value->block, value->block->region->op->loc);
}

Value *fir_build(Builder *b, const char *name, Values operands, const Type *result) {
  return op_result(build_named(b, name, operands, TYPES(result)), 0);
}

static bool is_signless(const Type *type) {
  return type->kind == TYPE_INTEGER && type->flags == SIGNLESS && type->width > 1;
}

// Whether converting a value there and back gives it again.
static bool holds(const Type *wide, const Type *narrow) {
  if (wide->kind == TYPE_INDEX || is_signless(wide))
    return is_signless(narrow) && narrow->width <= wide->width;
  return is_llvm_ptr(narrow) && fir_type(wide)->kind == FIR_REFERENCE;
}

Value *fir_convert(Builder *b, Value *value, const Type *type) {
  if (value->type == type)
    return value;
  int64_t constant;
  if (is_signless(type) && value->type != I1 && match_int(value, &constant))
    return llvm_int(b, type, constant);
  if (made_by(value, "fir.convert") && holds(value->type, op_operand(value->op, 0)->type))
    return fir_convert(b, op_operand(value->op, 0), type);
  return fir_build(b, "fir.convert", VALUES(value), type);
}

Value *fir_convert_number(Builder *b, Value *value, const Type *type) {
  const Type *from = value->type;
  if ((from->kind == TYPE_COMPLEX) == (type->kind == TYPE_COMPLEX))
    return fir_convert(b, value, type);
  if (from->kind == TYPE_COMPLEX)
    return fir_convert(b, fir_build(b, "complex.re", VALUES(value), from->types.items[0]), type);
  const Type *part = type->types.items[0];
  return fir_build(b, "complex.create", VALUES(fir_convert(b, value, part), llvm_float(b, part, 0)),
                   type);
}

Value *fir_index(Builder *b, int64_t value) {
  Value *constant = fir_build(b, "arith.constant", NO_VALUES, type_index());
  op_set_attr(constant->op, FIELD_value, attr_int(type_index(), value));
  return constant;
}

static Builder add_body(Op *op) {
  Builder b = builder_at_end(region_add_block(op_add_region(op)), op->loc);
  b.before = build_named(&b, "fir.result", NO_VALUES, NO_TYPES);
  return b;
}

Op *fir_if(Builder *b, Value *condition) {
  Op *branch = build_named(b, "fir.if", VALUES(condition), NO_TYPES);
  add_body(branch);
  add_body(branch);
  return branch;
}

Builder fir_when(Builder *b, Value *condition) {
  return builder_before(op_body(fir_if(b, condition), 0)->last);
}

Values fir_unordered_loops(Builder *b, Values extents) {
  Values indices = {.items = NEW_ARRAY(Value *, extents.count), .count = extents.count};
  Value *one = fir_index(b, 1);
  for (int k = extents.count - 1; k >= 0; k--) {
    Op *loop = build_named(b, "fir.do_loop", VALUES(one, extents.items[k], one), NO_TYPES);
    fir_set_segments(loop, (int32_t[]){1, 1, 1, 0, 0}, 5);
    op_set_attr(loop, FIELD_unordered, attr_unit());
    *b = add_body(loop);
    indices.items[k] = block_add_arg(b->block, type_index());
  }
  return indices;
}

Op *fir_box_dims(Builder *b, Value *box, int k) {
  const Type *index = type_index();
  return build_named(b, "fir.box_dims", VALUES(box, fir_index(b, k)), TYPES(index, index, index));
}

// An array variable is a box, or else has a fixed shape that starts at one.
Value *hlfir_element(Builder *b, Value *array, Values indices) {
  const Type *type = fir_wrap("ref", fir_element_type(array->type));
  Values operands = {0};
  Attrs is_triplet = {0};
  vec_push(&operands, array);
  VEC_FOR_EACH (index, indices) {
    if (fir_type_of(array)->kind == FIR_BOX) {
      Value *lower = op_result(fir_box_dims(b, array, index_index), 0);
      Value *shift = fir_build(b, "arith.subi", VALUES(lower, fir_index(b, 1)), index->type);
      index = fir_build(b, "arith.addi", VALUES(index, shift), index->type);
    }
    vec_push(&operands, index);
    vec_push(&is_triplet, attr_bool(false));
  }
  Value *element = fir_build(b, "hlfir.designate", operands, type);
  fir_set_segments(element->op, (int32_t[]){1, 0, indices.count, 0, 0, 0}, 6);
  op_set_attr(element->op, FIELD_is_triplet,
              attr_get((Attr){.kind = ATTR_DENSE_ARRAY, .type = I1, .elements = is_triplet}));
  return element;
}

Value *hlfir_shape(const Op *op) {
  for (int i = op ? op->operands.count - 1 : -1; i >= 0; i--)
    if (made_by(op_operand(op, i), "fir.shape fir.shape_shift fir.shift"))
      return op_operand(op, i);
  return NULL;
}

Value *hlfir_lower_bound(const Value *variable, int k) {
  const Value *shape = hlfir_shape(made_by(variable, "hlfir.designate hlfir.declare"));
  if (!made_by(shape, "fir.shape_shift fir.shift"))
    return NULL;
  return op_operand(shape->op, made_by(shape, "fir.shift") ? k : 2 * k);
}

Value *fir_address_of(Builder *b, const Op *global) {
  Value *address =
      fir_build(b, "fir.address_of", NO_VALUES, fir_wrap("ref", op_type_attr(global, FIELD_type)));
  op_set_attr(address->op, FIELD_symbol, attr_symbol(op_text_attr(global, FIELD_sym_name)));
  return address;
}

Value *fir_embox(Builder *b, Value *address, Value *shape, Value *length, const Type *type) {
  Op *box = fir_build(b, "fir.embox", VALUES(address), type)->op;
  if (shape)
    op_add_operand(box, shape);
  if (length)
    op_add_operand(box, length);
  fir_set_segments(box, (int32_t[]){1, shape != NULL, 0, length != NULL, 0}, 5);
  return op_result(box, 0);
}

// NULL for a scalar.
Value *fir_shape(Builder *b, Values extents) {
  return extents.count ? fir_build(b, "fir.shape", extents,
                                   type_opaque(format("!fir.shape<%d>", extents.count)))
                       : NULL;
}

Value *fir_load(Builder *b, Value *reference) {
  return fir_build(b, "fir.load", VALUES(reference), fir_unwrap(reference->type));
}

Op *fir_store(Builder *b, Value *value, Value *reference) {
  return build_named(b, "fir.store", VALUES(value, reference), NO_TYPES);
}

Value *fir_is_null(Builder *b, Value *reference) {
  return llvm_icmp(b, EQ, fir_convert(b, reference, PTR), llvm_zero(b, PTR));
}

static void declare_function(Builder *b, const char *name, const Type *type) {
  Op *module = op_root(b->block->region->op);
  if (symbol_lookup(module, name))
    return;
  Op *function = op_create("func.func", module->loc);
  op_set_attr(function, FIELD_sym_name, attr_string(name));
  op_set_attr(function, FIELD_function_type, attr_type(type));
  op_set_attr(function, FIELD_sym_visibility, attr_string("private"));
  op_set_attr(function, FIELD_fir_runtime, attr_unit());
  op_add_region(function);
  op_insert(function, op_body(module, 0), NULL);
}

Value *fir_call(Builder *b, const char *name, const Type *result, Values arguments) {
  Types results = result ? TYPES(result) : NO_TYPES;
  declare_function(b, name, type_function(value_types(arguments), results));
  Op *call = build_named(b, "fir.call", arguments, results);
  op_set_attr(call, FIELD_callee, attr_symbol(name));
  return result ? op_result(call, 0) : NULL;
}

Value *fir_string(Builder *b, const char *text) {
  return fir_convert(b, llvm_string(b, text), fir_wrap("ref", I8));
}

void fir_fail(Builder *b, const char *message) {
  fir_call(b, "_FortranAReportFatalUserError", NULL,
           VALUES(fir_string(b, message), fir_string(b, b->loc.file), llvm_i32(b, b->loc.line)));
}

Value *fir_temporary(Builder *b, const Type *type) {
  Value *temporary = fir_build(b, "fir.alloca", NO_VALUES, fir_wrap("ref", type));
  op_set_attr(temporary->op, FIELD_in_type, attr_type(type));
  fir_set_segments(temporary->op, (int32_t[]){0, 0}, 2);
  return temporary;
}

Value *fir_local(Builder *b, const Type *type, const char *name) {
  Value *address = llvm_alloca(b, fir_type(type)->llvm, NULL);
  if (name)
    op_set_attr(address->op, GW_NAME, attr_string(name));
  return fir_convert(b, address, fir_wrap("ref", type));
}

bool fir_is_addressing(const Op *op) {
  return is_op(op, "fir.convert fir.embox fir.rebox fir.box_addr fir.coordinate_of fir.array_coor "
                   "fir.shape fir.shape_shift fir.shift fir.slice fir.field_index fir.emboxchar "
                   "fir.unboxchar fir.emboxproc fir.address_of fir.zero_bits fir.absent "
                   "fir.dummy_scope fir.type_desc");
}

bool fir_only_computes(const Op *op) {
  return op_has_trait(op, PURE) || fir_is_addressing(op) ||
         is_op(op, "fir.load fir.box_dims fir.box_elesize fir.is_present fir.undefined fir.alloca "
                   "hlfir.designate hlfir.no_reassoc arith.divsi arith.remsi llvm.sdiv llvm.load "
                   "llvm.intr.smax");
}

static bool is_dead(const Op *op) {
  VEC_FOR_EACH (result, op->results)
    if (result->uses)
      return false;
  return op->results.count && (fir_only_computes(op) || is_op(op, "hlfir.as_expr"));
}

void fir_erase_dead_code(Op *scope) {
  Ops ops = ops_preorder(scope);
  while (ops.count) {
    Op *op = vec_pop(&ops);
    if (is_dead(op))
      op_erase(op);
  }
}

void fir_erase_if_dead(Value *value) {
  Op *op = value->op;
  if (!op || !op->block || !is_dead(op))
    return;
  Values operands = op_operands(op);
  op_erase(op);
  VEC_FOR_EACH (operand, operands)
    fir_erase_if_dead(operand);
}

Ops device_scopes(const Op *module) {
  Ops all = ops_preorder(module), scopes = {0};
  VEC_FOR_EACH (op, all)
    if (acc_is_compute(op) || (op->code == OP_FUNC_FUNC && (op_attr(op, ACC_ROUTINE_INFO_ATTR) ||
                                                            op_attr(op, OMP_DECLARE_TARGET))))
      vec_push(&scopes, op);
  return scopes;
}

Ops all_device_code(const Op *module) {
  Ops scopes = device_scopes(module);
  Map seen = {0};
  VEC_FOR_EACH (scope, scopes)
    set_add(&seen, scope);
  VEC_FOR_EACH (scope, scopes) {
    Ops ops = ops_preorder(scope);
    vec_push(&ops, scope);
    VEC_FOR_EACH (op, ops) {
      const Attr *recipes = op_attr(op, FIELD_private_syms);
      for (int i = 0; i < (recipes ? recipes->elements.count : 1); i++) {
        Op *used =
            symbol_lookup(module, recipes ? recipes->elements.items[i]->text : fir_callee(op));
        if (used && set_add(&seen, used))
          vec_push(&scopes, used);
      }
    }
  }
  return scopes;
}
