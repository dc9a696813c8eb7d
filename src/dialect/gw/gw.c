#include "dialect/gw/gw.h"

bool is_for_target(const Op *op, const char *target) {
  while (op && !op_attr(op, GW_TARGET))
    op = op_parent(op);
  return op && equals(op_text_attr(op, GW_TARGET), target);
}
