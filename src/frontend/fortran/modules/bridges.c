// Calls into gfortran's code. The compilers agree on all that a twin declares, but for the names of
// module procedures and the descriptors of arrays.
#include "frontend/fortran/fir/fir.h"
#include "frontend/fortran/modules/modules.h"

#include <string.h>

// gfortran's descriptor, in words. A dimension is a stride in elements and two bounds.
enum { BASE, OFFSET, ELEMENT_BYTES, RANK_AND_TYPE, SPAN, DIMENSIONS, DIMENSION_WORDS = 3 };
enum { RANK_SHIFT = 32, TYPE_SHIFT = 40 };

static int64_t type_code(const FirType *type) {
  static const int codes[] = {[FIR_INTEGER] = 1, [FIR_LOGICAL] = 2,   [FIR_REAL] = 3,
                              [FIR_COMPLEX] = 4, [FIR_CHARACTER] = 6, [FIR_RECORD] = 5,
                              [FIR_OTHER] = 11};
  return codes[type->kind];
}

static Value *word(Builder *b, Value *descriptor, int index) {
  return llvm_offset(b, descriptor, 8L * index);
}

static void describe_dimension(Builder *b, Value *descriptor, Value *box, int k) {
  Op *dims = fir_box_dims(b, box, k);
  Value *one = llvm_i64(b, 1), *bytes = fir_convert(b, op_result(dims, 2), I64);
  Value *size = llvm_max(b, llvm_load(b, I64, word(b, descriptor, ELEMENT_BYTES)), one);
  Value *stride = llvm_binary(b, OP_LLVM_SDIV, bytes, size), *offset = word(b, descriptor, OFFSET);
  Builder odd = fir_when(b, llvm_icmp(b, NE, llvm_mul(b, stride, size), bytes));
  fir_fail(&odd, "gfortran's code cannot take this section, whose stride is not whole elements");
  int at = DIMENSIONS + DIMENSION_WORDS * k;
  llvm_store(b, stride, word(b, descriptor, at));
  llvm_store(b, one, word(b, descriptor, at + 1));
  llvm_store(b, fir_convert(b, op_result(dims, 1), I64), word(b, descriptor, at + 2));
  llvm_store(b, llvm_sub(b, llvm_load(b, I64, offset), stride), offset);
}

static void describe(Builder *b, Value *descriptor, Value *box) {
  const FirType *type = fir_type_of(box);
  Value *base = fir_build(b, "fir.box_addr", VALUES(box), fir_wrap("ref", fir_unwrap(box->type)));
  Value *size = fir_build(b, "fir.box_elesize", VALUES(box), I64);
  Value *rank = fir_build(b, "fir.box_rank", VALUES(box), I64);
  llvm_store(b, fir_convert(b, base, PTR), word(b, descriptor, BASE));
  llvm_store(b, llvm_i64(b, 0), word(b, descriptor, OFFSET));
  llvm_store(b, size, word(b, descriptor, ELEMENT_BYTES));
  llvm_store(b,
             llvm_add(b, llvm_mul(b, rank, llvm_i64(b, 1L << RANK_SHIFT)),
                      llvm_i64(b, type_code(fir_element(type)) << TYPE_SHIFT)),
             word(b, descriptor, RANK_AND_TYPE));
  llvm_store(b, size, word(b, descriptor, SPAN));
  for (int k = 0; k < (fir_rank(type) ? fir_rank(type) : MAX_RANK); k++) {
    Builder inside = fir_when(b, llvm_icmp(b, SGT, rank, llvm_i64(b, k)));
    describe_dimension(&inside, descriptor, box, k);
  }
}

// An array of strings also has a hidden length, as a string does.
static Value *convert_argument(Builder *b, Value *argument) {
  const FirType *type = fir_type_of(argument), *element = fir_element(type);
  if (type->kind != FIR_BOX)
    return argument;
  Value *descriptor = llvm_alloca(b, I64, llvm_i64(b, DIMENSIONS + DIMENSION_WORDS * MAX_RANK));
  Value *is_present = fir_build(b, "fir.is_present", VALUES(argument), I1);
  llvm_store(b, llvm_i64(b, 0), word(b, descriptor, ELEMENT_BYTES));
  Builder inside = fir_when(b, is_present);
  describe(&inside, descriptor, argument);
  Value *address = llvm_select(b, is_present, descriptor, llvm_zero(b, PTR));
  if (element->kind != FIR_CHARACTER)
    return fir_convert(b, address, fir_wrap("ref", I8));
  Value *length =
      llvm_binary(b, OP_LLVM_SDIV, llvm_load(b, I64, word(b, descriptor, ELEMENT_BYTES)),
                  llvm_i64(b, element->character_bytes));
  return fir_build(b, "fir.emboxchar",
                   VALUES(fir_convert(b, address, type_opaque("!fir.ref<!fir.char<1,?>>")), length),
                   type_opaque("!fir.boxchar<1>"));
}

static void define_bridge(Op *function, const char *link_name, Loc loc) {
  const Type *type = op_type_attr(function, FIELD_function_type);
  Builder b = builder_at_end(region_add_block(op_region(function, 0)), loc);
  Values arguments = {0};
  Types inputs = function_inputs(type), results = function_results(type);
  VEC_FOR_EACH (input, inputs)
    vec_push(&arguments, convert_argument(&b, block_add_arg(b.block, input)));
  Value *result = fir_call(&b, link_name, results.count ? results.items[0] : NULL, arguments);
  op_set_attr(symbol_lookup(op_root(function), link_name), FIELD_fir_runtime, NULL);
  build(&b, OP_FUNC_RETURN, result ? VALUES(result) : NO_VALUES, NO_TYPES);
  op_set_attr(function, FIELD_llvm_linkage, attr_opaque("#llvm.linkage<internal>"));
}

void bridge_calls(Op *module, const Modules *modules, const char *path) {
  FOR_EACH_OP (function, op_body(module, 0)) {
    const char *link_name =
        function->code == OP_FUNC_FUNC && !op_body(function, 0)
            ? map_get(&modules->link_names, op_text_attr(function, FIELD_sym_name))
            : NULL;
    if (link_name)
      define_bridge(function, link_name, (Loc){.file = intern(path), .line = 1});
  }
}

bool calls_gfortran(const char *hlfir, const Modules *modules) {
  for (const char *at = hlfir; modules->link_names.count && (at = strstr(at, "\"_QM")); at++)
    if (map_get(&modules->link_names, intern_bytes(at + 1, strcspn(at + 1, "\""))))
      return true;
  return false;
}
