// What Gangway adds to C and C++: nvc's identity and builtins, and the parallel algorithms.
#include "driver/driver.h"

#include "gangway/abi.h"

static void add_flag_pair(Strings *flags, const char *flag, const char *value) {
  vec_push(flags, flag);
  vec_push(flags, value);
}

// Headers that take us for nvc, as CUDA's do, use its pragmas and attributes. -Wall must not
// object.
static void allow_unless_asked(Strings *flags, const char *warning) {
  VEC_FOR_EACH (flag, *flags)
    if (starts_with(flag, "-W") && ends_with(flag, warning))
      return;
  vec_push(flags, format("-Wno-%s", warning));
}

void add_nvc_flags(Strings *flags, const Options *options, Language language) {
  allow_unless_asked(flags, "unknown-pragmas");
  allow_unless_asked(flags, "unknown-attributes");
  if (language != LANGUAGE_CXX || !offloads(options))
    return;
  // Preprocessed text gets the declarations when it is compiled.
  add_flag_pair(flags, options->stage == STAGE_PREPROCESS ? "-imacros" : "-include",
                installed_path("include/gangway/gangway_builtins.hpp"));
  if (options->link.compute_capability)
    vec_push(flags, format("-D__GANGWAY_CAPABILITY__=%d", options->link.compute_capability));
  if (!options->stdpar)
    return;
  add_flag_pair(flags, "-isystem", installed_path(STDPAR_FOLDER));
  if (options->link.devices & (GW_FOR_NVIDIA | GW_FOR_SIM))
    vec_push(flags, "-D__GANGWAY_STDPAR_GPU__");
}
