// String attributes of LLVM's functions, by which the passes tell the targets about them.
#ifndef GANGWAY_DIALECT_GW_FUNCTION_MARKS_H
#define GANGWAY_DIALECT_GW_FUNCTION_MARKS_H

#define KERNEL_MARK "gw-kernel"
#define REGION_MARK "gw-region" // the body of a region on the CPU
// A kernel's launch bounds: its most threads, and the blocks that must fit on a multiprocessor.
#define MAX_THREADS_MARK "gw-max-threads"
#define MIN_BLOCKS_MARK "gw-min-blocks"

#endif
