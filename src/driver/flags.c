// Every flag of gwcc, gwc++ and gwfc, with the small actions that the rows name. Most rows set a
// field, pass the flag on to LLVM's tools, or stand for other flags.
#include "driver/flags.h"

#include "gangway/abi.h"
#include "support/files.h"
#include "support/process.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

// From these releases on, libmvec has all that LLVM would call. It has `tan` from 2.35 on x86-64.
#ifdef __x86_64__
enum { HAS_VECTOR_LIBM = __GLIBC_PREREQ(2, 35) };
#else
enum { HAS_VECTOR_LIBM = __GLIBC_PREREQ(2, 41) };
#endif

enum { TO_C = 1, TO_FORTRAN = 2, TO_BACKEND = 4, TO_LINK = 8 };
enum { TO_SOURCES = TO_C | TO_FORTRAN, TO_ALL = TO_SOURCES | TO_BACKEND };

static void *field(Options *options, const Match *match) {
  return (char *)options + match->flag->number;
}

// The row's text is flags to apply as well, in which % stands for the value.
static void expand(Options *options, const Match *match) {
  Strings words = {0};
  for (const char *word = match->flag->text; word && *word; word += strspn(word, " ")) {
    int length = (int)strcspn(word, " ");
    int before = (int)strcspn(word, "% ");
    vec_push(&words, before == length ? format("%.*s", length, word)
                                      : format("%.*s%s%.*s", before, word, match->value,
                                               length - before - 1, word + before + 1));
    word += length;
  }
  apply_arguments(options, words);
}

static void turn_on(Options *options, const Match *match) {
  *(bool *)field(options, match) = true;
  expand(options, match);
}

static void turn_off(Options *options, const Match *match) {
  *(bool *)field(options, match) = false;
  expand(options, match);
}

static void object(Options *options, Verdict verdict, const char *message) {
  vec_push(&options->objections, (Objection){verdict, message});
}

// The row's number says whether the user loses something by that.
static void ignore(Options *options, const Match *match) {
  object(options, match->flag->number ? FLAG_IGNORED : FLAG_HARMLESS,
         format("'%s' has no meaning for Gangway and is ignored", match->words.items[0]));
  expand(options, match);
}

static void unknown(Options *options, const Match *match) {
  object(options, FLAG_UNKNOWN,
         format("'%s' is unknown, and may change what the program means; -noswitcherror makes "
                "this a warning",
                match->words.items[0]));
  expand(options, match);
}

// The row's text says what to do instead.
static void refuse(Options *options, const Match *match) {
  object(options, (Verdict)match->flag->number,
         format("'%s' changes what the program means, and is not supported; %s",
                match->words.items[0], match->flag->text));
}

static void refuse_value(Options *options, const Match *match) {
  object(options, FLAG_REFUSED,
         format("unknown value in '%s'; %s", match->words.items[0], match->flag->text));
}

static void set_text(Options *options, const Match *match) {
  *(const char **)field(options, match) = match->value;
}

static void set_count(Options *options, const Match *match) {
  char *end;
  long count = strtol(match->value, &end, 10);
  if (*end || count < 1 || count > 1000)
    diag_error(NO_LOC, "'%s' needs a number from 1 to 1000", match->words.items[0]);
  *(int *)field(options, match) = (int)count;
}

static void forward_words(Options *options, size_t tools, Strings words) {
  if (tools & TO_C)
    strings_append(&options->c_flags, words);
  if (tools & TO_FORTRAN)
    strings_append(&options->fortran_flags, words);
  if (tools & TO_BACKEND)
    strings_append(&options->backend_flags, words);
  if (tools & TO_LINK)
    strings_append(&options->link_flags, words);
}

static void forward(Options *options, const Match *match) {
  forward_words(options, match->flag->number, match->words);
  expand(options, match);
}

// Takes back the flags in the row's text, which Flang has no way to negate.
static void withdraw(Options *options, const Match *match) {
  Strings withdrawn = split_at(match->flag->text, ' '), *given = &options->fortran_flags;
  VEC_FOR_EACH (flag, withdrawn) {
    int kept = 0;
    for (int i = 0; i < given->count; i++) {
      if (!equals(given->items[i], flag))
        given->items[kept++] = given->items[i];
    }
    given->count = kept;
  }
}

static void allow_warnings(Options *options, const Match *match) {
  options->warnings_are_errors = false;
  forward_words(options, TO_C, match->words);
  withdraw(options, match);
}

static void set_own_warnings(Options *options, const Match *match) {
  options->own_warnings_are_errors = match->flag->number;
  options->own_warnings_stay = !match->flag->number;
}

static void add_cuda_library(Options *options, const Match *match) {
  vec_push(&options->cuda_libraries, match->value);
}

static void add_system_folder(Options *options, const Match *match) {
  forward_words(options, TO_C, match->words);
  vec_push(&options->fortran_system_folders, match->value);
}

static void forward_unless_fortran(Options *options, const Match *match) {
  forward_words(options, TO_C, match->words);
  object(options, FLAG_REFUSED_FOR_FORTRAN,
         format("'%s' cannot be given to Fortran's preprocessor", match->words.items[0]));
}

// Flang has no -Wp, but takes as its own the flags that define macros and name folders.
static void forward_to_preprocessor(Options *options, const Match *match) {
  Strings words = split_at(match->value, ',');
  if (has_word("-MD -MMD", words.items[0]) && words.count > 1) {
    words.items[1] = format("-MF%s", words.items[1]);
    apply_arguments(options, words);
    return;
  }
  if (starts_with(words.items[0], "-M")) {
    apply_arguments(options, words);
    return;
  }
  VEC_FOR_EACH (word, words) {
    if (word[0] != '-' || !word[1] || !strchr("DUI", word[1]) || !word[2]) {
      forward_unless_fortran(options, match);
      return;
    }
  }
  forward_words(options, TO_C, match->words);
  forward_words(options, TO_FORTRAN, words);
}

static void set_for_c(Options *options, const Match *match) {
  *(bool *)field(options, match) = !starts_with(match->words.items[0], "-fno-");
  forward_words(options, TO_C, match->words);
}

static void add_prefix_map(Options *options, const Match *match) {
  if (!strchr(match->value, '=')) {
    diag_error(NO_LOC, "'%s' needs a value of the form OLD=NEW", match->words.items[0]);
    return;
  }
  Strings *maps = field(options, match);
  vec_push(maps, match->value);
  bool is_debug = maps == &options->debug_maps;
  vec_push(is_debug ? &options->plain_c_flags : &options->c_flags, match->words.items[0]);
}

static void check_bounds(Options *options, const Match *match) {
  options->checks_bounds = true;
  if (equals(match->words.items[0], "-C"))
    forward_words(options, TO_C, match->words);
}

static void add_traps(Options *options, const Match *match) {
  options->traps = match->flag->number ? options->traps | (int)match->flag->number : 0;
}

static void set_fat_lto(Options *options, const Match *match) {
  options->fat_lto = match->flag->number;
  forward_words(options, TO_ALL, match->words);
}

static void save_temps(Options *options, const Match *match) {
  options->saved_temps = match->flag->text;
  options->keeps_ptx = true;
}

static void keep_subnormals(Options *options, const Match *match) {
  (void)match;
  options->flushes_subnormals = false;
  vec_push(&options->link_flags, "-fno-fast-math");
}

static void decline_openacc(Options *options, const Match *match) {
  (void)match;
  options->openacc = false;
  options->declines_openacc = true;
}

static void set_managed(Options *options, const Match *match) {
  options->names_gpu = true;
  options->managed = match->flag->number;
  options->separate_memory = !options->managed;
  expand(options, match);
}

static void set_and_link(Options *options, const Match *match) {
  turn_on(options, match);
  forward_words(options, TO_LINK, match->words);
}

static void set_and_compile(Options *options, const Match *match) {
  turn_on(options, match);
  forward_words(options, TO_SOURCES, match->words);
}

static void ask_llvm(Options *options, const Match *match) {
  options->asks_llvm = true;
  forward_words(options, TO_LINK, match->words);
}

static void add_linker_flag(Options *options, const Match *match) {
  VEC_FOR_EACH (word, match->words)
    vec_push(&options->inputs, (Input){.kind = INPUT_LINKER_FLAG, .text = word});
}

static void stop_at(Options *options, const Match *match) {
  if (options->stage < (Stage)match->flag->number)
    options->stage = (Stage)match->flag->number;
}

static void list_dependencies(Options *options, const Match *match) {
  options->stage = STAGE_PREPROCESS;
  strings_append(&options->dependency_flags, match->words);
}

static void write_dependencies(Options *options, const Match *match) {
  options->writes_dependencies = true;
  strings_append(&options->dependency_flags, match->words);
}

static void name_dependencies(Options *options, const Match *match) {
  if (match->flag->number)
    set_text(options, match);
  strings_append(&options->dependency_flags, match->words);
}

static void set_optimisation(Options *options, const Match *match) {
  options->optimisation = match->value[0] ? match->value : "2";
}

static void set_fast_math(Options *options, const Match *match) {
  options->link.fast_math = match->flag->number;
  options->vector_libm = match->flag->number && HAS_VECTOR_LIBM;
  forward_words(options, TO_ALL, match->words);
}

static void set_debug(Options *options, const Match *match) {
  options->link.debug = (DebugLevel)match->flag->number;
  strings_append(&options->debug_flags, match->words);
}

static void add_stdpar_device(Options *options, const Match *match) {
  options->stdpar = true;
  options->link.devices |= (uint32_t)match->flag->number;
}

static void add_device(Options *options, const Match *match) {
  options->openacc = true;
  options->link.devices |= (uint32_t)match->flag->number;
}

static void without_gpu(Options *options, const Match *match) {
  (void)match;
  options->link.devices = GW_FOR_MULTICORE | GW_FOR_HOST;
}

// PTX for the oldest GPU that is named runs on all the others.
static void add_capability(Options *options, const Match *match) {
  static const int known[] = {70, 72, 75, 80, 86, 87, 89, 90, 100, 101, 103, 110, 120, 121};
  enum { OLDEST_CUDA_CAPABILITY = 20 };
  options->names_gpu = true;
  char *end;
  long capability = strtol(match->value, &end, 10);
  if (!*end && capability >= OLDEST_CUDA_CAPABILITY && capability < known[0]) {
    object(options, FLAG_IGNORED,
           format("'%s' is ignored: Gangway needs a GPU of cc%d or later", match->words.items[0],
                  known[0]));
    return;
  }
  for (int i = 0; i < COUNT_OF(known); i++) {
    if (capability != known[i] || (*end && !equals(end, "a")))
      continue;
    if (!options->link.compute_capability || known[i] < options->link.compute_capability)
      options->link.compute_capability = known[i];
    return;
  }
  diag_error(NO_LOC, "'%s' names no known compute capability", match->words.items[0]);
}

static void add_native_capability(Options *options, const Match *match) {
  options->names_gpu = true;
  Capabilities native = native_capabilities();
  if (!native.count)
    object(options, FLAG_IGNORED,
           format("'%s' finds no GPU here, so the code is for any", match->words.items[0]));
  VEC_FOR_EACH (capability, native) {
    const char *flag = format("-gpu=cc%d", capability);
    apply_arguments(options, (Strings){&flag, 1, 0});
  }
}

static void set_pass_option(Options *options, const Match *match) {
  const char *option = match->flag->text ? match->flag->text : match->value;
  if (check_pipeline(option))
    vec_push(&options->pipeline.overrides, option);
}

#define HEADING(title) {.help = (title)}
#define SAME_AS(other_flags) .action = expand, .text = (other_flags)
#define ACCEPTED .action = expand
#define ON(name) .action = turn_on, .number = offsetof(Options, name)
#define OFF(name) .action = turn_off, .number = offsetof(Options, name)
#define TEXT(name) .action = set_text, .number = offsetof(Options, name)
#define WITH(function, name) .action = (function), .number = offsetof(Options, name)
#define DO(function, value) .action = (function), .number = (value)
#define FORWARD(tools) .action = forward, .number = (tools)
#define UNDO(fortran_flags) .action = withdraw, .text = (fortran_flags)
#define REFUSED(advice) .action = refuse, .number = FLAG_REFUSED, .text = (advice)
#define REFUSED_FOR_FORTRAN(advice)                                                                \
  .action = refuse, .number = FLAG_REFUSED_FOR_FORTRAN, .text = (advice)
// Such as PASS_OPTION("gw-schedule{tile=false}").
#define PASS_OPTION(option) .action = set_pass_option, .text = (option)

// clang-format off
const Flag flags[] = {
  HEADING("Directives and devices"),
  {"-acc|-fopenacc", "Compile OpenACC, by default for gpu, multicore and host.", ON(openacc)},
  {"-acc=<devices>", "Compile OpenACC for these devices only, separated by commas.",
   .action = refuse_value, .text = "the devices are gpu, multicore, host and sim", .is_list = true},
  {"-acc=gpu|-acc=nvidia", "NVIDIA GPUs.", DO(add_device, GW_FOR_NVIDIA)},
  {"-acc=multicore", "All of the host's cores.", DO(add_device, GW_FOR_MULTICORE)},
  {"-acc=host", "One host thread.", DO(add_device, GW_FOR_HOST)},
  {"-acc=sim", "A stand-in GPU on the host, with its own memory.", DO(add_device, GW_FOR_SIM)},
  {"-noacc|-fno-openacc", "Ignore OpenACC directives, without a warning.", .action = decline_openacc},
  {"-mp|-fopenmp|-fopenmp=<library>", "Compile host OpenMP. With -acc, or a -gpu= that names a GPU or its memory, offload its target regions too.", ON(openmp)},
  {"-mp=multicore", "Compile host OpenMP. With -acc, offload its target regions too.", ON(openmp_on_host), .text = "-mp"},
  {"-mp=gpu|-fopenmp-targets=<triples>", "Compile OpenMP and offload its target regions.", ON(openmp_offload), .text = "-mp"},
  {"-nomp|-fno-openmp|-Mnoopenmp", "Ignore OpenMP directives.", OFF(openmp)},
  {"-stdpar|-stdpar=gpu", "Offload C++'s parallel algorithms and Fortran's do concurrent. Implies -gpu=managed, so give it when linking too.", ON(stdpar)},
  {"-stdpar=gpu,multicore|-stdpar=multicore,gpu", "The same as -stdpar.", SAME_AS("-stdpar")},
  {"-stdpar=sim", "The same, for the device sim alone.", DO(add_stdpar_device, GW_FOR_SIM)},
  {"-nostdpar", "Leave those on the host.", OFF(stdpar)},
  {"-stdpar=multicore", "Run those on the host's cores.", ON(stdpar), .text = "-foffload=disable"},
  {"-cuda|-Mcuda", "Compile CUDA Fortran, as a .cuf file always is, and add the toolkit's headers and runtime library.", ON(cuda)},
  {"-Mcuda=<options>|-cuda=<options>", "The same as -cuda -gpu=options.", SAME_AS("-cuda -gpu=%")},
  {"-cudalib|-Mcudalib|-cudalib=<names>|-Mcudalib=<names>", "Link CUDA's libraries, such as cublas,cufft; with no name, all that are installed and needed.", .action = add_cuda_library, .is_list = true},
  {"-lnvhpcwrapnvtx", "The same as -cudalib=nvtx.", SAME_AS("-cudalib=nvtx")},
  {"-foffload=disable", "Build for multicore and host only.", .action = without_gpu},
  {"-foffload=nvptx-none|-foffload=default", "With -fopenmp, offload its target regions.", ON(openmp_offload)},
  {"-foffload=nvptx-none=<options>", "The same as -foffload=nvptx-none -foffload-options=options.", SAME_AS("-foffload=nvptx-none -foffload-options=%")},
  {"--offload-arch=<gpu>", "The same as -foffload=nvptx-none -gpu=gpu.", SAME_AS("-foffload=nvptx-none -gpu=%")},
  {"--offload-arch=native", "The same as -foffload=nvptx-none -gpu=ccnative.", SAME_AS("-foffload=nvptx-none -gpu=ccnative")},
  {"-target=<devices>", "The same as -acc=.", SAME_AS("-acc=%")},
  {"-ta=<options>", "The old spelling of -acc= and -gpu=.", SAME_AS("-gpu=%"), .is_list = true},
  {"-ta=tesla|-ta=nvidia", "The same as -acc=gpu.", SAME_AS("-acc=gpu")},
  {"-ta=tesla:<option>|-ta=nvidia:<option>", "The same as -acc=gpu -gpu=option.", SAME_AS("-acc=gpu -gpu=%")},
  {"-ta=multicore", "The same as -acc=multicore.", SAME_AS("-acc=multicore")},
  {"-ta=host", "The same as -acc=host.", SAME_AS("-acc=host")},
  {"-Minfo|-Minfo=<topics>|-Mneginfo|-Mneginfo=<topics>|-fopt-info-optimized-omp", "Say how each loop is mapped and which data moves implicitly.", ON(remarks)},
  {"-Msafeptr|-Msafeptr=all", "Assume that different pointers never reach the same data.", ON(no_alias)},

  HEADING("GPU code"),
  {"-gpu=<options>", "The options below, separated by commas.", .action = unknown, .is_list = true},
  {"-gpu=cc<NN>|-gpu=sm_<NN>", "The oldest compute capability to run on, by default cc75. If ptxas is found, also assembles for that GPU, so that the driver need not.", .action = add_capability},
  {"-gpu=ccnative", "That of the GPUs in this machine.", .action = add_native_capability},
  {"-gpu=ccall|-gpu=ccall-major", "Any GPU, which is the default.", ON(names_gpu)},
  {"-gpu=rdc|-gpu=noimplicitsections", "The default.", ACCEPTED},
  {"-gpu=fastmath", "Approximate single-precision division, roots and functions, and flush tiny values to zero.", ON(link.fast_math)},
  {"-gpu=flushz", "Flush single precision's tiny values to zero.", ON(link.flush_subnormals)},
  {"-gpu=noflushz", "Keep them, which is the default.", OFF(link.flush_subnormals)},
  {"-gpu=nofma|-foffload-options=-ffp-contract=off", "Do not fuse multiplications with additions.", ON(link.no_fma)},
  {"-gpu=fma", "Fuse them, which is the default.", OFF(link.no_fma)},
  {"-gpu=lineinfo|-gpu=debug", "Add line tables for NVIDIA's tools, as -g does.", ON(link.line_info)},
  {"-gpu=maxregcount:<N>", "Limit each thread's registers.", WITH(set_count, link.max_registers)},
  {"-gpu=managed|-gpu=mem:managed", "Put the heap in memory that the GPU shares, so that it needs no data clauses. Needed when linking.", DO(set_managed, true)},
  {"-gpu=nomanaged|-gpu=mem:separate|-gpu=mem:separate:nopinnedalloc", "Do not, which is the default without -stdpar.", DO(set_managed, false)},
  {"-gpu=unified|-gpu=mem:unified", "Share all memory where the driver can, as for requires unified_shared_memory, and the heap elsewhere. Needed when linking.", ON(link.unified_memory), .text = "-gpu=managed"},
  {"-gpu=mem:unified:managedalloc", "The same as -gpu=unified.", SAME_AS("-gpu=unified")},
  {"-gpu=mem:unified:nomanagedalloc", "Share all memory, and leave the heap as it is.", ON(link.unified_memory), .text = "-gpu=nomanaged"},
  {"-gpu=nounified", "Undo the sharing of all memory.", OFF(link.unified_memory)},
  {"-gpu=pinned", "Put the heap in pinned memory, which is copied faster. Needed when linking.", ON(pinned)},
  {"-gpu=nopinned", "Do not, which is the default.", OFF(pinned)},
  {"-gpu=mem:separate:pinnedalloc", "The same as -gpu=nomanaged,pinned.", SAME_AS("-gpu=nomanaged,pinned")},
  {"-gpu=deepcopy", "In Fortran, a data clause also moves what the allocatable and pointer components lead to.", PASS_OPTION("fortran-lower-directives{deep-copy=true}")},
  {"-gpu=notile", "Give each thread one iteration at a time.", PASS_OPTION("gw-schedule{tile=false}")},
  {"-gpu=nocollapse", "Join only the loops that a collapse clause names.", PASS_OPTION("gw-schedule{collapse=false}")},
  {"-gpu=nointerchange", "Keep the order of joined loops.", PASS_OPTION("gw-schedule{interchange=false}")},
  {"-gpu=nostage", "Do not stage an inner loop's loads in shared memory.", PASS_OPTION("gw-schedule{stage=false}")},
  {"-gpu=noalign", "Do not start rows at cache lines.", PASS_OPTION("gw-gpu-lowering{align-rows=false}")},
  {"-gpu=nopromote", "Do not keep in registers what an inner loop accesses at one address.", PASS_OPTION("gw-promote-accesses{enable=false}")},
  {"-gpu=nolanes", "Give no lanes to inner loops that have no directive.", PASS_OPTION("gw-schedule{lanes=false}")},
  {"-gpu=nosink", "Do not move a sequential loop inside a parallel one.", PASS_OPTION("gw-interchange-loops{enable=false}")},
  {"-gpu=noversion", "Do not test for overlap at run time.", PASS_OPTION("gw-version-regions{enable=false}")},
  {"-gpu=noinfer", "Do not infer sections from loop bounds.", PASS_OPTION("gw-infer-sections{enable=false}")},
  {"-gpu=nosplit", "Keep the loop nests of a parallel region in one kernel.", PASS_OPTION("gw-split-nests{enable=false}")},
  {"-gpu=nopartials", "Give each inner reduction to one gang at most.", PASS_OPTION("gw-split-reductions{enable=false}")},
  {"-gpu=nowide", "Do not test for alignment, to load and store several values at once.", PASS_OPTION("gw-gpu-lowering{wide-accesses=false}")},
  {"-gpu=nounroll", "Leave it to LLVM to unroll short inner loops.", PASS_OPTION("gw-unroll-short-loops{enable=false},gw-gpu-lowering{unroll=false}")},
  {"-gpu=nospecialize", "Build no versions of a kernel for a stencil's radius or for the length of its rows.", PASS_OPTION("gw-specialize{enable=false},gw-schedule{versions=false}")},
  {"-gpu=nofuse", "Give neighbouring loop nests and constructs their own kernels.", PASS_OPTION("gw-fuse{enable=false}")},
  {"-gpu=nountile", "Keep the tiles of a nest that was tiled by hand.", PASS_OPTION("gw-untile{enable=false}")},
  {"-gpu=nochunks", "Give a recurrence along a row no lanes for its loads and stores.", PASS_OPTION("gw-chunk-recurrences{enable=false}")},
  {"-gpu=noreciprocals", "Do not divide integers by multiplying.", PASS_OPTION("gw-gpu-lowering{multiply-to-divide=false}")},
  {"-gpu=noelide", "Wait at the end of every synchronous construct, even if another follows at once.", PASS_OPTION("gw-elide-waits{enable=false}")},
  {"-gpu=nobatch", "Do not read ahead in sequential inner loops.", PASS_OPTION("gw-gpu-lowering{batch-loads=false}")},
  {"-gpu=noprivateatomics", "Do not collect atomic updates in a copy for each gang.", PASS_OPTION("gw-gpu-lowering{private-atomics=false},gw-cpu-lowering{private-atomics=false}")},
  {"-gpu=noreadonly", "Do not use the read-only path for loads.", PASS_OPTION("gw-gpu-lowering{read-only=false}")},
  {"-Mnovect", "Do not tell the vectoriser that parallel loops are independent.", PASS_OPTION("gw-cpu-lowering{vectorize=false}")},
  {"-gpu=keep|-gpu=keepptx", "Write each file's PTX to NAME.ptx in the current folder.", ON(keeps_ptx)},

  HEADING("Optimisation"),
  {"-O<level>", "As for cc. With none, a file that has directives gets -O2, or -O0 under -g. GPU code is always optimised.", .action = set_optimisation},
  {"-O4", "The same as -O3.", SAME_AS("-O3")},
  {"-fast|-fastsse", "The same as -O3 -fno-math-errno.", SAME_AS("-O3 -fno-math-errno")},
  {"-Ofast", "The same as -O3 -ffast-math.", SAME_AS("-O3 -ffast-math")},
  {"-ffast-math", "Relax floating-point rules on every device, and vectorise libm calls with libmvec where glibc is recent enough.", DO(set_fast_math, true)},
  {"-Mfprelaxed|-Mfpapprox", "The same as -freciprocal-math -fapprox-func. NaN, infinities and the order of sums are kept.", SAME_AS("-freciprocal-math -fapprox-func")},
  {"-Mfprelaxed=<kinds>", "Relax only these, separated by commas.", .action = unknown, .is_list = true},
  {"-Mfpapprox=<kinds>", "The same as -Mfprelaxed=kinds.", SAME_AS("-Mfprelaxed=%")},
  {"-Mfprelaxed=div|-Mfprelaxed=recip", "The same as -freciprocal-math.", SAME_AS("-freciprocal-math")},
  {"-Mfprelaxed=intrinsic", "The same as -fapprox-func.", SAME_AS("-fapprox-func")},
  {"-Mfprelaxed=sqrt|-Mfprelaxed=rsqrt|-Mfprelaxed=order|-Mfprelaxed=noorder|-Knoieee", "Accepted: these stay exact.", ACCEPTED},
  {"-Mnofprelaxed|-Mnofpapprox", "Undo -Mfprelaxed.", SAME_AS("-fno-reciprocal-math -fno-approx-func")},
  {"-fno-finite-math-only", "Keep NaN and infinities after -ffast-math.", FORWARD(TO_C), .text = "-fhonor-nans -fhonor-infinities"},
  {"-Mflushz|-Mdaz|-mdaz-ftz", "Make the host take subnormal operands and results for zero. Needed when linking.", ON(flushes_subnormals)},
  {"-Mnoflushz|-Mnodaz|-mno-daz-ftz", "Make it keep them, which is the default without -ffast-math.", .action = keep_subnormals},
  {"-fno-fast-math", "Undo -ffast-math and -Mfprelaxed.", DO(set_fast_math, false)},
  {"-gpu=nofastmath", "Undo -gpu=fastmath.", OFF(link.fast_math)},
  {"-Kieee", "The same as -fno-fast-math.", SAME_AS("-fno-fast-math")},
  {"-ffp-contract=off", "Do not fuse multiplications with additions on any device.", FORWARD(TO_ALL), .text = "-gpu=nofma"},
  {"-Mnofma", "The same as -ffp-contract=off.", SAME_AS("-ffp-contract=off")},
  {"-ffp-model=strict", "As for Clang, with -gpu=nofma.", FORWARD(TO_SOURCES), .text = "-gpu=nofma"},
  {"-ffp-contract=fast|-ffp-contract=on", "Fuse them on every device that can.", FORWARD(TO_SOURCES), .text = "-gpu=fma"},
  {"-Mfma", "The same as -ffp-contract=fast.", SAME_AS("-ffp-contract=fast")},
  {"-frounding-math|-fno-rounding-math", "Heed the rounding mode that the program sets, in all of the host's code.", WITH(set_for_c, rounding_math)},
  {"-ftrapping-math|-fno-trapping-math", "Raise exactly the source's floating-point exceptions there. Neither is vectorised.", WITH(set_for_c, trapping_math)},
  {"-tp <cpu>", "The same as -march=cpu.", SAME_AS("-march=%")},
  {"-tp=host|-tp=native", "The same as -march=native.", SAME_AS("-march=native")},
  {"-tp=px", "Any processor, which is the default.", ACCEPTED},
  {"-tp=zen<N>", "The same as -march=znverN.", SAME_AS("-march=znver%")},
  {"-tp=zen", "The same as -march=znver1.", SAME_AS("-march=znver1")},
  {"-tp=skylake", "The server processor, as for nvc.", SAME_AS("-march=skylake-avx512")},
  {"-tp=icelake", "The server processor, as for nvc.", SAME_AS("-march=icelake-server")},
  {"-Minline|-Minline=<options>|-Mautoinline|-Mlarge_arrays", "Accepted: these are always on.", ACCEPTED},

  HEADING("Checks at run time"),
  {"-Mbounds|-C|-fbounds-check|-fcheck=bounds|-fcheck=all", "Check Fortran's subscripts, on the host and in kernels. For C and C++, -C keeps comments in -E's output.", .action = check_bounds},
  {"-Mnobounds|-fno-bounds-check|-fcheck=no-bounds", "Do not, which is the default.", OFF(checks_bounds)},
  {"-fcheck=<checks>", "The two above, separated by commas. The others are ignored with a warning.", DO(ignore, true), .is_list = true},
  {"-Ktrap=<traps>", "Stop at these floating-point exceptions on the host, separated by commas. It counts when the main program is compiled, and implies -ftrapping-math.",
   .action = refuse_value, .text = "the traps are fp, inv, divz, ovf, unf, inexact and none", .is_list = true},
  {"-ffpe-trap=<traps>", "The same as -Ktrap=traps.", SAME_AS("-Ktrap=%")},
  {"-Ktrap=fp", "The same as -Ktrap=inv,divz,ovf.", SAME_AS("-Ktrap=inv,divz,ovf")},
  {"-Ktrap=inv|-Ktrap=invalid", "An invalid operation.", DO(add_traps, FE_INVALID)},
  {"-Ktrap=divz|-Ktrap=zero", "Division by zero.", DO(add_traps, FE_DIVBYZERO)},
  {"-Ktrap=ovf|-Ktrap=overflow", "Overflow.", DO(add_traps, FE_OVERFLOW)},
  {"-Ktrap=unf|-Ktrap=underflow", "Underflow.", DO(add_traps, FE_UNDERFLOW)},
  {"-Ktrap=inexact", "An inexact result.", DO(add_traps, FE_INEXACT)},
  {"-Ktrap=none|-Ktrap=", "None, which is the default.", DO(add_traps, 0)},
  {"-fsanitize=<kinds>|-fno-sanitize=<kinds>", "As for Clang. Fortran takes address and thread.", FORWARD(TO_C | TO_BACKEND)},
  {"--coverage|-coverage|-fprofile-arcs|-ftest-coverage", "Count the lines that the host runs, for llvm-cov gcov.", ON(coverage)},

  HEADING("Stages and output"),
  {"-o <file>", "Where to write.", TEXT(output)},
  {"-c", "Make object files and do not link.", DO(stop_at, STAGE_OBJECT)},
  {"-S", "Make assembly code.", DO(stop_at, STAGE_ASSEMBLY)},
  {"-E", "Only preprocess.", DO(stop_at, STAGE_PREPROCESS)},
  {"-fsyntax-only|-Msyntax-only", "Only check the source and its directives.", DO(stop_at, STAGE_SYNTAX)},
  {"-x <language>", "The language of the files that follow: one of cc's, mlir, or none.", TEXT(forced_language)},
  {"-save-temps|-save-temps=cwd|--save-temps", "Also write each source's NAME.i, NAME.s, NAME.ptx and NAME.o, in the current folder.", .action = save_temps, .text = "cwd"},
  {"-save-temps=obj", "The same, with all but NAME.ptx beside the output.", .action = save_temps, .text = "obj"},
  {"-fdebug-prefix-map=<old=new>", "Replace the start of paths in debug information.", WITH(add_prefix_map, debug_maps)},
  {"-fmacro-prefix-map=<old=new>", "Replace it in the program's messages, and in C's __FILE__.", WITH(add_prefix_map, file_maps)},
  {"-ffile-prefix-map=<old=new>", "Both, so that an object does not depend on where it is built.", SAME_AS("-fdebug-prefix-map=% -fmacro-prefix-map=%")},
  {"-grecord-gcc-switches|-gno-record-gcc-switches", "Accepted: no flags are recorded.", ACCEPTED},
  {"-g|-g<format>", "Keep debug information.", DO(set_debug, DEBUG_FULL)},
  {"-gopt", "The same as -g.", SAME_AS("-g")},
  {"-g1|-gline-tables-only", "Keep only line tables.", DO(set_debug, DEBUG_LINES)},
  {"-g0", "Keep none.", DO(set_debug, DEBUG_NONE)},
  {"-M|-MM", "Only list the headers that each file needs.", .action = list_dependencies},
  {"-MD|-MMD", "List them in a .d file while compiling.", .action = write_dependencies},
  {"-MF <file>", "Where that list goes.", WITH(name_dependencies, dependency_file)},
  {"-MT <target>|-MQ <target>", "Its target.", WITH(name_dependencies, dependency_target)},
  {"-MP|-MG", "As for cc.", .action = name_dependencies},
  {"-w", "Print no warnings.", WITH(set_and_compile, no_warnings)},
  {"-Werror", "Make errors of all warnings, Gangway's own too.", WITH(set_and_compile, warnings_are_errors)},
  {"-Wno-error", "Undo -Werror.", .action = allow_warnings, .text = "-Werror"},
  {"-Werror=gangway", "Make errors of Gangway's own warnings only.", DO(set_own_warnings, true)},
  {"-Wno-error=gangway", "Leave them warnings under -Werror.", DO(set_own_warnings, false)},
  {"-Wno-gangway", "Print none of Gangway's own warnings.", ON(no_warnings)},

  HEADING("Passed on to Clang or Flang"),
  {"-I <dir>|-D <macro>|-U <macro>|-P|-dM|-pedantic", "As for cc, in every language.", FORWARD(TO_SOURCES)},
  {"-isystem <dir>|-iquote <dir>|-idirafter <dir>", "As for cc. Fortran looks there after the folders of -I.", .action = add_system_folder},
  {"-Wp,<flags>", "As for cc. Fortran takes -D, -U, -I and -MD with its kin there, and refuses others.", .action = forward_to_preprocessor},
  {"-include <file>|-imacros <file>|-Xpreprocessor <flag>|-undef", "As for cc; refused for Fortran.", .action = forward_unless_fortran},
  {"-isysroot <dir>|-include-pch <file>|-Xclang <flag>|-Xassembler <flag>|--param <setting>|-W<warning>|-std=<standard>|-funsigned-char|-fsigned-char|-fwritable-strings|-fexceptions|-fno-exceptions|-nostdinc",
   "As for cc, in C and C++.", FORWARD(TO_C)},
  {"-fno-math-errno|-fstrict-aliasing|-fno-strict-aliasing|-fstack-protector<kind>|-fno-stack-protector|-fcf-protection<kind>|-ftree-vectorize|-fdiagnostics-color<when>|-fmessage-length=<N>|-pipe|-pthread|-fno-plt|-fcommon|-fno-common|-fvisibility=<kind>|-fno-semantic-interposition|-fstack-clash-protection|-fasynchronous-unwind-tables|-funwind-tables|-finline-functions|-mno-omit-leaf-frame-pointer|-mbranch-protection=<kind>", "As for cc; Fortran needs none of these.", FORWARD(TO_C)},
  {"-f<feature>|-<flag>|--sysroot <dir>|-B <dir>", "Any flag that is not listed here.", FORWARD(TO_SOURCES)},
  {"-m<feature>|-mllvm <flag>|-fPIC|-fpic|-fPIE|-fpie|-fno-pic|-fno-pie|-fno-PIC|-fno-PIE|-flto<kind>|-fveclib=<library>|-funroll-loops|-fno-omit-frame-pointer", "As for cc; they shape the host's code.", FORWARD(TO_ALL)},
  {"-mavx<version>", "As for cc, in every language.", FORWARD(TO_C | TO_BACKEND), .text = "-Xflang -target-feature -Xflang +avx%"},
  {"-msse<version>", "The same.", FORWARD(TO_C | TO_BACKEND), .text = "-Xflang -target-feature -Xflang +sse%"},
  {"-mfma", "The same.", FORWARD(TO_C | TO_BACKEND), .text = "-Xflang -target-feature -Xflang +fma"},
  {"-ffat-lto-objects", "With -flto, put machine code in objects too.", DO(set_fat_lto, true)},
  {"-fno-fat-lto-objects", "Do not, which is the default.", DO(set_fat_lto, false)},
  {"-Kpic|-KPIC", "The same as -fPIC.", SAME_AS("-fPIC")},
  {"-ffunction-sections|-fdata-sections", "As for cc.", FORWARD(TO_C | TO_BACKEND)},
  {"-c89", "The same as -std=gnu89.", SAME_AS("-std=gnu89")},
  {"-c99|-c9x", "The same as -std=gnu99.", SAME_AS("-std=gnu99")},
  {"-c11|-c1x", "The same as -std=gnu11.", SAME_AS("-std=gnu11")},
  {"-c17|-c18", "The same as -std=gnu17.", SAME_AS("-std=gnu17")},
  {"-Muchar", "The same as -funsigned-char.", SAME_AS("-funsigned-char")},
  {"-Mschar", "The same as -fsigned-char.", SAME_AS("-fsigned-char")},
  {"-Mfcon|-fsingle-precision-constant", "Give C's floating-point constants the type float.", SAME_AS("-Xclang -cl-single-precision-constant")},
  {"-Mwritable-strings", "The same as -fwritable-strings.", SAME_AS("-fwritable-strings")},
  {"-alias=traditional", "The same as -fno-strict-aliasing.", SAME_AS("-fno-strict-aliasing")},
  {"-alias=ansi", "The same as -fstrict-aliasing.", SAME_AS("-fstrict-aliasing")},
  {"--exceptions", "The same as -fexceptions.", SAME_AS("-fexceptions")},
  {"--no_exceptions", "The same as -fno-exceptions.", SAME_AS("-fno-exceptions")},
  {"-Mnobuiltin", "The same as -fno-builtin.", SAME_AS("-fno-builtin")},
  {"-Mnostdinc", "The same as -nostdinc.", SAME_AS("-nostdinc")},
  {"-Mframe", "The same as -fno-omit-frame-pointer.", SAME_AS("-fno-omit-frame-pointer")},
  {"-Minstrument|-Minstrument=functions", "The same as -finstrument-functions.", SAME_AS("-finstrument-functions")},
  {"-Mbuiltin|-Masmkeyword|-Mnosingle|-Mnofcon|-Mdalign|-Mlfs|-Mm128", "Accepted: Clang does so anyway.", ACCEPTED},
  {"--restrict", "The same as -Drestrict=__restrict.", SAME_AS("-Drestrict=__restrict")},
  {"--gnu_extensions|-A", "Accepted: --c++NN always has GNU's extensions.", ACCEPTED},
  {"--c++<NN>", "The same as -std=gnu++NN.", SAME_AS("-std=gnu++%")},

  HEADING("Fortran"),
  {"-J <dir>|-module-dir <dir>", "Where to write modules, and one place to look for them.", FORWARD(TO_FORTRAN)},
  {"-module <dir>", "The same as -J.", SAME_AS("-J%")},
  {"-cpp|-nocpp|-ffree-form|-ffixed-form|-ffixed-line-length-<N>|-fdefault-<kind>|-fbackslash|-fno-backslash|-fconvert=<order>|-fimplicit-none|-fno-implicit-none|-fno-automatic|-frealloc-lhs|-fno-realloc-lhs|-fd-lines-as-<what>|-std=f2018|-Xflang <flag>|-mmlir <flag>", "As for Flang.", FORWARD(TO_FORTRAN)},
  {"-Mpreprocess", "The same as -cpp.", SAME_AS("-cpp")},
  {"-Mfree|-Mfreeform", "The same as -ffree-form.", SAME_AS("-ffree-form")},
  {"-Mfixed|-Mnofreeform|-Mnofree", "The same as -ffixed-form.", SAME_AS("-ffixed-form")},
  {"-Mextend", "The same as -ffixed-line-length-132.", SAME_AS("-ffixed-line-length-132")},
  {"-r8|-Mr8", "The same as -fdefault-real-8 -fdefault-double-8.", SAME_AS("-fdefault-real-8 -fdefault-double-8")},
  {"-i8", "The same as -fdefault-integer-8.", SAME_AS("-fdefault-integer-8")},
  {"-r4|-Mnor8", "Undo -r8.", UNDO("-fdefault-real-8 -fdefault-double-8")},
  {"-i4|-Mi4", "Undo -i8.", UNDO("-fdefault-integer-8")},
  {"-Mnobackslash", "The same as -fbackslash: a backslash in a string starts an escape.", SAME_AS("-fbackslash")},
  {"-Mbackslash", "The same as -fno-backslash, which is the default.", SAME_AS("-fno-backslash")},
  {"-Mstandard", "The same as -std=f2018 -fno-backslash.", SAME_AS("-std=f2018 -fno-backslash")},
  {"-Mallocatable=95", "The same as -fno-realloc-lhs.", SAME_AS("-fno-realloc-lhs")},
  {"-Mallocatable=03", "The same as -frealloc-lhs, which is the default.", SAME_AS("-frealloc-lhs")},
  {"-Mdlines", "The same as -fd-lines-as-code.", SAME_AS("-fd-lines-as-code")},
  {"-Mnodlines", "The same as -fd-lines-as-comments.", SAME_AS("-fd-lines-as-comments")},
  {"-byteswapio|-Mbyteswapio", "The same as -fconvert=swap.", SAME_AS("-fconvert=swap")},
  {"-Msave", "The same as -fno-automatic.", SAME_AS("-fno-automatic")},
  {"-Mnosave|-fautomatic|-Mrecursive", "Undo -Msave.", UNDO("-fno-automatic")},
  {"-Mdclchk", "The same as -fimplicit-none.", SAME_AS("-fimplicit-none")},
  {"-Mnodclchk", "The same as -fno-implicit-none.", SAME_AS("-fno-implicit-none")},
  {"-ffree-line-length-<N>|-fallow-argument-mismatch|-std=legacy|-std=gnu|-std=f95|-std=f2003|-std=f2008|-std=f2008ts|-std=f2023|-frecursive|-Mnomain|-Munixlogical|-Mcray=pointer|-fcray-pointer|-fdollar-ok|-Miomutex|-Mnoupcase|-Mnoonetrip|-Mnosecond_underscore|-fno-second-underscore|-Mnodefaultunit|-Mnor8intrinsics|-fprotect-parens|-fsign-zero", "Accepted: Flang needs none of these.", ACCEPTED},

  HEADING("Linking"),
  {"-l <library>|-Wl,<flags>|-Xlinker <flag>|-u <symbol>|-z <keyword>", "As for cc, in order among the files.", .action = add_linker_flag},
  {"-L <dir>|-T <script>|-static|-static-lib<name>|-rdynamic|-pie|-no-pie|-nostdlib|-nostartfiles|-nodefaultlibs|-fuse-ld=<linker>", "As for cc.", FORWARD(TO_LINK)},
  {"-rpath <dir>", "Where the program looks for shared libraries.", SAME_AS("-Xlinker -rpath -Xlinker %")},
  {"-R/<dir>", "The same as -rpath /dir.", SAME_AS("-rpath /%")},
  {"-soname <name>", "The name of the shared library that is made.", SAME_AS("-Xlinker -soname -Xlinker %")},
  {"-Bstatic", "Link the libraries that follow statically, up to -Bdynamic. With none, it is -static, as for nvc.", ON(binds_statically), .text = "-Wl,-Bstatic"},
  {"-Bdynamic", "Undo -Bstatic.", OFF(binds_statically), .text = "-Wl,-Bdynamic"},
  {"-Mnostdlib", "The same as -nostdlib.", SAME_AS("-nostdlib")},
  {"-Mnostartup", "The same as -nostartfiles.", SAME_AS("-nostartfiles")},
  {"-s", "Strip the output.", SAME_AS("-Wl,-s")},
  {"-shared", "Make a shared library, which uses libgangway.so.", WITH(set_and_link, shared)},
  {"-r", "Join objects into one.", WITH(set_and_link, relocatable)},
  {"-shared-libgangway", "Make a program use libgangway.so. By default it holds the runtime, and runs where Gangway is not installed.", ON(shared_runtime)},
  {"-fortranlibs|-pgf90libs", "Link Fortran's libraries, as gwfc does.", ON(fortran_libraries)},
  {"-c++libs|-pgc++libs", "The same as -lstdc++.", SAME_AS("-lstdc++")},
  {"-static-nvidia|-Bstatic_pgi|-static-libgfortran|-acclibs", "Accepted: the runtime is linked in anyway.", ACCEPTED},

  HEADING("Ignored, since a correct program gives the same results. Linking or -v says so"),
  {"-Mvect<options>|-Munroll<options>|-Mnounroll|-Mipa<options>|-Mnoipa|-Mconcur<options>|-Mcache_align|-Mlre<options>|-Mnolre|-Mpre|-Mnopre|-Mprefetch<options>|-Mnoprefetch|-Msmart|-Mnosmart|-Msmartalloc<options>|-Mscalarsse|-Mmovnt|-Mnontemporal|-Mnoinline|-Mnoautoinline|-Mextract<options>|-Mdepchk|-Mnodepchk|-Mdse|-Mnodse|-Midiom|-Mnoidiom|-Mnoframe|-Mnozerotrip|-Mzerotrip|-Mstride0|-Mnostride0|-Mstack_arrays|-Mnostack_arrays|-Mnorecursive|-Mreentrant|-Mnoreentrant|-Mcontiguous|-Mpfi<options>|-Mpfo<options>|-Mnoautopar|-Msafe_lastval|-Msafeptr=<kinds>|-fopenacc-dim=<sizes>|-fopenacc-kernels=<mode>|-fno-protect-parens|-ffrontend-optimize|-fno-frontend-optimize|-fexternal-blas",
   "Tuning of nvc's and GCC's optimisers.", .action = ignore},
  {"-Mchkptr|-Mchkstk|-Mchkfpstk|-Ktrap=denorm|-Ktrap=denormal|-Ktrap=align",
   "Checks at run time, which are not made. Each compilation warns.", DO(ignore, true)},
  {"-ffpe-summary=<traps>|-fbacktrace|-fno-backtrace|-traceback|-notraceback|-Minform=<level>|-Manno|-Mkeepasm|-Mlist|-Mnolist|-Mdwarf<version>|-Mnodwarf|-Mprof<options>|-Mnorpath|-Mllvm|-Mllvm-fast|-Mnollvm|-fopt-info<kind>|-fno-range-check|-fmax-errors=<N>|--display_error_number|--no_<feature>|--diag_<setting>|--diag_suppress <numbers>",
   "Messages, listings and what the compiler accepts.", .action = ignore},
  {"-foffload=-<option>|-foffload-options=<options>",
   "Options of GCC's device compiler. Each compilation warns.", DO(ignore, true)},
  {"-gpu=gvmode|-gpu=nogvmode|-gpu=cuda<version>|-gpu=nordc|-gpu=lto|-gpu=nolto|-gpu=ptxinfo|-gpu=nodebug|-gpu=nolineinfo|-gpu=unroll|-gpu=loadcache:<level>|-gpu=stacklimit:<size>|-gpu=nostacklimit|-gpu=tripcount:<where>|-gpu=autocollapse|-gpu=noautocollapse|-gpu=safecache|-gpu=autocompare|-gpu=redundant|-gpu=keep<what>|-gpu=llvm|-gpu=nollvm|-gpu=time|-gpu=O<level>",
   "Tuning and tools of nvc's GPU compiler.", .action = ignore},
  {"-acc=autopar|-acc=noautopar|-acc=legacy|-acc=strict|-acc=verystrict|-acc=wait|-acc=nowait|-acc=required|-acc=norequired|-acc=routineseq|-acc=noroutineseq",
   "Each still turns OpenACC on.", .action = ignore, .text = "-acc"},
  {"-mp=align|-mp=noalign|-mp=allcores|-mp=bind|-mp=numa|-mp=nonuma|-mp=autopar|-mp=noautopar|-mp=ompt",
   "Each still turns OpenMP on.", .action = ignore, .text = "-mp"},

  HEADING("Refused, since they change what a program means"),
  {"-finit-real=<value>|-finit-integer=<value>|-finit-logical=<value>|-finit-character=<value>|-finit-local-zero|-finit-derived|-Minit-<kind>",
   "Give the variables their values in the source.", REFUSED_FOR_FORTRAN("give the variables their values in the source")},
  {"-i2|-Mnoi4|-Mr8intrinsics|-Monetrip|-Mupcase|-Mnounixlogical|-Msecond_underscore|-Mdefaultunit|-frecord-marker=8",
   "Dialects of Fortran that Flang lacks.", REFUSED_FOR_FORTRAN("Flang lacks this dialect")},
  {"-Msingle|-Mnodalign|-Mdollar<character>|-Msignextend", "Dialects that Clang and Flang lack.", REFUSED("Clang and Flang lack this dialect")},
  {"-gpu=zeroinit", "Use create(zero: ...).", REFUSED("use create(zero: ...)")},
  {"-gpu=implicitsections", "Write the sections' bounds.", REFUSED("write the sections' bounds")},
  {"-acc=sync", "Remove the async clauses, or add the waits.", REFUSED("remove the async clauses, or add the waits")},
  {"-M<option>|-K<option>|-foffload=<targets>", "Any that is not listed here, since it may.", .action = unknown},
  {"-mp=<options>", "The same; values are separated by commas.", .action = unknown, .text = "-mp", .is_list = true},
  {"-noswitcherror", "Only warn of an unknown -M, -K, -gpu=, -mp= or -foffload=.", ON(allows_unknown_flags)},

  HEADING("Looking inside"),
  {"--help", "Print this list.", SAME_AS("--help=text")},
  {"--help=<style>", "Print it as text, man or markdown.", TEXT(help)},
  {"--version|-V", "Print the version.", ON(prints_version)},
  {"-v", "Print each command that is run.", WITH(set_and_link, verbose)},
  {"-dumpversion|-dumpmachine|-print-<what>", "Ask Clang or Flang.", .action = ask_llvm},
  {"-print-libdevice", "Print where CUDA's libdevice was found, or fail.", ON(prints_libdevice)},
  {"-emit-mlir", "Write the IR as the front end leaves it, to NAME.mlir.", DO(stop_at, STAGE_ENTRY_FORM)},
  {"-emit-llvm", "With -S or -c, write the host's LLVM IR.", ON(emits_llvm)},
  {"-print-ir-after-all|--mlir-print-ir-after-all", "Print the IR after each pass.", ON(pipeline.print_after_all)},
  {"-print-ir-after=<pass>", "Print it after one pass.", TEXT(pipeline.print_after)},
  {"-print-ir-generic", "Print it in generic form.", ON(pipeline.print.generic)},
  {"-print-ir-locations", "Print it with locations.", ON(pipeline.print.debuginfo)},
  {"-verify-each", "Verify the IR after each pass.", ON(pipeline.verify_each)},
  {"-time-passes", "Print the time that each pass takes.", ON(pipeline.timing)},
  {"-pass-option=<pass{option=value}>", "Set an option of a pass.", .action = set_pass_option},
  {0},
};
// clang-format on
