// Links a program or a shared library with the runtime. If GPU code calls across its files, links
// it again with that code joined and inlined.
#include "driver/driver.h"

#include "support/files.h"
#include "llvm/llvm.h"

#include <sys/stat.h>
#include <unistd.h>

// The driver that knows the libraries of every language on the command line.
static Language linking_language(const Options *options) {
  VEC_FOR_EACH (input, options->inputs) {
    if (input.kind == INPUT_SOURCE && input.language == LANGUAGE_FORTRAN)
      return LANGUAGE_FORTRAN;
  }
  return options->fortran_libraries ? LANGUAGE_FORTRAN : options->language;
}

// The linker sends the allocations of everything in this link to the runtime's heap.
static void add_heap(Command *command, const Options *options) {
  static const char *const allocators[] = {"malloc",
                                           "calloc",
                                           "realloc",
                                           "aligned_alloc",
                                           "posix_memalign",
                                           "_Znwm",
                                           "_Znam",
                                           "_ZnwmSt11align_val_t",
                                           "_ZnamSt11align_val_t"};
  for (int i = 0; i < COUNT_OF(allocators); i++)
    command_add(command, format("-Wl,--wrap=%s", allocators[i]));
  const char *heap = options->managed ? "lib/libgangway-managed.a" : "lib/libgangway-pinned.a";
  if (!options->shared)
    command_add(command, "-Wl,--whole-archive", installed_path(heap), "-Wl,--no-whole-archive");
}

// A program holds the whole runtime and exports it. Shared libraries then bind to that copy, so a
// process has one present table.
static void add_runtime(Command *command, const Options *options) {
  if (options->managed || options->pinned)
    add_heap(command, options);
  if (offloads(options) && !options->shared && !options->shared_runtime) {
    command_add(command, "-Wl,--whole-archive", installed_path("lib/libgangway.a"),
                "-Wl,--no-whole-archive", "-Wl,--export-dynamic-symbol=__gw_*",
                "-Wl,--export-dynamic-symbol=acc_*", "-Wl,--export-dynamic-symbol=__wrap_*");
    return;
  }
  // Without -acc, the objects may still have been compiled with it.
  command_add(command, "-L", installed_path("lib"), "-Wl,--push-state,--as-needed", "-lgangway",
              "-Wl,--pop-state", "-Xlinker", "-rpath", "-Xlinker", installed_path("lib"));
}

static bool run_linker(const Options *options, Strings inputs, const char *output) {
  Language language = linking_language(options);
  Command command = compiler_command(options, language);
  command_add(&command, "-Qunused-arguments", "-o", output);
  if (options->optimisation)
    command_add(&command, format("-O%s", options->optimisation));
  command_add_all(&command, options->link_flags);
  command_add_all(&command, inputs);
  if (!options->relocatable) {
    add_runtime(&command, options);
    // nvc links libm unasked, and the code that we generate may call it.
    command_add(&command, "-Wl,--push-state,--as-needed", "-lm");
    if (language == LANGUAGE_FORTRAN && options->language == LANGUAGE_CXX)
      command_add(&command, "-lstdc++");
    command_add(&command, "-Wl,--pop-state");
  }
  return command_run(&command) == 0;
}

static bool link_joined_code(const Options *options, Strings inputs, const char *output) {
  const char *ptx;
  LLVMModuleRef module = join_device_code(output, create_llvm_context(), &ptx);
  if (!module)
    return diag_error_count() == 0;
  const char *flags[] = {"-c", "-fPIC"};
  const char *object = temp_path("joined.o");
  vec_push(&inputs, object);
  Command backend = start_backend((Strings){flags, COUNT_OF(flags), 0}, object);
  return finish_backend(&backend, module) &&
         keep_ptx(options, format("%s.linked", path_base(output)), ptx) &&
         run_linker(options, inputs, output);
}

bool link_program(const Options *options, Strings inputs) {
  const char *output = options->output ? options->output : "a.out";
  remove_if_interrupted(output);
  bool linked = run_linker(options, inputs, output);
  struct stat status;
  if (linked && !options->relocatable && stat(output, &status) == 0 && S_ISREG(status.st_mode)) {
    linked = link_joined_code(options, inputs, output);
    if (!linked)
      unlink(output);
  }
  remove_if_interrupted(NULL);
  return linked;
}
