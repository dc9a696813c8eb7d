// To the standard, `p[n]` in a data clause is one element. Programs for NVIDIA's compilers write it
// for `p[0:n]`. It is taken so only where the code shows that the element cannot be meant.
#include "frontend/c/raise/raise.h"

#include "dialect/llvm/build.h"
#include "frontend/c/raise/address.h"
#include "ir/print.h"

// A variable of an OpenACC data clause that is a section, or that has no colon.
typedef struct {
  const Directive *directive;
  const Variable *variable;
  Op *construct, *entry;
  Value *object; // as in RaisedVariable
  bool is_pointer;
  Value *number; // in the first brackets: the length, or else the subscript
  Value *stride;
} Mentioned;

// A `p[n]` whose own function does not show what it means.
typedef struct {
  const Directive *directive;
  const Variable *variable;
  const void *pointer;
} Undecided;

typedef VEC(const void *) PointerKeys;

typedef struct Lengths {
  bool is_needed;           // some data clause has no colon
  VEC(Mentioned) mentioned; // in the current function
  Map parents;              // joins the pointer variables that calls pass to one another
  PointerKeys swept;        // device code loops over them
  PointerKeys mapped;       // a clause puts a section of them on the device
  VEC(Undecided) undecided;
} Lengths;

// ---- Pointers that may hold the same address, through the file's calls

// A variable, or a member of any object of its type.
static const void *pointer_key(const Value *address) {
  const Op *op = address->op;
  if (op && op->code == OP_LLVM_ADDRESSOF)
    return intern(op_text_attr(op, FIELD_global_name));
  return op && op->code == OP_LLVM_GETELEMENTPTR && op->operands.count == 1
             ? intern(format("%s %s", type_to_text(op_type_attr(op, FIELD_elem_type)),
                             attr_to_text(op_attr(op, FIELD_rawConstantIndices))))
             : (const void *)address;
}

static const void *family_of(const Lengths *lengths, const void *key) {
  while (map_get(&lengths->parents, key))
    key = map_get(&lengths->parents, key);
  return key;
}

static void join(Lengths *lengths, const Value *address, const char *function, int parameter) {
  const void *a = family_of(lengths, pointer_key(address)),
             *b = family_of(lengths, intern(format("%s %d", function, parameter)));
  if (a != b)
    map_put(&lengths->parents, a, b);
}

// ---- One function

void note_subscripts(const Site *site, Op *construct, Op *entry, const RaisedVariable *variable) {
  const Variable *written = variable->written;
  if (!written->subscripts.count || !site->raiser->lengths->is_needed)
    return;
  if (!names_element(written) && variable->object &&
      (entry->code == OP_ACC_COPYIN || entry->code == OP_ACC_CREATE))
    vec_push(&site->raiser->lengths->mapped, pointer_key(variable->object));
  int slot = written->slot + VARIABLE_VALUES;
  bool is_element = names_element(written);
  Value *object = site_value(site, written->slot + VARIABLE_ADDRESS);
  if (site_constant(site, slot + SUBSCRIPT_OF) == OF_CLASS || defined_by(object, OP_LLVM_ZERO) ||
      (!is_element && !is_int(site_value(site, slot + SUBSCRIPT_LOWER), 0)))
    return;
  vec_push(&site->raiser->lengths->mentioned,
           (Mentioned){site->directive, written, construct, entry, object,
                       site_constant(site, slot + SUBSCRIPT_OF) == OF_POINTER,
                       site_value(site, slot + (is_element ? SUBSCRIPT_LOWER : SUBSCRIPT_LENGTH)),
                       site_value(site, slot + SUBSCRIPT_STRIDE)});
}

// Without the conversions that a subscript or a marker adds.
static Value *bare(Value *number) {
  const Op *op = number->op;
  bool converts =
      op && (op->code == OP_LLVM_SEXT || op->code == OP_LLVM_ZEXT || op->code == OP_LLVM_TRUNC ||
             (op->code == OP_LLVM_MUL && is_int(op_operand(op, 1), 1)));
  return converts ? bare(op_operand(op, 0)) : number;
}

static bool same_number(Value *a, Value *b) {
  int64_t first, second;
  if (match_int(bare(a), &first) && match_int(bare(b), &second))
    return first == second;
  return same_value(bare(a), bare(b));
}

static bool has_factor(Value *product, Value *number) {
  const Op *op = defined_by(bare(product), OP_LLVM_MUL);
  return same_number(product, number) ||
         (op && (has_factor(op_operand(op, 0), number) || has_factor(op_operand(op, 1), number)));
}

// `new` asks for the most bytes there are if its product overflows.
static Value *without_overflow_check(Value *bytes) {
  const Op *choice = defined_by(bytes, OP_LLVM_SELECT);
  const Op *part = choice ? defined_by(op_operand(choice, 2), OP_LLVM_EXTRACTVALUE) : NULL;
  const Op *product = part ? op_operand(part, 0)->op : NULL;
  return product && product->operands.count ? op_operand(product, 0) : bytes;
}

static bool is_allocated_so(const Op *store, const Mentioned *m) {
  const Op *call =
      store->code == OP_LLVM_STORE && m->is_pointer && same_address(op_operand(store, 1), m->object)
          ? op_operand(store, 0)->op
          : NULL;
  if (!llvm_is_call_to(call, "malloc calloc aligned_alloc _Znam"))
    return false;
  bool counts_elements = llvm_is_call_to(call, "calloc");
  int64_t count, size;
  if (!counts_elements && match_int(bare(m->number), &count))
    return match_int(m->stride, &size) && is_int(vec_last(&call->operands).value, count * size);
  VEC_FOR_EACH (argument, call->operands)
    if (has_factor(without_overflow_check(argument.value), m->number))
      return true;
  return false;
}

// The op's subscript if it indexes the variable, else NULL.
static Value *subscript_of(Op *op, const Mentioned *m) {
  if (op->code != OP_LLVM_GETELEMENTPTR || op->operands.count < 2)
    return NULL;
  Value *base = op_operand(op, 0);
  if (m->is_pointer
          ? !defined_by(base, OP_LLVM_LOAD) || !same_address(op_operand(base->op, 0), m->object)
          : !same_address(base, m->object))
    return NULL;
  return op_operand(op, op->operands.count - 1);
}

static bool is_accessed(const Value *address) {
  FOR_EACH_USE (use, address)
    if (use->user->code == OP_LLVM_LOAD || use->user->code == OP_LLVM_STORE ||
        (use->user->code == OP_LLVM_GETELEMENTPTR && is_accessed(op_result(use->user, 0))))
      return true;
  return false;
}

// Whether the function gives the variable a value made from its old one.
static bool is_counter(const Value *address) {
  FOR_EACH_USE (use, address) {
    const Op *step = use->user->code == OP_LLVM_STORE ? op_operand(use->user, 0)->op : NULL;
    if (step && (step->code == OP_LLVM_ADD || step->code == OP_LLVM_SUB) &&
        defined_by(op_operand(step, 0), OP_LLVM_LOAD) &&
        op_operand(op_operand(step, 0)->op, 0) == address)
      return true;
  }
  return false;
}

// Whether the number depends on a loop's index.
static bool varies(const Value *number, int depth) {
  enum { MAX_DEPTH = 8 };
  const Op *op = number->op;
  if (!op)
    return number->block->region->op->code != OP_LLVM_FUNC || number->block->prev;
  if (op->code == OP_LLVM_LOAD) {
    const Value *address = op_operand(op, 0);
    const Op *local = defined_by(address, OP_LLVM_ALLOCA);
    return is_counter(address) || (local && op_enclosing(local, OP_ACC_LOOP));
  }
  for (int i = 0; depth < MAX_DEPTH && op_has_trait(op, PURE) && i < op->operands.count; i++)
    if (varies(op_operand(op, i), depth + 1))
      return true;
  return false;
}

static bool makes_present(const Mentioned *m) {
  return m->entry->code == OP_ACC_COPYIN || m->entry->code == OP_ACC_CREATE;
}

// Device code that this mapping alone serves would then run off its one element.
static bool sweeps(Op *op, Value *subscript, const Mentioned *m) {
  bool is_served = m->construct->regions.count ? op_is_inside(op, m->construct) : true;
  return makes_present(m) && is_served && acc_enclosing_compute(op) && varies(subscript, 0);
}

// For `rows[n][m]`, a clause itself reads `rows[n]`.
static bool serves_clause(const Raiser *raiser, const Op *op) {
  VEC_FOR_EACH (m, raiser->lengths->mentioned)
    if (op_parent(op) == op_parent(m.entry) && op->loc.line == m.entry->loc.line)
      return true;
  return false;
}

typedef enum { MEANS_ELEMENT, MEANS_LENGTH, MEANS_EITHER } Meaning;

static Meaning meaning_of(const Raiser *raiser, Ops ops, const Mentioned *m) {
  if (is_int(bare(m->number), 0) || varies(m->number, 0))
    return MEANS_ELEMENT;
  Meaning meaning = MEANS_EITHER;
  VEC_FOR_EACH (op, ops) {
    Value *subscript = subscript_of(op, m);
    if (subscript && (serves_clause(raiser, op) || !is_accessed(op_result(op, 0))))
      continue;
    if (subscript && same_number(subscript, m->number))
      return MEANS_ELEMENT;
    if (is_allocated_so(op, m) || (subscript && sweeps(op, subscript, m)))
      meaning = MEANS_LENGTH;
  }
  return meaning;
}

static bool is_length_elsewhere(const Raiser *raiser, const Mentioned *m) {
  VEC_FOR_EACH (other, raiser->lengths->mentioned)
    if (!names_element(other.variable) && same_address(other.object, m->object) &&
        same_number(other.number, m->number))
      return true;
  return false;
}

static Value *is_present(Builder *b, Value *address, Value *bytes) {
  return llvm_icmp(b, NE, llvm_call(b, "acc_is_present", I32, VALUES(address, bytes)),
                   llvm_i32(b, 0));
}

// An element that is absent, right after a section that is present, can only be its length.
static void decide_at_run_time(const Mentioned *m) {
  AccData data = acc_read_data(m->entry);
  if (!m->is_pointer || m->variable->subscripts.count != 1 || data.bounds.count != 1)
    return;
  Op *dimension = data.bounds.items[0]->op;
  AccBounds bounds = acc_read_bounds(dimension);
  Builder b = builder_before(dimension);
  Value *bytes = llvm_mul(&b, bounds.lower, bounds.stride);
  Value *has_element = is_present(&b, llvm_element(&b, I8, data.var, bytes), bounds.stride);
  Value *is_length = llvm_and(&b, llvm_not(&b, has_element), is_present(&b, data.var, bytes));
  bounds.extent = llvm_select(&b, is_length, bounds.lower, bounds.extent);
  bounds.lower = llvm_select(&b, is_length, llvm_i64(&b, 0), bounds.lower);
  op_replace(dimension, VALUES(acc_build_bounds(&b, bounds)));
}

static void note_pointers(Raiser *raiser, const Op *op) {
  Lengths *lengths = raiser->lengths;
  const Value *first = op->operands.count ? op_operand(op, 0) : NULL;
  if (op->code == OP_LLVM_STORE && !first->op && first->block == op_body(raiser->function, 0) &&
      is_llvm_ptr(first->type))
    join(lengths, op_operand(op, 1), op_text_attr(raiser->function, FIELD_sym_name), first->index);
  if (op->code == OP_LLVM_GETELEMENTPTR && op->operands.count > 1 &&
      defined_by(first, OP_LLVM_LOAD) && acc_enclosing_compute(op) &&
      varies(vec_last(&op->operands).value, 0))
    vec_push(&lengths->swept, pointer_key(op_operand(first->op, 0)));
  const Op *callee = op->code == OP_LLVM_CALL && llvm_callee(op)
                         ? symbol_lookup(raiser->module, llvm_callee(op))
                         : NULL;
  for (int i = 0;
       callee && callee->code == OP_LLVM_FUNC && op_body(callee, 0) && i < op->operands.count; i++)
    if (defined_by(op_operand(op, i), OP_LLVM_LOAD) && is_llvm_ptr(op_operand(op, i)->type))
      join(lengths, op_operand(op_operand(op, i)->op, 0), llvm_callee(op), i);
}

static void settle_length(Raiser *raiser, Ops ops, const Mentioned *m) {
  Findings *findings = raiser->import->unit->findings;
  Meaning meaning = meaning_of(raiser, ops, m);
  if (meaning == MEANS_LENGTH || (meaning == MEANS_EITHER && is_length_elsewhere(raiser, m)))
    note_finding(findings, &findings->lengths, m->variable->tokens.begin);
  else if (meaning == MEANS_EITHER && !makes_present(m))
    decide_at_run_time(m);
  else if (meaning == MEANS_EITHER && m->is_pointer && !acc_is_compute(m->construct))
    vec_push(&raiser->lengths->undecided,
             (Undecided){m->directive, m->variable, pointer_key(m->object)});
}

static bool has_elements(const Unit *unit) {
  VEC_FOR_EACH (directive, unit->directives)
    VEC_FOR_EACH (clause, directive->clauses)
      VEC_FOR_EACH (variable, clause->variables)
        if (clause_info(clause)->entry != OP_UNKNOWN && names_element(variable))
          return true;
  return false;
}

void settle_lengths(Raiser *raiser) {
  Ops ops = raiser->lengths->is_needed ? ops_preorder(raiser->function) : (Ops){0};
  VEC_FOR_EACH (op, ops)
    note_pointers(raiser, op);
  VEC_FOR_EACH (m, raiser->lengths->mentioned)
    if (names_element(m.variable))
      settle_length(raiser, ops, &m);
  raiser->lengths->mentioned.count = 0;
}

// ---- The whole file

Lengths *begin_lengths(const Unit *unit) {
  Lengths *lengths = NEW(Lengths);
  lengths->is_needed = has_elements(unit);
  return lengths;
}

static bool has_relative(const Lengths *lengths, PointerKeys keys, const void *pointer) {
  VEC_FOR_EACH (key, keys)
    if (family_of(lengths, key) == family_of(lengths, pointer))
      return true;
  return false;
}

void settle_remaining_lengths(Raiser *raiser) {
  const Lengths *lengths = raiser->lengths;
  Findings *findings = raiser->import->unit->findings;
  VEC_FOR_EACH (open, lengths->undecided)
    if (has_relative(lengths, lengths->swept, open.pointer) &&
        !has_relative(lengths, lengths->mapped, open.pointer))
      note_finding(findings, &findings->lengths, open.variable->tokens.begin);
  for (int i = 0; !findings->has_news && i < lengths->undecided.count; i++)
    directive_warning(lengths->undecided.items[i].directive,
                      "'%s' is one element; a section needs a colon",
                      spell_compact(lengths->undecided.items[i].variable->tokens));
}
