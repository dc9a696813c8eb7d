// The op reference, docs/ops.md, made from the dialects' tables.
#ifndef GANGWAY_DIALECT_REFERENCE_H
#define GANGWAY_DIALECT_REFERENCE_H

#include <stdio.h>

void print_op_reference(FILE *stream);

#endif
