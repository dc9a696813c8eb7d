#include "passes/parallel/end_pointers.h"

#include "analysis/alias.h"
#include "dialect/gw/compute.h"
#include "dialect/launch/marks.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/acc/variables.h"
#include "passes/parallel/environment.h"

// ---- Where pointers come from

static Value *yielded(const Op *op, int region, int index) {
  return op_operand(op_body(op, region)->last, index);
}

// What a value that only passes a pointer on may have been given; nothing for any other value.
static void add_inputs(const Value *value, Values *inputs) {
  const Op *op = value->op ? value->op : value->block->region->op;
  int index = value->index;
  if (op->code == OP_LLVM_GETELEMENTPTR) {
    vec_push(inputs, op_operand(op, 0));
  } else if (op->code == OP_LLVM_SELECT || op->code == OP_SCF_IF) {
    for (int side = 0; side < 2; side++)
      vec_push(inputs, op->code == OP_SCF_IF ? yielded(op, side, index) : op_operand(op, 1 + side));
  } else if (op->code == OP_SCF_FOR) {
    index -= !value->op;
    vec_push(inputs, op_operand(op, op->operands.count - op->results.count + index));
    vec_push(inputs, yielded(op, 0, index));
  } else if (op->code == OP_SCF_WHILE && !value->op && value->block == op_body(op, 0)) {
    vec_push(inputs, op_operand(op, index));
    vec_push(inputs, yielded(op, 1, index));
  } else if (op->code == OP_SCF_WHILE) {
    vec_push(inputs, yielded(op, 0, 1 + index));
  }
}

static Values sources_of(Value *pointer) {
  Values work = {0}, sources = {0};
  Map seen = {0};
  vec_push(&work, pointer);
  while (work.count) {
    Value *value = vec_pop(&work);
    int before = work.count;
    if (!set_add(&seen, value))
      continue;
    add_inputs(value, &work);
    if (work.count == before && !defined_by(value, OP_LLVM_UNDEF))
      vec_push(&sources, value);
  }
  return sources;
}

// An icmp of two pointers, or the difference of their addresses.
typedef struct {
  Op *op;
  Value *pointers[2], *sources[2];
} Pair;
typedef VEC(Pair) Pairs;

static bool read_side(Pair *pair, int side) {
  Value *pointer = op_operand(pair->op, side);
  if (defined_by(pointer, OP_LLVM_PTRTOINT) && pointer->type == I64)
    pointer = op_operand(pointer->op, 0);
  Values sources = pointer->type == PTR ? sources_of(pointer) : NO_VALUES;
  pair->pointers[side] = pointer;
  pair->sources[side] = sources.count == 1 ? sources.items[0] : NULL;
  return pair->sources[side] != NULL;
}

static Pairs find_pairs(const Op *region) {
  Pairs pairs = {0};
  Ops ops = ops_preorder(region);
  VEC_FOR_EACH (op, ops) {
    Pair pair = {.op = op};
    if ((op->code == OP_LLVM_ICMP || op->code == OP_LLVM_SUB) && read_side(&pair, 0) &&
        read_side(&pair, 1) && pair.sources[0] != pair.sources[1])
      vec_push(&pairs, pair);
  }
  return pairs;
}

// ---- Pointers passed by value

// The host's pointer that a region's argument is the device's twin of, or NULL.
static Value *host_twin_of(const Value *arg) {
  const Value *device = compute_operand_of(arg);
  if (device && defined_by(device, OP_LAUNCH_DEVICE_POINTER))
    return op_operand(device->op, 0);
  const Op *clause = device ? clause_behind(arg) : NULL;
  return clause && clause->code != OP_ACC_FIRSTPRIVATE_MAP && clause->code != OP_ACC_DEVICEPTR
             ? acc_var(clause)
             : NULL;
}

static Value *address_of(Builder *b, Value *pointer) {
  return llvm_cast(b, OP_LLVM_PTRTOINT, pointer, I64);
}

static Value *host_address(Op *region, const Pair *pair, int side) {
  Builder host = builder_before(region), b = builder_before(pair->op);
  Value *arg = pair->sources[side], *start = address_of(&host, host_twin_of(arg));
  Value *base = NULL;
  Polynomial offset = polynomial_of_address(pair->pointers[side], &base);
  if (base == arg && !offset.is_unknown)
    return llvm_add(&b, compute_pass_in(region, start), build_polynomial(&b, offset, NULL));
  Value *shift = llvm_binary(&host, OP_LLVM_SUB, address_of(&host, compute_operand_of(arg)), start);
  return llvm_binary(&b, OP_LLVM_SUB, address_of(&b, pair->pointers[side]),
                     compute_pass_in(region, shift));
}

// The region's argument that the pointer comes from when the loop's test is first made, or NULL.
static Value *first_source(const Op *loop, Value *pointer) {
  Value *base = pointer_base(pointer);
  Values sources = sources_of(
      base->block == op_body(loop, 0) && !base->op ? op_operand(loop, base->index) : base);
  return sources.count == 1 && host_twin_of(sources.items[0]) ? sources.items[0] : NULL;
}

// A search moves either end of its range to the middle, so both ends must be one copy's. They are
// in one array if the loop starts by putting them in order.
static bool join_ends(Op *region, const Op *test) {
  const Op *loop = op_parent(test);
  if (loop->code != OP_SCF_WHILE || test->block != op_body(loop, 0) ||
      op_operand(test, 0)->type != PTR || op_int_attr(test, FIELD_predicate, EQ) <= NE ||
      sources_of(op_operand(test, 0)).count + sources_of(op_operand(test, 1)).count <= 2)
    return false;
  Value *start = first_source(loop, op_operand(test, 0));
  Value *end = first_source(loop, op_operand(test, 1));
  if (!start || !end || start == end)
    return false;
  IntPredicate order = (IntPredicate)op_int_attr(test, FIELD_predicate, EQ);
  if (!clause_behind(start) && (clause_behind(end) || order == UGT || order == UGE)) {
    Value *other = start;
    start = end;
    end = other;
  }
  Builder host = builder_before(region), b = builder_at_start(op_body(region, 0), region->loc);
  Value *first = address_of(&host, host_twin_of(start));
  Value *bytes = llvm_sub(&host, address_of(&host, host_twin_of(end)), first);
  value_replace(end, llvm_element(&b, I8, start, compute_pass_in(region, bytes)));
  return true;
}

bool compare_host_addresses(Op *region) {
  bool changed = false;
  Ops tests = ops_with_code(region, OP_LLVM_ICMP);
  VEC_FOR_EACH (test, tests)
    changed |= join_ends(region, test);
  Pairs pairs = find_pairs(region);
  VEC_FOR_EACH (pair, pairs) {
    if (!host_twin_of(pair.sources[0]) || !host_twin_of(pair.sources[1]))
      continue;
    for (int side = 0; side < 2; side++)
      op_set_operand(pair.op, side, host_address(region, &pair, side));
    changed = true;
  }
  return changed;
}

// ---- Pointers in structs

typedef struct {
  Op *attach;
  const Op *parent;
  int64_t offset;
} Member;

static Op *implicit_attach_at(const Op *region, Value *parent, int64_t offset) {
  int64_t parent_offset = 0;
  const Value *root = constant_root(parent, &parent_offset);
  Values clauses = op_group(op_parent(region), FIELD_dataClauseOperands);
  VEC_FOR_EACH (clause, clauses) {
    int64_t own = 0;
    if (defined_by(clause, OP_ACC_ATTACH) && acc_is_implicit(clause->op) &&
        constant_root(acc_var(clause->op), &own) == root && own == parent_offset + offset)
      return clause->op;
  }
  return NULL;
}

static Member member_of(const Op *region, const Value *source) {
  Member member = {0};
  if (loaded_from(source))
    member.parent = clause_behind(strip_constant_offsets(loaded_from(source), &member.offset));
  if (member.parent)
    member.attach = implicit_attach_at(region, acc_var(member.parent), member.offset);
  return member;
}

static Map followed_members(Op *region) {
  Map followed = {0};
  MemoryAccesses accesses = memory_accesses(region);
  VEC_FOR_EACH (access, accesses) {
    Values sources = access.address ? sources_of(access.address) : NO_VALUES;
    VEC_FOR_EACH (source, sources)
      if (member_of(region, source).attach)
        set_add(&followed, member_of(region, source).attach);
  }
  return followed;
}

// C counts elements only between pointers into one array.
static bool counts_elements(const Op *op) {
  FOR_EACH_USE (use, op_result(op, 0))
    if (op->code == OP_LLVM_SUB && op_attr(use->user, FIELD_isExact))
      return true;
  return false;
}

// Which of the two is the end; -1 if they may lead to different arrays.
static int end_side(const Pair *pair, const Member *members, const Map *followed) {
  bool first = set_has(followed, members[0].attach), second = set_has(followed, members[1].attach);
  if (first != second)
    return first;
  if (first && !counts_elements(pair->op))
    return -1;
  return pair->op->code == OP_LLVM_ICMP && members[1].offset > members[0].offset;
}

static void attach_end(const Op *region, Member end, Member start) {
  while (op_attr(start.attach, GW_END_OF)) {
    start.offset += op_int_attr(start.attach, GW_END_OF, 0);
    start.attach = implicit_attach_at(region, acc_var(start.parent), start.offset);
  }
  if (start.attach != end.attach && !op_attr(end.attach, GW_END_OF))
    op_set_attr(end.attach, GW_END_OF, attr_int(I64, start.offset - end.offset));
}

void attach_ends_with_starts(Op *region) {
  Pairs pairs = find_pairs(region);
  Map followed = pairs.count ? followed_members(region) : (Map){0};
  VEC_FOR_EACH (pair, pairs) {
    Member members[] = {member_of(region, pair.sources[0]), member_of(region, pair.sources[1])};
    if (!members[0].attach || !members[1].attach || members[0].parent != members[1].parent)
      continue;
    int end = end_side(&pair, members, &followed);
    if (end >= 0)
      attach_end(region, members[end], members[!end]);
  }
}
