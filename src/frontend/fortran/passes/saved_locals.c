// -Msave gives every local variable static storage, which the threads that run device code would
// share. There such a variable is automatic again. One that may be read before it is set still
// takes its value from the static storage and puts it back, so that the host's calls find it.
#include "dialect/acc/acc.h"
#include "frontend/fortran/fir/places.h"
#include "frontend/fortran/fir/variable.h"
#include "frontend/fortran/passes/passes.h"

#include <ctype.h>
#include <string.h>

typedef struct {
  Map is_set; // the blocks that have set the variable so far
} Setting;

static void note_store(Setting *setting, const Op *op) {
  for (const Op *parent; op->block && set_add(&setting->is_set, op->block); op = parent) {
    parent = op_parent(op);
    if (is_op(parent, "fir.if") &&
        !(set_has(&setting->is_set, op_body(parent, 0)) && op_body(parent, 1) &&
          set_has(&setting->is_set, op_body(parent, 1))))
      return;
    if (op->block != op->block->region->first || parent->code == OP_FUNC_FUNC)
      return;
  }
}

static bool is_set_at(const Setting *setting, const Op *op) {
  for (; op->code != OP_FUNC_FUNC; op = op_parent(op))
    if (set_has(&setting->is_set, op->block) || set_has(&setting->is_set, op->block->region->first))
      return true;
  return false;
}

// Setting a part counts, and a loop is taken to run.
static bool may_be_read_first(const Op *declare, Accesses accesses) {
  Setting setting = {0};
  VEC_FOR_EACH (access, accesses) {
    if (access.place.declare != declare)
      continue;
    if (access.writes && !access.is_descriptor)
      note_store(&setting, access.op);
    else if (!is_set_at(&setting, access.op))
      return true;
  }
  return false;
}

static void copy(Builder *b, Value *to, Value *from) {
  const Type *type = fir_type_of(to)->target->llvm;
  llvm_memcpy(b, fir_convert(b, to, PTR), fir_convert(b, from, PTR),
              llvm_i64(b, llvm_size_of(type)));
}

static void make_automatic(Op *declare, const Op *scope, Accesses accesses) {
  Value *saved = op_operand(declare, 0);
  const FirType *type = fir_type_of(saved)->target;
  bool lasts_the_call = scope->code == OP_FUNC_FUNC && !op_enclosing(declare, OP_ACC_LOOP);
  bool keeps_value =
      lasts_the_call && type->kind != FIR_BOX && may_be_read_first(declare, accesses);
  Builder b =
      lasts_the_call ? builder_at_start(op_body(scope, 0), declare->loc) : builder_before(declare);
  const Type *stored = fir_unwrap(saved->type);
  Value *local = lasts_the_call
                     ? fir_temporary(&b, stored)
                     : fir_local(&b, stored, place_name(place_of(op_result(declare, 0))));
  op_set_operand(declare, 0, local);
  // The static storage also holds default values, and a descriptor's first state.
  if (keeps_value || fir_element(type)->kind == FIR_RECORD || type->kind == FIR_BOX)
    copy(&b, local, op_result(build_clone(&b, saved->op, &(Map){0}), 0));
  Ops returns = keeps_value ? ops_with_code(scope, OP_FUNC_RETURN) : (Ops){0};
  VEC_FOR_EACH (end, returns) {
    b = builder_before(end);
    copy(&b, op_result(build_clone(&b, saved->op, &(Map){0}), 0), local);
  }
}

static bool is_saved_by_flag(const Op *declare, const Op *unsaved) {
  const Op *address = made_by(op_operand(declare, 0), "fir.address_of");
  return address && !symbol_lookup(unsaved, op_attr(address, FIELD_symbol)->text) &&
         op_attr(address, FIELD_symbol)->text == op_text_attr(declare, FIELD_uniq_name) &&
         fir_type_of(op_operand(declare, 0))->target->llvm;
}

// Flang names a variable after the procedure that declares it: `_QMmFfEx` for x of `_QMmPf`.
static bool is_declared_by(const Op *declare, const Op *scope) {
  if (scope->code != OP_FUNC_FUNC)
    return true;
  const char *symbol = op_text_attr(scope, FIELD_sym_name), *name = source_name(symbol);
  const char *prefix =
      name > symbol ? format("%.*sF%s", (int)(name - 1 - symbol), symbol, name) : "";
  const char *variable = op_text_attr(declare, FIELD_uniq_name);
  return !*prefix ||
         (starts_with(variable, prefix) && isupper((unsigned char)variable[strlen(prefix)]));
}

void unsave_device_locals(Op *module, const Op *unsaved) {
  Ops scopes = all_device_code(module);
  VEC_FOR_EACH (scope, scopes) {
    Ops declares = ops_named(scope, "fir.declare");
    Accesses accesses = accesses_in(scope);
    VEC_FOR_EACH (declare, declares) {
      if (!is_saved_by_flag(declare, unsaved) || !is_declared_by(declare, scope))
        continue;
      if (is_addressed_once(op_operand(declare, 0)->op))
        make_automatic(declare, scope, accesses);
      else if (scope->code == OP_FUNC_FUNC)
        diag_error(declare->loc,
                   "-Msave makes the threads that call this procedure share '%s' with its internal "
                   "procedures; declare the procedure RECURSIVE",
                   place_name(place_of(op_result(declare, 0))));
    }
    fir_erase_dead_code(scope);
  }
}
