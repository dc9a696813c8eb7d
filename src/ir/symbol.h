// Keeps a region's symbol index current. Only ir/op.c needs this; lookups are in ir/op.h.
#ifndef GANGWAY_IR_SYMBOL_H
#define GANGWAY_IR_SYMBOL_H

#include "ir/op.h"

void symbol_note_added(Op *op);
void symbol_note_removed(Op *op);

#endif
