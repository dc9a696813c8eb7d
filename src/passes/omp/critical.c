// `critical`. The standard lets it hold within a team only, but programs expect it to hold between
// teams too, as it does with other compilers. So each name has one lock on each device.
#include "passes/omp/lowering.h"

#include "ir/parse.h"
#include "ir/verify.h"

// libomp's kmp_critical_name.
enum { LIBOMP_LOCK_WORDS = 8 };

static const char *name_of_critical(const Op *critical) {
  const char *name = op_text_attr(critical, FIELD_name);
  return name ? name : "";
}

static Op *lock_variable(Op *module, const char *symbol, int64_t words) {
  if (!symbol_lookup(module, symbol))
    op_set_attr(llvm_define_locks(module, symbol, words), FIELD_alignment,
                attr_int(I64, llvm_size_of(PTR)));
  return symbol_lookup(module, symbol);
}

static const char *own_lock_name(const char *name) {
  return intern(format("__gw_omp_critical.%s", name));
}

// A function of its own names the locks, so that no region takes them for variables to copy.
static const char *lock_function(Op *module, const char *name, const char *routine) {
  const char *symbol = intern(format("%s.%s", routine, name));
  if (symbol_lookup(module, symbol))
    return symbol;
  Op *function = llvm_define(module, NO_LOC, symbol, llvm_function_type(NULL, NO_TYPES), true);
  Builder b = builder_at_end(op_body(function, 0), NO_LOC);
  const char *own = own_lock_name(name),
             *libomps = intern(format(".gomp_critical_user_%s.var", name));
  // No construct may copy either: the first stays on each device, and the second on the host.
  op_set_attr(lock_variable(module, own, (int64_t)sizeof(GwOmpTicketLock) / llvm_size_of(I32)),
              OMP_DECLARE_TARGET,
              attr_from_text("#omp.declaretarget<device_type = (any), capture_clause = (enter)>"));
  op_set_attr(lock_variable(module, libomps, LIBOMP_LOCK_WORDS), ACC_DECLARE_ATTR,
              acc_declare_attr(acc_default_clause(OP_ACC_DECLARE_LINK), false));
  llvm_call(&b, routine, NULL, VALUES(llvm_address_of(&b, own), llvm_address_of(&b, libomps)));
  build(&b, OP_LLVM_RETURN, NO_VALUES, NO_TYPES);
  return symbol;
}

static void call_lock(Builder *b, const char *name, bool takes) {
  const char *routine = takes ? "__gw_omp_enter_critical" : "__gw_omp_leave_critical";
  llvm_call(b, lock_function(op_root(b->block->region->op), name, routine), NULL, NO_VALUES);
}

void guard_critical(Op *critical) {
  Builder before = builder_before(critical), after = builder_after(critical);
  call_lock(&before, name_of_critical(critical), true);
  call_lock(&after, name_of_critical(critical), false);
}

void build_reduction_lock(Builder *b, Place place, bool takes) {
  if (place.compute)
    op_set_attr(place.compute, OMP_TAKES_LOCKS, attr_unit());
  call_lock(b, "gw.reduction", takes);
}

// LLVM would give them a second variable, since ours has the name that it wants.
void share_critical_locks(Op *module) {
  Ops criticals = ops_with_code(module, OP_OMP_CRITICAL);
  VEC_FOR_EACH (critical, criticals)
    if (symbol_lookup(module, own_lock_name(name_of_critical(critical)))) {
      guard_critical(critical);
      dissolve_construct(critical);
    }
}
