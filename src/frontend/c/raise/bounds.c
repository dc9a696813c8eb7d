// A loop op compares 64-bit bounds, and takes its direction from its step. Most headers mean just
// that. For the others, it runs from 0 to a distance that is found as the header's types require.
#include "frontend/c/raise/loop.h"

#include "dialect/llvm/build.h"

typedef struct {
  const ForLoop *written;
  Value *pointer, *next_pointer, *first, *start, *limit, *step, *runs, *real_limit;
  int bytes;
  bool is_signed;
  TestType test;
} Header;

static Header read_header(const Site *site, const ForLoop *loop) {
  return (Header){.written = loop,
                  .pointer = site_value(site, loop->slot + LOOP_POINTER),
                  .next_pointer = site_value(site, loop->slot + LOOP_NEXT_POINTER),
                  .first = site_value(site, loop->slot + LOOP_FIRST),
                  .start = site_value(site, loop->slot + LOOP_START),
                  .limit = site_value(site, loop->slot + LOOP_LIMIT),
                  .step = site_value(site, loop->slot + LOOP_STEP),
                  .runs = site_value(site, loop->slot + LOOP_RUNS),
                  .real_limit = site_value(site, loop->slot + LOOP_REAL_LIMIT),
                  .bytes = (int)site_constant(site, loop->slot + LOOP_INDEX_BYTES),
                  .is_signed = site_constant(site, loop->slot + LOOP_INDEX_IS_SIGNED),
                  .test = (TestType)site_constant(site, loop->slot + LOOP_TEST)};
}

static bool descends(const Header *h) {
  return *h->written->comparison == '>';
}

static bool tests_inequality(const Header *h) {
  return *h->written->comparison == '!';
}

static bool is_inclusive(const Header *h) {
  return has_word("<= >=", h->written->comparison);
}

static bool is_never_negative(const Value *value) {
  int64_t constant;
  return match_int(value, &constant) ? constant >= 0 : defined_by(value, OP_LLVM_ZEXT) != NULL;
}

static bool is_widened(const Value *value) {
  const Op *op = value->op;
  if (op && (op->code == OP_LLVM_ADD || op->code == OP_LLVM_SUB))
    return is_widened(op_operand(op, 0)) || is_widened(op_operand(op, 1));
  return op && (op->code == OP_LLVM_SEXT || op->code == OP_LLVM_ZEXT);
}

static Value *lower_end(const Header *h) {
  return descends(h) ? h->limit : h->start;
}

// The passes take a sum of narrower numbers to be small, which as an unsigned one it need not be.
static bool suits_unsigned_op(const Header *h) {
  return h->test == TEST_UNSIGNED && h->bytes == sizeof(int64_t) && !h->is_signed &&
         !tests_inequality(h) && is_empty(h->written->tested) &&
         (is_never_negative(lower_end(h)) ||
          !(is_widened(lower_end(h)) || match_int(lower_end(h), NULL)));
}

static bool steps_towards_limit(const Header *h) {
  int64_t step;
  return !match_int(h->step, &step) || (step && (tests_inequality(h) || descends(h) == (step < 0)));
}

static void start_from_zero(Builder *b, LoopBounds *loop, Value *distance) {
  loop->origin = loop->first;
  loop->first = llvm_i64(b, 0);
  loop->limit = distance;
}

static Value *difference(Builder *b, Value *to, Value *from) {
  return llvm_binary(b, OP_LLVM_SUB, to, from);
}

// With `!=`, an index that is narrower than 64 bits may wrap on its way to the limit.
static void bound_inequality(Builder *b, const Header *h, LoopBounds *loop) {
  int64_t step = 0;
  match_int(h->step, &step);
  bool may_wrap = h->bytes < (int)sizeof(int) || !h->is_signed;
  bool is_exact =
      h->bytes >= (int)sizeof(int64_t) || (!may_wrap && h->test != TEST_NARROW_UNSIGNED) ||
      (step > 0 && is_int(h->start, 0)) || (step < 0 && is_int(h->limit, 0) && !h->is_signed);
  Value *distance = difference(b, h->limit, h->start);
  if (is_exact) {
    if (!is_empty(h->written->tested))
      start_from_zero(b, loop, distance);
    return;
  }
  Value *zero = llvm_i64(b, 0), *mask = llvm_i64(b, (INT64_C(1) << 8 * h->bytes) - 1);
  Value *up = llvm_and(b, distance, mask);
  Value *down = llvm_sub(b, zero, llvm_and(b, difference(b, zero, distance), mask));
  start_from_zero(b, loop, llvm_select(b, llvm_icmp(b, SLT, h->step, zero), down, up));
  loop->narrowing = may_wrap ? 0 : loop->narrowing;
}

static void round_limit(Builder *b, Header *h) {
  const char *rounding = descends(h) == is_inclusive(h) ? "llvm.intr.ceil" : "llvm.intr.floor";
  h->limit = llvm_cast(b, OP_LLVM_FPTOSI, llvm_intrinsic(b, rounding, VALUES(h->real_limit)), I64);
  h->start = h->first;
}

static void skip_unless_first_test_holds(Builder *b, const Header *h, LoopBounds *loop) {
  if (loop->is_inclusive)
    loop->limit = llvm_binary(b, OP_LLVM_ADD, loop->limit, llvm_i64(b, descends(h) ? -1 : 1));
  loop->is_inclusive = false;
  loop->limit = llvm_select(b, llvm_icmp(b, NE, h->runs, llvm_i64(b, 0)), loop->limit, loop->first);
}

static bool starts_at_first(const Header *h) {
  return is_empty(h->written->tested) &&
         (h->test != TEST_NARROW_UNSIGNED || !h->is_signed || is_never_negative(h->first));
}

static LoopBounds bound_loop(Builder *b, Header h, bool is_unsigned_op) {
  if (h.test == TEST_REAL)
    round_limit(b, &h);
  LoopBounds loop = {h.first,
                     h.limit,
                     h.step,
                     is_inclusive(&h),
                     .pointer = h.pointer,
                     .next_pointer = h.next_pointer,
                     .narrowing = h.is_signed ? NO_SIGNED_WRAP : NO_UNSIGNED_WRAP};
  if (tests_inequality(&h)) {
    bound_inequality(b, &h, &loop);
    return loop;
  }
  bool may_misread =
      h.test == TEST_WIDE || (h.test == TEST_UNSIGNED && !is_unsigned_op &&
                              !(is_never_negative(lower_end(&h)) && starts_at_first(&h)));
  if (may_misread || (h.test != TEST_REAL && !starts_at_first(&h)))
    start_from_zero(b, &loop, difference(b, h.limit, h.start));
  if (may_misread || h.test == TEST_REAL || !match_int(h.step, NULL))
    skip_unless_first_test_holds(b, &h, &loop);
  return loop;
}

Bounds raise_bounds(Site *site) {
  Bounds nest = {.is_unsigned = true, .loads = take_watched_loads(site)};
  VEC(Header) headers = {0};
  for (int depth = 0; depth < site->directive->loops.count; depth++) {
    vec_push(&headers, read_header(site, &site->directive->loops.items[depth]));
    nest.is_unsigned &= suits_unsigned_op(&vec_last(&headers));
    if (!steps_towards_limit(&vec_last(&headers)))
      give_up_counting(site, depth, "it never steps towards its limit");
  }
  VEC_FOR_EACH (header, headers)
    vec_push(&nest.loops, bound_loop(&site->b, header, nest.is_unsigned));
  if (site->directive->uncollapsed)
    diag_remark(token_loc(site->directive->uncollapsed),
                "loop is not collapsed: its bounds depend on a loop around it");
  return nest;
}

// Analysis may widen an index only if it knows that narrowing lost nothing.
static void bind_index(Op *call, LoopBounds loop, Value *counter) {
  FOR_EACH_USE (use, op_result(call, 0))
    if (use->user->code == OP_LLVM_TRUNC && loop.narrowing)
      op_set_attr(use->user, FIELD_overflowFlags, attr_int(I32, loop.narrowing));
  Builder b = builder_before(call);
  op_replace(call, VALUES(index_at(&b, loop, counter)));
}

void bind_indices(Op *op, const Bounds *nest) {
  Block *body = op_body(op, 0);
  for (int i = 0; body && i < nest->loops.count; i++)
    block_add_arg(body, I64);
  Ops calls = ops_with_code(op, OP_LLVM_CALL);
  VEC_FOR_EACH (call, calls) {
    if (!is_marker(call, MARK_INDEX))
      continue;
    int depth = (int)constant_operand(call, 0);
    bind_index(call, nest->loops.items[depth], block_arg(body, depth));
  }
}
