// A mapper or an iterator gives a directive as many items as the program's data says. Compiled code
// runs a directive for each, and they are gathered here into one, whose clauses act together.
#include "core/gather.h"

#include "gangway/abi/directive.h"

_Thread_local bool is_gathering;
static _Thread_local GwDirective *gathered;

EXPORT void __gw_begin_gathering(void) {
  is_gathering = true;
}

void gather(const GwDirective *part) {
  if (!gathered)
    gathered = directive_begin(part->kind, part->device, part->queue->id);
  FOR_EACH_CLAUSE (clause, part) {
    Clause *copy = directive_add_clause(gathered, clause->flags, NULL, NULL, 0, NULL);
    *copy = *clause;
    copy->first_bound += gathered->bounds.count;
  }
  for (int i = 0; i < part->bounds.count; i++)
    list_push(&gathered->bounds, part->bounds.items[i]);
}

EXPORT void __gw_end_gathering(void) {
  GwDirective *directive = gathered;
  is_gathering = false;
  gathered = NULL;
  if (!directive)
    return;
  here = directive->site;
  directive_enter(directive, NULL, 0);
  __gw_close(directive, GW_AWAITED);
}
