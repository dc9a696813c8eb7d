// The main program of gwcc, gwc++ and gwfc: checks the command line as a whole, compiles each
// source and links.
#include "driver/driver.h"

#include "driver/flags.h"
#include "gangway/abi.h"
#include "support/files.h"

#include <llvm/Config/llvm-config.h>

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char NO_LIBDEVICE[] =
    "CUDA's libdevice.10.bc was not found; install a CUDA toolkit or conda-forge's "
    "cuda-nvvm-tools, and set GANGWAY_CUDA to its folder";

static bool is_source(const Input *input) {
  return input->kind == INPUT_SOURCE || input->kind == INPUT_PLAIN_SOURCE;
}

static bool print_libdevice(void) {
  const char *path = find_libdevice();
  if (!path)
    diag_error(NO_LOC, "%s", NO_LIBDEVICE);
  return path && puts(path) >= 0;
}

// Build systems recognise the compiler underneath by its own text. Meson takes the first version
// that it sees for Clang's, and libtool looks for the name of a compiler whose flags it knows.
static bool ask_llvm(const Options *options) {
  Command command = compiler_command(options, options->language);
  command_add_all(&command, options->link_flags);
  if (options->prints_version) {
    printf("%s (Gangway on LLVM %s) %s\n", options->program, LLVM_VERSION_STRING, GANGWAY_VERSION);
    puts("Takes the flags of GCC and of NVIDIA's compilers, once the Portland Group's.");
    command_add(&command, "--version");
  }
  return command_run(&command) == 0;
}

static void choose_devices(Options *options) {
  bool named = options->link.devices != 0;
  if (!named && !(options->link.devices = default_cuda_devices(options)))
    options->link.devices = GW_FOR_NVIDIA | GW_FOR_MULTICORE | GW_FOR_HOST;
  bool compiles = false;
  VEC_FOR_EACH (input, options->inputs) {
    options->openacc |= input.kind == INPUT_SOURCE && input.language == LANGUAGE_MLIR;
    compiles |= input.kind == INPUT_SOURCE && options->stage < STAGE_ENTRY_FORM;
  }
  if (!compiles || !offloads(options) || !(options->link.devices & GW_FOR_NVIDIA) ||
      find_libdevice())
    return;
  if (named)
    diag_error(NO_LOC, "cannot build for the GPU: %s", NO_LIBDEVICE);
  else
    diag_warning(NO_LOC, "building for the CPU only: %s", NO_LIBDEVICE);
  options->link.devices &= ~(uint32_t)GW_FOR_NVIDIA;
}

static void check_file(const Options *options, const Input *input) {
  struct stat file, output;
  if (input->kind == INPUT_LINKER_FLAG || equals(input->text, "-"))
    return;
  if (stat(input->text, &file) != 0)
    diag_error(NO_LOC, "cannot read '%s': %s", input->text, strerror(errno));
  else if (S_ISDIR(file.st_mode))
    diag_error(NO_LOC, "cannot read '%s': %s", input->text, strerror(EISDIR));
  else if (options->output && S_ISREG(file.st_mode) && stat(options->output, &output) == 0 &&
           output.st_dev == file.st_dev && output.st_ino == file.st_ino)
    diag_error(NO_LOC, "the output would overwrite the input '%s'", input->text);
  else if (!is_source(input) && options->stage != STAGE_PROGRAM)
    diag_warning(NO_LOC, "'%s' is unused, because nothing is linked", input->text);
}

static bool check_inputs(const Options *options) {
  int sources = 0;
  VEC_FOR_EACH (input, options->inputs) {
    check_file(options, &input);
    sources += is_source(&input);
  }
  if (!options->inputs.count)
    diag_error(NO_LOC, "no input files");
  if (sources > 1 && options->output && options->stage != STAGE_PROGRAM)
    diag_error(NO_LOC, "-o names one file, but there are %d sources and nothing is linked",
               sources);
  if (options->emits_llvm && options->stage == STAGE_PROGRAM)
    diag_error(NO_LOC, "-emit-llvm needs -S or -c");
  return diag_error_count() == 0;
}

static const char *saved_path(const Options *options, const Input *input, const char *extension) {
  bool is_beside = options->output && equals(options->saved_temps, "obj");
  return format("%s/%s%s", is_beside ? path_directory(options->output) : ".",
                path_stem(input->text), extension);
}

// -save-temps. The steps pass each other no such files, so each is a compilation of its own.
static void save_stage(const Options *options, const Input *input, Stage stage) {
  const char *extension = stage == STAGE_ASSEMBLY           ? ".s"
                          : input->language == LANGUAGE_CXX ? ".ii"
                                                            : ".i";
  if (!options->saved_temps || options->stage >= stage || input->kind != INPUT_SOURCE ||
      input->language == LANGUAGE_MLIR || ends_with(input->text, extension) ||
      equals(input->text, "-"))
    return;
  Options quiet = *options;
  quiet.stage = stage;
  quiet.writes_dependencies = quiet.coverage = false;
  quiet.dependency_flags = quiet.c_flags = quiet.fortran_flags = (Strings){0};
  strings_append(&quiet.c_flags, options->c_flags);
  strings_append(&quiet.fortran_flags, options->fortran_flags);
  vec_push(&quiet.c_flags, "-w");
  vec_push(&quiet.fortran_flags, "-w");
  compile_input(&quiet, input, saved_path(options, input, extension));
}

static bool compile_source(const Options *options, const Input *input, const char *output) {
  save_stage(options, input, STAGE_PREPROCESS);
  if (!compile_input(options, input, output))
    return false;
  save_stage(options, input, STAGE_ASSEMBLY);
  return true;
}

static const char *output_for(const Options *options, const Input *input) {
  const char *stem = path_stem(input->text);
  if (options->stage == STAGE_PROGRAM)
    return options->saved_temps ? saved_path(options, input, ".o")
                                : temp_path(format("%s.o", stem));
  if (options->stage == STAGE_SYNTAX)
    return NULL;
  if (options->output || options->stage == STAGE_PREPROCESS)
    return options->output;
  if (options->stage == STAGE_ENTRY_FORM)
    return input->language == LANGUAGE_MLIR ? "-" : format("%s.mlir", stem);
  if (options->stage == STAGE_ASSEMBLY)
    return format("%s.%s", stem, options->emits_llvm ? "ll" : "s");
  return format("%s.%s", stem, options->emits_llvm ? "bc" : "o");
}

// Under -Werror, a step may have written its output after a warning.
static bool keep_if_no_error(const char *output) {
  struct stat status;
  if (diag_error_count() && output && stat(output, &status) == 0 && S_ISREG(status.st_mode))
    unlink(output);
  return diag_error_count() == 0;
}

// As cc does, it compiles every source even when one fails.
static bool build_all(const Options *options) {
  bool succeeded = true;
  Strings link_inputs = {0};
  VEC_FOR_EACH (input, options->inputs) {
    const char *item = input.text;
    if (is_source(&input)) {
      item = output_for(options, &input);
      succeeded &= compile_source(options, &input, item) && keep_if_no_error(item);
      messages_flush();
      diag_clear_errors();
    }
    vec_push(&link_inputs, item);
  }
  if (!succeeded || options->stage != STAGE_PROGRAM)
    return succeeded;
  return link_program(options, link_inputs) &&
         keep_if_no_error(options->output ? options->output : "a.out");
}

static bool run(Options *options) {
  process_set_verbose(options->verbose);
  set_recording_maps(options->file_maps);
  if (options->help)
    return print_help(options->program, options->help);
  if (options->prints_libdevice)
    return print_libdevice();
  if (options->prints_version || options->asks_llvm || (options->verbose && !options->inputs.count))
    return ask_llvm(options);
  settle_cuda_options(options);
  choose_devices(options);
  return check_inputs(options) && build_all(options);
}

int driver_main(const char *program, Language language, int argc, char **argv) {
  static Options options;
  options.program = program;
  options.language = language;
  messages_begin(&options);
  if (parse_options(&options, argc - 1, argv + 1) && run(&options))
    return 0;
  report_full_temp_directory();
  return 1;
}
