#include "passes/to_threads/fork.h"

#include "analysis/effects.h"
#include "dialect/gw/function_marks.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/acc/rewrite.h"
#include "passes/debug/scopes.h"
#include "passes/schedule/outline.h"

void inherit_host_attributes(Op *function, const Op *code) {
  static const char *const inherited[] = {"target_cpu",  "tune_cpu",     "target_features",
                                          "passthrough", "uwtable_kind", "frame_pointer"};
  const Op *caller = op_enclosing(code, OP_LLVM_FUNC);
  for (int i = 0; caller && i < COUNT_OF(inherited); i++)
    op_set_attr(function, inherited[i], op_attr(caller, inherited[i]));
}

static bool is_constant(const Value *value) {
  return op_has_trait(value->op, PURE) && !value->op->operands.count;
}

Op *define_outlined(Op *loop, const char *role, Types parameters) {
  Op *module = op_root(loop), *host = op_enclosing(loop, OP_LLVM_FUNC);
  const char *name = format("%s_%u_%s", op_text_attr(host, FIELD_sym_name), loop->loc.line, role);
  Op *function =
      llvm_define(module, (Loc){loop->loc.file, loop->loc.line, loop->loc.column, NULL},
                  symbol_unique_name(module, name), llvm_function_type(NULL, parameters), true);
  inherit_host_attributes(function, loop);
  op_set_attr(function, FIELD_personality, op_attr(host, FIELD_personality));
  op_set_attr(function, FIELD_no_unwind, attr_unit());
  if (acc_enclosing_compute(loop))
    add_string_attribute(function, REGION_MARK, "");
  return function;
}

Value *pass_live_ins(Op *loop, Builder *inside, Value *arguments) {
  sink_live_ins(loop, is_constant);
  Values live_ins = op_live_ins(loop);
  Builder b = builder_before(loop);
  const Type *type = llvm_struct_type(value_types(live_ins));
  Value *record = llvm_alloca(&b, type, NULL);
  op_set_attr(record->op, GW_NAME, attr_string("shared"));
  Map copies = {0};
  VEC_FOR_EACH (value, live_ins) {
    int64_t offset = llvm_member_offset(type, value_index);
    llvm_store(&b, value, llvm_offset(&b, record, offset));
    map_put(&copies, value, llvm_load(inside, value->type, llvm_offset(inside, arguments, offset)));
  }
  remap_inside(loop, &copies);
  return record;
}

bool fits_thread_stack(const Op *alloca) {
  enum { MAX_STACK_BYTES = 256 << 10, HEAP_ALIGNMENT = 16 };
  int64_t count = 0;
  return op_int_attr(alloca, FIELD_alignment, 1) > HEAP_ALIGNMENT ||
         (match_int(op_operand(alloca, 0), &count) &&
          count * llvm_size_of(op_type_attr(alloca, FIELD_elem_type)) <= MAX_STACK_BYTES);
}

// An array whose size may change from one time to the next stays on the stack.
static void move_large_arrays_to_heap(Op *function) {
  Block *entry = op_body(function, 0);
  Ops allocas = ops_with_code(function, OP_LLVM_ALLOCA);
  VEC_FOR_EACH (alloca, allocas) {
    int64_t count = 0;
    bool is_fixed = match_int(op_operand(alloca, 0), &count);
    if (fits_thread_stack(alloca) || (!is_fixed && alloca->block != entry))
      continue;
    Builder b = is_fixed ? builder_at_start(entry, alloca->loc) : builder_before(alloca);
    Value *elements = is_fixed ? llvm_i64(&b, count) : llvm_resize(&b, op_operand(alloca, 0), I64);
    Value *bytes = llvm_mul(&b, llvm_max(&b, elements, llvm_i64(&b, 1)),
                            llvm_i64(&b, llvm_size_of(op_type_attr(alloca, FIELD_elem_type))));
    Value *memory = llvm_call(&b, "malloc", PTR, VALUES(bytes));
    b = builder_before(entry->last);
    llvm_call(&b, "free", NULL, VALUES(memory));
    FOR_EACH_USE (use, op_result(alloca, 0))
      if (is_annotation(use->user))
        op_erase(use->user);
    op_replace(alloca, VALUES(memory));
  }
}

void fork_threads(Op *loop, Value *threads) {
  Op *function = define_outlined(loop, "threads", TYPES(I32, I32, PTR));
  Block *entry = op_body(function, 0);
  Builder inside = builder_at_end(entry, loop->loc), b = builder_before(loop);
  Op *end = build(&inside, OP_LLVM_RETURN, NO_VALUES, NO_TYPES);
  inside = builder_before(end);
  Value *record = pass_live_ins(loop, &inside, block_arg(entry, 2));
  op_replace(threads->op, VALUES(llvm_resize(&inside, block_arg(entry, 1), I64)));
  inline_region(op_region(loop, 0), VALUES(llvm_resize(&inside, block_arg(entry, 0), I64)), end);
  drop_debug_scopes(function);
  if (acc_enclosing_compute(loop))
    move_large_arrays_to_heap(function);
  Value *count = llvm_resize(&b, op_value(loop, FIELD_upperbound), I32);
  llvm_call(&b, "__gw_omp_fork", NULL,
            VALUES(llvm_address_of(&b, op_text_attr(function, FIELD_sym_name)), count, record));
  op_erase(loop);
}
