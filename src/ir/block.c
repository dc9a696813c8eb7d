// Regions and their blocks.
#include "ir/op.h"

Region *op_add_region(Op *op) {
  Region *region = NEW(Region);
  region->op = op;
  vec_push(&op->regions, region);
  return region;
}

Block *block_create(void) {
  return NEW(Block);
}

Block *region_add_block(Region *region) {
  Block *block = block_create();
  block_insert(block, region, NULL);
  return block;
}

void block_insert(Block *block, Region *region, Block *before) {
  if (block == before)
    return;
  block_detach(block);
  region->symbols = NULL;
  block->region = region;
  block->next = before;
  block->prev = before ? before->prev : region->last;
  *(block->prev ? &block->prev->next : &region->first) = block;
  *(before ? &before->prev : &region->last) = block;
}

void block_detach(Block *block) {
  Region *region = block->region;
  if (!region)
    return;
  region->symbols = NULL;
  *(block->prev ? &block->prev->next : &region->first) = block->next;
  *(block->next ? &block->next->prev : &region->last) = block->prev;
  block->region = NULL;
  block->prev = block->next = NULL;
}

void block_erase(Block *block) {
  block_detach(block);
  FOR_EACH_OP_REVERSE (op, block)
    op_erase(op);
}

Block *block_split(Op *first) {
  Block *rest = block_create();
  block_insert(rest, first->block->region, first->block->next);
  ops_move(first, NULL, rest, NULL);
  return rest;
}

void region_move_blocks(Region *from, Region *to, Block *before) {
  FOR_EACH_BLOCK (block, from)
    block_insert(block, to, before);
}

Value *block_add_arg(Block *block, const Type *type) {
  Value *value = NEW(Value);
  *value = (Value){.type = type, .block = block, .index = block->args.count};
  vec_push(&block->args, value);
  return value;
}

void block_erase_arg(Block *block, int index) {
  block->args.count--;
  for (int i = index; i < block->args.count; i++) {
    block->args.items[i] = block->args.items[i + 1];
    block->args.items[i]->index = i;
  }
}
