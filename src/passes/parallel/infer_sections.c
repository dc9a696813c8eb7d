// gw-infer-sections: for a pointer in no clause, copies the bytes that the region's loops touch
// through it. The runtime does so only if none of them is on the device already.
#include "analysis/alias.h"
#include "analysis/dependence.h"
#include "dialect/gw/compute.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "passes/parallel/environment.h"
#include "passes/parallel/extent.h"
#include "passes/scalar/scalar.h"

#include <string.h>

typedef struct {
  Op *region;
  Builder host;
  Value *arg;
  bool is_written;
  Value *start, *end;
} Section;
typedef VEC(Section *) Sections;

static Value *repeat_before(Op *environment, Value *value, Map *mapping) {
  if (value_is_inside(value, environment) && !map_get(mapping, value)) {
    VEC_FOR_EACH (use, value->op->operands) {
      repeat_before(environment, use.value, mapping);
    }
    Builder b = builder_before(environment);
    build_clone(&b, value->op, mapping);
  }
  return mapped(mapping, value);
}

static bool is_named_around(const Op *op, const char *name) {
  for (op = op_parent(op); name && op; op = op_parent(op)) {
    Values clauses =
        op_has_group(op, "dataClauseOperands") ? op_group(op, "dataClauseOperands") : NO_VALUES;
    VEC_FOR_EACH (clause, clauses) {
      const char *named = clause->op ? op_text_attr(clause->op, "name") : NULL;
      if (named && starts_with(named, name) && (!named[strlen(name)] || named[strlen(name)] == '['))
        return true;
    }
  }
  return false;
}

static Value *host_pointer_of(const Section *s) {
  return op_operand(compute_operand_of(s->arg)->op, 0);
}

// Only the first of two sections that overlap is copied, so it has to cover both.
static void absorb_if_overlapping(Section *first, const Section *later) {
  Builder *b = &first->host;
  Value *from = llvm_cast(b, OP_LLVM_PTRTOINT, host_pointer_of(first), I64);
  Value *shift = llvm_sub(b, llvm_cast(b, OP_LLVM_PTRTOINT, host_pointer_of(later), I64), from);
  Value *start = llvm_add(b, later->start, shift);
  Value *end = llvm_add(b, later->end, shift);
  Value *highest_start = llvm_max(b, first->start, start);
  Value *overlaps = llvm_icmp(b, SLT, highest_start, llvm_min(b, first->end, end));
  first->start = llvm_select(b, overlaps, llvm_min(b, first->start, start), first->start);
  first->end = llvm_select(b, overlaps, llvm_max(b, first->end, end), first->end);
}

static void add_clause(Section *s, Map *moved) {
  Op *pointer = compute_operand_of(s->arg)->op;
  bool is_written = s->is_written;
  Op *environment = op_parent(s->region);
  Builder *b = &s->host;
  Value *size = llvm_sub(b, s->end, s->start);
  AccBounds bounds = {.lower = repeat_before(environment, s->start, moved)};
  bounds.extent = repeat_before(environment, size, moved);
  Builder outside = builder_before(environment);
  AccData data = {.var = op_operand(pointer, 0),
                  .var_type = I8,
                  .bounds = VALUES(acc_build_bounds(&outside, bounds)),
                  .clause = is_written ? ACC_DATA_COPY : ACC_DATA_COPYIN,
                  .name = op_text_attr(pointer, "name")};
  Op *clause = add_environment_clause(s->region, OP_ACC_COPYIN, data,
                                      is_written ? OP_ACC_COPYOUT : OP_ACC_DELETE);
  op_set_attr(clause, GW_INFERRED_SECTION, attr_unit());
  op_set_attr(acc_exit_of(clause), GW_INFERRED_SECTION, attr_unit());
  op_set_attr(clause, GW_RESTRICT, op_attr(pointer, GW_RESTRICT));
  op_replace(pointer, clause->results);
  diag_remark(s->region->loc,
              "implicit %s of what the loops touch through %s, unless already present",
              is_written ? "copy" : "copyin", quoted_name(data.name, "a pointer"));
}

static bool measure(Section *s, MemoryAccesses accesses) {
  Extent extent = empty_extent(s->region);
  bool is_accessed = false;
  VEC_FOR_EACH (access, accesses) {
    if (!access.address || pointer_base(access.address) != s->arg)
      continue;
    is_accessed = true;
    s->is_written |= access.writes;
    if (!extend_by_access(s->region, access, WITHIN_THE_ARRAY, &extent))
      return false;
  }
  finish_extent(s->region, &extent);
  s->start = extent.start;
  s->end = extent.end;
  return is_accessed;
}

// Those that are written come first.
static Sections find_sections(Op *region) {
  MemoryAccesses accesses = memory_accesses(region);
  Sections sections = {0};
  Sections only_read = {0};
  VEC_FOR_EACH (arg, op_body(region, 0)->args) {
    const Op *pointer = defined_by(compute_operand_of(arg), OP_GW_DEVICE_POINTER);
    if (!pointer || value_is_inside(op_operand(pointer, 0), op_parent(region)) ||
        is_named_around(region, op_text_attr(pointer, "name")))
      continue;
    Section *s = NEW(Section);
    *s = (Section){.region = region, .host = builder_before(region), .arg = arg};
    if (!find_all_pointer_users(arg, NULL) || !measure(s, accesses))
      diag_remark(region->loc, "%s must be present: its extent does not follow from the loops",
                  quoted_name(op_text_attr(pointer, "name"), "a pointer"));
    else if (s->is_written)
      vec_push(&sections, s);
    else
      vec_push(&only_read, s);
  }
  VEC_FOR_EACH (s, only_read) {
    vec_push(&sections, s);
  }
  return sections;
}

static void infer_sections(Op *region) {
  if (op_parent(region)->code != OP_ACC_KERNEL_ENVIRONMENT)
    return;
  Sections sections = find_sections(region);
  for (int later = sections.count - 1; later > 0; later--) {
    for (int first = 0; first < later; first++)
      absorb_if_overlapping(sections.items[first], sections.items[later]);
  }
  Map moved = {0};
  VEC_FOR_EACH (s, sections) {
    add_clause(s, &moved);
  }
  erase_unused_host_values(region->block);
}

void pass_gw_infer_sections(Op *root, const PassOptions *options) {
  if (option_bool(options, "enable"))
    for_each_compute_region(root, infer_sections);
}
