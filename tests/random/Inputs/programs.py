"""Compares random whole programs with their directive-free twins; see docs/testing.md."""

import os
import re
import shlex
import shutil
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from whole.batch import HERE, Batch, Settings, compile_command, run_batches, write_sources
from whole.choices import FEATURES
from whole.host import family_of, generate, language_of
from whole.model import Language, Program

LLVM = Path(os.environ.get("GANGWAY_LLVM", "/usr/lib/llvm-22"))


def words(text: str) -> list[str]:
    return [word for word in text.split(",") if word]


def parse_arguments() -> Namespace:
    features = "\n".join(f"  {name:20}{meaning}" for name, meaning in FEATURES.items())
    parser = ArgumentParser(
        description=__doc__,
        epilog=f"features (* as programs written for nvc assume):\n{features}",
        formatter_class=RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("action", choices=["check", "export", "write", "reduce"])
    add("first", type=int, help="the number of the first program")
    add("count", type=int, nargs="?", default=1)
    add("-o", "--output", type=Path, help="the folder that export, write and reduce make")
    add("-j", "--jobs", type=int, default=1)
    add("--bin", type=lambda text: Path(text).resolve(), help="the compilers' folder")
    add("--devices", type=words, default=["sim", "multicore"])
    add("--flags", type=shlex.split, default=[], help="more for the compiler, as --flags=-O0")
    add("--languages", type=words, default=[language.value for language in Language])
    add("--families", type=words, default=["acc", "omp"])
    add("--batch", type=int, default=20, help="the most programs in one executable")
    add("--without", type=words, default=[], help="features to leave out")
    add("--omit", type=words, default=[], help="parts to leave out, as reduce prints them")
    arguments = parser.parse_args()
    if unknown := set(arguments.without) - set(FEATURES):
        parser.error(f"unknown features: {', '.join(sorted(unknown))}")
    if arguments.action != "check" and (not arguments.output or arguments.output.exists()):
        parser.error("-o must name a new folder")
    return arguments


def settings_of(arguments: Namespace) -> Settings:
    return Settings(arguments.bin, arguments.devices, arguments.flags)


def program_of(arguments: Namespace, number: int) -> Program:
    return generate(number, frozenset(arguments.omit), frozenset(arguments.without))


def build(arguments: Namespace, folder: Path, numbers: list[int]) -> None:
    programs = [program_of(arguments, number) for number in numbers]
    Batch(folder / str(numbers[0]), settings_of(arguments)).build(programs)


def export(arguments: Namespace, folder: Path) -> None:
    groups: dict[tuple[Language, str], list[int]] = defaultdict(list)
    for number in range(arguments.first, arguments.first + arguments.count):
        language, family = language_of(number), family_of(number)
        if language.value in arguments.languages and family in arguments.families:
            groups[language, family].append(number)
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(HERE / "run-batches", folder)
    shutil.copy(LLVM / "lib" / "libomp.so.5", folder)
    with ProcessPoolExecutor(arguments.jobs) as pool:
        jobs = [
            pool.submit(build, arguments, folder, numbers[start:][: arguments.batch])
            for numbers in groups.values()
            for start in range(0, len(numbers), arguments.batch)
        ]
        for job in jobs:
            job.result()


def check(arguments: Namespace) -> tuple[bool, str]:
    with TemporaryDirectory() as folder:
        export(arguments, Path(folder))
        result = run_batches(Path(folder), arguments.devices, arguments.jobs)
    return result.returncode == 0, result.stdout


def write(arguments: Namespace) -> None:
    program, settings = program_of(arguments, arguments.first), settings_of(arguments)
    write_sources([program], arguments.output)
    commands = [
        ["cd", str(arguments.output)],
        [settings.driver(Language.C), "-c", "support.c"],
        *(compile_command(program, settings, is_twin) for is_twin in (True, False)),
    ]
    print("\n".join(map(shlex.join, commands)))
    print(f"diff <(./twin {program.number}) <(./batch {program.number})")


def reduce(arguments: Namespace) -> None:
    """Leaves out each part and each feature in turn, if the program then fails in the same way."""

    def symptom() -> list[str]:
        agrees, report = check(arguments)
        return [] if agrees else re.findall(r"(?<= )[a-z]+(?= )", report.splitlines()[0])[:6]

    if not (wanted := symptom()):
        sys.exit("the program agrees with its twin")
    tried: set[str] = set()
    while True:
        program = program_of(arguments, arguments.first)
        name = next((n for n in program.parts + sorted(program.features) if n not in tried), None)
        if name is None:
            break
        tried.add(name)
        left_out = arguments.without if name in FEATURES else arguments.omit
        left_out.append(name)
        if symptom() != wanted:
            left_out.pop()
    print(f"# --omit={','.join(arguments.omit)} --without={','.join(arguments.without)}")
    write(arguments)


def main() -> int:
    arguments = parse_arguments()
    if arguments.action == "check":
        agrees, report = check(arguments)
        print(report, end="")
        return 0 if agrees else 1
    if arguments.action == "export":
        export(arguments, arguments.output)
    else:
        (write if arguments.action == "write" else reduce)(arguments)
    return 0


if __name__ == "__main__":
    sys.exit(main())
