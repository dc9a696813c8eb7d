// Finds LLVM's tools, CUDA's libdevice and the files installed with the compiler.
#include "llvm/toolchain.h"

#include "support/arena.h"
#include "support/files.h"
#include "support/process.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *llvm_root(void) {
  const char *root = getenv("GANGWAY_LLVM");
  return root && root[0] ? root : GANGWAY_LLVM_ROOT;
}

const char *llvm_tool(const char *name) {
  return format("%s/bin/%s", llvm_root(), name);
}

const char *installed_path(const char *relative) {
  char program[PATH_MAX] = "";
  (void)!readlink("/proc/self/exe", program, sizeof program - 1);
  return format("%s/%s", path_directory(path_directory(program)), relative);
}

static const char *file_under(const char *toolkit, const char *relative) {
  const char *path = toolkit ? format("%s/%s", toolkit, relative) : NULL;
  return path && file_exists(path) ? path : NULL;
}

const char *find_in_toolkit(const char *relative, const char *debian_path) {
  // A toolkit named for us is the only one tried, so that a wrong name does not go unnoticed.
  const char *named = getenv("GANGWAY_CUDA");
  if (named && named[0])
    return file_under(named, relative);
  const char *toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), installed_path("cuda"),
                            llvm_root(),         "/usr/local/cuda",   getenv("CONDA_PREFIX")};
  for (int i = 0; i < COUNT_OF(toolkits); i++) {
    const char *path = file_under(toolkits[i], relative);
    if (path)
      return path;
  }
  return file_exists(debian_path) ? debian_path : NULL;
}

const char *find_libdevice(void) {
  return find_in_toolkit("nvvm/libdevice/libdevice.10.bc",
                         "/usr/lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc");
}

const char *find_ptxas(void) {
  return find_in_toolkit("bin/ptxas", "/usr/bin/ptxas");
}

// Most machines that build have no driver, and need not pay for starting the tool.
Capabilities native_capabilities(void) {
  Capabilities found = {0};
  if (!dlopen("libcuda.so.1", RTLD_LAZY))
    return found;
  Command command = {.output = temp_path("gpus"), .errors = "/dev/null"};
  command_add(&command, llvm_tool("nvptx-arch"));
  const char *gpus = command_run(&command) == 0 ? file_read(command.output, NULL) : NULL;
  for (const char *gpu = gpus; gpu && (gpu = strstr(gpu, "sm_")); gpu++)
    vec_push(&found, (int)strtol(gpu + strlen("sm_"), NULL, 10));
  return found;
}
