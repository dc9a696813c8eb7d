// -cuda and -cudalib: the toolkit's headers and libraries, and what CUDA Fortran asks of the
// driver.
#include "driver/driver.h"

#include "dialect/gw/gw.h"
#include "gangway/abi.h"
#include "support/files.h"

#include <string.h>

// The names that -cudalib takes. Later toolkits have renamed some.
static const struct {
  const char *name, *file, *older_file;
} libraries[] = {
    {"cublas", "cublas", NULL},
    {"cublaslt", "cublasLt", NULL},
    {"cudnn", "cudnn", NULL},
    {"cufft", "cufft", NULL},
    {"cufftw", "cufftw", NULL},
    {"curand", "curand", NULL},
    {"cusolver", "cusolver", NULL},
    {"cusparse", "cusparse", NULL},
    {"cutensor", "cutensor", NULL},
    {"nccl", "nccl", NULL},
    {"nvblas", "nvblas", NULL},
    {"nvtx", "nvtx3interop", "nvToolsExt"},
    {"nvtx3", "nvtx3interop", "nvToolsExt"},
};

// In the layouts of NVIDIA's packages and conda-forge's, which are the same below `targets`; and in
// Debian's.
static const char *find_header(const char *name) {
  const char *path = find_in_toolkit(format(CUDA_TARGET "/include/%s", name), "");
  return path ? path : find_in_toolkit(format("include/%s", name), format("/usr/include/%s", name));
}

static const char *find_library(const char *name) {
  static const char *const folders[] = {CUDA_TARGET "/lib", "lib64", "lib"};
  for (int i = 0; name && i < COUNT_OF(folders); i++) {
    const char *debians =
        i + 1 < COUNT_OF(folders) ? "" : format("/usr/lib/" PROCESSOR "-linux-gnu/lib%s.so", name);
    const char *path = find_in_toolkit(format("%s/lib%s.so", folders[i], name), debians);
    if (path)
      return path;
  }
  return NULL;
}

static const char *find_row(int row) {
  const char *path = find_library(libraries[row].file);
  return path ? path : find_library(libraries[row].older_file);
}

static void report_missing(const char *file, const char *flag) {
  diag_error(
      NO_LOC,
      "%s needs %s, which was not found; install it with a CUDA toolkit or from conda-forge, "
      "and set GANGWAY_CUDA to that folder",
      flag, file);
}

// ---- Options

static bool has_source(const Options *options, Language language) {
  VEC_FOR_EACH (input, options->inputs)
    if (input.kind == INPUT_SOURCE && input.language == language)
      return true;
  return false;
}

static void add_headers(Options *options) {
  const char *header = find_header("cuda_runtime_api.h");
  if (!header && (has_source(options, LANGUAGE_C) || has_source(options, LANGUAGE_CXX)) &&
      !options->cuda_fortran)
    report_missing("cuda_runtime_api.h", "-cuda");
  if (!header || equals(path_directory(header), "/usr/include"))
    return;
  vec_push(&options->c_flags, format("-isystem%s", path_directory(header)));
  vec_push(&options->c_flags, format("-isystem%s/cccl", path_directory(header)));
}

static void use_library(Options *options, const char *path) {
  const char *folder = path_directory(path);
  vec_push(&options->cuda_link_flags, format("-l:%s", path_base(path)));
  VEC_FOR_EACH (flag, options->cuda_link_flags)
    if (equals(flag, folder))
      return;
  const char *flags[] = {"-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder};
  strings_append(&options->cuda_link_flags, (Strings){flags, COUNT_OF(flags), 0});
}

// With no name, those that are there.
static void add_library(Options *options, const char *name) {
  bool is_known = !*name;
  Text names = {0};
  for (int row = 0; row < COUNT_OF(libraries); row++) {
    text_format(&names, "%s%s", row ? ", " : "", libraries[row].name);
    if (*name && strcasecmp(name, libraries[row].name) != 0)
      continue;
    is_known = true;
    if (options->stage == STAGE_PROGRAM && find_row(row))
      use_library(options, find_row(row));
    else if (options->stage == STAGE_PROGRAM && *name)
      report_missing(format("lib%s.so", libraries[row].file), format("-cudalib=%s", name));
  }
  if (!is_known)
    diag_error(NO_LOC, "-cudalib knows no '%s', only %s", name, text_string(&names));
}

// With nvc, code that offloads can include them without a flag.
static void offer_headers(Options *options) {
  const char *header = offloads(options) ? find_header("cuda_runtime.h") : NULL;
  if (header)
    vec_push(&options->c_flags, format("-idirafter%s", path_directory(header)));
}

void settle_cuda_options(Options *options) {
  VEC_FOR_EACH (input, options->inputs) {
    options->cuda |= input.kind == INPUT_SOURCE && is_cuda_file(input.text);
    if (input.kind == INPUT_LINKER_FILE && ends_with(input.text, ".cu"))
      diag_error(NO_LOC, "'%s' is CUDA C++; compile it with nvcc, and link its object with -cuda",
                 input.text);
  }
  options->cuda_fortran = options->cuda && (options->language == LANGUAGE_FORTRAN ||
                                            has_source(options, LANGUAGE_FORTRAN));
  if (options->cuda_fortran)
    vec_push(&options->fortran_flags, "-D_CUDA=1");
  if (!options->cuda && !options->cuda_libraries.count) {
    offer_headers(options);
    return;
  }
  VEC_FOR_EACH (name, options->cuda_libraries)
    add_library(options, name);
  if (diag_error_count())
    return;
  add_headers(options);
  // CUDA Fortran itself needs no library.
  if (options->stage == STAGE_PROGRAM && find_library("cudart"))
    use_library(options, find_library("cudart"));
  else if (options->stage == STAGE_PROGRAM && !options->cuda_fortran && !diag_error_count())
    report_missing("libcudart.so", "-cuda");
}

// ---- Compiling and linking

// A program with no directives can run anywhere.
uint32_t default_cuda_devices(const Options *options) {
  bool has_directives = options->openacc || options->openmp_offload || options->stdpar;
  return options->cuda_fortran && !has_directives ? GW_FOR_NVIDIA | GW_FOR_SIM : 0;
}

const Options *options_for_kernels(const Options *options, const Op *module) {
  Ops functions = module ? ops_with_code(module, OP_LLVM_FUNC) : (Ops){0};
  VEC_FOR_EACH (function, functions) {
    if (!op_attr(function, GW_KERNEL))
      continue;
    Options *narrower = arena_copy(options, sizeof *options);
    narrower->link.devices &= GW_FOR_NVIDIA | GW_FOR_SIM;
    if (!narrower->link.devices)
      diag_error(function->loc, "a kernel runs only on a GPU or on sim; add -acc=gpu or -acc=sim");
    return narrower->link.devices ? narrower : NULL;
  }
  return options;
}

void add_cuda_libraries(Command *command, const Options *options) {
  command_add(command, installed_path("lib/libgangway-cuda.a"), "-Wl,--push-state,--as-needed");
  command_add_all(command, options->cuda_link_flags);
  command_add(command, "-Wl,--pop-state");
}
