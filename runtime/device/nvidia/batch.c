// A small kernel takes less time than its launch. So launches are held until the runtime is about
// to do anything else, or to return to code that could tell. A batch that keeps coming back is
// replayed as a CUDA graph, with new parameters for the kernels that have them.
#include "device/nvidia/batch.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_FOR_GRAPH = 3, USUAL_LAUNCHES = 24, MOST_LAUNCHES = 128 };
// Making a graph costs about as much as this many launches of its batch.
enum { SIGHTINGS_FOR_GRAPH = 4 };
enum { PATTERNS = 1024, MOST_NODES = 16384 };

typedef struct {
  Shape shape;
  const GwKernel *kernel;
  const uint16_t *sizes;
  int first_word, word_count; // of its parameters, each of which starts a word
} Held;

typedef struct {
  LIST(Held) launches;
  LIST(uint64_t) words;
} Batch;

typedef struct {
  Batch batch; // as it was last replayed; only its shapes and words are still valid
  CUgraphExec executable;
  CUgraphNode *nodes;
} Graph;

// A sequence of shapes on one queue.
typedef struct {
  uint64_t hash;
  int sightings;
  Graph graph;
} Pattern;

struct Batches {
  Queue *queue;
  Batch held;
  Pattern patterns[PATTERNS];
  int node_count;
};

void gpu_start(Queue *queue, const GwKernel *kernel, Shape shape, void **params) {
  Extents size = shape.extents ? *shape.extents
                               : (Extents){{shape.blocks, 1, 1}, {shape.lanes, shape.rows, 1}};
  CUresult result = cuda.cuLaunchKernel(shape.function, size.grid[0], size.grid[1], size.grid[2],
                                        size.block[0], size.block[1], size.block[2],
                                        shape.shared_bytes, queue->handle, params, NULL);
  if (result)
    gpu_check(queue->device, result, phrase("launching kernel %s", kernel->symbol).text);
}

static int words_for(size_t bytes) {
  return (int)(round_up(bytes, sizeof(uint64_t)) / sizeof(uint64_t));
}

// `params` has room for one address for each word.
static void **point_at_parameters(const Batch *batch, const Held *launch, void **params) {
  uint64_t *word = batch->words.items + launch->first_word;
  for (int i = 0; launch->sizes[i]; word += words_for(launch->sizes[i++]))
    params[i] = word;
  return params;
}

static bool has_same_shape(const Held *a, const Held *b) {
  return memcmp(&a->shape, &b->shape, sizeof a->shape) == 0;
}

static bool has_parameters(const Batch *batch, const Held *launch, const uint64_t *words) {
  return memcmp(batch->words.items + launch->first_word, words,
                (size_t)launch->word_count * sizeof *words) == 0;
}

// ---- Graphs

static CUDA_KERNEL_NODE_PARAMS describe_node(const Batch *batch, const Held *launch,
                                             void **params) {
  Shape shape = launch->shape;
  return (CUDA_KERNEL_NODE_PARAMS){.func = shape.function,
                                   .gridDimX = shape.blocks,
                                   .gridDimY = 1,
                                   .gridDimZ = 1,
                                   .blockDimX = shape.lanes,
                                   .blockDimY = shape.rows,
                                   .blockDimZ = 1,
                                   .sharedMemBytes = shape.shared_bytes,
                                   .kernelParams = point_at_parameters(batch, launch, params)};
}

static bool add_node(CUgraph chain, CUgraphNode *nodes, const Batch *batch, int index) {
  const Held *launch = &batch->launches.items[index];
  void *params[launch->word_count];
  CUDA_KERNEL_NODE_PARAMS node = describe_node(batch, launch, params);
  return !cuda.cuGraphAddKernelNode(&nodes[index], chain, index ? &nodes[index - 1] : NULL,
                                    index > 0, &node);
}

// Without a graph, the batch goes on being launched one by one.
static void make_graph(Graph *graph, const Batch *batch) {
  int count = batch->launches.count, added = 0;
  CUgraph chain = NULL;
  if (cuda.cuGraphCreate(&chain, 0))
    return;
  CUgraphNode *nodes = (CUgraphNode *)allocate((size_t)count * sizeof(CUgraphNode));
  while (added < count && add_node(chain, nodes, batch, added))
    added++;
  CUgraphExec executable = NULL;
  if (added < count || cuda.cuGraphInstantiateWithFlags(&executable, chain, 0)) {
    cuda.cuGraphDestroy(chain);
    free((void *)nodes);
    return;
  }
  *graph = (Graph){.executable = executable, .nodes = nodes};
  for (int i = 0; i < count; i++)
    list_push(&graph->batch.launches, batch->launches.items[i]);
  for (int i = 0; i < batch->words.count; i++)
    list_push(&graph->batch.words, batch->words.items[i]);
}

static bool fits(const Graph *graph, const Batch *batch) {
  if (graph->batch.launches.count != batch->launches.count)
    return false;
  for (int i = 0; i < batch->launches.count; i++)
    if (!has_same_shape(&graph->batch.launches.items[i], &batch->launches.items[i]))
      return false;
  return true;
}

// This does not affect the replays that are already in a stream.
static void update_node(const Device *device, Graph *graph, const Batch *batch, int index) {
  const Held *launch = &batch->launches.items[index];
  uint64_t *words = graph->batch.words.items + launch->first_word;
  if (has_parameters(batch, launch, words))
    return;
  void *params[launch->word_count];
  CUDA_KERNEL_NODE_PARAMS node = describe_node(batch, launch, params);
  CUDA(device, cuGraphExecKernelNodeSetParams, graph->executable, graph->nodes[index], &node);
  memcpy(words, batch->words.items + launch->first_word,
         (size_t)launch->word_count * sizeof *words);
}

static uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ hash >> 32;
}

static uint64_t hash_of(const Batches *batches) {
  uint64_t hash = (uintptr_t)batches->queue;
  for (int i = 0; i < batches->held.launches.count; i++) {
    const Shape *shape = &batches->held.launches.items[i].shape;
    hash = mix(mix(hash, (uintptr_t)shape->function), shape->blocks);
  }
  return hash;
}

// NULL until the held batch has come often enough. A graph keeps its place for good.
static Graph *graph_for_held(Batches *batches) {
  const Batch *batch = &batches->held;
  uint64_t hash = hash_of(batches);
  Pattern *pattern = &batches->patterns[hash % PATTERNS];
  if (!pattern->graph.executable && pattern->hash != hash)
    *pattern = (Pattern){.hash = hash};
  bool is_due = pattern->sightings == SIGHTINGS_FOR_GRAPH - 1;
  pattern->sightings += pattern->sightings < SIGHTINGS_FOR_GRAPH;
  if (is_due && batches->node_count < MOST_NODES) {
    batches->node_count += batch->launches.count;
    make_graph(&pattern->graph, batch);
  }
  return pattern->hash == hash && fits(&pattern->graph, batch) ? &pattern->graph : NULL;
}

// ---- The held batch

static void start_one(Queue *queue, const Batch *batch, const Held *launch) {
  void *params[launch->word_count];
  gpu_start(queue, launch->kernel, launch->shape, point_at_parameters(batch, launch, params));
}

// A failure ends the program, whose exit handlers must not find the batch still held.
static void start_held(const Device *device, Batches *batches) {
  Graph *graph = batches->held.launches.count >= LEAST_FOR_GRAPH ? graph_for_held(batches) : NULL;
  Batch batch = batches->held;
  batches->held.launches.count = 0;
  for (int i = 0; i < batch.launches.count; i++)
    if (graph)
      update_node(device, graph, &batch, i);
    else
      start_one(batches->queue, &batch, &batch.launches.items[i]);
  if (graph)
    CUDA(device, cuGraphLaunch, graph->executable, batches->queue->handle);
}

void gpu_submit(Device *device) {
  Batches *batches = ((Gpu *)device->state)->batches;
  if (!batches || !batches->held.launches.count)
    return;
  if (gpu_try_enter(device))
    start_held(device, batches);
  batches->held.launches.count = batches->held.words.count = 0;
}

static void append(Batch *batch, Shape shape, const Launch *launch) {
  Held held = {shape, launch->kernel, launch->sizes, batch->words.count, 0};
  for (int i = 0; launch->sizes[i]; i++) {
    int count = words_for(launch->sizes[i]);
    for (int word = 0; word < count; word++)
      list_push(&batch->words, 0);
    memcpy(batch->words.items + batch->words.count - count, launch->params[i], launch->sizes[i]);
    held.word_count += count;
  }
  list_push(&batch->launches, held);
}

// Batches are alike if each starts at the same place in the program's loop. They need no new
// parameters either if that is also the same place in a longer cycle, such as of swapped arrays.
static bool starts_next_batch(const Batch *batch) {
  int before = batch->launches.count - 1;
  const Held *first = batch->launches.items, *last = first + before;
  if (before < USUAL_LAUNCHES || !has_same_shape(first, last))
    return before == MOST_LAUNCHES;
  return before >= 2 * USUAL_LAUNCHES || has_parameters(batch, last, batch->words.items);
}

void gpu_hold(Queue *queue, Shape shape, const Launch *launch) {
  Gpu *gpu = queue->device->state;
  if (!gpu->batches)
    gpu->batches = allocate(sizeof(Batches));
  Batches *batches = gpu->batches;
  if (batches->queue != queue)
    gpu_submit(queue->device);
  batches->queue = queue;
  append(&batches->held, shape, launch);
  if (starts_next_batch(&batches->held)) {
    batches->held.words.count =
        batches->held.launches.items[--batches->held.launches.count].first_word;
    gpu_submit(queue->device);
    append(&batches->held, shape, launch);
  }
}

static void free_batch(Batch *batch) {
  free(batch->launches.items);
  free(batch->words.items);
}

void gpu_forget_batches(Gpu *gpu) {
  if (!gpu->batches)
    return;
  free_batch(&gpu->batches->held);
  for (int i = 0; i < PATTERNS; i++) {
    free_batch(&gpu->batches->patterns[i].graph.batch);
    free((void *)gpu->batches->patterns[i].graph.nodes);
  }
  free(gpu->batches);
  gpu->batches = NULL;
}
