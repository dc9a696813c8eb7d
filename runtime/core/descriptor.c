// The entry points that take a descriptor; see gangway/abi/directive.h.
#include "core/directive.h"

#include <stdarg.h>
#include <string.h>

typedef union {
  int64_t number;
  void *pointer;
} Word;

typedef struct {
  const GwConstruct *construct;
  Word *words;
} Call;

static const acc_construct_t constructs[] = {
    [GW_PARALLEL_CONSTRUCT] = acc_construct_parallel,
    [GW_KERNELS_CONSTRUCT] = acc_construct_kernels,
    [GW_SERIAL_CONSTRUCT] = acc_construct_serial,
    [GW_DATA_CONSTRUCT] = acc_construct_data,
    [GW_DECLARE_REGION] = acc_construct_declare,
    [GW_HOST_DATA] = acc_construct_host_data,
    [GW_ENTER_DATA] = acc_construct_enter_data,
    [GW_EXIT_DATA] = acc_construct_exit_data,
    [GW_UPDATE] = acc_construct_update,
    [GW_WAIT] = acc_construct_wait,
    [GW_DECLARE_ENTER] = acc_construct_declare,
    [GW_DECLARE_EXIT] = acc_construct_declare,
    [GW_DECLARE_GLOBAL] = acc_construct_declare,
};

static const void *items_of(const GwConstruct *construct, GwList list) {
  return (const char *)construct + list.offset;
}

static const char *text_of(const GwConstruct *construct, GwText text) {
  return text ? (const char *)construct + text : NULL;
}

static size_t word_count(const GwConstruct *construct) {
  return (size_t)construct->clauses.count + construct->constants.count + construct->argument_count;
}

static void read_words(Call call, va_list arguments) {
  const GwConstruct *construct = call.construct;
  Word *next = call.words + construct->clauses.count;
  memcpy(next, items_of(construct, construct->constants),
         construct->constants.count * sizeof *next);
  next += construct->constants.count;
  for (uint32_t i = 0; i < construct->argument_count; i++)
    next[i].number = va_arg(arguments, int64_t);
}

// In a variadic function whose last named parameter is `construct`.
#define READ_CALL(call, construct)                                                                 \
  Word words[word_count(construct)];                                                               \
  Call call = {construct, words};                                                                  \
  va_list arguments;                                                                               \
  va_start(arguments, construct);                                                                  \
  read_words(call, arguments);                                                                     \
  va_end(arguments)

// ---- Directives

static void add_clause(GwDirective *directive, Call call, const GwClause *from) {
  const Word *words = call.words;
  Clause *clause = directive_add_clause(
      directive, from->flags, text_of(call.construct, from->name), words[from->base].pointer,
      (size_t)words[from->element_bytes].number, (void **)words[from->pointer].pointer);
  clause->origin = words[from->origin].pointer;
  clause->pointer_bytes = max_size(from->descriptor_bytes, sizeof(void *));
  clause->rank = (int)from->bounds.count;
  const GwBound *bounds = items_of(call.construct, from->bounds);
  for (const GwBound *bound = bounds; bound < bounds + from->bounds.count; bound++)
    list_push(&directive->bounds, (Bound){words[bound->lower].number, words[bound->count].number,
                                          words[bound->stride].number, bound->is_indirect != 0});
}

static void run_waits(const GwDirective *directive, Call call) {
  const GwOperand *waits = items_of(call.construct, call.construct->waits);
  for (uint32_t i = 0; directive->queue && i < call.construct->waits.count; i += 2) {
    Device *device = directive->device;
    int number = (int)call.words[waits[i]].number;
    if (number != GW_THIS_DEVICE)
      device = device_open(device_get(device->kind, number));
    queues_wait(device, call.words[waits[i + 1]].number, directive->device, directive->queue->id);
  }
}

static void enter(GwDirective *directive, Call call) {
  const GwConstruct *construct = call.construct;
  const GwClause *clauses = items_of(construct, construct->clauses);
  for (uint32_t i = 0; i < construct->clauses.count; i++)
    add_clause(directive, call, &clauses[i]);
  const GwOperand *operands = items_of(construct, construct->kernels);
  GwKernel *kernels[construct->kernels.count + 1];
  for (uint32_t i = 0; i < construct->kernels.count; i++)
    kernels[i] = call.words[operands[i]].pointer;
  directive_enter(directive, kernels, (int)construct->kernels.count);
}

static GwDirective *open_directive(GwToken *after, Call call) {
  const GwConstruct *construct = call.construct;
  here = (Site){text_of(construct, construct->file), text_of(construct, construct->function),
                construct->line, constructs[construct->kind]};
  bool is_enabled = call.words[construct->enabled].number != 0;
  bool needs_device = is_enabled && construct->kind != GW_DECLARE_GLOBAL && !running_on;
  GwDirective *directive =
      directive_begin((GwDirectiveKind)construct->kind, needs_device ? device_current() : NULL,
                      is_enabled ? call.words[construct->queue].number : acc_async_sync);
  if ((Queue *)after != directive->queue)
    __gw_await(after);
  run_waits(directive, call);
  enter(directive, call);
  return directive;
}

// ---- Launches

static void launch(GwDirective *directive, Call call) {
  const GwLaunch *from = &call.construct->launch;
  const GwOperand *arguments = items_of(call.construct, from->arguments);
  const uint16_t *sizes = items_of(call.construct, from->sizes);
  Word *words = call.words;
  void *params[1 + from->arguments.count];
  for (uint32_t i = 0; i < from->arguments.count; i++) {
    Word *word = &words[arguments[i]];
    params[1 + i] = sizes[1 + i] > GW_WORD_BYTES ? word->pointer : word;
  }
  launch_kernel(directive, &(LaunchRequest){.kernel = words[from->kernel].pointer,
                                            .line = from->line,
                                            .flags = from->flags,
                                            .blocks = words[from->blocks].number,
                                            .lanes = words[from->lanes].number,
                                            .rows = words[from->rows].number,
                                            .shared_bytes = words[from->shared_bytes].number,
                                            .scratch_bytes = words[from->scratch_bytes].number,
                                            .params = params,
                                            .sizes = sizes});
}

// ---- Entry points

EXPORT GwToken *__gw_run(GwToken *after, const GwConstruct *construct, ...) {
  READ_CALL(call, construct);
  GwDirective *directive = open_directive(after, call);
  if (construct->launch.sizes.count) {
    for (uint32_t i = 0; i < construct->clauses.count; i++)
      words[i].pointer = directive->clauses.items[i].address;
    launch(directive, call);
  }
  return __gw_close(directive, construct->flags);
}

EXPORT GwDirective *__gw_open(GwToken *after, const GwConstruct *construct, ...) {
  READ_CALL(call, construct);
  return open_directive(after, call);
}

EXPORT void __gw_launch(GwDirective *directive, const GwConstruct *construct, ...) {
  READ_CALL(call, construct);
  launch(directive, call);
}
