// Sets bodies aside, has mlir-translate do the rest, and builds the bodies into its result.
#include "llvm/export/exporter.h"

#include "dialect/branch.h"
#include "llvm/bridge.h"
#include "llvm/export/scopes.h"

#include <llvm-c/Analysis.h>

typedef struct {
  const char *name;
  Loc loc;
  Region *blocks;
} Body;
typedef VEC(Body) Bodies;

static bool can_export_function(Exporter *e, const Op *function) {
  if (function->code != OP_LLVM_FUNC || !op_body(function, 0) ||
      !is_plain_signature(op_type_attr(function, FIELD_function_type)->types))
    return false;
  FOR_EACH_BLOCK (block, op_region(function, 0)) {
    VEC_FOR_EACH (arg, block->args)
      if (!export_type(e, arg->type))
        return false;
    FOR_EACH_OP (op, block)
      if (!can_export_op(e, op))
        return false;
  }
  return true;
}

static Loc first_place(const Op *function) {
  Ops ops = function->loc.file ? (Ops){0} : ops_preorder(function);
  VEC_FOR_EACH (op, ops)
    if (op->loc.file)
      return op->loc;
  return function->loc;
}

// It stays a definition, of which mlir-translate keeps more than of a declaration.
static Body set_aside(Op *function) {
  Body body = {op_text_attr(function, FIELD_sym_name), first_place(function),
               op_add_region(op_create(function->name, NO_LOC))};
  region_move_blocks(op_region(function, 0), body.blocks, NULL);
  Block *stub = region_add_block(op_region(function, 0));
  VEC_FOR_EACH (arg, body.blocks->first->args)
    block_add_arg(stub, arg->type);
  Builder b = builder_at_end(stub, NO_LOC);
  build(&b, OP_LLVM_UNREACHABLE, NO_VALUES, NO_TYPES);
  function->loc = NO_LOC;
  return body;
}

// Each comes after those that dominate it.
static Blocks reachable_blocks(const Region *region, Map *reached) {
  Blocks blocks = {0};
  vec_push(&blocks, region->first);
  set_add(reached, region->first);
  VEC_FOR_EACH (block, blocks)
    VEC_FOR_EACH (next, block->last->successors)
      if (set_add(reached, next))
        vec_push(&blocks, next);
  return blocks;
}

static void add_block(Exporter *e, LLVMValueRef function, const Block *block) {
  LLVMBasicBlockRef made = LLVMAppendBasicBlockInContext(e->context, function, "");
  map_put(&e->values, block, made);
  LLVMPositionBuilderAtEnd(e->builder, made);
  VEC_FOR_EACH (arg, block->args)
    map_put(&e->values, arg,
            block->prev ? LLVMBuildPhi(e->builder, export_type(e, arg->type), "")
                        : LLVMGetParam(function, (unsigned)arg_index));
}

static void feed_successors(const Exporter *e, const Block *block) {
  LLVMBasicBlockRef from = map_get(&e->values, block);
  VEC_FOR_EACH (next, block->last->successors) {
    Values operands = successor_operands(block->last, next_index);
    VEC_FOR_EACH (operand, operands) {
      LLVMValueRef value = map_get(&e->values, operand);
      LLVMAddIncoming(map_get(&e->values, block_arg(next, operand_index)), &value, &from, 1);
    }
  }
}

static void export_body(Exporter *e, Body body) {
  LLVMValueRef function = LLVMGetNamedFunction(e->module, body.name);
  LLVMDeleteBasicBlock(LLVMGetFirstBasicBlock(function));
  begin_function_lines(e->lines, function, body.loc);
  LLVMSetCurrentDebugLocation2(e->builder, NULL);
  e->values = (Map){0};
  Map reached = {0};
  Blocks blocks = reachable_blocks(body.blocks, &reached);
  FOR_EACH_BLOCK (block, body.blocks)
    if (set_has(&reached, block))
      add_block(e, function, block);
  VEC_FOR_EACH (block, blocks) {
    LLVMPositionBuilderAtEnd(e->builder, map_get(&e->values, block));
    FOR_EACH_OP (op, block)
      export_op(e, op);
    feed_successors(e, block);
  }
}

static bool is_valid(LLVMModuleRef module, const char *source) {
  char *message = NULL;
  bool is_broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &message);
  if (is_broken)
    diag_error((Loc){.file = intern(source)},
               "the compiled code is not valid; this is a bug in Gangway:\n%s", message);
  LLVMDisposeMessage(message);
  return !is_broken;
}

LLVMModuleRef export_module(Op *module, LLVMContextRef context, const char *source,
                            bool keeps_debug_info) {
  Exporter e = {.source = module, .context = context};
  Bodies bodies = {0};
  FOR_EACH_OP (op, op_body(module, 0))
    if (!keeps_debug_info && can_export_function(&e, op))
      vec_push(&bodies, set_aside(op));
  repair_debug_scopes(module);
  describe_variables(module);
  e.module = export_to_llvm(module, context, source);
  if (!e.module || !bodies.count)
    return e.module;
  if (!LLVMGetTarget(e.module)[0])
    target_host(e.module);
  e.builder = LLVMCreateBuilderInContext(context);
  e.lines = begin_lines(e.module);
  VEC_FOR_EACH (body, bodies)
    export_body(&e, body);
  end_lines(e.lines);
  LLVMDisposeBuilder(e.builder);
  return is_valid(e.module, source) ? e.module : NULL;
}
