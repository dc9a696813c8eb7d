// The kernels and graphs of the mock driver. A kernel only adds to a trace.
#include "mock_cuda.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_NODES = 256 };

unsigned long mock_trace;
int mock_launches, mock_replays, mock_node_updates, mock_modules;

struct CUgraphNode_st {
  unsigned long signature;
};
struct CUgraph_st {
  struct CUgraphNode_st nodes[MOST_NODES];
  int count;
};

CUresult cuModuleLoadDataEx(void) {
  mock_modules++;
  return mock_status();
}
CUresult cuModuleGetFunction(const char **function, CUmodule module, const char *name) {
  (void)module;
  *function = name;
  return 0;
}

static unsigned long signature_of(CUfunction function, void **params) {
  return (unsigned long)function + 3UL * *(unsigned *)params[1] + 5UL * *(unsigned *)params[2];
}
static void run(unsigned long signature) {
  mock_trace = mock_trace * 1000003 + signature;
}

// The tests that count launches give their kernels enough parameters. Others may replace this.
__attribute__((weak)) CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y,
                                              unsigned z, unsigned lanes, unsigned rows,
                                              unsigned layers, unsigned shared, CUstream stream,
                                              void **params) {
  if (getenv("MOCK_GRIDS"))
    printf("%u blocks from %ld\n", x, *(long *)params[1]);
  (void)y, (void)z, (void)lanes, (void)rows, (void)layers, (void)shared, (void)stream;
  mock_launches++;
  if (getenv("MOCK_TRACES"))
    run(signature_of(function, params));
  return mock_status();
}

CUresult cuGraphCreate(CUgraph *graph) {
  if (!getenv("MOCK_TRACES"))
    return CUDA_ERROR_NOT_SUPPORTED;
  *graph = calloc(1, sizeof **graph);
  return 0;
}
CUresult cuGraphExecKernelNodeSetParams_v2(CUgraph graph, CUgraphNode node,
                                           const CUDA_KERNEL_NODE_PARAMS *kernel) {
  mock_node_updates += graph != NULL;
  node->signature = signature_of(kernel->func, kernel->kernelParams);
  return 0;
}
CUresult cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *before,
                                 size_t count, const CUDA_KERNEL_NODE_PARAMS *kernel) {
  *node = &graph->nodes[graph->count++];
  if (graph->count > 1 && (count != 1 || *before != *node - 1))
    abort();
  return cuGraphExecKernelNodeSetParams_v2(NULL, *node, kernel);
}
CUresult cuGraphInstantiateWithFlags(CUgraph *executable, CUgraph graph) {
  *executable = graph;
  return 0;
}
CUresult cuGraphLaunch(CUgraph graph) {
  mock_replays++;
  for (int i = 0; i < graph->count; i++)
    run(graph->nodes[i].signature);
  return mock_status();
}
