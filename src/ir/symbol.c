#include "ir/symbol.h"

static const char *indexed_name(const Op *op) {
  const Region *region = op->block->region;
  return region && region->symbols ? op_text_attr(op, FIELD_sym_name) : NULL;
}

void symbol_note_added(Op *op) {
  const char *name = indexed_name(op);
  if (name && !map_get(op->block->region->symbols, name))
    map_put(op->block->region->symbols, name, op);
}

void symbol_note_removed(Op *op) {
  const char *name = indexed_name(op);
  if (name && map_get(op->block->region->symbols, name) == op)
    map_put(op->block->region->symbols, name, NULL);
}

Op *symbol_lookup(const Op *table, const char *name) {
  if (!table->regions.count || !name)
    return NULL;
  Region *region = op_region(table, 0);
  if (!region->symbols) {
    region->symbols = NEW(Map);
    FOR_EACH_BLOCK (block, region)
      FOR_EACH_OP (op, block)
        symbol_note_added(op);
  }
  return map_get(region->symbols, intern(name));
}

const char *symbol_unique_name(const Op *table, const char *base) {
  if (!symbol_lookup(table, base))
    return intern(base);
  // Doubling, then bisecting, keeps many symbols of one base from taking quadratic time.
  int taken = 0, available = 1;
  while (symbol_lookup(table, format("%s_%d", base, available))) {
    taken = available;
    available *= 2;
  }
  while (available - taken > 1) {
    int middle = (taken + available) / 2;
    *(symbol_lookup(table, format("%s_%d", base, middle)) ? &taken : &available) = middle;
  }
  return intern(format("%s_%d", base, available));
}
