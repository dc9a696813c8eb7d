// The constructs of the parallel algorithms call an object, which C++ lets them copy. What they
// read of it, and of what it refers to, is read on the host and travels as the kernel's arguments.
// A variable that it refers to and that they may change gets a clause, like any variable of theirs.
#include "frontend/c/raise/raise.h"

#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "frontend/c/raise/address.h"

// A larger object does not go word by word.
enum { MAX_PASSED_BYTES = 1024, WORD_BYTES = 8 };

typedef struct {
  Raiser *raiser;
  Op *region;
  Op *body; // the innermost loop, in which each iteration has its own copies
} Opener;

typedef struct {
  Value *address; // on the host
  const Layout *layout;
  const char *name;
  bool is_copyable;
} Object;

typedef struct {
  Use *use;
  int64_t offset;
} Mention;
typedef VEC(Mention) Mentions;

static bool is_scalar_load(const Op *op) {
  return op->code == OP_LLVM_LOAD && !op_attr(op, FIELD_volatile_) &&
         !op_int_attr(op, FIELD_ordering, 0) && !is_llvm_aggregate(op_result(op, 0)->type);
}

static bool only_reads(const Use *use) {
  if (use->user->code != OP_LLVM_GETELEMENTPTR)
    return is_scalar_load(use->user);
  FOR_EACH_USE (next, op_result(use->user, 0))
    if (!only_reads(next))
      return false;
  return true;
}

static void find_mentions(const Op *region, Value *address, int64_t start, Mentions *mentions) {
  FOR_EACH_USE (use, address) {
    if (is_fixed_step(use->user))
      find_mentions(region, op_result(use->user, 0), start, mentions);
    else if (op_is_inside(use->user, region))
      vec_push(mentions, (Mention){use, split_address(address).offset - start});
  }
}

static const Link *link_at(const Layout *layout, int64_t offset) {
  for (int i = 0; i < layout->links.count; i++)
    if (layout->links.items[i].offset == offset)
      return &layout->links.items[i];
  return NULL;
}

static bool has_references(const Layout *layout) {
  VEC_FOR_EACH (link, layout->links)
    if (link.referent)
      return true;
  return false;
}

// A variable of the program's may be present, and then the device's copy is the one meant.
static Value *current_copy(const Opener *o, Builder *b, Value *address, const Type *type) {
  Builder entry = builder_at_start(op_body(o->raiser->function, 0), b->loc);
  Value *copy = llvm_alloca(&entry, type, NULL);
  llvm_call(b, "__gw_device_value", NULL,
            VALUES(llvm_zero(b, PTR), copy, address, llvm_i64(b, llvm_size_of(type))));
  return copy;
}

static Value *read_on_host(const Opener *o, Object object, int64_t offset, const Type *type) {
  Builder b = builder_before(o->region);
  const Link *link = link_at(object.layout, offset);
  Value *address = llvm_offset(&b, object.address, offset);
  bool is_fixed = object.is_copyable || (link && link->referent);
  Value *value = llvm_load(&b, type, is_fixed ? address : current_copy(o, &b, address, type));
  op_set_attr(value->op, FIELD_alignment, attr_int(I64, 1));
  if (link && *link->name)
    op_set_attr(value->op, GW_NAME, attr_string(link->name));
  if (link && link->is_restrict && is_llvm_ptr(type))
    op_set_attr(value->op, GW_RESTRICT, attr_unit());
  return value;
}

static Object referent_of(const Opener *o, Object object, const Link *link) {
  return (Object){read_on_host(o, object, link->offset, PTR), link->referent, link->name,
                  link->is_copyable};
}

// An object of unknown size is found on the device as any pointer's is.
static Value *as_variable(const Opener *o, Object object) {
  if (!object.layout->type)
    return object.address;
  Declared declared = {.name = object.name, .type = object.layout->type};
  Builder b = builder_before(o->region);
  Value *variable =
      declare_variable(o->raiser, &b, object.address, arena_copy(&declared, sizeof declared));
  op_set_attr(variable->op, GW_ALIASED, attr_unit());
  return variable;
}

static bool is_worth_copying(Object object) {
  return object.is_copyable && object.layout->type &&
         (llvm_size_of(object.layout->type) <= MAX_PASSED_BYTES || has_references(object.layout));
}

static void copy_words(const Opener *o, Builder *b, Object object, Value *copy) {
  int64_t bytes = llvm_size_of(object.layout->type);
  for (int64_t offset = 0, step = WORD_BYTES; offset < bytes; offset += step) {
    while (offset + step > bytes)
      step /= 2;
    if (!link_at(object.layout, offset))
      llvm_store(b, read_on_host(o, object, offset, type_int((int)step * 8)),
                 llvm_offset(b, copy, offset));
  }
}

static Value *copy_for_iteration(const Opener *o, Builder *b, Object object) {
  enum { ANY_ALIGNMENT = 16 };
  int64_t bytes = llvm_size_of(object.layout->type);
  Value *copy = llvm_alloca(b, llvm_array_type(I8, bytes), NULL);
  op_set_attr(copy->op, FIELD_alignment, attr_int(I64, ANY_ALIGNMENT));
  if (bytes <= MAX_PASSED_BYTES)
    copy_words(o, b, object, copy);
  else
    llvm_memcpy(b, copy, as_variable(o, object), llvm_i64(b, bytes));
  VEC_FOR_EACH (link, object.layout->links) {
    Object referent = referent_of(o, object, &link);
    Value *pointer = !link.referent               ? referent.address
                     : is_worth_copying(referent) ? copy_for_iteration(o, b, referent)
                                                  : as_variable(o, referent);
    llvm_store(b, pointer, llvm_offset(b, copy, link.offset));
  }
  return copy;
}

static void redirect(Mentions mentions, Value *address) {
  VEC_FOR_EACH (mention, mentions) {
    Builder b = builder_before(mention.use->user);
    use_set(mention.use, llvm_offset(&b, address, mention.offset));
  }
}

static void open_object(const Opener *o, Object object);

// Returns the mentions that remain. A reference never changes, even in an object that does.
static Mentions hoist_loads(const Opener *o, Object object, Mentions mentions, bool is_constant) {
  Mentions rest = {0};
  VEC(Object) referents = {0};
  Map values = {0};
  VEC_FOR_EACH (mention, mentions) {
    Op *load = mention.use->user;
    const Link *link = link_at(object.layout, mention.offset);
    bool is_reference = link && link->referent;
    if (!is_scalar_load(load) || !(is_constant || is_reference)) {
      vec_push(&rest, mention);
      continue;
    }
    const Type *wanted = op_result(load, 0)->type;
    const Type *type = link && wanted == I64 ? PTR : wanted;
    const char *key = intern(format("%ld %p", mention.offset, (const void *)type));
    if (!map_get(&values, key)) {
      map_put(&values, key, read_on_host(o, object, mention.offset, type));
      if (is_reference && type == PTR)
        vec_push(&referents,
                 (Object){map_get(&values, key), link->referent, link->name, link->is_copyable});
    }
    Builder b = builder_before(load);
    Value *value = map_get(&values, key);
    op_replace(load, VALUES(type == wanted ? value : llvm_cast(&b, OP_LLVM_PTRTOINT, value, I64)));
  }
  VEC_FOR_EACH (referent, referents)
    open_object(o, referent);
  return rest;
}

static void open_object(const Opener *o, Object object) {
  Mentions mentions = {0};
  find_mentions(o->region, object.address, split_address(object.address).offset, &mentions);
  bool is_constant = object.layout->type;
  VEC_FOR_EACH (mention, mentions)
    is_constant &= only_reads(mention.use) && mention.offset >= 0 && object.layout->type &&
                   mention.offset < llvm_size_of(object.layout->type);
  if (!is_constant && is_worth_copying(object)) {
    Builder b = builder_at_start(op_body(o->body, 0), o->region->loc);
    redirect(mentions, copy_for_iteration(o, &b, object));
    return;
  }
  mentions = hoist_loads(o, object, mentions, is_constant);
  if (mentions.count)
    redirect(mentions, as_variable(o, object));
}

// Steps that nothing uses any more would still count as uses of the host's addresses.
static void erase_dead_steps(const Op *region) {
  Ops steps = ops_with_code(region, OP_LLVM_GETELEMENTPTR);
  while (steps.count) {
    Op *step = vec_pop(&steps);
    if (!op_result(step, 0)->uses)
      op_erase(step);
  }
}

// So that the loop is seen to have as many iterations as there are gangs.
static void share_gang_count(const Op *region) {
  Values gangs = op_group(region, FIELD_numGangs);
  const Op *read = gangs.count ? defined_by(gangs.items[0], OP_LLVM_LOAD) : NULL;
  Ops loads = read ? ops_with_code(region, OP_LLVM_LOAD) : (Ops){0};
  VEC_FOR_EACH (load, loads)
    if (op_operand(load, 0) == op_operand(read, 0))
      op_replace(load, gangs);
}

bool open_callable(Raiser *raiser, Op *region) {
  Values live_ins = op_live_ins(region);
  VEC_FOR_EACH (value, live_ins) {
    const Declared *declared = map_get(&raiser->declared, value);
    if (!declared || !declared->layout)
      continue;
    Ops loops = ops_with_code(region, OP_ACC_LOOP);
    Opener opener = {raiser, region, loops.count ? vec_last(&loops) : region};
    open_object(&opener, (Object){value, declared->layout, "", true});
    erase_dead_steps(region);
    share_gang_count(region);
    return true;
  }
  return false;
}

void move_to_users_place(const Import *import, Op *function) {
  const Loc *place = map_get(&import->users_places, op_text_attr(function, FIELD_sym_name));
  Ops ops = place ? ops_preorder(function) : (Ops){0};
  VEC_FOR_EACH (op, ops) {
    if (!is_stdpar_file(op->loc.file))
      continue;
    op->loc = (Loc){place->file, place->line, place->column, op->loc.full};
    op_set_attr(op, GW_LINES, NULL);
  }
}
