// The llvm dialect's hand-written syntax (syntax.c) and verifiers (verify.c).
#ifndef GANGWAY_DIALECT_LLVM_HOOKS_H
#define GANGWAY_DIALECT_LLVM_HOOKS_H

#include "dialect/func/signature.h"

extern const EnumDef llvm_linkages, llvm_visibilities, llvm_unnamed_addrs, llvm_tail_calls;
bool is_llvm_convention(const Attr *attr);

OpParser parse_llvm_func, parse_llvm_global, parse_llvm_call, parse_llvm_landingpad;
OpPrinter print_llvm_func, print_llvm_global, print_llvm_call, print_llvm_landingpad;
void parse_gep_indices(Parser *p, Slot *const *slots);
void print_gep_indices(Printer *p, Slot *const *slots);
const OpDef *llvm_intrinsic_syntax(const char *name);

OpParser infer_llvm_member, infer_llvm_element, infer_llvm_atomic;
typedef bool OpVerifier(const Op *op);
OpVerifier verify_llvm_func, verify_llvm_return, verify_llvm_call, verify_llvm_address,
    verify_llvm_constant, verify_llvm_cast, verify_llvm_member, verify_llvm_gep, verify_llvm_atomic;

// Of an llvm.func type.
Signature llvm_signature_of(const Type *type);

#endif
