// Recovers DO loops from branches. Flang gives up a loop's structure
// if the body holds an EXIT, a DO WHILE, a SELECT CASE, a STOP or any other jump. What it
// writes in their place has one shape:
//
//   entry:   trips = (last - first + step) / step;  variable = first;  br header
//   header:  cond_br trips > 0, body, exit
//   latch:   trips -= 1;  variable += step;  br header
#include "dialect/acc/acc.h"
#include "frontend/fortran/passes/loops.h"
#include "frontend/fortran/passes/passes.h"
#include "support/files.h"

#include <string.h>

typedef struct {
  Block *entry, *header, *latch, *exit;
  Op *set_trips, *count_down;
  Control control;
  Value *variable;
  Blocks body;
  bool is_concurrent;
} DoLoop;

static bool match_control(DoLoop *loop) {
  const Op *divide = made_by(without_converts(op_operand(loop->set_trips, 0)), "arith.divsi");
  const Op *add = divide ? made_by(op_operand(divide, 0), "arith.addi") : NULL;
  const Op *subtract = add ? made_by(op_operand(add, 0), "arith.subi") : NULL;
  Op *set_variable = loop->entry->last->prev;
  if (!subtract || !is_op(set_variable, "fir.store") || set_variable == loop->set_trips)
    return false;
  loop->control = (Control){op_operand(subtract, 1), op_operand(subtract, 0), op_operand(add, 1)};
  loop->variable = op_operand(set_variable, 1);
  op_set_attr(set_variable, INDEX_STORE, attr_unit());
  return fir_unwrap(loop->variable->type) == loop->control.first->type;
}

static bool match_header(Block *header, DoLoop *loop) {
  const Op *branch = header->last, *load = header->first;
  if (!is_op(branch, "cf.cond_br") || !is_op(load, "fir.load") ||
      !made_by(op_operand(load, 0), "fir.alloca") || !made_by(op_operand(branch, 0), "arith.cmpi"))
    return false;
  *loop = (DoLoop){.header = header, .exit = branch->successors.items[1]};
  FOR_EACH_USE (use, op_operand(load, 0)) {
    Op *user = use->user;
    if (is_op(user, "fir.store") && made_by(op_operand(user, 0), "arith.subi"))
      loop->count_down = op_operand(op_operand(user, 0)->op, 0)->op;
    else if (is_op(user, "fir.store"))
      loop->set_trips = user;
  }
  if (!loop->set_trips || !loop->count_down)
    return false;
  loop->entry = loop->set_trips->block;
  loop->latch = loop->count_down->block;
  return match_control(loop);
}

// Whether the body is left only through the latch or by ending the program, and entered only from
// the header. `edges` counts each block's predecessors.
static bool find_body(DoLoop *loop, const Map *edges) {
  Map seen = {0};
  int inner_edges = 0, all_edges = 0;
  vec_push(&loop->body, loop->header->last->successors.items[0]);
  set_add(&seen, loop->body.items[0]);
  VEC_FOR_EACH (block, loop->body) {
    if (block == loop->exit || block == loop->entry ||
        (!block->last->successors.count && !is_op(block->last, "fir.unreachable")))
      return false;
    all_edges += *(int *)map_get(edges, block);
    VEC_FOR_EACH (next, block->last->successors) {
      inner_edges += next != loop->header;
      if (next != loop->header && set_add(&seen, next))
        vec_push(&loop->body, next);
    }
  }
  return all_edges == inner_edges + 1 && *(int *)map_get(edges, loop->exit) == 1;
}

// Nothing in the IR tells a DO CONCURRENT of this shape from a DO, so the source must.
static bool is_concurrent(SourceLines *lines, Loc loc) {
  Strings *list = loc.file ? map_get(&lines->of_file, loc.file) : NULL;
  if (!list && loc.file && file_exists(loc.file)) {
    map_put(&lines->of_file, loc.file, list = NEW(Strings));
    for (char *text = file_read(loc.file, NULL); text;)
      vec_push(list, strsep(&text, "\n"));
  }
  if (!list || loc.line < 1 || loc.line > (uint32_t)list->count)
    return false;
  const char *line = list->items[loc.line - 1], *word = strcasestr(line, "concurrent");
  if (!word || word > line + strcspn(line, "=!;"))
    return false;
  word += strlen("concurrent");
  return word[strspn(word, " \t")] == '(';
}

static void erase_from(Op *first) {
  for (Block *block = first->block; first->block;)
    op_erase(block->last);
}

// Flang keeps a step that is no constant in a temporary, which only the latch read.
static void forget_step(const Value *step) {
  FOR_EACH_USE (use, step)
    if (is_op(use->user, "fir.store") && made_by(op_operand(use->user, 1), "fir.alloca") &&
        value_has_one_use(op_operand(use->user, 1)))
      op_erase(use->user);
}

static void raise_loop(const DoLoop *loop) {
  Op *branch = loop->entry->last;
  Builder b = builder_before(branch);
  b.loc = loop->set_trips->loc;
  op_erase(branch->prev);
  op_erase(loop->set_trips);
  Op *raised = build_do_loop(&b);
  if (loop->is_concurrent)
    op_set_attr(raised, UNORDERED_LOOP, attr_string("concurrent"));
  store_final_index(&b, loop->control, loop->variable);

  Builder inside = builder_at_end(loop->latch, b.loc);
  erase_from(loop->count_down);
  forget_step(loop->control.step);
  build(&inside, OP_ACC_YIELD, NO_VALUES, NO_TYPES);
  inside = builder_at_end(op_body(raised, 0), b.loc);
  fir_store(&inside, add_loop_index(raised, loop->control), loop->variable);
  ops_move(loop->body.items[0]->first, NULL, inside.block, NULL);
  for (int i = 1; i < loop->body.count; i++)
    block_insert(loop->body.items[i], op_region(raised, 0), NULL);

  op_erase(branch);
  ops_move(loop->exit->first, NULL, loop->entry, NULL);
  block_erase(loop->header);
  block_erase(loop->body.items[0]);
  block_erase(loop->exit);
}

bool find_loop_blocks(const Op *branch, Block **last, Block **next) {
  DoLoop loop;
  if (!is_op(branch, "cf.br") || !match_header(branch->successors.items[0], &loop) ||
      loop.entry != branch->block)
    return false;
  *last = loop.latch;
  *next = loop.exit;
  return true;
}

void raise_branches(Region *region, SourceLines *lines, bool only_concurrent) {
  Map edges = {0};
  Blocks blocks = {0};
  FOR_EACH_BLOCK (block, region) {
    vec_push(&blocks, block);
    map_put(&edges, block, NEW(int));
  }
  VEC_FOR_EACH (block, blocks)
    VEC_FOR_EACH (next, block->last->successors)
      ++*(int *)map_get(&edges, next);
  // From the last header to the first, which takes inner loops before outer ones.
  while (blocks.count > 1) {
    Block *block = vec_pop(&blocks);
    DoLoop loop;
    if (block->region != region || !match_header(block, &loop))
      continue;
    loop.is_concurrent = is_concurrent(lines, loop.set_trips->loc);
    if ((loop.is_concurrent || !only_concurrent) && find_body(&loop, &edges))
      raise_loop(&loop);
  }
}

void pass_fortran_raise_unstructured_loops(Op *module, const PassOptions *options) {
  (void)options;
  SourceLines lines = {0};
  Ops ops = ops_postorder(module);
  VEC_FOR_EACH (op, ops) {
    if (op->code == OP_ACC_LOOP || acc_is_compute(op))
      raise_branches(op_region(op, 0), &lines, false);
    if (op->code == OP_ACC_LOOP && op_attr(op, FIELD_unstructured))
      join_associated_loops(op);
  }
}
