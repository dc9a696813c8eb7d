// An array element in `private` or `reduction` is a section of length one, and stands in for the
// whole array within the construct. That would lose the array's other elements, as in
// `reduction(+: a[i])` around `a[i] += a[j]`. There each access is judged by its address.
#include "frontend/c/raise/raise.h"

#include "analysis/affine.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "frontend/c/raise/address.h"
#include "frontend/directive/loop_bounds.h"

typedef enum { ACCESS_SAME, ACCESS_OTHER, ACCESS_UNKNOWN } Match;

typedef struct {
  Op *user;
  int operand;
  Value *address; // for the op of an inner clause, its element's
  Value *root;    // the array's own address there
  Match match;
} Access;
typedef VEC(Access) Accesses;

static Value *root_of(const RaisedVariable *variable, Value *pointer) {
  for (;;) {
    Value *base = split_address(pointer).base;
    if (!variable->is_pointee && lies_in_variable(variable, pointer))
      return variable->object;
    if (variable->is_pointee && defined_by(base, OP_LLVM_LOAD) &&
        same_address(op_operand(base->op, 0), variable->object))
      return base;
    if (!defined_by(base, OP_LLVM_GETELEMENTPTR))
      return NULL;
    pointer = op_operand(base->op, 0);
  }
}

// Whether the region stores to a variable that the value is computed from.
static bool may_vary(const Value *value, Ops ops) {
  const Op *op = value->op;
  if (op && op->code == OP_LLVM_LOAD)
    VEC_FOR_EACH (store, ops)
      if (store->code == OP_LLVM_STORE && same_address(op_operand(store, 1), op_operand(op, 0)))
        return true;
  for (int i = 0;
       op && (op->code == OP_LLVM_LOAD || op_has_trait(op, PURE)) && i < op->operands.count; i++)
    if (may_vary(op_operand(op, i), ops))
      return true;
  return false;
}

static Match match_of(const RaisedVariable *variable, Value *pointer) {
  Address element = split_address(variable->element), address = split_address(pointer);
  if (!same_value(element.base, address.base))
    return ACCESS_UNKNOWN;
  int64_t distance = address.offset - element.offset;
  return distance >= 0 && distance < llvm_size_of(variable->data.var_type) ? ACCESS_SAME
                                                                           : ACCESS_OTHER;
}

static bool is_idle(const Op *op) {
  bool is_pure = op->code == OP_LLVM_LOAD || op->code == OP_LLVM_GETELEMENTPTR;
  if (is_pure)
    FOR_EACH_USE (use, op_result(op, 0))
      if (!is_idle(use->user))
        return false;
  return is_pure;
}

static Accesses find_accesses(const Raiser *raiser, const Op *op, const RaisedVariable *variable) {
  Accesses accesses = {0};
  Ops ops = ops_preorder(op);
  bool is_fixed = !may_vary(variable->element, ops);
  VEC_FOR_EACH (user, ops) {
    if (user->code == OP_LLVM_GETELEMENTPTR || is_idle(user))
      continue;
    for (int i = 0; i < user->operands.count; i++) {
      Value *pointer = op_operand(user, i), *inner = map_get(&raiser->elements, user);
      Access access = {user, i, inner ? inner : pointer,
                       is_llvm_ptr(pointer->type) ? root_of(variable, pointer) : NULL,
                       ACCESS_UNKNOWN};
      if (access.root && is_fixed)
        access.match = match_of(variable, access.address);
      if (access.root)
        vec_push(&accesses, access);
    }
  }
  return accesses;
}

// A single address that is written can only be meant as the element.
static bool uses_one_element(Accesses accesses) {
  bool all_same = true, all_alike = true, writes = false;
  VEC_FOR_EACH (access, accesses) {
    all_same &= access.match == ACCESS_SAME;
    all_alike &=
        access.match == ACCESS_UNKNOWN && same_address(access.address, accesses.items[0].address);
    writes |= access.user->code != OP_LLVM_LOAD;
  }
  return all_same || (all_alike && writes);
}

static bool is_stored_to(Ops ops, Value *pointer) {
  VEC_FOR_EACH (op, ops)
    if (op->code == OP_LLVM_STORE && same_address(op_operand(op, 1), pointer))
      return true;
  return false;
}

static void stop_if_outside(Op *load, Value *root, AccBounds bounds, const char *name) {
  Value *base = NULL;
  Polynomial offset = polynomial_of_address(op_operand(load, 0), &base);
  if (base != root || offset.is_unknown)
    return;
  Builder b = builder_before(load);
  Value *place = llvm_binary(&b, OP_LLVM_SUB, build_polynomial(&b, offset, NULL),
                             llvm_mul(&b, bounds.lower, bounds.stride));
  Value *is_outside = llvm_icmp(&b, UGE, place, llvm_mul(&b, bounds.extent, bounds.stride));
  b = builder_in(scf_if(&b, is_outside, NO_TYPES), 0);
  Value *file = llvm_string(&b, load->loc.file ? load->loc.file : "");
  llvm_call(&b, "__assert_fail", NULL,
            VALUES(llvm_string(&b, format("the element is within the reduced '%s'", name)), file,
                   llvm_i32(&b, load->loc.line), llvm_string(&b, "reduction")));
}

// An element that is read but not updated is likely meant to be one of the array's others.
static void check_reads(const Op *op, const RaisedVariable *variable) {
  AccBounds bounds = acc_read_bounds(vec_last(&variable->data.bounds)->op);
  Ops ops = ops_preorder(op);
  VEC_FOR_EACH (load, ops) {
    bool is_read = load->code == OP_LLVM_LOAD && !is_idle(load);
    Value *root = is_read ? root_of(variable, op_operand(load, 0)) : NULL;
    if (root && !is_stored_to(ops, op_operand(load, 0)))
      stop_if_outside(load, root, bounds, variable->data.name);
  }
}

// The copy of a section stands in for the whole array too, and has no other elements.
static void check_section(const Site *site, const Op *op, const RaisedVariable *variable) {
  AccBounds bounds = acc_read_bounds(vec_last(&variable->data.bounds)->op);
  int64_t lower, extent, stride;
  if (!match_int(bounds.lower, &lower) || !match_int(bounds.extent, &extent) ||
      !match_int(bounds.stride, &stride))
    return;
  Ops ops = ops_preorder(op);
  VEC_FOR_EACH (user, ops) {
    Value *pointer = user->code == OP_LLVM_LOAD || user->code == OP_LLVM_STORE
                         ? op_operand(user, user->code == OP_LLVM_STORE)
                         : NULL;
    Value *root = pointer && !is_idle(user) ? root_of(variable, pointer) : NULL;
    if (!root || !same_value(split_address(pointer).base, split_address(root).base))
      continue;
    int64_t offset = split_address(pointer).offset - split_address(root).offset;
    if (offset < lower * stride || offset >= (lower + extent) * stride)
      diag_error(user->loc,
                 "this element is outside '%s', which is all that '%s' on line %u gives the "
                 "construct of that array",
                 variable->data.name, token_text(variable->clause->name),
                 site->directive->loc.line);
  }
}

void separate_element(Site *site, const Op *op, RaisedVariable *variable) {
  if (has_trait(variable->clause, PRIVATIZES) && !variable->element &&
      variable->written->subscripts.count)
    check_section(site, op, variable);
  if (variable->clause->kind == CLAUSE_REDUCTION && !variable->element && variable->object &&
      variable->written->subscripts.count == 1)
    check_reads(op, variable);
  if (!variable->element || !variable->object ||
      uses_one_element(find_accesses(site->raiser, op, variable)))
    return;
  VEC_FOR_EACH (dimension, variable->data.bounds)
    op_erase(dimension->op);
  variable->data.bounds.count = 0;
  variable->data.var = build_alias(&site->b, variable->element, variable->data.var_type);
  variable->is_beside_others = true;
}

// The region may have another copy of the array than the code around it, so offsets are compared.
static Value *copy_or_original(Builder *b, const RaisedVariable *variable, Access access,
                               Value *offset, Value *storage) {
  Value *pointer = op_operand(access.user, access.operand);
  Value *within =
      llvm_binary(b, OP_LLVM_SUB, pointer_distance(b, access.address, access.root), offset);
  Value *is_inside = llvm_icmp(b, ULT, within, llvm_i64(b, llvm_size_of(variable->data.var_type)));
  Value *from_copy = llvm_binary(b, OP_LLVM_SUB, pointer_distance(b, pointer, access.root), offset);
  return llvm_select(b, is_inside, llvm_element(b, I8, storage, from_copy), pointer);
}

static Value *in_copy(Builder *b, const RaisedVariable *variable, Access access, Value *storage) {
  Value *pointer = op_operand(access.user, access.operand);
  Value *address = llvm_offset(
      b, storage, split_address(access.address).offset - split_address(variable->element).offset);
  return pointer == access.address
             ? address
             : llvm_element(b, I8, address, pointer_distance(b, pointer, access.address));
}

// A reduction's copy means nothing to read, except on the way to updating it.
static bool may_use_copy_unseen(const RaisedVariable *variable, Accesses accesses) {
  VEC_FOR_EACH (access, accesses)
    if (access.match == ACCESS_UNKNOWN &&
        (access.user->code != OP_LLVM_LOAD || variable->clause->kind != CLAUSE_REDUCTION))
      return true;
  return false;
}

void rebind_element(Raiser *raiser, Op *op, const RaisedVariable *variable, Value *storage) {
  Accesses accesses = find_accesses(raiser, op, variable);
  Value *offset = NULL;
  if (may_use_copy_unseen(variable, accesses)) {
    Builder outside = builder_before(variable->data.var->op);
    offset = pointer_distance(&outside, variable->element, root_of(variable, variable->element));
  }
  VEC_FOR_EACH (access, accesses) {
    Builder b = builder_before(access.user);
    if (access.match == ACCESS_SAME)
      op_set_operand(access.user, access.operand, in_copy(&b, variable, access, storage));
    else if (access.match == ACCESS_UNKNOWN && offset)
      op_set_operand(access.user, access.operand,
                     copy_or_original(&b, variable, access, offset, storage));
  }
}
