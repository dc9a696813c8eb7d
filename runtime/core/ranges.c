// The set is a treap: a search tree by start, and a heap by a hash of each node's address.
#include "core/ranges.h"

#include <stdbool.h>

static uint64_t priority(const Range *range) {
  uint64_t bits = (uintptr_t)range * 0x9e3779b97f4a7c15u;
  return (bits ^ bits >> 32) * 0xd6e8feb86659fd93u;
}

static bool precedes(const Range *a, const Range *b) {
  return a->start != b->start ? a->start < b->start : (uintptr_t)a < (uintptr_t)b;
}

void ranges_insert(Ranges *set, Range *range) {
  Range **link = &set->root;
  while (*link && priority(*link) > priority(range))
    link = precedes(range, *link) ? &(*link)->left : &(*link)->right;

  // The new node takes this place, and the subtree that was there is split between its sides.
  Range *rest = *link, **left = &range->left, **right = &range->right;
  *link = range;
  while (rest) {
    if (precedes(rest, range)) {
      *left = rest;
      left = &rest->right;
      rest = rest->right;
    } else {
      *right = rest;
      right = &rest->left;
      rest = rest->left;
    }
  }
  *left = *right = NULL;
}

void ranges_remove(Ranges *set, Range *range) {
  Range **link = &set->root;
  while (*link != range)
    link = precedes(range, *link) ? &(*link)->left : &(*link)->right;

  Range *left = range->left, *right = range->right;
  while (left && right) {
    if (priority(left) > priority(right)) {
      *link = left;
      link = &left->right;
      left = left->right;
    } else {
      *link = right;
      link = &right->left;
      right = right->left;
    }
  }
  *link = left ? left : right;
}

Range *ranges_floor(const Ranges *set, uintptr_t key) {
  Range *best = NULL;
  for (Range *node = set->root; node; node = node->start <= key ? node->right : node->left)
    if (node->start <= key)
      best = node;
  return best;
}

Range *ranges_ceiling(const Ranges *set, uintptr_t key) {
  Range *best = NULL;
  for (Range *node = set->root; node; node = node->start >= key ? node->left : node->right)
    if (node->start >= key)
      best = node;
  return best;
}

Range *ranges_next(const Ranges *set, const Range *range) {
  Range *best = NULL;
  for (Range *node = set->root; node; node = precedes(range, node) ? node->left : node->right)
    if (precedes(range, node))
      best = node;
  return best;
}

Range *ranges_overlap(const Ranges *set, uintptr_t start, size_t size) {
  Range *after = NULL;
  for (Range *node = size ? set->root : NULL; node;) {
    if (start - node->start < node->size && node->start <= start)
      return node;
    if (node->start > start)
      after = node;
    node = node->start > start ? node->left : node->right;
  }
  return after && after->start - start < size ? after : NULL;
}
