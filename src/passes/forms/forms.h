// The forms that the IR goes through, which docs/architecture.md describes. A form's verifier
// checks what the passes that take it assume, beyond the validity of each op.
#ifndef GANGWAY_PASSES_FORMS_FORMS_H
#define GANGWAY_PASSES_FORMS_FORMS_H

#include "ir/op.h"

typedef enum {
  ANY_FORM,
  ENTRY_FORM,
  COMPUTE_FORM,
  LOOP_FORM,
  SCHEDULED_FORM,
  KERNEL_FORM,
  LLVM_FORM,
} Form;

// Reports the first op that breaks the form.
bool verify_form(const Op *module, Form form);

#endif
