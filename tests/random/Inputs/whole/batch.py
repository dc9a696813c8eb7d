"""Builds programs of one language and family into one executable, and their twins into another."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from .c_printer import CPrinter
from .fortran_printer import FortranPrinter
from .model import Language, Program
from .printer import HEADER, LIBRARY, MAIN

HERE = Path(__file__).parent
DRIVERS = {Language.C: "gwcc", Language.CXX: "gwc++", Language.FORTRAN: "gwfc"}
ERROR = re.compile(r"^(?:error: loc\(\")?\S*?(\w+\.\w+)\"?:(\d+):.*error.*", re.MULTILINE)


@dataclass
class Settings:
    bin: Path | None  # where the compilers are, if not on PATH
    devices: list[str]
    flags: list[str]

    def driver(self, language: Language) -> str:
        return str((self.bin or Path()) / DRIVERS[language])


def write_sources(programs: list[Program], folder: Path) -> dict[tuple[str, int], int]:
    """Returns the program that each line of each file belongs to."""
    language = programs[0].language
    names = {LIBRARY: f"library.{language.value}", MAIN: f"main.{language.value}"}
    files: dict[str, list[str]]
    if language == Language.FORTRAN:
        files = {LIBRARY: (HERE / "support.f90").read_text().splitlines(), MAIN: []}
    else:
        names[HEADER] = "library.h"
        files = {key: ['#include "library.h"'] for key in (LIBRARY, MAIN)}
        files[HEADER] = ['#include "support.h"']
    owners = {}
    for program in programs:
        printer = FortranPrinter(program) if language == Language.FORTRAN else CPrinter(program)
        for key, lines in printer.files().items():
            for line in lines:
                files[key].append(line)
                owners[names[key], len(files[key])] = program.number
    folder.mkdir(parents=True, exist_ok=True)
    for key, lines in files.items():
        (folder / names[key]).write_text("\n".join(lines) + "\n")
    (folder / "programs.def").write_text("".join(f"PROGRAM({p.number})\n" for p in programs))
    for name in ("support.h", "support.c"):
        shutil.copy(HERE / name, folder)
    return owners


def compile_command(program: Program, settings: Settings, is_twin: bool) -> list[str]:
    command = [settings.driver(program.language), "-w"]
    if is_twin:
        command += ["-O0", "-o", "twin"]
    else:
        command += ["-O2", f"-acc={','.join(settings.devices)}", "-o", "batch", *settings.flags]
        command += ["-mp=gpu"] if program.family == "omp" else []
    sources = [f"{name}.{program.language.value}" for name in (LIBRARY, MAIN)]
    return [*command, *sources, "support.o"]


class Batch:
    """Leaves in `folder` the executable, each program's expected output and the file `refused`."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder = folder
        self.settings = settings
        self.owners: dict[tuple[str, int], int] = {}

    def build(self, programs: list[Program]) -> None:
        self.folder.mkdir(parents=True)
        with TemporaryDirectory() as name:
            scratch = Path(name)
            while programs and (messages := self.compile(programs, scratch)) is not None:
                if not (refused := self.blame(programs, messages)):
                    return self.split(programs)
                with open(self.folder / "refused", "a") as file:
                    file.writelines(f"{n} does not compile: {why}\n" for n, why in refused.items())
                programs = [program for program in programs if program.number not in refused]
            if programs:
                shutil.copy(scratch / "batch", self.folder)
                self.run_twins(programs, scratch)

    def compile(self, programs: list[Program], scratch: Path) -> str | None:
        """Returns the compiler's messages if it fails."""
        self.owners = write_sources(programs, scratch)
        support = [self.settings.driver(Language.C), "-w", "-c", "support.c"]
        subprocess.run(support, cwd=scratch, check=True)
        command = compile_command(programs[0], self.settings, False)
        result = subprocess.run(command, cwd=scratch, stderr=subprocess.PIPE, text=True)
        return result.stderr if result.returncode else None

    def blame(self, programs: list[Program], messages: str) -> dict[int, str]:
        refused: dict[int, str] = {}
        for match in ERROR.finditer(messages):
            if (number := self.owners.get((match[1], int(match[2])))) is not None:
                refused.setdefault(number, match[0])
        if not refused and len(programs) == 1:
            refused[programs[0].number] = " ".join(messages.split())[:200]
        return refused

    def split(self, programs: list[Program]) -> None:
        """The compiler named no line, so each half is tried alone."""
        middle = len(programs) // 2
        for suffix, half in (("a", programs[:middle]), ("b", programs[middle:])):
            Batch(self.folder.with_name(self.folder.name + suffix), self.settings).build(half)

    def run_twins(self, programs: list[Program], scratch: Path) -> None:
        subprocess.run(compile_command(programs[0], self.settings, True), cwd=scratch, check=True)
        for program in programs:
            with open(self.folder / f"{program.number}.expected", "w") as file:
                subprocess.run([scratch / "twin", str(program.number)], stdout=file, check=True)


def run_batches(folder: Path, devices: list[str], jobs: int) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"DEVICES": " ".join(devices), "JOBS": str(jobs)}
    command = [folder.resolve() / "run-batches"]
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)
