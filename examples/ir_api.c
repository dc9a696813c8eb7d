// Uses the IR library: gives every acc.parallel a vector length, lowers it and prints the result.
//
//   cc ir_api.c -lgangway-ir && ./a.out
#include <gangway-ir.h>
#include <stdio.h>
#include <string.h>

static const char source[] = "func.func @clear(%x: memref<f32>) {\n"
                             "  acc.parallel {\n"
                             "    %zero = arith.constant 0.0 : f32\n"
                             "    memref.store %zero, %x[] : memref<f32>\n"
                             "    acc.yield\n"
                             "  }\n"
                             "  return\n"
                             "}\n";

static bool add_vector_length(GwirOp *op, void *length) {
  if (strcmp(gwir_op_name(op), "acc.parallel") != 0 || gwir_op_group_operand(op, "vectorLength", 0))
    return true;
  GwirOp *constant = gwir_op_create("arith.constant", gwir_op_block(op), op);
  return gwir_op_set_attr(constant, "value", length) &&
         gwir_op_add_operand(op, "vectorLength", gwir_op_add_result(constant, "i32")) &&
         gwir_op_set_attr(op, "vectorLengthDeviceType", "[#acc.device_type<none>]");
}

int main(void) {
  GwirOp *module = gwir_parse(source, "clear.mlir");
  if (!module)
    return 1;
  gwir_walk(module, add_vector_length, "128 : i32");
  if (!gwir_run_passes(module, "func.func(acc-compute-lowering, canonicalize)"))
    return 1;
  const char *text = gwir_print(module, 0);
  if (!text)
    return 1;
  fputs(text, stdout);
  gwir_reset();
  return 0;
}
