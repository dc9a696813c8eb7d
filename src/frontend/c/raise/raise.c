// Walks the imported module, from the outermost construct in, and leaves no marker behind.
#include "frontend/c/raise/raise.h"

#include "dialect/gw/gw.h"
#include "dialect/launch/marks.h"
#include "dialect/llvm/build.h"
#include "dialect/omp/omp.h"
#include "frontend/c/raise/address.h"
#include "frontend/c/raise/loop.h"

bool is_marker(const Op *op, const char *name) {
  const char *callee = op && op->code == OP_LLVM_CALL ? llvm_callee(op) : NULL;
  return callee && equals(callee, name);
}

bool is_at_site(const Site *site, const Clause *clause) {
  return clause->is_on_loop == (site->part == PART_LOOP);
}

const Type *probed_type(const Value *probe) {
  // LLVM folds a step over an empty struct away.
  return defined_by(probe, OP_LLVM_GETELEMENTPTR) ? op_type_attr(probe->op, FIELD_elem_type) : I8;
}

int64_t constant_operand(const Op *op, int index) {
  int64_t value = 0;
  match_int(op_operand(op, index), &value);
  return value;
}

static void describe(const Raiser *raiser, Op *op, const Declared *declared, const Type *type) {
  if (*declared->name && !starts_with(declared->name, MARKER_PREFIX))
    op_set_attr(op, GW_NAME, attr_string(declared->name));
  if (is_llvm_ptr(type) && (declared->is_restrict || raiser->import->source->no_alias))
    op_set_attr(op, GW_RESTRICT, attr_unit());
}

Value *declare_variable(Raiser *raiser, Builder *b, Value *address, const Declared *declared) {
  if (declared->type) {
    address = build_alias(b, address, declared->type);
    op_set_attr(address->op, GW_VARIABLE, attr_unit());
  }
  describe(raiser, address->op, declared, op_type_attr(address->op, FIELD_elem_type));
  map_put(&raiser->declared, address, declared);
  return address;
}

static void raise_variable_marker(Raiser *raiser, Op *call) {
  Builder b = builder_before(call);
  op_replace(call,
             VALUES(declare_variable(raiser, &b, op_operand(call, 0),
                                     &raiser->import->declared.items[constant_operand(call, 1)])));
}

static void raise_parameter_marker(Raiser *raiser, Op *call) {
  ArrayParameter array = {op_operand(call, 1), probed_type(op_operand(call, 2))};
  map_put(&raiser->parameters, op_operand(call, 0), arena_copy(&array, sizeof array));
  op_erase(call);
}

static void raise_on_device(Op *call) {
  if (call->operands.count != 1 || call->results.count != 1 ||
      !match_int(op_operand(call, 0), NULL))
    return;
  Builder b = builder_before(call);
  Op *query = build(&b, OP_ACC_ON_DEVICE, VALUES(op_operand(call, 0)), TYPES(I1));
  op_replace(call, VALUES(llvm_resize_unsigned(&b, op_result(query, 0), op_result(call, 0)->type)));
}

static void raise_directive(Raiser *raiser, Op *call) {
  Site site = {.raiser = raiser,
               .outer = raiser->site,
               .directive =
                   raiser->import->unit->directives.items[constant_operand(call, MARKER_NUMBER)],
               .part = (Part)constant_operand(call, MARKER_PART),
               .call = call,
               .b = builder_before(call)};
  // The marker stands at the directive's line already, and has the debug scope.
  site.b.loc.column = site.directive->loc.column;
  raiser->site = &site;
  if (site.directive->leaves && site.directive->info->form != FORM_ATOMIC)
    raise_omp_directive(&site);
  else
    raise_acc_directive(&site);
  raiser->site = site.outer;
  op_erase(call);
}

void raise_nested(Raiser *raiser, Op *op) {
  Ops calls = ops_with_code(op, OP_LLVM_CALL);
  VEC_FOR_EACH (call, calls) {
    if (is_marker(call, MARK_VARIABLE))
      raise_variable_marker(raiser, call);
    else if (is_marker(call, "acc_on_device"))
      raise_on_device(call);
  }
  VEC_FOR_EACH (call, calls) {
    if (call->block && is_marker(call, MARK_PARAMETER))
      raise_parameter_marker(raiser, call);
  }
  // A region's own markers are raised with it, and so are erased by now.
  VEC_FOR_EACH (call, calls)
    if (call->block && is_marker(call, MARK_DIRECTIVE))
      raise_directive(raiser, call);
}

static bool is_unused(const Op *op) {
  VEC_FOR_EACH (result, op->results)
    if (result->uses)
      return false;
  return op->results.count > 0;
}

static bool is_only_written(const Op *alloca) {
  FOR_EACH_USE (use, op_result(alloca, 0)) {
    bool is_store = use->user->code == OP_LLVM_STORE && use_index(use) == 1;
    if (!is_store && !starts_with(use->user->name, "llvm.intr.lifetime.") &&
        !starts_with(use->user->name, "llvm.intr.dbg."))
      return false;
  }
  return true;
}

// A sanitizer may go on checking a type probe's arithmetic, so it must be harmless.
static void replace_probes(Op *function) {
  enum { SOME_ADDRESS = 4096 };
  Ops calls = ops_with_code(function, OP_LLVM_CALL);
  VEC_FOR_EACH (call, calls) {
    Builder b = builder_before(call);
    if (is_marker(call, MARK_ANY))
      op_replace(call, VALUES(llvm_cast(&b, OP_LLVM_INTTOPTR, llvm_i64(&b, SOME_ADDRESS), PTR)));
  }
}

// What only markers needed must not look like a use of a variable.
static void erase_leftovers(Op *function) {
  replace_probes(function);
  Ops ops = ops_preorder(function);
  for (bool changed = true; changed;) {
    changed = false;
    for (int i = ops.count - 1; i >= 0; i--) {
      Op *op = ops.items[i];
      if (!op->block)
        continue;
      if (op->code == OP_LLVM_ALLOCA && !op_attr(op, GW_NAME) && is_only_written(op)) {
        FOR_EACH_USE (use, op_result(op, 0))
          op_erase(use->user);
        changed = true;
      }
      bool is_plain_load = op->code == OP_LLVM_LOAD && !op_attr(op, FIELD_volatile_) &&
                           !op_int_attr(op, FIELD_ordering, 0);
      bool is_pure = op_has_trait(op, PURE) && !acc_is_op(op);
      if (is_unused(op) && (is_pure || is_plain_load || op->code == OP_LLVM_ALLOCA))
        op_erase(op);
    }
  }
}

static const char *symbol_of(const Op *op) {
  return op_text_attr(op, FIELD_sym_name);
}

static bool is_outlined(const Import *import, const Op *op) {
  return op->code == OP_LLVM_FUNC && set_has(&import->bodies, symbol_of(op));
}

static bool is_runtime_routine(const char *name) {
  return starts_with(name, MARKER_PREFIX "omp_") || starts_with(name, LIBRARY_PREFIX) ||
         has_word("__gw_begin_gathering __gw_end_gathering", name);
}

// A `declare` outside any function has left its function empty.
static bool is_scaffolding(const Import *import, const Op *op) {
  return op->code == OP_LLVM_FUNC &&
         (is_outlined(import, op) ||
          (starts_with(symbol_of(op), MARKER_PREFIX) && !is_runtime_routine(symbol_of(op))));
}

static void mark_device_variable(const Import *import, Op *global) {
  const DeviceVariable *variable = map_get(&import->device_variables, symbol_of(global));
  if (!variable)
    return;
  op_set_attr(global, OMP_DECLARE_TARGET,
              attr_opaque(format("#omp.declaretarget<device_type = (any), capture_clause = (%s)>",
                                 variable->is_link ? "link" : "to")));
  op_set_attr(global, GW_INITIAL, variable->initial ? attr_string(variable->initial) : NULL);
  op_set_attr(global, GW_INITIAL_POINTERS,
              variable->pointers.count ? attr_array(variable->pointers) : NULL);
}

bool raise_module(const Import *import, Op *module) {
  int errors = diag_error_count();
  Raiser raiser = {.import = import,
                   .module = module,
                   .lengths = begin_lengths(import->unit),
                   .mappers = find_mappers(import, module)};
  FOR_EACH_OP (op, op_body(module, 0)) {
    const Declared *declared =
        op->code == OP_LLVM_GLOBAL ? map_get(&import->globals, symbol_of(op)) : NULL;
    if (declared)
      describe(&raiser, op, declared, op_type_attr(op, FIELD_global_type));
    if (op->code == OP_LLVM_GLOBAL)
      mark_device_variable(import, op);
    // The other half has them as clang wrote them; the round trip changes the types of some.
    if (op->code == OP_LLVM_MODULE_FLAGS)
      op_erase(op);
  }
  Ops functions = ops_with_code(module, OP_LLVM_FUNC);
  VEC_FOR_EACH (function, functions) {
    if (!op_body(function, 0) || is_outlined(import, function))
      continue;
    raiser.function = function;
    raiser.addresses = raiser.reductions = (Map){0};
    share_addresses(&raiser, function);
    find_mapped_pointers(&raiser);
    raise_nested(&raiser, function);
    settle_lengths(&raiser);
    settle_outer_indices(&raiser);
    erase_leftovers(function);
    move_to_users_place(import, function);
  }
  FOR_EACH_OP (op, op_body(module, 0))
    if (op->code == OP_ACC_GLOBAL_CTOR || op->code == OP_ACC_GLOBAL_DTOR ||
        op->code == OP_OMP_DECLARE_MAPPER || op->code == OP_OMP_DECLARE_REDUCTION)
      erase_leftovers(op);
  settle_remaining_lengths(&raiser);
  VEC_FOR_EACH (routine, import->routines)
    raise_routine(module, routine);
  VEC_FOR_EACH (function, functions)
    if (is_scaffolding(import, function))
      op_erase(function);
  limit_alignments(module);
  return diag_error_count() == errors;
}
