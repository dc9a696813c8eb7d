// The variables that a construct makes private without naming them: under its `default` clause, and
// in a task.
#include "frontend/fortran/openmp/openmp.h"

#include "frontend/fortran/fir/places.h"
#include "frontend/fortran/passes/carriers.h"

#include <string.h>

static const char *name_of_declared(const Op *declare) {
  return source_name(op_text_attr(declare, FIELD_uniq_name));
}

// The first of the part's clauses that names all of the variable or a section, or NULL.
static const Clause *clause_on_name(const Construct *construct, const char *name) {
  VEC_FOR_EACH (clause, construct->directive->clauses)
    VEC_FOR_EACH (variable, clause->variables) {
      const char *text = spell_compact(variable->tokens);
      if (is_in_part(clause, construct->part) && clause->kind != CLAUSE_OMP_ALLOCATE &&
          strcspn(text, "(") == strlen(name) && starts_with(text, name))
        return clause;
    }
  return NULL;
}

static bool is_copied_scalar(const Op *target, const Value *variable) {
  const FirType *type = fir_type_of(variable);
  int64_t kind = op_attr(target, DEFAULT_MAPS)->elements.items[MAP_SCALAR]->integer;
  return type->kind == FIR_REFERENCE && fir_is_number(type->target) &&
         (!kind || kind == ACC_DATA_FIRSTPRIVATE);
}

static bool is_shared_in_team(const OpenmpSource *source, const Op *task, const Op *declare) {
  for (const Op *op = op_parent(task); op && !op_is_inside(declare, op); op = op_parent(op)) {
    const Construct *outer = construct_of(source, op);
    if (!outer)
      continue;
    const Clause *clause = clause_on_name(outer, name_of_declared(declare));
    if (clause && has_trait(clause, PRIVATIZES))
      return false;
    if (outer->part == PART_TARGET)
      return clause || !is_copied_scalar(op, op_result(declare, 1));
    if (outer->directive->leaves & (LEAF_PARALLEL | LEAF_TEAMS))
      return true;
  }
  return false;
}

static bool is_written(Accesses accesses, const Op *declare) {
  VEC_FOR_EACH (access, accesses)
    if (access.writes && access.place.declare == declare)
      return true;
  return false;
}

// A task runs at once, so it needs no copy of what it only reads.
DefaultCopies find_default_copies(const OpenmpSource *source, const Construct *construct,
                                  const Op *carrier) {
  const Directive *directive = construct->directive;
  const Clause *given = omp_clause(directive, "default", ~0U);
  unsigned leaves = given ? given->leaves : directive->leaves & TASK_LEAVES;
  DefaultCopies copies = {.kind = CLAUSE_FIRSTPRIVATE};
  if (!leaves || (given && has_word("shared none", given->keyword)))
    return copies;
  copies.kind = given && equals(given->keyword, "private") ? CLAUSE_PRIVATE : CLAUSE_FIRSTPRIVATE;
  copies.leaf = 1U << (31 - __builtin_clz(leaves));
  Accesses accesses = given ? (Accesses){0} : accesses_in(carrier);
  Values outside = op_live_ins(carrier);
  Map seen = {0};
  VEC_FOR_EACH (value, outside) {
    Op *declare = made_by(value, "hlfir.declare");
    if (!declare || !set_add(&seen, declare) || *name_of_declared(declare) == '.' ||
        fir_declares(declare, "parameter") || clause_on_name(construct, name_of_declared(declare)))
      continue;
    if (given || (!(directive->leaves & LEAF_PARALLEL) && is_written(accesses, declare) &&
                  !is_shared_in_team(source, carrier, declare)))
      vec_push(&copies.declares, declare);
  }
  return copies;
}
