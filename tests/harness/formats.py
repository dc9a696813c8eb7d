"""How lit runs each kind of test: unit programs, self-checking programs, and RUN lines."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any, Optional

import lit.formats
import lit.Test

TIME_LIMIT_SECONDS = 300
COMPILERS = {".c": "gwcc", ".mlir": "gwcc", ".cpp": "gwc++"}
FORTRAN_COMPILER = "gwfc"
RUNNER = Path(__file__).with_name("run-programs")
SETTING = re.compile(r"^(?://|!) (FLAGS|SOURCES|DEVICES|ENV): (.*)$", re.MULTILINE)
CUDA_LIBRARIES = ("cublas", "cufft", "curand", "cusolver", "cusparse", "nccl", "nvtx3interop")

Environment = dict[str, str]


class Failure(Exception):
    """A command of a test failed. Holds the command and what it printed."""


def run(command: list[str], environment: Environment, folder: Optional[Path] = None) -> None:
    try:
        done = subprocess.run(
            command,
            env=environment,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=TIME_LIMIT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(f"{shlex.join(command)}\n{error}") from error
    if done.returncode != 0:
        raise Failure(f"{shlex.join(command)}\n{done.stdout}exit status {done.returncode}")


def find_features(environment: Environment) -> list[str]:
    """The names that a REQUIRES line may use."""
    features = [
        tool
        for tool in "ptxas mpicc gdb pkg-config gcc gfortran dpkg-shlibdeps modulecmd".split()
        if shutil.which(tool, path=environment["PATH"])
    ]
    for feature, command in (
        ("libdevice", ["gwcc", "-print-libdevice"]),
        ("nvidia", ["nvidia-smi", "-L"]),
    ):
        try:
            run(command, environment)
            features.append(feature)
        except Failure:
            pass
    toolkit = Path(environment.get("GANGWAY_CUDA", "/usr/local/cuda"))
    if all(any(toolkit.glob(f"lib*/lib{name}.so")) for name in CUDA_LIBRARIES):
        features.append("cudalib")
    return features


def read_settings(source: Path) -> dict[str, list[str]]:
    settings: dict[str, list[str]] = {"FLAGS": [], "SOURCES": [], "DEVICES": [], "ENV": []}
    for key, words in SETTING.findall(source.read_text(errors="replace")):
        settings[key] += shlex.split(words)
    return settings


class GangwayTests(lit.formats.ShTest):  # type: ignore[misc]
    def __init__(self, build: Path, llvm: Path, export: Optional[Path], flags: list[str]) -> None:
        super().__init__(execute_external=True)
        self.build = build
        self.libomp = llvm / "lib" / "libomp.so.5"
        self.export = export
        self.flags = flags

    def execute(self, test: Any, lit_config: Any) -> Any:
        kind = test.path_in_suite[0]
        if kind not in ("unit", "programs"):
            return super().execute(test, lit_config)
        if kind == "programs" and "cudalib" not in test.config.available_features:
            if "-cudalib" in "".join(read_settings(Path(test.getSourcePath()))["FLAGS"]):
                return lit.Test.Result(lit.Test.UNSUPPORTED, "CUDA's libraries are not installed")
        try:
            if kind == "unit":
                program = self.build / "unit" / Path(test.getSourcePath()).stem
                run([str(program)], test.config.environment)
            else:
                self.check_program(test)
        except Failure as failure:
            return lit.Test.Result(lit.Test.FAIL, str(failure))
        return lit.Test.Result(lit.Test.PASS)

    def check_program(self, test: Any) -> None:
        """Builds a program once, assembles its PTX, and runs it or exports it."""
        source = Path(test.getSourcePath())
        environment = test.config.environment
        features = test.config.available_features
        settings = read_settings(source)
        devices = settings["DEVICES"] or ["host", "multicore", "sim", "nvidia"]
        if "libdevice" not in features:
            devices = [device for device in devices if device != "nvidia"]

        folder = Path(test.getExecPath() + ".dir")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        name = "-".join(test.path_in_suite[1:]).replace(".", "-")
        targets = "multicore,host,sim" + (",gpu" if "nvidia" in devices else "")
        command = [COMPILERS.get(source.suffix, FORTRAN_COMPILER), f"-acc={targets}", "-gpu=keep"]
        command += ["-O2", "-mp=gpu"] if test.path_in_suite[1] == "omp" else ["-O2"]
        command += [str(source.parent / other) for other in settings["SOURCES"]]
        command += [str(source), *settings["FLAGS"], *self.flags]
        run([*command, "-o", name], environment, folder)

        for ptx in sorted(folder.glob("*.ptx")) if "ptxas" in features else []:
            run(["ptxas", "-arch=sm_90", "-c", ptx.name, "-o", "/dev/null"], environment, folder)

        plan = [" ".join(devices), *settings["ENV"]]
        (folder / f"{name}.plan").write_text("\n".join(plan) + "\n")
        if self.export:
            self.export.mkdir(parents=True, exist_ok=True)
            for file in (folder / name, folder / f"{name}.plan", RUNNER, self.libomp):
                shutil.copy(file, self.export)
        else:
            run([str(RUNNER), str(folder)], environment)
