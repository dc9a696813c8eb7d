#include "frontend/mlir/rest.h"

#include "dialect/llvm/types.h"
#include "ir/parse.h"

#include <llvm-c/BitWriter.h>

static const char REST[] = "gw.rest", INTERNAL_NAMES[] = "gw.internal_names";

static const Attr *dense_bytes(const char *bytes, size_t size) {
  Text text = {0};
  text_add(&text, "dense<\"0x");
  for (size_t i = 0; i < size; i++)
    text_format(&text, "%02X", (unsigned char)bytes[i]);
  text_format(&text, "\"> : tensor<%zuxi8>", size);
  return attr_from_text(text_string(&text));
}

void pack_rest(const Translation *translation) {
  if (!translation->rest)
    return;
  LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(translation->rest);
  size_t size = LLVMGetBufferSize(bitcode);
  Attrs names = {0};
  VEC_FOR_EACH (name, translation->internal_names)
    vec_push(&names, attr_string(name));
  Op *global = op_create(op_def(OP_LLVM_GLOBAL)->name, NO_LOC);
  op_add_region(global);
  op_set_attr(global, FIELD_sym_name, attr_string(REST));
  op_set_attr(global, FIELD_linkage, attr_opaque("#llvm.linkage<private>"));
  op_set_attr(global, FIELD_constant, attr_unit());
  op_set_attr(global, FIELD_global_type, attr_type(llvm_array_type(I8, (int64_t)size)));
  op_set_attr(global, FIELD_value, dense_bytes(LLVMGetBufferStart(bitcode), size));
  op_set_attr(global, INTERNAL_NAMES, attr_array(names));
  op_insert(global, op_body(translation->module, 0), NULL);
  LLVMDisposeMemoryBuffer(bitcode);
}

bool unpack_rest(Translation *translation, LLVMContextRef context) {
  Op *global = symbol_lookup(translation->module, REST);
  if (!global)
    return true;
  const Attr *names = op_attr(global, INTERNAL_NAMES);
  for (int i = 0; names && i < names->elements.count; i++)
    if (names->elements.items[i]->kind == ATTR_STRING)
      vec_push(&translation->internal_names, names->elements.items[i]->text);
  Attrs values = dense_integers(op_attr(global, FIELD_value));
  Text bitcode = {0};
  VEC_FOR_EACH (value, values)
    text_add_char(&bitcode, (char)value->integer);
  op_erase(global);
  translation->rest = parse_llvm(context, text_string(&bitcode), bitcode.length);
  return translation->rest != NULL;
}
