"""lit's configuration for everything under tests/. docs/testing.md says how to use it."""

import os
import sys
from pathlib import Path
from typing import Any

config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

tests = Path(__file__).resolve().parent
sys.path.insert(0, str(tests / "harness"))

import formats  # noqa: E402

build = Path(lit_config.params.get("build", tests.parent / "build")).resolve()
llvm = (build / "llvm").resolve()
export = lit_config.params.get("export")

if " " in f"{tests}{build}":
    lit_config.fatal("lit does not quote paths, so the tests cannot run from one with a space")

config.name = "Gangway"
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test-output")
config.suffixes = [".mlir", ".c", ".cpp", ".f", ".F", ".f90", ".F90", ".cuf", ".ll", ".test"]
config.excludes = ["Inputs", "fuzz", "harness"]

folders = [build / "bin", llvm / "bin", llvm / "libexec" / "llvm", build / "cuda" / "bin"]
# conda-forge's LLVM comes with binutils of its own, which the system's GCC must not find.
if (llvm / "conda-meta").exists():
    folders.insert(0, build / "test-output" / "binutils")
    folders[0].mkdir(parents=True, exist_ok=True)
    for tool in (Path("/usr/bin/ld"), Path("/usr/bin/as")):
        (folders[0] / tool.name).unlink(missing_ok=True)
        (folders[0] / tool.name).symlink_to(tool)
config.environment["PATH"] = os.pathsep.join(
    [*map(str, folders), os.environ["PATH"], "/usr/local/cuda/bin"]
)
for name in ("HOME", "GANGWAY_CUDA", "CUDA_HOME", "CUDA_VISIBLE_DEVICES"):
    if name in os.environ:
        config.environment[name] = os.environ[name]
config.environment["GANGWAY_LLVM"] = str(llvm)
# A report must not pass for the failure that a test expects. The compiler frees nothing at exit.
if "sanitized" in lit_config.params:
    config.environment["ASAN_OPTIONS"] = "abort_on_error=1:detect_leaks=0"
    config.environment["UBSAN_OPTIONS"] = "abort_on_error=1:print_stacktrace=1"

config.available_features.update(formats.find_features(config.environment))
if llvm == Path("/usr/lib/llvm-22") and "dpkg-shlibdeps" in config.available_features:
    config.available_features.add("debian-llvm")
config.substitutions += [
    ("%build", str(build)),
    ("%root", str(tests.parent)),
    ("%python", sys.executable),
]
config.test_format = formats.GangwayTests(
    build,
    llvm,
    Path(export).resolve() if export else None,
    ["-verify-each"] if "sanitized" in lit_config.params else [],
)
