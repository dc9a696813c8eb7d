// convert-scf-to-cf. Each scf op's block is split around it, and its regions are spliced in between
// with branches: llvm ones in an llvm.func, cf ones elsewhere. An op's stack variables must not
// pile up when it runs in a loop, so fixed ones move to the entry block and the others are freed.
#include "dialect/branch.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/convert/convert.h"
#include "passes/pass.h"

typedef struct {
  Op *op;
  Block *head; // ends where the op stood
  Block *tail; // what followed it; its arguments are the op's results
  bool is_llvm;
} Site;

static bool is_scf(const Op *op) {
  return op->regions.count && op->code != OP_SCF_REDUCE && op->code != OP_UNKNOWN &&
         starts_with(op->name, "scf.");
}

static Site open_site(Op *op) {
  Site site = {op, op->block, block_split(op), op_enclosing(op, OP_LLVM_FUNC) != NULL};
  VEC_FOR_EACH (result, op->results)
    value_replace(result, block_add_arg(site.tail, result->type));
  return site;
}

static Op *jump(const Site *site, Builder b, Block *target, Values args) {
  return build_br(&b, site->is_llvm ? OP_LLVM_BR : OP_CF_BR, target, args);
}

static void branch(const Site *site, Builder b, Value *condition, Block *if_true, Values true_args,
                   Block *if_false, Values false_args) {
  build_cond_br(&b, site->is_llvm ? OP_LLVM_COND_BR : OP_CF_COND_BR, condition, if_true, true_args,
                if_false, false_args);
}

static Builder at_head(const Site *site) {
  return builder_at_end(site->head, site->op->loc);
}

// Returns the region's entry; an empty region goes straight to `next`.
static Block *splice(const Site *site, int index, Block *next) {
  Region *region = op_region(site->op, index);
  Block *entry = region->first;
  FOR_EACH_BLOCK (block, region)
    if (next && block->last->code == OP_SCF_YIELD) {
      Op *yield = block->last;
      jump(site, builder_before(yield), next, op_operands(yield));
      op_erase(yield);
    }
  region_move_blocks(region, site->tail->region, site->tail);
  return entry ? entry : next;
}

static Value *compare(const Site *site, Builder *b, IntPredicate predicate, Value *lhs,
                      Value *rhs) {
  Op *op = build(b, site->is_llvm ? OP_LLVM_ICMP : OP_ARITH_CMPI, VALUES(lhs, rhs), TYPES(I1));
  op_set_attr(op, FIELD_predicate, attr_int(I64, predicate));
  return op_result(op, 0);
}

static void annotate(Op *latch, const Op *loop) {
  const Attr *annotation = op_attr(loop, FIELD_loop_annotation);
  op_set_attr(latch, FIELD_loop_annotation,
              annotation ? annotation : op_attr(loop, FIELD_llvm_loop_annotation));
}

static Values with_first(Value *first, Values all, int skipped) {
  Values values = {0};
  if (first)
    vec_push(&values, first);
  for (int i = skipped; i < all.count; i++)
    vec_push(&values, all.items[i]);
  return values;
}

static void lower_for(const Site *site) {
  Op *loop = site->op, *yield = op_region(loop, 0)->last->last;
  bool is_unsigned = op_attr(loop, FIELD_unsignedCmp) != NULL;
  Block *header = splice(site, 0, NULL), *body = block_split(header->first);
  Value *index = block_arg(header, 0), *step = op_operand(loop, FOR_STEP);
  Builder b = builder_before(yield);
  b.loc = loop->loc;
  Value *next =
      !site->is_llvm
          ? op_result(build(&b, OP_ARITH_ADDI, VALUES(index, step), TYPES(index->type)), 0)
      : is_unsigned ? llvm_binary(&b, OP_LLVM_ADD, index, step)
                    : llvm_add(&b, index, step);
  annotate(jump(site, b, header, with_first(next, op_operands(yield), 0)), loop);
  op_erase(yield);
  jump(site, at_head(site), header,
       with_first(op_operand(loop, FOR_LOWER), op_operands(loop), FOR_INITS));
  b = builder_at_end(header, loop->loc);
  Value *runs = compare(site, &b, is_unsigned ? ULT : SLT, index, op_operand(loop, FOR_UPPER));
  branch(site, b, runs, body, NO_VALUES, site->tail, with_first(NULL, header->args, 1));
}

static void lower_while(const Site *site) {
  Op *condition = op_region(site->op, 0)->last->last;
  Block *before = splice(site, 0, NULL), *last = op_region(site->op, 1)->last;
  Block *after = splice(site, 1, before);
  annotate(last->last, site->op);
  jump(site, at_head(site), before, op_operands(site->op));
  Values args = with_first(NULL, op_operands(condition), 1);
  branch(site, builder_before(condition), op_operand(condition, 0), after, args, site->tail, args);
  op_erase(condition);
}

static void lower_if(const Site *site) {
  Block *if_true = splice(site, 0, site->tail), *if_false = splice(site, 1, site->tail);
  branch(site, at_head(site), op_operand(site->op, 0), if_true, NO_VALUES, if_false, NO_VALUES);
}

static void lower_switch(const Site *site) {
  Value *selector = op_operand(site->op, 0);
  if (site->is_llvm && defined_by(selector, OP_BUILTIN_UNREALIZED_CONVERSION_CAST))
    selector = op_operand(selector->op, 0);
  Builder b = at_head(site);
  for (int i = 1; i < site->op->regions.count; i++) {
    Op *label = build(&b, site->is_llvm ? OP_LLVM_CONSTANT : OP_ARITH_CONSTANT, NO_VALUES,
                      TYPES(selector->type));
    int64_t value = op_attr(site->op, FIELD_cases)->elements.items[i - 1]->integer;
    op_set_attr(label, FIELD_value, attr_int(selector->type, value));
    Value *matches = compare(site, &b, EQ, selector, op_result(label, 0));
    Block *taken = splice(site, i, site->tail), *next = block_create();
    block_insert(next, site->tail->region, site->tail);
    branch(site, b, matches, taken, NO_VALUES, next, NO_VALUES);
    b = builder_at_end(next, b.loc);
  }
  jump(site, b, splice(site, 0, site->tail), NO_VALUES);
}

static void lower(Op *op) {
  Site site = open_site(op);
  if (op->code == OP_SCF_FOR)
    lower_for(&site);
  else if (op->code == OP_SCF_WHILE)
    lower_while(&site);
  else if (op->code == OP_SCF_IF)
    lower_if(&site);
  else if (op->code == OP_SCF_INDEX_SWITCH)
    lower_switch(&site);
  else
    jump(&site, at_head(&site), splice(&site, 0, site.tail), NO_VALUES);
  Op *cast = op->operands.count
                 ? defined_by(op_operand(op, 0), OP_BUILTIN_UNREALIZED_CONVERSION_CAST)
                 : NULL;
  op_erase(op);
  if (cast && !op_result(cast, 0)->uses)
    op_erase(cast);
}

// ---- Stack variables

static void hoist(Op *alloca, int64_t count) {
  const Op *frame = op_parent(alloca);
  while (is_scf(frame) || frame->code == OP_OMP_LOOP_NEST || frame->code == OP_OMP_WSLOOP ||
         frame->code == OP_OMP_SIMD)
    frame = op_parent(frame);
  if (alloca->block == op_body(frame, 0))
    return;
  Builder b = builder_at_start(op_body(frame, 0), alloca->loc);
  op_set_operand(alloca, 0, llvm_int(&b, op_operand(alloca, 0)->type, count));
  op_insert(alloca, b.block, b.before);
}

static void free_at_end(Op *alloca, Map *freed) {
  Block *block = alloca->block;
  while (block->region->op->code == OP_SCF_EXECUTE_REGION)
    block = block->region->op->block;
  const Op *owner = block->region->op;
  // A branch with results may yield the address.
  if (!is_scf(owner) || (owner->code == OP_SCF_IF && owner->results.count) ||
      !set_add(freed, block))
    return;
  Builder b = builder_at_start(block, alloca->loc);
  Op *save = build_named(&b, "llvm.intr.stacksave", NO_VALUES, TYPES(PTR));
  b = builder_before(block->last);
  build_named(&b, "llvm.intr.stackrestore", save->results, NO_TYPES);
}

static void place_allocas(const Op *root) {
  Map freed = {0};
  Ops allocas = ops_with_code(root, OP_LLVM_ALLOCA);
  VEC_FOR_EACH (alloca, allocas) {
    int64_t count;
    if (!match_int(op_operand(alloca, 0), &count))
      free_at_end(alloca, &freed);
    else if (is_scf(op_parent(alloca)) || op_attr(alloca, GW_NAME))
      hoist(alloca, count);
  }
}

void pass_convert_scf_to_cf(Op *root, const PassOptions *options) {
  (void)options;
  Ops loops = ops_with_code(root, OP_SCF_PARALLEL);
  VEC_FOR_EACH (loop, loops)
    expand_parallel_loop(loop);
  place_allocas(root);
  // From the end, so that each split moves few ops.
  Ops ops = ops_postorder(root);
  while (ops.count) {
    Op *op = vec_pop(&ops);
    if (is_scf(op))
      lower(op);
  }
}
