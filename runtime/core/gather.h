// Several data directives that count as one; see __gw_begin_gathering().
#ifndef GANGWAY_CORE_GATHER_H
#define GANGWAY_CORE_GATHER_H

#include "core/directive.h"

extern _Thread_local bool is_gathering;
// Takes over the clauses of a directive that has a queue and has not been entered.
void gather(const GwDirective *part);

#endif
