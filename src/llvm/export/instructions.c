// One table gives the instruction for each op that is built directly, and another for each
// intrinsic. A third says what each attribute does to an instruction.
#include "llvm/export/exporter.h"

#include "dialect/llvm/build.h"
#include "ir/parse.h"

#include <assert.h>
#include <string.h>

typedef LLVMValueRef Build(Exporter *e, const Op *op);

typedef struct {
  Build *build;
  LLVMOpcode opcode;                           // where one function builds several
  bool (*is_known)(Exporter *e, const Op *op); // optional
} Instruction;

static const Instruction *instruction_for(const Op *op);

static LLVMValueRef operand(const Exporter *e, const Op *op, int index) {
  LLVMValueRef value = map_get(&e->values, op_operand(op, index));
  assert(value && "a value is defined before its uses");
  return value;
}

static LlvmValues operands_from(const Exporter *e, const Op *op, int first) {
  LlvmValues values = {0};
  for (int i = first; i < op->operands.count; i++)
    vec_push(&values, operand(e, op, i));
  return values;
}

static LLVMTypeRef result_type(Exporter *e, const Op *op) {
  return export_type(e, op->results.count ? op_result(op, 0)->type : llvm_void_type());
}

static LLVMBasicBlockRef successor(const Exporter *e, const Op *op, int index) {
  return map_get(&e->values, op->successors.items[index]);
}

static LLVMValueRef index_constant(const Exporter *e, int64_t index) {
  return LLVMConstInt(LLVMInt32TypeInContext(e->context), (uint64_t)index, true);
}

// ---- Values

static bool is_simple_constant(Exporter *e, const Op *op) {
  (void)e;
  const Attr *value = op_attr(op, FIELD_value);
  const Type *type = op_result(op, 0)->type;
  return !value->text &&
         (value->kind == ATTR_INTEGER ? type->kind == TYPE_INTEGER
                                      : value->kind == ATTR_FLOAT && value->type == type);
}

static LLVMValueRef build_constant(Exporter *e, const Op *op) {
  const Attr *value = op_attr(op, FIELD_value);
  if (value->kind == ATTR_FLOAT)
    return LLVMConstReal(result_type(e, op), value->real);
  return LLVMConstInt(result_type(e, op), (uint64_t)value->integer, true);
}

static LLVMValueRef build_blank(Exporter *e, const Op *op) {
  if (op->code == OP_LLVM_ZERO)
    return LLVMConstNull(result_type(e, op));
  return (op->code == OP_LLVM_UNDEF ? LLVMGetUndef : LLVMGetPoison)(result_type(e, op));
}

static bool is_ordinary_symbol(const Exporter *e, const char *name) {
  const Op *symbol = symbol_lookup(e->source, name);
  return symbol && symbol->code != OP_LLVM_IFUNC;
}

static bool is_known_address(Exporter *e, const Op *op) {
  return is_ordinary_symbol(e, op_text_attr(op, FIELD_global_name));
}

static LLVMValueRef build_address(Exporter *e, const Op *op) {
  return find_symbol(e->module, op_text_attr(op, FIELD_global_name));
}

static LLVMValueRef build_binary(Exporter *e, const Op *op) {
  return LLVMBuildBinOp(e->builder, instruction_for(op)->opcode, operand(e, op, 0),
                        operand(e, op, 1), "");
}

static LLVMValueRef build_cast(Exporter *e, const Op *op) {
  return LLVMBuildCast(e->builder, instruction_for(op)->opcode, operand(e, op, 0),
                       result_type(e, op), "");
}

static LLVMValueRef build_unary(Exporter *e, const Op *op) {
  return (op->code == OP_LLVM_FNEG ? LLVMBuildFNeg : LLVMBuildFreeze)(e->builder, operand(e, op, 0),
                                                                      "");
}

static LLVMValueRef build_icmp(Exporter *e, const Op *op) {
  static const LLVMIntPredicate predicates[] = {
      [EQ] = LLVMIntEQ,   [NE] = LLVMIntNE,   [SLT] = LLVMIntSLT, [SLE] = LLVMIntSLE,
      [SGT] = LLVMIntSGT, [SGE] = LLVMIntSGE, [ULT] = LLVMIntULT, [ULE] = LLVMIntULE,
      [UGT] = LLVMIntUGT, [UGE] = LLVMIntUGE};
  return LLVMBuildICmp(e->builder, predicates[op_int_attr(op, FIELD_predicate, 0)],
                       operand(e, op, 0), operand(e, op, 1), "");
}

static LLVMValueRef build_fcmp(Exporter *e, const Op *op) {
  static const LLVMRealPredicate predicates[] = {
      LLVMRealPredicateFalse,   [FCMP_OEQ] = LLVMRealOEQ, [FCMP_OGT] = LLVMRealOGT,
      [FCMP_OGE] = LLVMRealOGE, [FCMP_OLT] = LLVMRealOLT, [FCMP_OLE] = LLVMRealOLE,
      [FCMP_ONE] = LLVMRealONE, [FCMP_ORD] = LLVMRealORD, [FCMP_UEQ] = LLVMRealUEQ,
      [FCMP_UGT] = LLVMRealUGT, [FCMP_UGE] = LLVMRealUGE, [FCMP_ULT] = LLVMRealULT,
      [FCMP_ULE] = LLVMRealULE, [FCMP_UNE] = LLVMRealUNE, [FCMP_UNO] = LLVMRealUNO,
      LLVMRealPredicateTrue};
  return LLVMBuildFCmp(e->builder, predicates[op_int_attr(op, FIELD_predicate, 0)],
                       operand(e, op, 0), operand(e, op, 1), "");
}

static LLVMValueRef build_select(Exporter *e, const Op *op) {
  return LLVMBuildSelect(e->builder, operand(e, op, 0), operand(e, op, 1), operand(e, op, 2), "");
}

static LLVMValueRef build_extract(Exporter *e, const Op *op) {
  LLVMValueRef value = operand(e, op, 0);
  Attrs path = op_attr(op, FIELD_position)->elements;
  VEC_FOR_EACH (step, path)
    value = LLVMBuildExtractValue(e->builder, value, (unsigned)step->integer, "");
  return value;
}

// The C API takes one step at a time.
static LLVMValueRef insert_at(Exporter *e, LLVMValueRef whole, LLVMValueRef part, Attrs path) {
  unsigned step = (unsigned)path.items[0]->integer;
  if (path.count > 1)
    part = insert_at(e, LLVMBuildExtractValue(e->builder, whole, step, ""), part,
                     (Attrs){path.items + 1, path.count - 1, 0});
  return LLVMBuildInsertValue(e->builder, whole, part, step, "");
}

static LLVMValueRef build_insert(Exporter *e, const Op *op) {
  return insert_at(e, operand(e, op, 0), operand(e, op, 1), op_attr(op, FIELD_position)->elements);
}

static LLVMValueRef build_element(Exporter *e, const Op *op) {
  if (op->code == OP_LLVM_EXTRACTELEMENT)
    return LLVMBuildExtractElement(e->builder, operand(e, op, 0), operand(e, op, 1), "");
  return LLVMBuildInsertElement(e->builder, operand(e, op, 0), operand(e, op, 1), operand(e, op, 2),
                                "");
}

// ---- Memory. The dialect numbers orderings, atomic operations and GEP flags as the C API does.

static LLVMValueRef build_alloca(Exporter *e, const Op *op) {
  return LLVMBuildArrayAlloca(e->builder, export_type(e, op_type_attr(op, FIELD_elem_type)),
                              operand(e, op, 0), "");
}

static LLVMValueRef build_gep(Exporter *e, const Op *op) {
  LlvmValues indices = {0};
  Attrs raw = op_attr(op, FIELD_rawConstantIndices)->elements;
  int next = 1;
  VEC_FOR_EACH (index, raw)
    vec_push(&indices, index->integer == GEP_DYNAMIC ? operand(e, op, next++)
                                                     : index_constant(e, index->integer));
  return LLVMBuildGEPWithNoWrapFlags(e->builder, export_type(e, op_type_attr(op, FIELD_elem_type)),
                                     operand(e, op, 0), indices.items, (unsigned)indices.count, "",
                                     (LLVMGEPNoWrapFlags)op_int_attr(op, FIELD_noWrapFlags, 0));
}

static LLVMAtomicOrdering ordering(const Op *op, const char *name) {
  return (LLVMAtomicOrdering)op_int_attr(op, name, LLVMAtomicOrderingNotAtomic);
}

static LLVMValueRef build_access(Exporter *e, const Op *op) {
  LLVMValueRef access = op->code == OP_LLVM_LOAD
                            ? LLVMBuildLoad2(e->builder, result_type(e, op), operand(e, op, 0), "")
                            : LLVMBuildStore(e->builder, operand(e, op, 0), operand(e, op, 1));
  LLVMSetOrdering(access, ordering(op, "ordering"));
  return access;
}

static LLVMValueRef build_update(Exporter *e, const Op *op) {
  return LLVMBuildAtomicRMW(e->builder, (LLVMAtomicRMWBinOp)op_int_attr(op, FIELD_bin_op, 0),
                            operand(e, op, 0), operand(e, op, 1), ordering(op, "ordering"), false);
}

static LLVMValueRef build_exchange(Exporter *e, const Op *op) {
  return LLVMBuildAtomicCmpXchg(e->builder, operand(e, op, 0), operand(e, op, 1), operand(e, op, 2),
                                ordering(op, "success_ordering"), ordering(op, "failure_ordering"),
                                false);
}

static LLVMValueRef build_fence(Exporter *e, const Op *op) {
  return LLVMBuildFence(e->builder, ordering(op, "ordering"), false, "");
}

// ---- Control

// A phi has one value for each predecessor.
static bool has_distinct_edges(Exporter *e, const Op *op) {
  (void)e;
  Map seen = {0};
  VEC_FOR_EACH (next, op->successors)
    if (next->args.count && !set_add(&seen, next))
      return false;
  return true;
}

static LLVMValueRef build_branch(Exporter *e, const Op *op) {
  if (op->code == OP_LLVM_BR)
    return LLVMBuildBr(e->builder, successor(e, op, 0));
  return LLVMBuildCondBr(e->builder, operand(e, op, 0), successor(e, op, 0), successor(e, op, 1));
}

static bool is_known_switch(Exporter *e, const Op *op) {
  return has_distinct_edges(e, op) && op_operand(op, 0)->type->width <= 64 &&
         dense_integers(op_attr(op, FIELD_case_values)).count == op->successors.count - 1;
}

static LLVMValueRef build_switch(Exporter *e, const Op *op) {
  Attrs cases = dense_integers(op_attr(op, FIELD_case_values));
  LLVMValueRef key = operand(e, op, 0);
  LLVMValueRef choice =
      LLVMBuildSwitch(e->builder, key, successor(e, op, 0), (unsigned)cases.count);
  VEC_FOR_EACH (value, cases)
    LLVMAddCase(choice, LLVMConstInt(LLVMTypeOf(key), (uint64_t)value->integer, true),
                successor(e, op, value_index + 1));
  return choice;
}

static LLVMValueRef build_exit(Exporter *e, const Op *op) {
  if (op->code == OP_LLVM_UNREACHABLE)
    return LLVMBuildUnreachable(e->builder);
  return op->operands.count ? LLVMBuildRet(e->builder, operand(e, op, 0))
                            : LLVMBuildRetVoid(e->builder);
}

static bool is_known_call(Exporter *e, const Op *op) {
  return is_plain_signature(value_types(op_operands(op))) &&
         is_plain_signature(value_types(op->results)) &&
         (!llvm_callee(op) || is_ordinary_symbol(e, llvm_callee(op)));
}

static LLVMValueRef build_call(Exporter *e, const Op *op) {
  const char *name = llvm_callee(op);
  const Type *variadic = op_type_attr(op, FIELD_var_callee_type);
  LlvmValues arguments = operands_from(e, op, name ? 0 : 1);
  LLVMValueRef call = LLVMBuildCall2(e->builder,
                                     variadic ? export_type(e, variadic)
                                              : function_type_for(result_type(e, op), arguments),
                                     name ? find_symbol(e->module, name) : operand(e, op, 0),
                                     arguments.items, (unsigned)arguments.count, "");
  export_call_attributes(e, op, call);
  return call;
}

// ---- Intrinsics

static const char INTRINSIC_PREFIX[] = "llvm.intr.";

typedef struct {
  const char *names;
  const char *overloads; // the types that pick a variant: `r` for the result's, or an operand's
  const char *flag;      // the attribute that is its last argument
} Intrinsic;

static const Intrinsic intrinsics[] = {
    {"fmuladd fma fabs sqrt maxnum minnum maximum minimum copysign floor ceil trunc rint nearbyint "
     "round roundeven sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 exp10 log log2 "
     "log10 pow smax smin umax umin ctpop bswap bitreverse fshl fshr expect stacksave",
     "r", NULL},
    {"ctlz cttz", "r", "is_zero_poison"},
    {"abs", "r", "is_int_min_poison"},
    {"powi ldexp", "r1", NULL},
    {"lround llround lrint llrint", "r0", NULL},
    {"lifetime.start lifetime.end stackrestore umul.with.overflow smul.with.overflow "
     "uadd.with.overflow sadd.with.overflow",
     "0", NULL},
    {"memcpy memmove", "012", "isVolatile"},
    {"memset", "02", "isVolatile"},
    {"assume trap", "", NULL},
};

static const Intrinsic *intrinsic_for(const Op *op) {
  for (int i = 0; starts_with(op->name, INTRINSIC_PREFIX) && i < COUNT_OF(intrinsics); i++)
    if (has_word(intrinsics[i].names, op->name + strlen(INTRINSIC_PREFIX)))
      return &intrinsics[i];
  return NULL;
}

static bool describes_variable(const Op *op) {
  return op->code == OP_UNKNOWN && starts_with(op->name, "llvm.intr.dbg.");
}

static bool is_known_intrinsic(Exporter *e, const Op *op) {
  (void)e;
  return intrinsic_for(op) && is_plain_signature(value_types(op->results));
}

static LLVMValueRef build_intrinsic(Exporter *e, const Op *op) {
  const Intrinsic *intrinsic = intrinsic_for(op);
  LlvmValues arguments = operands_from(e, op, 0);
  if (intrinsic->flag)
    vec_push(&arguments, LLVMConstInt(LLVMInt1TypeInContext(e->context),
                                      op_int_attr(op, intrinsic->flag, 0) != 0, false));
  VEC(LLVMTypeRef) types = {0};
  for (const char *which = intrinsic->overloads; *which; which++)
    vec_push(&types,
             *which == 'r' ? result_type(e, op) : LLVMTypeOf(arguments.items[*which - '0']));
  const char *name = format("llvm.%s", op->name + strlen(INTRINSIC_PREFIX));
  LLVMValueRef function = LLVMGetIntrinsicDeclaration(
      e->module, LLVMLookupIntrinsicID(name, strlen(name)), types.items, (size_t)types.count);
  LLVMValueRef call = build_call_to(e->builder, function, arguments.items);
  export_call_attributes(e, op, call);
  return call;
}

#define ROW(CODE, ...) [OP_LLVM_##CODE] = {.build = __VA_ARGS__}
#define BINARY(CODE, NAME) ROW(CODE, build_binary, .opcode = LLVM##NAME)
#define CAST(CODE, NAME) ROW(CODE, build_cast, .opcode = LLVM##NAME)

static const Instruction instructions[OP_COUNT] = {
    [OP_UNKNOWN] = {.build = build_intrinsic, .is_known = is_known_intrinsic},
    BINARY(ADD, Add),
    BINARY(SUB, Sub),
    BINARY(MUL, Mul),
    BINARY(SHL, Shl),
    BINARY(ASHR, AShr),
    BINARY(LSHR, LShr),
    BINARY(SDIV, SDiv),
    BINARY(UDIV, UDiv),
    BINARY(SREM, SRem),
    BINARY(UREM, URem),
    BINARY(AND, And),
    BINARY(XOR, Xor),
    BINARY(OR, Or),
    BINARY(FADD, FAdd),
    BINARY(FSUB, FSub),
    BINARY(FMUL, FMul),
    BINARY(FDIV, FDiv),
    BINARY(FREM, FRem),
    CAST(SEXT, SExt),
    CAST(ZEXT, ZExt),
    CAST(TRUNC, Trunc),
    CAST(FPEXT, FPExt),
    CAST(FPTRUNC, FPTrunc),
    CAST(SITOFP, SIToFP),
    CAST(UITOFP, UIToFP),
    CAST(FPTOSI, FPToSI),
    CAST(FPTOUI, FPToUI),
    CAST(PTRTOINT, PtrToInt),
    CAST(INTTOPTR, IntToPtr),
    CAST(ADDRSPACECAST, AddrSpaceCast),
    CAST(BITCAST, BitCast),
    ROW(FNEG, build_unary),
    ROW(FREEZE, build_unary),
    ROW(ICMP, build_icmp),
    ROW(FCMP, build_fcmp),
    ROW(SELECT, build_select),
    ROW(CONSTANT, build_constant, .is_known = is_simple_constant),
    ROW(ZERO, build_blank),
    ROW(UNDEF, build_blank),
    ROW(POISON, build_blank),
    ROW(ADDRESSOF, build_address, .is_known = is_known_address),
    ROW(EXTRACTVALUE, build_extract),
    ROW(INSERTVALUE, build_insert),
    ROW(EXTRACTELEMENT, build_element),
    ROW(INSERTELEMENT, build_element),
    ROW(ALLOCA, build_alloca),
    ROW(GETELEMENTPTR, build_gep),
    ROW(LOAD, build_access),
    ROW(STORE, build_access),
    ROW(ATOMICRMW, build_update),
    ROW(CMPXCHG, build_exchange),
    ROW(FENCE, build_fence),
    ROW(BR, build_branch),
    ROW(COND_BR, build_branch, .is_known = has_distinct_edges),
    ROW(SWITCH, build_switch, .is_known = is_known_switch),
    ROW(RETURN, build_exit),
    ROW(UNREACHABLE, build_exit),
    ROW(CALL, build_call, .is_known = is_known_call),
};

static const Instruction *instruction_for(const Op *op) {
  return &instructions[op->code];
}

// ---- Attributes

static void set_wrapping(LLVMValueRef instruction, const Attr *flags) {
  LLVMSetNSW(instruction, (flags->integer & NO_SIGNED_WRAP) != 0);
  LLVMSetNUW(instruction, (flags->integer & NO_UNSIGNED_WRAP) != 0);
}

static void set_fast_math(LLVMValueRef instruction, const Attr *flags) {
  if (LLVMCanValueUseFastMathFlags(instruction))
    LLVMSetFastMathFlags(instruction, export_fast_math(flags));
}

static void set_alignment(LLVMValueRef instruction, const Attr *bytes) {
  if (bytes->integer)
    LLVMSetAlignment(instruction, (unsigned)bytes->integer);
}

static void set_invariant(LLVMValueRef instruction, const Attr *unit) {
  (void)unit;
  mark_invariant(instruction);
}

// One with none of these is read by the function that builds its op.
typedef struct {
  const char *names;
  void (*set)(LLVMValueRef instruction, const Attr *value);
  void (*turn_on)(LLVMValueRef instruction, LLVMBool on);
  LLVMMetadataRef (*node)(Exporter *e, const Attr *value);
  const char *node_kind;
  const char *usual; // the only value that is known, as text
} Meaning;

static const Meaning meanings[] = {
    {.names = "value global_name predicate position elem_type rawConstantIndices noWrapFlags "
              "ordering success_ordering failure_ordering bin_op operandSegmentSizes case_values "
              "case_operand_segments callee var_callee_type arg_attrs res_attrs convergent "
              "no_unwind will_return always_inline no_inline inline_hint memory_effects "
              "is_zero_poison is_int_min_poison isVolatile op_bundle_tags"},
    {"overflowFlags", .set = set_wrapping},
    {"fastmathFlags", .set = set_fast_math},
    {"alignment", .set = set_alignment},
    {"invariant", .set = set_invariant},
    {"isExact", .turn_on = LLVMSetExact},
    {"isDisjoint", .turn_on = LLVMSetIsDisjoint},
    {"nonNeg", .turn_on = LLVMSetNNeg},
    {"volatile_", .turn_on = LLVMSetVolatile},
    {"weak", .turn_on = LLVMSetWeak},
    {"tbaa", .node = export_type_tag, .node_kind = "tbaa"},
    {"access_groups", .node = export_access_group, .node_kind = "llvm.access.group"},
    {"loop_annotation", .node = export_loop_hints, .node_kind = "llvm.loop"},
    {"CConv", .usual = "#llvm.cconv<ccc>"},
    {"TailCallKind", .usual = "#llvm.tailcallkind<none>"},
    {"op_bundle_sizes", .usual = "array<i32>"},
};

// NULL for one that is not known.
static const Meaning *meaning_of(Exporter *e, const char *name) {
  const Meaning *meaning = map_get(&e->made, name);
  for (int i = 0; !meaning && i < COUNT_OF(meanings); i++)
    if (has_word(meanings[i].names, name))
      map_put(&e->made, name, meaning = &meanings[i]);
  return meaning;
}

static bool has_known_types(Exporter *e, const Attr *attr) {
  VEC_FOR_EACH (element, attr->elements)
    if (!has_known_types(e, element))
      return false;
  return attr->kind != ATTR_TYPE || export_type(e, attr->type);
}

static bool is_left_by_flang(const char *name) {
  return starts_with(name, "fir.") ||
         has_word("bindc_name uniq_name in_type pinned procedure_attrs llvm.nocallback llvm.nosync",
                  name);
}

static bool is_known_attribute(Exporter *e, NamedAttr attr) {
  const Meaning *meaning = meaning_of(e, attr.name);
  if (!meaning)
    return is_left_by_flang(attr.name);
  if (meaning->usual && !map_get(&e->made, meaning))
    map_put(&e->made, meaning, attr_from_text(meaning->usual));
  if (meaning->usual)
    return attr.value == map_get(&e->made, meaning);
  if (meaning->node)
    return meaning->node(e, attr.value);
  return has_known_types(e, attr.value);
}

bool can_export_op(Exporter *e, const Op *op) {
  const Instruction *instruction = instruction_for(op);
  if (describes_variable(op))
    return true;
  if (!instruction->build || !result_type(e, op))
    return false;
  VEC_FOR_EACH (attr, op->attrs)
    if (!is_known_attribute(e, attr))
      return false;
  return !instruction->is_known || instruction->is_known(e, op);
}

static void apply_attribute(Exporter *e, LLVMValueRef instruction, NamedAttr attr) {
  const Meaning *meaning = meaning_of(e, attr.name);
  if (meaning && meaning->set)
    meaning->set(instruction, attr.value);
  else if (meaning && meaning->turn_on)
    meaning->turn_on(instruction, true);
  else if (meaning && meaning->node)
    set_metadata(instruction, meaning->node_kind, meaning->node(e, attr.value));
}

void export_op(Exporter *e, const Op *op) {
  if (describes_variable(op))
    return;
  if (!op_has_trait(op, CONSTANT_LIKE))
    LLVMSetCurrentDebugLocation2(e->builder, export_location(e->lines, op->loc));
  LLVMValueRef value = instruction_for(op)->build(e, op);
  if (op->results.count)
    map_put(&e->values, op_result(op, 0), value);
  // The builder folds constants.
  for (int i = 0; LLVMIsAInstruction(value) && i < op->attrs.count; i++)
    apply_attribute(e, value, op->attrs.items[i]);
}
