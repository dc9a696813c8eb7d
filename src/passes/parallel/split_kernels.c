// gw-split-kernels: statements of `kernels` run in order, and only the end of a kernel orders all
// gangs. So each parallel nest becomes a compute region, the control flow around nests moves to the
// host, and each run of other code becomes a region of one gang.
//
// Pure ops, and loads of memory that stays unchanged, are repeated wherever they are needed. Any
// other value that outlives its kernel is stored on the device and read back by the host.
#include "analysis/alias.h"
#include "analysis/loops.h"
#include "analysis/reduction_chain.h"
#include "dialect/gw/compute.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/parallel/carried.h"
#include "passes/parallel/environment.h"
#include "passes/scalar/scalar.h"

// Below these many iterations a nest is not worth a launch, or one launch each time round a loop.
enum { FEW_ITERATIONS = 32, FEW_REPEATED_ITERATIONS = 256 };

typedef struct {
  Op *region;
  Builder b;
  Map mapping;
} Kernel;

typedef struct {
  Op *region;
  Map nests, host_ops, repeatable; // sets of ops
  Map on_host;                     // old values to the host's
  Map kernel_of;                   // by old op
  Ops one_gang_regions;
} Splitter;

static Value *host_value(Splitter *s, Value *value, Builder *host, Map *repeated);

// ---- Choosing the nests

static int64_t iterations_in(const Op *op) {
  int64_t inner = 1;
  VEC_FOR_EACH (region, op->regions) {
    FOR_EACH_OP (nested, region->first) {
      int64_t count = iterations_in(nested);
      inner = count > inner ? count : inner;
    }
  }
  int64_t count = 1;
  if (op->code == OP_SCF_WHILE ||
      (op->code == OP_SCF_FOR && !match_int(op_operand(op, FOR_UPPER), &count)))
    return INT32_MAX;
  return count > INT32_MAX / inner ? INT32_MAX : count * inner;
}

// Whether the value comes from memory that is read anew each time round `loop`.
static bool is_loaded_within(Value *value, Op *loop) {
  Polynomial p = polynomial_of(value);
  VEC_FOR_EACH (term, p.terms) {
    VEC_FOR_EACH (atom, term.atoms) {
      if (defined_by(atom, OP_LLVM_LOAD) && !is_loop_invariant(atom, loop))
        return true;
    }
  }
  return false;
}

static bool is_worth_launching(Op *nest, Op *repeater) {
  if (!repeater)
    return iterations_in(nest) > FEW_ITERATIONS || op_attr(nest, GW_LEVELS);
  return iterations_in(nest) > FEW_REPEATED_ITERATIONS &&
         !is_loaded_within(op_operand(nest, FOR_UPPER), repeater);
}

// Returns whether there is any in `scope`. `repeater` is the innermost loop around it.
static bool find_nests(Splitter *s, const Op *scope, Op *repeater, Ops *nests) {
  bool has_nest = false;
  VEC_FOR_EACH (region, scope->regions) {
    FOR_EACH_OP (op, region->first) {
      bool is_parallel = op_attr(op, GW_PARALLEL);
      if (is_parallel && is_worth_launching(op, repeater)) {
        set_add(&s->nests, op);
        vec_push(nests, op);
        has_nest = true;
      } else if (!is_parallel && (is_loop(op) || op->code == OP_SCF_IF) &&
                 find_nests(s, op, is_loop(op) ? op : repeater, nests)) {
        set_add(&s->host_ops, op);
        has_nest = true;
      }
    }
  }
  return has_nest;
}

static bool is_host_level(const Splitter *s, const Op *op) {
  return op_parent(op) == s->region || set_has(&s->host_ops, op_parent(op));
}

static bool has_unsized_temporary(const Splitter *s) {
  Ops ops = ops_preorder(s->region);
  VEC_FOR_EACH (op, ops) {
    bool is_unsized = op->code == OP_LLVM_ALLOCA && !match_int(op_operand(op, 0), NULL);
    if (is_host_level(s, op) && (is_unsized || op->code == OP_GW_REDUCTION_COPY))
      return true;
  }
  return false;
}

// Each gang has only its own part of a result, so the whole comes together in memory.
static void accumulate_results(Op *nest) {
  VEC_FOR_EACH (result, nest->results) {
    ReductionKind kind =
        reduction_from_attr(op_attr(nest, GW_REDUCTIONS)->elements.items[result_index]);
    const Op *user = value_has_one_use(result) ? result->uses->user : NULL;
    if (user && user->code == OP_GW_ACCUMULATE && reduction_of(user) == kind &&
        user->block == nest->block && is_visible_at(op_operand(user, 1), nest) &&
        is_identity(for_init(nest, result_index), kind)) {
      const Op *op = nest->next;
      while (op != user && (is_pure(op) || op->code == OP_GW_ACCUMULATE))
        op = op->next;
      if (op == user)
        continue;
    }
    Value *home = move_result_to_memory(nest, result_index);
    Builder b = builder_before(nest);
    op_set_operand(nest, FOR_INITS + result_index, build_identity(&b, kind, result->type));
    b = builder_after(nest);
    build_accumulate(&b, kind, result, home);
  }
}

// ---- What may be repeated

// The last op of the block that needs the value, directly or through ops that are repeated.
static Op *last_need(const Splitter *s, Op *op, Map *known) {
  if (map_get(known, op))
    return map_get(known, op);
  Op *last = op;
  FOR_EACH_USE (use, op_result(op, 0)) {
    Op *user = op_ancestor_in(use->user, op->block);
    if (user == use->user && set_has(&s->repeatable, user))
      user = last_need(s, user, known);
    if (user != last && op_comes_before(last, user))
      last = user;
  }
  map_put(known, op, last);
  return last;
}

static bool stays_unchanged(const Splitter *s, Op *load, Map *last_needs) {
  MemoryAccess access = memory_accesses(load).items[0];
  const Op *last = last_need(s, load, last_needs);
  for (Op *op = load; op != last->next; op = op->next) {
    if (is_clobbered(access, memory_accesses(op)))
      return false;
  }
  return true;
}

static void find_repeatable(Splitter *s) {
  Ops ops = ops_preorder(s->region);
  Map last_needs = {0};
  while (ops.count > 0) {
    Op *op = vec_pop(&ops);
    if (is_host_level(s, op) && op->results.count == 1 &&
        (is_pure(op) || (is_plain_load(op) && stays_unchanged(s, op, &last_needs))))
      set_add(&s->repeatable, op);
  }
}

// ---- Building the kernels

static Kernel *open_kernel(Splitter *s, Builder *host, Loc loc, bool has_one_gang) {
  Kernel *kernel = NEW(Kernel);
  Op *region = kernel->region = build(host, OP_ACC_COMPUTE_REGION, NO_VALUES, NO_TYPES);
  region->loc = loc;
  VEC_FOR_EACH (attr, s->region->attrs) {
    if (!equals(attr.name, "operandSegmentSizes"))
      op_set_attr(region, attr.name, attr.value);
  }
  Block *body = region_add_block(op_region(region, 0));
  Values widths = op_group(s->region, FIELD_launchArgs);
  op_set_group(region, FIELD_launchArgs, widths);
  VEC_FOR_EACH (width, widths) {
    block_add_arg(body, width->type);
  }
  kernel->b = builder_at_end(body, loc);
  kernel->b.before = build(&kernel->b, OP_ACC_YIELD, NO_VALUES, NO_TYPES);
  if (has_one_gang)
    vec_push(&s->one_gang_regions, region);
  return kernel;
}

static void clone_into(Splitter *s, Kernel *kernel, Op *op);

static Value *kernel_value(Splitter *s, Kernel *kernel, Value *value) {
  if (map_get(&kernel->mapping, value))
    return mapped(&kernel->mapping, value);
  if (value->op && set_has(&s->repeatable, value->op)) {
    clone_into(s, kernel, value->op);
  } else {
    Builder host = builder_before(kernel->region);
    map_put(&kernel->mapping, value,
            compute_pass_in(kernel->region, host_value(s, value, &host, &(Map){0})));
  }
  return mapped(&kernel->mapping, value);
}

static void clone_into(Splitter *s, Kernel *kernel, Op *op) {
  Values inputs = op_live_ins(op);
  VEC_FOR_EACH (use, op->operands) {
    vec_push(&inputs, use.value);
  }
  VEC_FOR_EACH (input, inputs) {
    kernel_value(s, kernel, input);
  }
  build_clone(&kernel->b, op, &kernel->mapping);
}

// Device memory for the length of the construct. Returns the host's address for it.
static Value *add_buffer(Splitter *s, const Type *type, Value **on_device) {
  Op *function = op_enclosing(s->region, OP_LLVM_FUNC);
  Op *team = op_enclosing(s->region, OP_OMP_PARALLEL);
  Builder b = builder_at_start(op_body(team ? team : function, 0), s->region->loc);
  Value *address = *on_device = llvm_alloca(&b, type, NULL);
  if (is_for_target(s->region, "gpu")) {
    AccData data = {.var = address, .var_type = type, .name = "a temporary"};
    *on_device =
        op_result(add_environment_clause(s->region, OP_ACC_CREATE, data, OP_ACC_DELETE), 0);
  }
  return address;
}

static Value *read_back(Splitter *s, Kernel *kernel, Value *value) {
  Value *on_device = NULL;
  Value *address = add_buffer(s, value->type, &on_device);
  Value *computed = kernel_value(s, kernel, value);
  llvm_store(&kernel->b, computed, compute_pass_in(kernel->region, on_device));
  Builder b = builder_after(kernel->region);
  return op_result(build(&b, OP_LAUNCH_DEVICE_VALUE, VALUES(address), TYPES(value->type)), 0);
}

// `repeated` holds the values that were computed for this place only.
static Value *host_value(Splitter *s, Value *value, Builder *host, Map *repeated) {
  Op *op = value->op;
  if (map_get(&s->on_host, value) || map_get(repeated, value))
    return mapped(repeated, mapped(&s->on_host, value));
  if (!set_has(&s->repeatable, op)) {
    map_put(&s->on_host, value, read_back(s, map_get(&s->kernel_of, op), value));
    return mapped(&s->on_host, value);
  }
  if (!is_pure(op) || op->code == OP_LLVM_CALL || op->code == OP_LLVM_ADDRESSOF) {
    map_put(repeated, value, read_back(s, open_kernel(s, host, op->loc, true), value));
    return mapped(repeated, value);
  }
  VEC_FOR_EACH (use, op->operands) {
    map_put(repeated, use.value, host_value(s, use.value, host, repeated));
  }
  return op_result(build_clone(host, op, repeated), 0);
}

static void split_block(Splitter *s, Block *block, Builder host);

// Repeats an op on the host, with empty regions.
static Op *copy_to_host(Splitter *s, const Op *op, Builder *host) {
  Values operands = {0};
  Map repeated = {0};
  VEC_FOR_EACH (use, op->operands) {
    vec_push(&operands, host_value(s, use.value, host, &repeated));
  }
  Op *copy = build(host, op->code, operands, value_types(op->results));
  copy->loc = op->loc;
  return copy;
}

static void move_to_host(Splitter *s, const Op *op, Builder *host) {
  Op *copy = copy_to_host(s, op, host);
  if (is_loop(op) && !op_attr(s->region, GW_FALLBACK))
    diag_remark(op->loc, "loop runs on the host and launches the loops inside it: %s",
                op_text_attr(op, GW_SEQUENTIAL));
  VEC_FOR_EACH (region, op->regions) {
    Block *body = region_add_block(op_region(copy, region_index));
    VEC_FOR_EACH (arg, region->first->args) {
      map_put(&s->on_host, arg, block_add_arg(body, arg->type));
    }
    Builder inner = builder_at_end(body, op->loc);
    split_block(s, region->first, inner);
    copy_to_host(s, region->first->last, &inner);
  }
  VEC_FOR_EACH (result, op->results) {
    map_put(&s->on_host, result, op_result(copy, result_index));
  }
}

static void move_to_buffer(Splitter *s, const Op *alloca) {
  int64_t count = 0;
  match_int(op_operand(alloca, 0), &count);
  Value *on_device = NULL;
  add_buffer(s, llvm_array_type(op_type_attr(alloca, FIELD_elem_type), count), &on_device);
  map_put(&s->on_host, op_result(alloca, 0), on_device);
}

static void split_block(Splitter *s, Block *block, Builder host) {
  Kernel *run = NULL;
  for (Op *op = block->first; op != block->last; op = op->next) {
    Op *source = op->code == OP_GW_ACCUMULATE ? op_operand(op, 0)->op : NULL;
    if (set_has(&s->repeatable, op))
      continue;
    if (op->code == OP_LLVM_ALLOCA) {
      move_to_buffer(s, op);
    } else if (set_has(&s->host_ops, op)) {
      move_to_host(s, op, &host);
      run = NULL;
    } else if (set_has(&s->nests, op)) {
      Kernel *kernel = open_kernel(s, &host, op->loc, false);
      clone_into(s, kernel, op);
      map_put(&s->kernel_of, op, kernel);
      run = NULL;
    } else if (source && set_has(&s->nests, source)) {
      clone_into(s, map_get(&s->kernel_of, source), op);
    } else {
      run = run ? run : open_kernel(s, &host, op->loc, true);
      clone_into(s, run, op);
      map_put(&s->kernel_of, op, run);
    }
  }
}

static void split_kernels(Op *region) {
  if (!is_kernels_region(region))
    return;
  Splitter s = {.region = region};
  Ops nests = {0};
  bool has_nests = find_nests(&s, region, NULL, &nests);
  if (!has_nests || has_unsized_temporary(&s)) {
    if (has_nests)
      diag_remark(
          region->loc,
          "the region keeps to one gang, since its loops share a private array of unknown size");
    confine_to_one_gang(region);
    return;
  }
  VEC_FOR_EACH (nest, nests) {
    accumulate_results(nest);
  }
  forward_loads(region);
  remove_dead_code(region);
  find_repeatable(&s);
  VEC_FOR_EACH (arg, op_body(region, 0)->args) {
    map_put(&s.on_host, arg, compute_operand_of(arg));
  }
  split_block(&s, op_body(region, 0), builder_before(region));
  op_erase(region);
  VEC_FOR_EACH (kernel, s.one_gang_regions) {
    confine_to_one_gang(kernel);
  }
}

void pass_gw_split_kernels(Op *root, const PassOptions *options) {
  (void)options;
  for_each_compute_region(root, split_kernels);
}
