#include "passes/launch/descriptor.h"

#include "support/uniquer.h"

#include <assert.h>
#include <stdalign.h>

// The constants and arguments are numbered from the end of the clauses' addresses, but the number
// of constants is known only afterwards. So the descriptor is encoded twice.
typedef struct {
  Builder *b;
  const Op *begin;
  GwConstruct header;
  Text bytes;
  VEC(int64_t) constants;
  Values arguments;
  int address_count;
  Map operands; // a value, or a constant's attribute -> Place
} Encoder;

typedef struct {
  bool is_argument;
  int index;
} Place;

static GwList add_bytes(Encoder *e, const void *items, int count, size_t size) {
  while (e->bytes.length % alignof(int64_t) && size > 1)
    text_add_char(&e->bytes, 0);
  GwList list = {(uint32_t)e->bytes.length, (uint32_t)count};
  if (count)
    text_append(&e->bytes, items, (size_t)count * size);
  return list;
}

#define ADD_LIST(e, vec) add_bytes(e, (vec).items, (vec).count, sizeof *(vec).items)

static GwText add_text(Encoder *e, const char *text) {
  if (!text || !*text)
    return 0;
  GwText offset = (GwText)e->bytes.length;
  text_add(&e->bytes, text);
  text_add_char(&e->bytes, 0);
  return offset;
}

// ---- Operands

static GwOperand operand_at(const Encoder *e, const Place *place) {
  return (GwOperand)(e->address_count + (place->is_argument ? e->constants.count : 0) +
                     place->index);
}

static GwOperand constant(Encoder *e, int64_t number) {
  const Attr *key = attr_int(I64, number);
  Place *place = map_get(&e->operands, key);
  if (!place) {
    place = NEW(Place);
    *place = (Place){false, e->constants.count};
    map_put(&e->operands, key, place);
    vec_push(&e->constants, number);
  }
  return operand_at(e, place);
}

// The value's bytes as a pointer or an i64; those of a larger one are passed by their address.
static Value *as_word(Builder *b, Value *value) {
  const Type *type = value->type;
  int64_t bytes = llvm_size_of(type);
  if (type == PTR)
    return value;
  if (bytes > GW_WORD_BYTES || (type->kind != TYPE_INTEGER && type->kind != TYPE_FLOAT)) {
    Value *copy = host_temporary(b->before, bytes > GW_WORD_BYTES ? type : I64);
    llvm_store(b, value, copy);
    return bytes > GW_WORD_BYTES ? copy : llvm_load(b, I64, copy);
  }
  if (type->kind == TYPE_FLOAT)
    value = llvm_cast(b, OP_LLVM_BITCAST, value, type_int((int)type->width));
  return to_integer(b, value, I64);
}

static GwOperand argument(Encoder *e, const void *key, Value *value) {
  Place *place = map_get(&e->operands, key);
  if (!place) {
    place = NEW(Place);
    *place = (Place){true, e->arguments.count};
    map_put(&e->operands, key, place);
    vec_push(&e->arguments,
             value ? as_word(e->b, value) : llvm_address_of(e->b, ((const Attr *)key)->text));
  }
  return operand_at(e, place);
}

static GwOperand kernel_operand(Encoder *e, const char *function) {
  return argument(e, attr_symbol(function), NULL);
}

static GwOperand operand(Encoder *e, Value *value) {
  int64_t number = 0;
  if (llvm_size_of(value->type) <= GW_WORD_BYTES &&
      (match_int(value, &number) || defined_by(value, OP_LLVM_ZERO)))
    return constant(e, number);
  if (defined_by(value, OP_LAUNCH_ADDRESS) && launch_directive_of(value->op)->op == e->begin)
    return (GwOperand)launch_clause_index(value->op);
  return argument(e, value, value);
}

// ---- Parts

static GwList add_bounds(Encoder *e, const LaunchClause *clause) {
  VEC(GwBound) bounds = {0};
  VEC_FOR_EACH (bound, clause->bounds) {
    GwBound encoded = {.lower = operand(e, bound.lower), .is_indirect = bound.is_indirect};
    encoded.count = operand(e, bound.count);
    encoded.stride = operand(e, bound.stride);
    vec_push(&bounds, encoded);
  }
  return ADD_LIST(e, bounds);
}

static GwClause add_clause(Encoder *e, LaunchClause clause) {
  GwClause encoded = {.flags = clause.flags, .descriptor_bytes = (uint32_t)clause.descriptor_bytes};
  encoded.base = operand(e, clause.base);
  encoded.origin = operand(e, clause.origin);
  encoded.pointer = operand(e, clause.pointer);
  encoded.element_bytes = constant(e, clause.element_bytes);
  encoded.bounds = add_bounds(e, &clause);
  encoded.name = add_text(e, clause.name);
  return encoded;
}

static GwList add_operands(Encoder *e, Values values) {
  VEC(GwOperand) operands = {0};
  VEC_FOR_EACH (value, values)
    vec_push(&operands, operand(e, value));
  return ADD_LIST(e, operands);
}

static void add_directive(Encoder *e, const Op *op) {
  LaunchBegin begin = launch_read_begin(op);
  GwConstruct *header = &e->header;
  header->kind = begin.kind;
  header->line = op->loc.line;
  header->enabled = operand(e, begin.enabled);
  header->queue = operand(e, begin.queue);
  header->waits = add_operands(e, begin.waits);
  VEC(GwClause) clauses = {0};
  VEC_FOR_EACH (clause, begin.clauses)
    vec_push(&clauses, add_clause(e, launch_read_clause(clause->op)));
  header->clauses = ADD_LIST(e, clauses);
  VEC(GwOperand) kernels = {0};
  VEC_FOR_EACH (function, begin.kernels)
    vec_push(&kernels, kernel_operand(e, function));
  header->kernels = ADD_LIST(e, kernels);
  header->file = add_text(e, source_file_of(op));
  header->function = add_text(e, source_function_of(op));
}

static GwList add_sizes(Encoder *e, Values args) {
  VEC(uint16_t) sizes = {0};
  vec_push(&sizes, (uint16_t)llvm_size_of(PTR));
  VEC_FOR_EACH (arg, args) {
    assert(llvm_size_of(arg->type) <= UINT16_MAX);
    vec_push(&sizes, (uint16_t)(llvm_size_of(arg->type) ? llvm_size_of(arg->type) : 1));
  }
  vec_push(&sizes, 0);
  return ADD_LIST(e, sizes);
}

static void add_launch(Encoder *e, const Op *op) {
  LaunchKernel kernel = launch_read_kernel(op);
  GwLaunch *launch = &e->header.launch;
  launch->flags = kernel.flags;
  launch->line = op->loc.line;
  launch->kernel = kernel_operand(e, kernel.function);
  launch->blocks = operand(e, kernel.blocks);
  launch->lanes = operand(e, kernel.lanes);
  launch->rows = operand(e, kernel.rows);
  launch->shared_bytes = operand(e, kernel.shared_bytes);
  launch->scratch_bytes = operand(e, kernel.scratch_bytes);
  launch->arguments = add_operands(e, kernel.args);
  launch->sizes = add_sizes(e, kernel.args);
}

static void encode(Encoder *e, Described described) {
  GwConstruct previous = e->header;
  e->bytes = (Text){0};
  add_bytes(e, &previous, 1, sizeof previous);
  e->header = (GwConstruct){.flags = described.flags};
  if (described.begin)
    add_directive(e, described.begin);
  if (described.kernel)
    add_launch(e, described.kernel);
  e->header.constants = ADD_LIST(e, e->constants);
  e->header.argument_count = (uint32_t)e->arguments.count;
  *(GwConstruct *)e->bytes.bytes = e->header;
}

// ---- The call

// Named by content, so that equal descriptors share one global.
static Value *address_of_constant(Builder *b, const Text *bytes) {
  Op *module = op_root(b->before);
  const Attr *value = attr_bytes(bytes->bytes, bytes->length);
  const char *name = format("gw_construct_%016llx",
                            (unsigned long long)hash_bytes(0, bytes->bytes, bytes->length));
  const Op *same = symbol_lookup(module, name);
  if (same && op_attr(same, FIELD_value) == value)
    return llvm_address_of(b, name);
  name = symbol_unique_name(module, name);
  Op *global = op_create("llvm.mlir.global", NO_LOC);
  op_add_region(global);
  op_set_attr(global, FIELD_sym_name, attr_string(name));
  op_set_attr(global, FIELD_global_type, attr_type(llvm_array_type(I8, (int64_t)bytes->length)));
  op_set_attr(global, FIELD_constant, attr_unit());
  op_set_attr(global, FIELD_linkage, attr_opaque("#llvm.linkage<private>"));
  op_set_attr(global, FIELD_value, value);
  op_set_attr(global, FIELD_alignment, attr_int(I64, alignof(int64_t)));
  op_insert(global, op_body(module, 0), NULL);
  return llvm_address_of(b, name);
}

static Value *call_variadic(Builder *b, const char *name, const Type *result, Values args) {
  Type variadic = *llvm_function_type(result, TYPES(PTR, PTR));
  variadic.flags |= LLVM_VARIADIC;
  const Attr *type = attr_type(type_get(variadic));
  Value *value = llvm_call(b, name, result, args);
  op_set_attr(b->before->prev, FIELD_var_callee_type, type);
  op_set_attr(symbol_lookup(op_root(b->before), name), FIELD_function_type, type);
  return value;
}

Value *call_with_descriptor(Builder *b, const char *name, const Type *result, Value *first,
                            Described described) {
  Encoder e = {.b = b, .begin = described.begin};
  e.address_count = described.begin ? launch_read_begin(described.begin).clauses.count : 0;
  encode(&e, described);
  encode(&e, described);
  Values args = {0};
  vec_push(&args, first);
  vec_push(&args, address_of_constant(b, &e.bytes));
  VEC_FOR_EACH (value, e.arguments)
    vec_push(&args, value);
  return call_variadic(b, name, result, args);
}
