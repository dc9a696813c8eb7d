// Compiles one source file. One that has directives goes through a front end, the passes and
// src/link, and clang then compiles the host's LLVM module. Any other goes straight to clang or
// flang, so it loses nothing.
#include "driver/driver.h"

#include "frontend/c/preprocess.h"
#include "frontend/fortran/flang/messages.h"
#include "frontend/fortran/includes.h"
#include "frontend/mlir/rest.h"
#include "ir/verify.h"
#include "passes/debug/notes.h"
#include "support/files.h"
#include "llvm/bridge.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>

#include <string.h>
#include <sys/stat.h>

// The date of OpenACC 3.3.
static const char OPENACC_MACRO[] = "-D_OPENACC=202211";

static Frontend *const front_ends[] = {
    [LANGUAGE_C] = translate_c,
    [LANGUAGE_CXX] = translate_c,
    [LANGUAGE_FORTRAN] = translate_fortran,
    [LANGUAGE_MLIR] = translate_mlir,
};

static const char *compiler_for(Language language) {
  if (language == LANGUAGE_FORTRAN)
    return llvm_tool("flang");
  return llvm_tool(language == LANGUAGE_CXX ? "clang++" : "clang");
}

static Strings language_flags(const Options *options, Language language) {
  Strings flags = {0};
  strings_append(&flags, language == LANGUAGE_FORTRAN ? options->fortran_flags : options->c_flags);
  if (options->openmp)
    vec_push(&flags, "-fopenmp");
  return flags;
}

Command compiler_command(const Options *options, Language language) {
  Command command = {0};
  command_add(&command, compiler_for(language));
  command_add_all(&command, language_flags(options, language));
  return command;
}

// Under -flto, Flang refuses to write anything but bitcode.
static Strings select_lto_flags(Strings flags, bool wanted) {
  Strings selected = {0};
  VEC_FOR_EACH (flag, flags)
    if ((starts_with(flag, "-flto") || ends_with(flag, "fat-lto-objects")) == wanted)
      vec_push(&selected, flag);
  return selected;
}

static Strings source_flags(const Options *options, const Input *input) {
  Strings flags = compatibility_flags(options, input);
  // Flang would refuse what came after OpenMP 3.1. The user's own choice follows, and wins.
  if (input->language == LANGUAGE_FORTRAN && options->openmp_offload)
    vec_push(&flags, "-fopenmp-version=51");
  strings_append(&flags, language_flags(options, input->language));
  vec_push(&flags, input->language == LANGUAGE_FORTRAN ? "-I" : "-isystem");
  vec_push(&flags, installed_path("include/gangway"));
  if (input->language == LANGUAGE_C || input->language == LANGUAGE_CXX)
    add_nvc_flags(&flags, options, input->language);
  if (options->openacc)
    vec_push(&flags, OPENACC_MACRO);
  if (options->openmp_offload)
    vec_push(&flags, "-D__GANGWAY_OMP_OFFLOAD__");
  return input->language == LANGUAGE_FORTRAN ? select_lto_flags(flags, false) : flags;
}

// The run that writes the list does not know the object's name, so both names are spelt out.
static Strings dependency_flags(const Options *options, const Input *input) {
  Strings flags = {0};
  strings_append(&flags, options->dependency_flags);
  if (!options->writes_dependencies || options->stage == STAGE_PREPROCESS)
    return flags;
  const char *target = options->output ? options->output : format("%s.o", path_stem(input->text));
  if (!options->dependency_target)
    vec_push(&flags, format("-MQ%s", target));
  if (!options->dependency_file)
    vec_push(&flags, format("-MF%s/%s.d", path_directory(target), path_stem(target)));
  return flags;
}

static const char *stage_flag(Stage stage) {
  static const char *const flags[] = {
      [STAGE_PROGRAM] = "-c",           [STAGE_OBJECT] = "-c",     [STAGE_ASSEMBLY] = "-S",
      [STAGE_SYNTAX] = "-fsyntax-only", [STAGE_PREPROCESS] = "-E",
  };
  return flags[stage];
}

// As with other compilers, an automatic array is not limited by the size of the stack.
static bool wants_heap_arrays(const Options *options, const Source *source) {
  VEC_FOR_EACH (flag, source->flags)
    if (equals(flag, "-fstack-arrays"))
      return false;
  return source->language == LANGUAGE_FORTRAN && options->stage != STAGE_PREPROCESS;
}

// Flang refuses the levels that are letters.
const char *optimisation_flag(const Options *options, Language language) {
  const char *level = options->optimisation;
  if (language == LANGUAGE_FORTRAN && has_word("s z g", level))
    return equals(level, "g") ? "-O1" : "-O2";
  return format("-O%s", level);
}

// The object may be a temporary one, beside which Clang would put these.
static void add_coverage(Command *command, const char *base) {
  command_add(command, "--coverage", "-Xclang", format("-coverage-notes-file=%s.gcno", base),
              "-Xclang", format("-coverage-data-file=%s.gcda", base));
}

static Command plain_command(const Options *options, const Source *source, const char *output) {
  Command command = {0};
  command_add(&command, compiler_for(source->language), stage_flag(options->stage));
  if (source->language == LANGUAGE_FORTRAN && options->openacc)
    command_add(&command, "-fopenacc");
  if (options->optimisation)
    command_add(&command, optimisation_flag(options, source->language));
  if (source->language != LANGUAGE_FORTRAN)
    command_add_all(&command, options->debug_flags);
  else if (options->link.debug != DEBUG_NONE)
    command_add(&command, options->link.debug == DEBUG_LINES ? "-g1" : "-g");
  if (source->language == LANGUAGE_FORTRAN && options->stage <= STAGE_ASSEMBLY)
    command_add_all(&command, select_lto_flags(options->fortran_flags, true));
  if (wants_heap_arrays(options, source))
    command_add(&command, "-mmlir", "-fdynamic-heap-array");
  if (options->emits_llvm)
    command_add(&command, "-emit-llvm");
  if (options->verbose)
    command_add(&command, "-v");
  if (source->language != LANGUAGE_FORTRAN) {
    command_add_all(&command, source->dependency_flags);
    command_add_all(&command, options->plain_c_flags);
  }
  command_add_all(&command, source->flags);
  if (output)
    command_add(&command, "-o", output);
  return command;
}

static bool compile_plainly(const Options *options, const Source *source, const char *output) {
  if (options->stage == STAGE_ENTRY_FORM) {
    diag_error(NO_LOC, "'%s' has no directives to compile, so there is no IR", source->path);
    return false;
  }
  Command command = plain_command(options, source, output);
  if (options->coverage && source->language != LANGUAGE_FORTRAN && options->stage <= STAGE_ASSEMBLY)
    add_coverage(&command, auxiliary_base(options, source->path));
  command_add(&command, source->path);
  // Flang warns of the version of OpenMP that we chose.
  if (source->language == LANGUAGE_FORTRAN && options->openmp_offload)
    command.errors = temp_path("flang.txt");
  bool is_compiled = command_run(&command) == 0;
  const char *messages = command.errors ? file_read(command.errors, NULL) : NULL;
  if (messages)
    print_flang_messages(messages);
  return is_compiled;
}

// Clang takes empty input for an empty module. So it gets the first byte at once, and cannot write
// an empty object if we are killed.
Command start_backend(Strings flags, const char *output) {
  Command command = {0};
  command_add(&command, llvm_tool("clang"), "-Qunused-arguments");
  command_add_all(&command, flags);
  command_add(&command, "-Wno-override-module", "-Wno-pass-failed", "-x", "ir", "-", "-o", output);
  command_start_early(&command);
  command_feed(&command, "B", 1);
  return command;
}

static void feed_backend(Command *command, LLVMModuleRef module) {
  LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
  command_feed(command, LLVMGetBufferStart(bitcode) + 1, LLVMGetBufferSize(bitcode) - 1);
  LLVMDisposeMemoryBuffer(bitcode);
  LLVMDisposeModule(module);
  command_end_input(command);
}

bool finish_backend(Command *command, LLVMModuleRef module) {
  if (!module) {
    command_cancel(command);
    return false;
  }
  feed_backend(command, module);
  return command_wait(command) == 0;
}

// Loops on the host's cores are worth optimising unless the user is debugging.
const char *host_optimisation(const Options *options) {
  if (!options->optimisation)
    return options->link.debug == DEBUG_NONE ? "2" : "0";
  return equals(options->optimisation, "1") ? "2" : options->optimisation;
}

static Strings backend_flags(const Options *options, Language language) {
  Strings flags = {0};
  bool is_c = language == LANGUAGE_C || language == LANGUAGE_CXX;
  if (options->vector_libm)
    vec_push(&flags, "-fveclib=libmvec");
  strings_append(&flags, is_c ? options->c_flags : options->backend_flags);
  if (options->coverage) {
    vec_push(&flags, "--coverage");
    vec_push(&flags, "-fprofile-update=atomic");
  }
  vec_push(&flags, format("-O%s", host_optimisation(options)));
  return flags;
}

// Functions carry the other flags with them.
static bool needs_own_flags(Strings flags) {
  static const char *const prefixes[] = {"-mcmodel", "-fsanitize", "-fprofile", "--coverage",
                                         "-pg"};
  VEC_FOR_EACH (flag, flags)
    for (int i = 0; i < COUNT_OF(prefixes); i++)
      if (starts_with(flag, prefixes[i]))
        return true;
  return false;
}

static Command start_optimiser(const Options *options, Language language, const char *output) {
  Strings flags = backend_flags(options, language);
  vec_push(&flags, "-c");
  vec_push(&flags, "-emit-llvm");
  return start_backend(flags, output);
}

static Command start_code_generator(const Options *options, Language language, bool optimises,
                                    const char *output) {
  Strings flags = backend_flags(options, language);
  vec_push(&flags, stage_flag(options->stage));
  if (options->emits_llvm)
    vec_push(&flags, "-emit-llvm");
  if (!optimises) {
    vec_push(&flags, "-Xclang");
    vec_push(&flags, "-disable-llvm-passes");
  }
  return start_backend(flags, output);
}

static LLVMModuleRef lower(const Options *options, const Source *source,
                           const Translation *translation) {
  Map files = options->file_maps.count ? source_files(translation->module) : (Map){0};
  if (translation->module) {
    expect_export();
    if (source->keeps_variables)
      op_set_attr(translation->module, DEBUG_KEEPS_VARIABLES, attr_unit());
    if (!run_passes(translation->module, options))
      return NULL;
  }
  LLVMModuleRef module = export_translation(translation, source);
  return module ? remap_paths(module, options, &files) : NULL;
}

// For a file that has nothing for a device.
static bool write_host_object(const Options *options, const Source *source,
                              const Translation *translation, const char *output) {
  Command backend = start_code_generator(options, source->language, true, output);
  LLVMModuleRef host = lower(options, source, translation);
  if (host && options->link.debug == DEBUG_NONE)
    LLVMStripModuleDebugInfo(host);
  return finish_backend(&backend, host ? finish_host_code(host, options, source) : NULL);
}

// The same for C or C++, which Clang alone translates.
static bool compile_for_host(const Options *options, const Source *source, const char *output) {
  if (source->language == LANGUAGE_FORTRAN || !changes_module(options, source->language))
    return compile_plainly(options, source, output);
  const char *path = temp_path("plain.bc");
  Options early = *options;
  early.stage = STAGE_OBJECT;
  early.emits_llvm = true;
  Command command = plain_command(&early, source, path);
  command_add(&command, "-Xclang", "-disable-llvm-passes", "-fno-lto", source->path);
  if (options->coverage && !options->debug_flags.count)
    command_add(&command, "-gline-tables-only");
  size_t size;
  const char *bitcode = command_run(&command) == 0 ? file_read(path, &size) : NULL;
  Translation translation = {.rest = bitcode ? parse_llvm(source->context, bitcode, size) : NULL};
  return translation.rest && write_host_object(options, source, &translation, output);
}

static LLVMModuleRef read_optimised(Command *optimiser, const char *path, LLVMContextRef context) {
  size_t size;
  const char *bitcode = command_wait(optimiser) == 0 ? file_read(path, &size) : NULL;
  return bitcode ? parse_llvm(context, bitcode, size) : NULL;
}

// With a GPU among the devices, one run of clang optimises the host's code while we compile the
// GPU's, and another generates code for the two together.
static bool write_object(const Options *options, const Source *source,
                         const Translation *translation, const char *output) {
  TargetOptions for_targets = options->link;
  for_targets.optimises_host = !equals(host_optimisation(options), "0");
  for_targets.may_recompile_host = !needs_own_flags(backend_flags(options, source->language)) &&
                                   !is_strict(options) && !options->checks_bounds;
  for_targets.vector_libm = options->vector_libm;
  // A fat object's bitcode is taken while it is optimised, and must hold the GPU's code by then.
  bool overlaps = compiles_apart(&for_targets) && !options->fat_lto;
  const char *optimised = temp_path("optimised.bc");
  Command backend = overlaps ? start_optimiser(options, source->language, optimised)
                             : start_code_generator(options, source->language, true, output);
  Declarations declarations = read_declarations(translation->module, source->path);
  declarations.source = recorded_path(source->path);
  LLVMModuleRef host = lower(options, source, translation);
  DeviceCode *code = host ? separate_device_code(host, &declarations, &for_targets) : NULL;
  host = code ? finish_host_code(host, options, source) : NULL;
  if (!host)
    return finish_backend(&backend, NULL);
  if (overlaps)
    feed_backend(&backend, host);
  if (!compile_device_code(code, options->keeps_ptx ? path_stem(source->path) : NULL))
    return finish_backend(&backend, NULL);
  if (overlaps) {
    Command optimiser = backend;
    backend = start_code_generator(options, source->language, false, output);
    host = read_optimised(&optimiser, optimised, source->context);
  }
  if (host)
    embed_device_code(host, &declarations, code);
  return finish_backend(&backend, host);
}

static bool compile_translation(const Options *options, const Source *source,
                                const Translation *translation, const char *output) {
  Op *module = translation->module;
  if (module && !verify(module))
    return false;
  if (options->stage == STAGE_ENTRY_FORM && !module)
    return compile_plainly(options, source, output);
  if (options->stage == STAGE_ENTRY_FORM) {
    pack_rest(translation);
    return print_to_file(module, output, options->pipeline.print);
  }
  if (options->stage == STAGE_SYNTAX)
    return !module || run_passes(module, options);
  if (!offloads(options))
    return write_host_object(options, source, translation, output);
  return write_object(options, source, translation, output);
}

// Front ends read their source more than once, which a pipe does not allow.
static bool save_if_stream(Source *source) {
  struct stat status;
  if (!equals(source->path, "-") && stat(source->path, &status) == 0 && S_ISREG(status.st_mode))
    return true;
  size_t size;
  const char *text = file_read(source->path, &size);
  vec_push(&source->flags, format("-I%s", path_directory(source->path)));
  source->path = temp_path(equals(source->path, "-") ? "stdin" : path_base(source->path));
  return text && file_write(source->path, text, size);
}

// Clang would leave the macros in OpenACC's directives.
static bool preprocess_directives(const Options *options, Source *source, const char *output) {
  if (options->optimisation)
    vec_push(&source->flags, format("-O%s", options->optimisation));
  if (options->verbose)
    vec_push(&source->flags, "-v");
  return save_if_stream(source) && preprocess_c(source, output);
}

// Flang writes no list of dependencies.
static bool prepare_source(Source *source, const char *output) {
  return save_if_stream(source) &&
         (source->language != LANGUAGE_FORTRAN || write_dependencies(source, output));
}

// -P. Flang also moves statements to column 7, where Meson does not expect them.
static bool write_unmarked(const Source *source, const char *marked, const char *output) {
  enum { MARGIN = 6 };
  Text text = {0};
  char *rest = file_read(marked, NULL);
  bool is_read = rest, is_free = !is_fixed_form(source);
  for (const char *line; rest && *rest && (line = strsep(&rest, "\n"));)
    if (*line != '#')
      text_format(&text, "%s\n", is_free && strspn(line, " ") == MARGIN ? line + MARGIN : line);
  return is_read && file_write(output ? output : "-", text_string(&text), text.length);
}

static bool preprocess_fortran(const Options *options, Source *source, const char *output) {
  const char *text = temp_path("preprocessed.txt"), *marked = output;
  VEC_FOR_EACH (flag, source->flags)
    marked = equals(flag, "-P") ? temp_path("marked.txt") : marked;
  return prepare_source(source, output) &&
         (only_lists_includes(source) ||
          (compile_plainly(options, source, text) && name_includes(source, text, marked) &&
           (marked == output || write_unmarked(source, marked, output))));
}

static bool preprocess(const Options *options, const Input *input, Source *source,
                       const char *output) {
  if (source->language == LANGUAGE_FORTRAN)
    return preprocess_fortran(options, source, output);
  if (options->openacc && input->kind != INPUT_PLAIN_SOURCE && source->language != LANGUAGE_MLIR)
    return preprocess_directives(options, source, output);
  return compile_plainly(options, source, output);
}

bool compile_input(const Options *options, const Input *input, const char *output) {
  Source source = {.path = input->text,
                   .language = input->language,
                   .flags = source_flags(options, input),
                   .dependency_flags = dependency_flags(options, input),
                   .openacc = options->openacc,
                   .openmp = options->openmp,
                   .openmp_offload = options->openmp_offload,
                   .stdpar = options->stdpar,
                   .cuda = options->cuda_fortran && input->language == LANGUAGE_FORTRAN,
                   .managed = options->managed,
                   .no_alias = options->no_alias,
                   .checks_bounds = options->checks_bounds,
                   .needs_module = changes_module(options, input->language),
                   .keeps_variables =
                       options->link.debug == DEBUG_FULL && equals(host_optimisation(options), "0"),
                   .pipeline = &options->pipeline,
                   .debug_info = options->link.debug != DEBUG_NONE};
  if (options->stage == STAGE_PREPROCESS)
    return preprocess(options, input, &source, output);
  if (input->kind == INPUT_PLAIN_SOURCE && source.language != LANGUAGE_FORTRAN)
    return compile_plainly(options, &source, output);
  if (!prepare_source(&source, output))
    return false;
  if (input->kind == INPUT_PLAIN_SOURCE)
    return compile_plainly(options, &source, output);
  source.context = create_llvm_context();
  if (!offloads(options) || (source.cuda && !options->openacc))
    warn_of_ignored_directives(options, &source);
  if (!offloads(options) && (diag_error_count() || source.language != LANGUAGE_FORTRAN))
    return diag_error_count() == 0 && compile_for_host(options, &source, output);
  if (source.language == LANGUAGE_FORTRAN && options->stage != STAGE_ENTRY_FORM &&
      !source.needs_module)
    source.plain_command = plain_command(options, &source, output).arguments;
  Translation translation = {0};
  if (source.language == LANGUAGE_FORTRAN)
    warn_of_indented_sentinels(&source);
  bool is_translated = front_ends[source.language](&source, &translation);
  if (!is_translated && source.language == LANGUAGE_FORTRAN && source.openmp)
    report_misspelt_openmp(&source);
  if (!is_translated || diag_error_count())
    return false;
  if (!translation.module && !translation.rest)
    return translation.is_compiled || compile_for_host(options, &source, output);
  options = source.cuda ? options_for_kernels(options, translation.module) : options;
  return options && compile_translation(options, &source, &translation, output);
}
