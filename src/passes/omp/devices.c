// Which device a construct runs on.
#include "passes/omp/lowering.h"

#include "passes/launch/host.h"

enum { INITIAL_DEVICE = -1 };

Value *device_number(Builder *b, const Op *construct) {
  Value *device = op_value(construct, FIELD_device),
        *condition = op_value(construct, FIELD_if_expr);
  Value *number = device ? llvm_resize(b, device, I32) : llvm_i32(b, GW_OMP_DEFAULT_DEVICE);
  return condition ? llvm_select(b, condition, number, llvm_i32(b, INITIAL_DEVICE)) : number;
}

Selection select_device(Builder *b, const Op *construct) {
  Value *number = device_number(b, construct), *file = file_name_of(b, construct);
  Value *token = launch_call_aside(b, "__gw_omp_select", I32,
                                   VALUES(number, file, llvm_i32(b, construct->loc.line)));
  Value *offloads = llvm_and(b, token, llvm_i32(b, GW_OMP_OFFLOADS));
  return (Selection){token, llvm_icmp(b, NE, offloads, llvm_i32(b, 0))};
}

void restore_device(Builder *b, Selection selection) {
  launch_call_aside(b, "__gw_omp_restore", NULL, VALUES(selection.token));
}
