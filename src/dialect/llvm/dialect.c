// The llvm dialect: its enumerations, constraints and table.
#include "dialect/arith/arith.h"
#include "dialect/builtin/constraints.h"
#include "dialect/builtin/directives.h"
#include "dialect/cf/branch_hooks.h"
#include "dialect/llvm/hooks.h"
#include "dialect/llvm/type_syntax.h"
#include "dialect/llvm/types.h"

const EnumDef llvm_linkages = {"#llvm.linkage<", ">",
                               ENUM_CASES({"external", 0}, {"available_externally", 1},
                                          {"linkonce", 2}, {"linkonce_odr", 3}, {"weak", 4},
                                          {"weak_odr", 5}, {"appending", 6}, {"internal", 7},
                                          {"private", 8}, {"extern_weak", 9}, {"common", 10})};
const EnumDef llvm_visibilities = {.integer_width = 64,
                                   ENUM_CASES({"default", 0}, {"hidden", 1}, {"protected", 2})};
const EnumDef llvm_unnamed_addrs = {
    .integer_width = 64,
    ENUM_CASES({"named_addr", 0}, {"local_unnamed_addr", 1}, {"unnamed_addr", 2})};
const EnumDef llvm_tail_calls = {
    "#llvm.tailcallkind<", ">",
    ENUM_CASES({"none", 0}, {"tail", 1}, {"musttail", 2}, {"notail", 3})};
static const EnumDef fastmath_flags = {"#llvm.fastmath<", ">", .separator = ", ",
                                       ENUM_CASES({"none", 0}, {"nnan", 1}, {"ninf", 2}, {"nsz", 4},
                                                  {"arcp", 8}, {"contract", 16}, {"afn", 32},
                                                  {"reassoc", 64}, {"fast", 127})};
static const EnumDef overflow_flags = {
    .integer_width = 32, .separator = ", ", ENUM_CASES({"none", 0}, {"nsw", 1}, {"nuw", 2})};
static const EnumDef no_wrap_flags = {
    .integer_width = 32,
    .separator = "|",
    ENUM_CASES({"none", 0}, {"inbounds_flag", 1}, {"nusw", 2}, {"nuw", 4}, {"inbounds", 3})};
static const EnumDef float_predicates = {
    .integer_width = 64, ENUM_CASES({"_false", 0}, FLOAT_PREDICATE_CASES, {"_true", 15})};
static const EnumDef orderings = {.integer_width = 64,
                                  ENUM_CASES({"not_atomic", 0}, {"unordered", 1}, {"monotonic", 2},
                                             {"acquire", 4}, {"release", 5}, {"acq_rel", 6},
                                             {"seq_cst", 7})};
static const EnumDef atomic_ops = {
    .integer_width = 64,
    ENUM_CASES({"xchg", 0}, {"add", 1}, {"sub", 2}, {"_and", 3}, {"nand", 4}, {"_or", 5},
               {"_xor", 6}, {"max", 7}, {"min", 8}, {"umax", 9}, {"umin", 10}, {"fadd", 11},
               {"fsub", 12}, {"fmax", 13}, {"fmin", 14}, {"uinc_wrap", 15}, {"udec_wrap", 16},
               {"usub_cond", 17}, {"usub_sat", 18}, {"fmaximum", 19}, {"fminimum", 20})};
static const EnumDef asm_dialects = {.integer_width = 64, ENUM_CASES({"att", 0}, {"intel", 1})};
static const EnumDef comdat_kinds = {.integer_width = 64,
                                     ENUM_CASES({"any", 0}, {"exactmatch", 1}, {"largest", 2},
                                                {"nodeduplicate", 3}, {"samesize", 4})};

static void print_int_predicate(Printer *p, const Attr *attr) {
  print_format(p, "\"%s\"", enum_name(&arith_int_predicates, attr->integer));
}

static void print_float_predicate(Printer *p, const Attr *attr) {
  print_format(p, "\"%s\"", enum_name(&float_predicates, attr->integer));
}

static const AttrConstraint attr_constraints[] = {
    {"FastMath", "LLVM fastmath flags", .enumeration = &fastmath_flags},
    {"Overflow", "LLVM integer overflow flags", .enumeration = &overflow_flags},
    {"NoWrap", "::mlir::LLVM::GEPNoWrapFlags", .enumeration = &no_wrap_flags},
    {"IntPredicate", "llvm.icmp comparison predicate", .enumeration = &arith_int_predicates,
     .print = print_int_predicate},
    {"FloatPredicate", "llvm.fcmp comparison predicate", .enumeration = &float_predicates,
     .print = print_float_predicate},
    {"Ordering", "Atomic ordering for LLVM's memory model", .enumeration = &orderings},
    {"AtomicOp", "llvm.atomicrmw binary operations", .enumeration = &atomic_ops},
    {"Linkage", "LLVM linkage", .enumeration = &llvm_linkages},
    {"Visibility", "LLVM GlobalValue Visibility", .enumeration = &llvm_visibilities},
    {"UnnamedAddr", "LLVM GlobalValue UnnamedAddr", .enumeration = &llvm_unnamed_addrs},
    {"TailCall", "LLVM tail call kind", .enumeration = &llvm_tail_calls},
    {"Convention", "LLVM Calling Convention specification", .accepts = is_llvm_convention},
    {"AsmDialect", "ATT (0) or Intel (1) asm dialect", .enumeration = &asm_dialects},
    {"Comdat", "LLVM Comdat Types", .enumeration = &comdat_kinds},
    {0},
};

// The opaque types here are scalable vectors and PowerPC's long double.
static bool is_exotic(const Type *type) {
  return type->kind == TYPE_OPAQUE &&
         (starts_with(type->name, "vector<") || equals(type->name, "!llvm.ppc_fp128"));
}

static bool accepts_pointers(const Type *type) {
  return is_llvm_ptr(scalar_type_of(type)) || is_exotic(type);
}

static bool accepts_int_or_pointer(const Type *type) {
  return scalar_type_of(type)->kind == TYPE_INTEGER || accepts_pointers(type);
}

static bool accepts_real(const Type *type) {
  return scalar_type_of(type)->kind == TYPE_FLOAT || is_exotic(type);
}

static const TypeConstraint type_constraints[] = {
    {"Pointer", "LLVM pointer type", is_llvm_ptr, NULL},
    {"Pointers", "LLVM pointer type or vector of them", accepts_pointers, NULL},
    {"IntOrPointer", "signless integer or LLVM pointer type or vector of them",
     accepts_int_or_pointer, NULL},
    {"Real", "floating point LLVM type or vector of them", accepts_real, NULL},
    {0},
};

static bool has_bundles(const Op *op) {
  const Attr *sizes = op_attr(op, FIELD_op_bundle_sizes);
  return (sizes && sizes->elements.count) || op_group_span(op, FIELD_op_bundle_operands).count;
}

static bool verify_indirect_branch(const Op *op) {
  return verify_shared_operands(op, "succOperands", "indbr_operand_segments", op->successors.count);
}

static Fold fold_cast(const Op *op) {
  Value *input = op_operand(op, 0);
  if (op->code == OP_LLVM_BITCAST && defined_by(input, OP_LLVM_BITCAST) &&
      input->type != op_result(op, 0)->type)
    input = op_operand(input->op, 0);
  return (Fold){.value = input->type == op_result(op, 0)->type ? input : NULL};
}

static Fold fold_extract(const Op *op) {
  const Attr *position = op_attr(op, FIELD_position);
  for (const Op *insert = defined_by(op_operand(op, 0), OP_LLVM_INSERTVALUE);
       insert && position->elements.count;) {
    const Attr *written = op_attr(insert, FIELD_position);
    if (written == position)
      return (Fold){.value = op_operand(insert, 1)};
    bool is_apart =
        written->elements.count && written->elements.items[0] != position->elements.items[0];
    insert = is_apart && insert->block == op->block && op_comes_before(insert, op)
                 ? defined_by(op_operand(insert, 0), OP_LLVM_INSERTVALUE)
                 : NULL;
  }
  return (Fold){0};
}

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/llvm/ops.def"
    {0},
};

static const Directive directives[] = {{"Indices", parse_gep_indices, print_gep_indices}, {0}};

const Dialect llvm_dialect = {.name = "llvm",
                              .ops = ops,
                              .type_constraints = type_constraints,
                              .attr_constraints = attr_constraints,
                              .directives = directives,
                              .syntax_of_other = llvm_intrinsic_syntax,
                              .parse_type = parse_llvm_type,
                              .print_type = print_llvm_type};
