// The custom syntax of the common intrinsics, which have no rows. The others are generic.
#include "dialect/builtin/directives.h"
#include "dialect/llvm/hooks.h"

#include <string.h>

// `(%a, %b) {attrs} : (T, T) -> T`. Attributes that no dialect prefixes are the op's own.
static void parse_math_intrinsic(Parser *p, Op *op) {
  Values operands = parse_operand_tuple(p, NULL);
  parse_attr_dict(p, op);
  for (int i = 0; i < op->attrs.count; i++)
    op->attrs.items[i].is_property = !strchr(op->attrs.items[i].name, '.');
  parse_token(p, ":");
  Signature signature = parse_function_signature(p, op);
  add_signature(p, op, operands, signature.inputs, signature.results);
}

static void print_math_intrinsic(Printer *p, const Op *op) {
  Values operands = op_operands(op);
  bool is_strict = equals(op_text_attr(op, FIELD_fastmathFlags), "#llvm.fastmath<none>");
  print_value_tuple(p, operands);
  print_attr_dict(p, op, is_strict ? "fastmathFlags" : NULL);
  print_text(p, " : ");
  print_function_type(p, value_types(operands), value_types(op->results));
}

static void parse_marker_intrinsic(Parser *p, Op *op) {
  op_add_operand(op, parse_typed_operand(p));
}

static void print_marker_intrinsic(Printer *p, const Op *op) {
  print_text(p, " ");
  print_typed_value(p, op_operand(op, 0));
}

static bool is_odd_marker(const Op *op) {
  return op->operands.count != 1 || op->results.count || op->attrs.count;
}

static void parse_source_intrinsic(Parser *p, Op *op) {
  parse_token(p, ":");
  op_add_result(op, parse_type(p));
}

static void print_source_intrinsic(Printer *p, const Op *op) {
  print_text(p, " : ");
  print_type(p, op_result(op, 0)->type);
}

static bool is_odd_source(const Op *op) {
  return op->operands.count || op->results.count != 1 || op->attrs.count;
}

#define NO_EXPRESSION "#llvm.di_expression<>"

// `#variable [#expression] = %value : type`.
static void parse_debug_intrinsic(Parser *p, Op *op) {
  vec_push(&op->attrs, (NamedAttr){intern("varInfo"), parse_attr(p), true});
  const Attr *expression = next_is(p, "=") ? attr_opaque(NO_EXPRESSION) : parse_attr(p);
  vec_push(&op->attrs, (NamedAttr){intern("locationExpr"), expression, true});
  parse_token(p, "=");
  parse_marker_intrinsic(p, op);
}

static void print_debug_intrinsic(Printer *p, const Op *op) {
  print_text(p, " ");
  print_attr(p, op_attr(op, FIELD_varInfo));
  if (!equals(op_text_attr(op, FIELD_locationExpr), NO_EXPRESSION)) {
    print_text(p, " ");
    print_attr(p, op_attr(op, FIELD_locationExpr));
  }
  print_text(p, " =");
  print_marker_intrinsic(p, op);
}

static bool is_odd_debug(const Op *op) {
  return op->operands.count != 1 || op->results.count || op->attrs.count != 2 ||
         !op_attr(op, FIELD_varInfo) || !op_attr(op, FIELD_locationExpr);
}

const OpDef *llvm_intrinsic_syntax(const char *name) {
  static const OpDef source = {.parse = parse_source_intrinsic,
                               .print = print_source_intrinsic,
                               .needs_generic = is_odd_source};
  static const OpDef debug = {.parse = parse_debug_intrinsic,
                              .print = print_debug_intrinsic,
                              .needs_generic = is_odd_debug};
  static const OpDef math = {.parse = parse_math_intrinsic, .print = print_math_intrinsic};
  static const OpDef marker = {.parse = parse_marker_intrinsic,
                               .print = print_marker_intrinsic,
                               .needs_generic = is_odd_marker};
  if (!starts_with(name, "llvm.intr."))
    return NULL;
  name += strlen("llvm.intr.");
  if (has_word("lifetime.start lifetime.end stackrestore vastart vaend", name))
    return &marker;
  if (equals(name, "stacksave"))
    return &source;
  if (has_word("dbg.declare dbg.value", name))
    return &debug;
  return has_word("acos asin atan atan2 bitreverse bswap ceil copysign cos cosh ctpop exp exp10 "
                  "exp2 fabs floor fma "
                  "fmuladd fshl fshr llrint llround log log10 log2 lrint lround maximum maxnum "
                  "minimum minnum nearbyint "
                  "pow powi rint round roundeven sin sinh smax smin sqrt tan tanh trunc umax umin",
                  name)
             ? &math
             : NULL;
}
