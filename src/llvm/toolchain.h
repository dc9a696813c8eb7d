// Where the tools and our own files are. An installation can be moved: its files are found from the
// running program, in the same places as in the build folder.
#ifndef GANGWAY_LLVM_TOOLCHAIN_H
#define GANGWAY_LLVM_TOOLCHAIN_H

#include "support/vec.h"

// The path of "clang", "flang", "fir-opt", "mlir-translate"... under $GANGWAY_LLVM, or else under
// the LLVM that Gangway was built with.
const char *llvm_tool(const char *name);

// The path of one of our files, such as "lib/libgangway.so" or "include/gangway".
const char *installed_path(const char *relative);

// CUDA's libm as bitcode, or NULL when there is none.
const char *find_libdevice(void);
// CUDA's assembler, or NULL.
const char *find_ptxas(void);
const char *find_in_toolkit(const char *relative, const char *debian_path);

// Those of this machine's GPUs: 90 for sm_90.
typedef VEC(int) Capabilities;
Capabilities native_capabilities(void);

#endif
