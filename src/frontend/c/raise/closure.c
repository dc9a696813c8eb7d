// A region that calls a lambda reaches the lambda's captures through its closure, where a copy on
// the device would leave them pointing at the host. So each capture becomes a variable of its own,
// and the rules for implicit data apply to it as if the lambda's body stood in the region.
#include "frontend/c/raise/raise.h"

#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "frontend/c/raise/address.h"

typedef struct {
  Use *use;
  int64_t offset;
  const Capture *capture;
} Mention;
typedef VEC(Mention) Mentions;

static const Capture *capture_at(const Declared *closure, int64_t offset) {
  for (int i = 0; i < closure->captures.count; i++) {
    const Capture *capture = &closure->captures.items[i];
    if (offset >= capture->offset && offset < capture->offset + capture->bytes)
      return capture;
  }
  return NULL;
}

// The first capture has the address of the whole closure, so a call could mean either.
static bool stays_within(const Declared *closure, Mention mention) {
  const Op *user = mention.use->user;
  if (user->code == OP_LLVM_LOAD)
    return mention.offset + llvm_size_of(op_result(user, 0)->type) <=
           mention.capture->offset + mention.capture->bytes;
  return !mention.capture->is_reference && is_llvm_aggregate(mention.capture->variable->type) &&
         (user->code == OP_LLVM_GETELEMENTPTR || closure->captures.count == 1);
}

static bool find_mentions(const Op *region, const Declared *closure, Value *address,
                          Mentions *mentions) {
  FOR_EACH_USE (use, address) {
    bool is_inside = op_is_inside(use->user, region);
    if (is_fixed_step(use->user)) {
      if (!find_mentions(region, closure, op_result(use->user, 0), mentions))
        return false;
    } else if (is_inside) {
      Mention mention = {use, split_address(address).offset, NULL};
      mention.capture = capture_at(closure, mention.offset);
      if (!mention.capture || !stays_within(closure, mention))
        return false;
      vec_push(mentions, mention);
    }
  }
  return true;
}

static Value *variable_for(Raiser *raiser, Op *region, Value *closure, const Capture *capture) {
  Builder b = builder_before(region);
  Value *address = llvm_offset(&b, closure, capture->offset);
  address = declare_variable(
      raiser, &b, capture->is_reference ? llvm_load(&b, PTR, address) : address, capture->variable);
  op_set_attr(address->op, GW_ALIASED, capture->is_reference ? attr_unit() : NULL);
  return address;
}

static void open_closure(Raiser *raiser, Op *region, Value *address) {
  const Declared *closure = map_get(&raiser->declared, address);
  Mentions mentions = {0};
  if (!closure || !closure->captures.count || !find_mentions(region, closure, address, &mentions))
    return;
  Map variable_of = {0};
  Values variables = {0};
  VEC_FOR_EACH (mention, mentions) {
    Value *variable = map_get(&variable_of, mention.capture);
    if (!variable) {
      map_put(&variable_of, mention.capture,
              variable = variable_for(raiser, region, address, mention.capture));
      vec_push(&variables, variable);
    }
    Builder b = builder_before(mention.use->user);
    if (mention.capture->is_reference)
      op_replace(mention.use->user, VALUES(variable));
    else
      use_set(mention.use, llvm_offset(&b, variable, mention.offset - mention.capture->offset));
  }
  VEC_FOR_EACH (variable, variables)
    open_closure(raiser, region, variable);
}

void open_closures(Raiser *raiser, Op *region) {
  if (open_callable(raiser, region))
    return;
  Values live_ins = op_live_ins(region);
  VEC_FOR_EACH (value, live_ins)
    open_closure(raiser, region, value);
}
