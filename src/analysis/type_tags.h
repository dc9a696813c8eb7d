// The language's type-based aliasing rules, as Clang and Flang record them in `tbaa` tags.
#ifndef GANGWAY_ANALYSIS_TYPE_TAGS_H
#define GANGWAY_ANALYSIS_TYPE_TAGS_H

#include "ir/op.h"

bool type_tags_may_alias(const Op *a, const Op *b);
// Whether Flang tagged the access, which so follows Fortran's rules for subscripts.
bool has_fortran_tag(const Op *op);

#endif
