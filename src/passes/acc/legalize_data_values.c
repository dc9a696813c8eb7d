// openacc-legalize-data-values. A front end lets a region go on using the host's variable; after
// this pass it uses the result of the clause that names the variable. A private copy comes before
// a device copy.
#include "passes/acc/legalize.h"

#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "ir/dominance.h"
#include "passes/acc/rewrite.h"
#include "passes/acc/variables.h"

// The bytes of a struct variable that a clause's member takes.
typedef struct {
  const void *variable; // NULL if the clause names no member
  int64_t offset;       // of the clause's address
  int64_t begin, end;
  Value *result;
} Member;
typedef VEC(Member) Members;

static Member member_of(const Op *clause) {
  Member member = {.result = op_result(clause, 0)};
  Variable variable = variable_at(constant_root(acc_var(clause), &member.offset));
  const Type *type = variable.type, *named = op_type_attr(clause, FIELD_varType);
  if (!type || variable.count || !is_llvm_struct(type) || type == named)
    return member;
  while (is_llvm_struct(type) && type != named && llvm_member_count(type) > 0) {
    int64_t field = llvm_member_count(type) - 1;
    while (field > 0 && member.begin + llvm_member_offset(type, field) > member.offset)
      field--;
    member.begin += llvm_member_offset(type, field);
    type = llvm_member_type(type, field);
  }
  // A clause may spell the whole struct with another type.
  if (llvm_size_of(named) < llvm_size_of(variable.type))
    member.variable = address_key(variable.address);
  int64_t size =
      llvm_size_of(type) > llvm_size_of(named) ? llvm_size_of(type) : llvm_size_of(named);
  member.end = member.begin + size;
  return member;
}

bool is_member_clause(const Op *clause) {
  return member_of(clause).variable != NULL;
}

// The first member has the address of the struct, so there the user must show which it means.
static bool reaches_one_member(const Op *user, int operand) {
  if (user->code == OP_LLVM_GETELEMENTPTR)
    return !is_llvm_struct(op_type_attr(user, FIELD_elem_type));
  return user->code == OP_LLVM_LOAD || (user->code == OP_LLVM_STORE && operand == 1) ||
         (acc_is_op(user) && !acc_is_data_entry(user)) ||
         (acc_is_data_entry(user) && is_member_clause(user));
}

static void use_member(Op *user, int operand, Members members) {
  int64_t offset, own = 0;
  Value *address = op_operand(user, operand), *root = constant_root(address, &offset);
  if (user->code == OP_LLVM_GETELEMENTPTR && add_constant_offset(user, &own))
    return;
  if (address == root && !reaches_one_member(user, operand))
    return;
  VEC_FOR_EACH (member, members)
    if (member.variable == address_key(root) && offset >= member.begin && offset < member.end) {
      Builder b = builder_before(user);
      op_set_operand(user, operand, llvm_offset(&b, member.result, offset - member.offset));
      erase_if_dead(address);
      return;
    }
}

static void use_members(const Op *construct, Members members) {
  Ops ops = members.count ? ops_preorder(construct) : (Ops){0};
  VEC_FOR_EACH (op, ops)
    for (int i = 0; op->block && i < op->operands.count; i++)
      if (is_llvm_ptr(op_operand(op, i)->type))
        use_member(op, i, members);
}

// A store among `ops` to anything that the value is loaded from, or NULL.
static const Op *find_change(Ops ops, const Value *value) {
  const Op *source = value->op;
  if (!source || variable_at(op_result(source, 0)).type ||
      !(source->code == OP_LLVM_LOAD || op_has_trait(source, PURE)))
    return NULL;
  VEC_FOR_EACH (op, ops)
    if (source->code == OP_LLVM_LOAD && op->code == OP_LLVM_STORE &&
        is_same_expression(op_operand(op, 1), op_operand(source, 0)))
      return op;
  VEC_FOR_EACH (use, source->operands) {
    const Op *change = find_change(ops, use.value);
    if (change)
      return change;
  }
  return NULL;
}

// For a clause on a section of a pointer, such as `p[0:n]` or `s->rows[k][0:n]`. In a compute
// construct a pointer variable gets the section as its first value, from gw-pass-by-value.
static void use_section(const Op *construct, const Op *clause) {
  Value *pointer = loaded_from(acc_var(clause));
  if (!pointer || (acc_is_compute(construct) && !op_attr(clause, FIELD_recipe) &&
                   variable_at(pointer).type && is_llvm_ptr(variable_at(pointer).type)))
    return;
  Ops ops = ops_preorder(construct);
  const Op *change = find_change(ops, acc_var(clause));
  if (change && !acc_is_compute(construct))
    diag_error(change->loc, "this changes what '%s' names, in the region of its clause",
               name_of(op_result(clause, 0)) ? name_of(op_result(clause, 0)) : "a section");
  VEC_FOR_EACH (op, ops)
    if (!change && op->block && op->code == OP_LLVM_LOAD &&
        is_same_expression(op_result(op, 0), acc_var(clause))) {
      value_replace(op_result(op, 0), op_result(clause, 0));
      erase_with_operands(op);
    }
}

static void use_variables(const Op *construct, const Map *results) {
  Ops ops = results->count ? ops_preorder(construct) : (Ops){0};
  VEC_FOR_EACH (op, ops)
    for (int i = 0; i < op->operands.count; i++) {
      Value *result = map_get(results, address_key(op_operand(op, i)));
      if (result)
        op_set_operand(op, i, result);
    }
}

static void use_clauses(Op *construct, Ops clauses) {
  Map results = {0};
  Members members = {0};
  VEC_FOR_EACH (clause, clauses) {
    bool is_llvm = is_llvm_code(clause) && is_llvm_ptr(acc_var(clause)->type);
    Member member = is_llvm ? member_of(clause) : (Member){0};
    if (is_llvm && clause->code == OP_ACC_ATTACH)
      continue;
    if (member.variable)
      vec_push(&members, member);
    else if (!map_get(&results, address_key(acc_var(clause))))
      map_put(&results, address_key(acc_var(clause)), op_result(clause, 0));
    if (is_llvm && !op_attr(clause, GW_DESCRIPTOR_BYTES))
      use_section(construct, clause);
  }
  use_members(construct, members);
  use_variables(construct, &results);
}

void use_clause_results(Op *construct) {
  use_clauses(construct, private_clauses(construct));
  use_clauses(construct, data_clauses(construct));
}

static Map replacements(const Op *construct, bool to_device) {
  Map mapping = {0};
  Ops clauses = all_clauses(construct);
  VEC_FOR_EACH (clause, clauses) {
    Value *from = to_device ? acc_var(clause) : op_result(clause, 0);
    if (!map_get(&mapping, from))
      map_put(&mapping, from, to_device ? op_result(clause, 0) : acc_var(clause));
  }
  return mapping;
}

bool is_declared_at(const Op *enter, const Op *construct, Dominance *dominance) {
  FOR_EACH_USE (use, op_result(enter, 0)) {
    const Op *sibling = op_ancestor_in(construct, use->user->block);
    if (sibling && op_comes_before(use->user, sibling))
      return false;
  }
  return value_dominates(dominance, op_result(enter, 0), construct);
}

// A data construct's body is host code, so only the compute constructs in it change.
static void legalize_under(Op *data, bool to_device) {
  bool is_enter = data->code == OP_ACC_DECLARE_ENTER;
  Map mapping = replacements(data, to_device);
  Dominance dominance = {0};
  Ops constructs = ops_where(is_enter ? op_parent(data) : data, acc_is_compute);
  VEC_FOR_EACH (construct, constructs)
    if (!is_enter || is_declared_at(data, construct, &dominance))
      remap_inside(construct, &mapping);
}

void pass_openacc_legalize_data_values(Op *root, const PassOptions *options) {
  bool to_device = option_bool(options, "host-to-device");
  bool includes_data = option_bool(options, "apply-to-acc-data-construct");
  Ops ops = ops_postorder(root);
  VEC_FOR_EACH (op, ops) {
    if (op->code == OP_ACC_DATA || op->code == OP_ACC_DECLARE || op->code == OP_ACC_DECLARE_ENTER) {
      if (includes_data)
        legalize_under(op, to_device);
    } else if (acc_is_compute(op) || op->code == OP_ACC_LOOP ||
               (op->code == OP_ACC_HOST_DATA && (includes_data || is_llvm_code(op)))) {
      Map mapping = replacements(op, false);
      if (to_device)
        use_clause_results(op);
      else
        remap_inside(op, &mapping);
    }
  }
}
