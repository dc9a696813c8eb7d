// Links a program or a shared library with the runtime. If regions call across its files, links
// it again with that code joined and inlined.
#include "driver/driver.h"

#include "gangway/abi.h"
#include "support/files.h"

#include <string.h>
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

static bool holds_runtime(const Options *options) {
  return offloads(options) && !options->shared && !options->shared_runtime;
}

static void add_shared_runtime(Command *command, bool is_needed) {
  command_add(command, format("-L%s", installed_path("lib")),
              is_needed ? "-Wl,--push-state,--no-as-needed" : "-Wl,--push-state,--as-needed",
              "-lgangway", "-Wl,--pop-state", "-Xlinker", "-rpath", "-Xlinker",
              installed_path("lib"));
}

// Files and libraries that were built for host OpenMP alone must see the same devices.
static void take_over_device_routines(Command *command) {
  static const char *const routines[] = {GW_OMP_DEVICE_ROUTINES};
  for (int i = 0; i < COUNT_OF(routines); i++)
    command_add(command, format("-Wl,--defsym=%s=__gw_%s", routines[i], routines[i]));
}

static const char *llvm_libraries(void) {
  return format("%s/lib", path_directory(path_directory(llvm_tool("clang"))));
}

static void explain_openmp_to_sanitizer(Command *command) {
  command_add(command, "-Wl,--defsym=__tsan_default_options=__gw_tsan_options");
  const char *archer = format("%s/libarcher.so", llvm_libraries());
  if (file_exists(archer))
    command_add(command, "-Wl,--push-state,--no-as-needed", archer, "-Wl,--pop-state", "-Xlinker",
                "-rpath", "-Xlinker", llvm_libraries());
}

// A program holds the whole runtime and exports it. Shared libraries then bind to that copy, so a
// process has one present table.
static void add_runtime(Command *command, const Options *options) {
  if (options->managed || options->pinned)
    add_heap(command, options);
  if (options->shared && offloads(options) && options->link.devices & GW_FOR_NVIDIA)
    command_add(command, "-Wl,--whole-archive", installed_path("lib/libgangway-exit.a"),
                "-Wl,--no-whole-archive");
  if (holds_runtime(options))
    command_add(command, "-Wl,--whole-archive", installed_path("lib/libgangway.a"),
                "-Wl,--no-whole-archive", "-Wl,--export-dynamic-symbol=__gw_*",
                "-Wl,--export-dynamic-symbol=acc_*", "-Wl,--export-dynamic-symbol=__wrap_*");
  else if (!offloads(options)) // the objects may still have been compiled with -acc
    add_shared_runtime(command, false);
  if (holds_runtime(options) && options->openmp_offload)
    take_over_device_routines(command);
  if (holds_runtime(options) && options->openmp && sanitizes(options, "thread"))
    explain_openmp_to_sanitizer(command);
}

static bool links_statically(const Options *options) {
  VEC_FOR_EACH (flag, options->link_flags)
    if (has_word("-static --static -static-pie", flag))
      return true;
  return false;
}

// nvc links libm and OpenMP's timers unasked, and the code that we generate may call libm.
static void add_libraries(Command *command, const Options *options) {
  if (linking_language(options) == LANGUAGE_FORTRAN)
    command_add(command, "-Wl,--wrap=_FortranASelectedRealKind",
                installed_path("lib/libgangway-fortran.a"));
  command_add(command, "-Wl,--push-state,--as-needed", "-lm");
  if (holds_runtime(options)) // parts of the C library since glibc 2.34
    command_add(command, "-lpthread", "-ldl");
  if (linking_language(options) == LANGUAGE_FORTRAN && options->language == LANGUAGE_CXX)
    command_add(command, "-lstdc++");
  const char *folder = llvm_libraries();
  if (offloads(options) && !options->openmp && !links_statically(options) &&
      file_exists(format("%s/libomp.so", folder)))
    command_add(command, format("-L%s", folder), "-lomp", "-Xlinker", "-rpath", "-Xlinker", folder);
  else if (options->openmp && !starts_with(folder, "/usr/")) // where the loader does not look
    command_add(command, "-Xlinker", "-rpath", "-Xlinker", folder);
  command_add(command, "-Wl,--pop-state");
}

// conda-forge's LLVM has no plugin for GNU ld. Its linker also looks only in its own copy of the C
// library, for a site's libraries and for what those need.
static void suit_linker(Command *command, const Options *options) {
  bool has_lto = false;
  VEC_FOR_EACH (flag, options->backend_flags)
    has_lto |= starts_with(flag, "-flto");
  if (has_lto && !file_exists(format("%s/LLVMgold.so", llvm_libraries())))
    command_add(command, "-fuse-ld=lld");
  if (is_conda_llvm())
    command_add(command,
                "-Wl,--allow-shlib-undefined,-L/usr/lib64,-L/usr/lib/" PROCESSOR "-linux-gnu");
}

// Autoconf and CMake copy the libraries of one language's link into another's.
static bool is_added_whole(const Options *options, const char *input) {
  const char *prefix = installed_path("lib/libgangway");
  return holds_runtime(options) && starts_with(input, prefix) &&
         has_word(".a -managed.a -pinned.a", input + strlen(prefix));
}

static Command link_command(const Options *options, Strings inputs, const char *output) {
  // Only Clang knows the libraries of gcov and the sanitizers.
  Language language = linking_language(options);
  bool lends_clang = language == LANGUAGE_FORTRAN && is_instrumented(options);
  Command command = compiler_command(options, lends_clang ? LANGUAGE_C : language);
  command_add(&command, "-Qunused-arguments", "-o", output);
  if (options->optimisation)
    command_add(&command, optimisation_flag(options, language));
  if (options->coverage)
    command_add(&command, "--coverage");
  suit_linker(&command, options);
  command_add_all(&command, options->link_flags);
  // Ahead of the user's libraries, since libgomp defines the acc_* routines too.
  if (!options->relocatable && offloads(options) && !holds_runtime(options))
    add_shared_runtime(&command, true);
  VEC_FOR_EACH (input, inputs)
    if (!is_added_whole(options, input))
      command_add(&command, input);
  if (!options->relocatable) {
    add_cuda_libraries(&command, options);
    add_runtime(&command, options);
    add_libraries(&command, options);
    if (lends_clang)
      command_add(&command, "-lflang_rt.runtime", "-lm");
  }
  return command;
}

// Only the linker knows which members of an archive it takes. To see them, this links again and
// lets symbols be missing.
static void look_for_older_members(const Options *options, Strings inputs) {
  const char *trial = temp_path("trial");
  Command command = link_command(options, inputs, trial);
  command_add(&command, "-Wl,--unresolved-symbols=ignore-all");
  command.errors = temp_path("messages");
  if (command_run(&command) == 0)
    refuse_older_code(trial, "a library");
}

static bool run_linker(const Options *options, Strings inputs, const char *output) {
  Command command = link_command(options, inputs, output);
  return command_run(&command) == 0;
}

static bool compile_joined(const Options *options, JoinedCode code, const char *object) {
  const char *always[] = {"-c", "-fPIC", "-ffunction-sections", "-O2"};
  Strings flags = {always, COUNT_OF(always), 0};
  if (code.options.vector_libm)
    vec_push(&flags, "-fveclib=libmvec");
  strings_append(&flags, options->backend_flags);
  Command backend = start_backend(flags, object);
  return finish_backend(&backend, code.module);
}

static bool link_joined_code(const Options *options, Strings inputs, const char *output) {
  JoinedCodes codes =
      join_device_code(output, options->keeps_ptx ? format("%s.linked", path_base(output)) : NULL);
  if (diag_error_count())
    return false;
  VEC_FOR_EACH (code, codes) {
    vec_push(&inputs, temp_path("joined.o"));
    if (!compile_joined(options, code, vec_last(&inputs)))
      return false;
  }
  return !codes.count || run_linker(options, inputs, output);
}

static bool has_older_input(const Options *options) {
  bool has_any = false;
  VEC_FOR_EACH (input, options->inputs)
    if (input.kind == INPUT_LINKER_FILE)
      has_any |= refuse_older_code(input.text, format("'%s'", input.text));
  return has_any;
}

bool link_program(const Options *options, Strings inputs) {
  const char *output = options->output ? options->output : "a.out";
  if (has_older_input(options))
    return false;
  remove_if_interrupted(output);
  bool linked = run_linker(options, inputs, output);
  struct stat status;
  if (!linked) {
    look_for_older_members(options, inputs);
  } else if (!options->relocatable && stat(output, &status) == 0 && S_ISREG(status.st_mode)) {
    linked = !refuse_older_code(output, "a library") && link_joined_code(options, inputs, output);
    if (!linked)
      unlink(output);
  }
  remove_if_interrupted(NULL);
  return linked;
}
