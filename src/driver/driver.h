// The compiler as users run it. driver.c takes each source through compile.c, which calls a front
// end, pipeline.c and src/link; then program.c links.
#ifndef GANGWAY_DRIVER_DRIVER_H
#define GANGWAY_DRIVER_DRIVER_H

#include "driver/options.h"
#include "support/process.h"

#ifdef __aarch64__
#define PROCESSOR "aarch64"
#define CUDA_TARGET "targets/sbsa-linux"
#else
#define PROCESSOR "x86_64"
#define CUDA_TARGET "targets/x86_64-linux"
#endif

// Returns the exit status.
int driver_main(const char *program, Language language, int argc, char **argv);

// `output` is NULL where the stage writes to standard output, or nothing.
bool compile_input(const Options *options, const Input *input, const char *output);
// Clang compiles the host's LLVM module, and loads while that is being made. Finishing consumes the
// module; with NULL it gives up.
Command start_backend(Strings flags, const char *output);
bool finish_backend(Command *command, LLVMModuleRef module);

// host_code.c. Whether even a file without directives must be made an LLVM module of ours.
bool changes_module(const Options *options, Language language);
bool is_strict(const Options *options);
// What follows -O for the host's code.
const char *host_optimisation(const Options *options);
bool sanitizes(const Options *options, const char *kind);
bool is_instrumented(const Options *options);
// The absolute path, less an extension, of gcov's files for the source.
const char *auxiliary_base(const Options *options, const char *source);
// The set of files that the ops come from. `module` may be NULL.
Map source_files(const Op *module);
// These consume the module, and return another or NULL. The first comes before the device's code is
// taken from it, and the second after.
LLVMModuleRef remap_paths(LLVMModuleRef module, const Options *options, const Map *files);
LLVMModuleRef finish_host_code(LLVMModuleRef module, const Options *options, const Source *source);

bool run_passes(Op *module, const Options *options);

// `inputs` are the objects and the linker's flags, in order.
bool link_program(const Options *options, Strings inputs);

// Starts a command of clang, clang++ or flang, with the user's flags for that language.
Command compiler_command(const Options *options, Language language);

// The user has given one.
const char *optimisation_flag(const Options *options, Language language);

bool is_conda_llvm(void);
// For clang or flang, before the user's own.
Strings compatibility_flags(const Options *options, const Input *input);
void add_nvc_flags(Strings *flags, const Options *options, Language language);

// The one warning for OpenACC in a build without -acc.
void warn_of_ignored_directives(const Options *options, const Source *source);
bool is_fixed_form(const Source *source);
// These two are for Fortran, the second after Flang has refused it.
void warn_of_indented_sentinels(const Source *source);
void report_misspelt_openmp(const Source *source);

// CUDA's toolkit and CUDA Fortran.
void settle_cuda_options(Options *options);
// 0 if the usual ones will do.
uint32_t default_cuda_devices(const Options *options);
// The options, less the devices that cannot run the module's hand-written kernels; NULL if all.
const Options *options_for_kernels(const Options *options, const Op *module);
void add_cuda_libraries(Command *command, const Options *options);

// Messages: no repeats, and -Minfo's remarks in the order of the source.
void messages_begin(const Options *options);
void messages_flush(void);

#endif
