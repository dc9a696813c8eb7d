// The lists in which WHERE, FORALL and vector subscripts keep values and left sides until they
// assign them.
#include "fortran_descriptor.h"

typedef struct {
  Descriptor **items;
  uint64_t count, capacity;
  const char *file;
  int line;
} Stack;

Stack *_FortranACreateDescriptorStack(const char *file, int line) {
  Stack *stack = (Stack *)allocate(sizeof *stack, file, line);
  *stack = (Stack){.file = file, .line = line};
  return stack;
}

void _FortranAPushDescriptor(Stack *stack, const Descriptor *item) {
  if (stack->count == stack->capacity) {
    Descriptor **old = stack->items;
    stack->capacity = 2 * stack->capacity + 1;
    stack->items = (Descriptor **)allocate(stack->capacity * sizeof *old, stack->file, stack->line);
    for (uint64_t i = 0; i < stack->count; i++)
      stack->items[i] = old[i];
    free((void *)old);
  }
  Descriptor *copy = (Descriptor *)allocate(descriptor_bytes(item), stack->file, stack->line);
  stack->items[stack->count++] = memcpy(copy, item, descriptor_bytes(item));
}

void _FortranADescriptorAt(const Stack *stack, uint64_t index, Descriptor *result) {
  memcpy(result, stack->items[index], descriptor_bytes(stack->items[index]));
}

void _FortranADestroyDescriptorStack(Stack *stack) {
  while (stack->count)
    free(stack->items[--stack->count]);
  free((void *)stack->items);
  free(stack);
}

Stack *_FortranACreateValueStack(const char *file, int line) {
  return _FortranACreateDescriptorStack(file, line);
}

void _FortranAPushValue(Stack *stack, const Descriptor *value) {
  _FortranAPushDescriptor(stack, value);
  Descriptor *copy = stack->items[stack->count - 1];
  allocate_dense(copy, value->element_bytes, stack->file, stack->line);
  for (int64_t i = 0, count = element_count(value); i < count; i++)
    memcpy(element(copy, i), element(value, i), (size_t)value->element_bytes);
}

void _FortranAValueAt(const Stack *stack, uint64_t index, Descriptor *result) {
  _FortranADescriptorAt(stack, index, result);
}

void _FortranADestroyValueStack(Stack *stack) {
  for (uint64_t i = 0; i < stack->count; i++)
    free(stack->items[i]->base);
  _FortranADestroyDescriptorStack(stack);
}
