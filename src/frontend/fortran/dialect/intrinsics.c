// `==` and `/=` of logicals, and ALLOCATED of a pointer. Each procedure uses a module that extends
// them; no module does, so that no module file changes.
#include "frontend/fortran/dialect/dialect.h"

#include "frontend/fortran/fir/fir.h"
#include "frontend/fortran/modules/modules.h"

#define EXTENSIONS "gangway_extensions"
#define PROCEDURE_PREFIX "_QM" EXTENSIONS "Pgw__"

static void write_comparisons(Text *text, const char *sign, const char *name) {
  text_format(text, "interface operator(%s)\n", sign);
  for (int left = 1; left <= 8; left *= 2)
    for (int right = 1; right <= 8; right *= 2)
      text_format(text,
                  "module elemental logical(4) function gw__%s_%d_%d(a,b)\n"
                  "logical(%d),value::a\nlogical(%d),value::b\nend\n",
                  name, left, right, left, right);
  text_add(text, "end interface\n");
}

// An allocatable or a pointer that has no data is an absent argument.
static const char *module_source(void) {
  Text text = {0};
  text_add(&text, "module " EXTENSIONS "\n");
  write_comparisons(&text, "==", "equal");
  write_comparisons(&text, "/=", "unequal");
  text_add(
      &text,
      "interface allocated\nmodule pure logical(4) function gw__is_given(p)\n"
      "real(4),optional,intent(in)::p(..)\n!dir$ ignore_tkr(tkc) p\nend\nend interface\nend\n");
  return text_string(&text);
}

static bool calls_allocated(Statements all, int opener) {
  const Scope *scope = all.items[opener].scope;
  for (int i = opener; i < all.count && all.items[i].scope != scope->outer; i++)
    for (int k = 0; all.items[i].scope == scope && k < all.items[i].words.count; k++)
      if (has_words_at(&all.items[i], k, "allocated (") && !has_words_at(&all.items[i], k - 1, "%"))
        return true;
  return false;
}

static bool has_statements(const Scope *scope) {
  return scope && (scope->kind == IN_PROGRAM || scope->kind == IN_PROCEDURE) &&
         !(scope->outer && scope->outer->kind == IN_INTERFACE);
}

bool extend_intrinsics(Lines lines) {
  Statements statements = split_statements(lines);
  Edits edits = {0};
  VEC_FOR_EACH (statement, statements) {
    if (!has_statements(statement.scope) || statement.scope->opener != statement_index)
      continue;
    const char *use = format("use " EXTENSIONS ", only: operator(==), operator(/=)%s",
                             calls_allocated(statements, statement_index) ? ", allocated" : "");
    int at = statement.is_heading ? vec_last(&statement.words).end : statement.words.items->start;
    vec_push(&edits,
             (Edit){statement.line, at, at, format(statement.is_heading ? "; %s" : "%s; ", use)});
  }
  apply_edits(edits);
  return write_module_file(EXTENSIONS, module_source());
}

static Value *compute(Builder *b, const Op *call) {
  Value *first = op_operand(call, 0);
  if (call->operands.count == 2)
    return llvm_icmp(b, starts_with(fir_callee(call), PROCEDURE_PREFIX "equal") ? EQ : NE,
                     fir_convert(b, first, I1), fir_convert(b, op_operand(call, 1), I1));
  return fir_build(b, "fir.is_present", VALUES(first), I1);
}

void inline_extensions(Op *module) {
  Ops calls = ops_named(module, "fir.call");
  VEC_FOR_EACH (call, calls) {
    Builder b = builder_before(call);
    if (starts_with(fir_callee(call), PROCEDURE_PREFIX))
      op_replace(call, VALUES(fir_convert(&b, compute(&b, call), op_result(call, 0)->type)));
  }
}
