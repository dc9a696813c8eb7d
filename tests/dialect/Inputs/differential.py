"""Compares gangway-opt with LLVM 22's mlir-opt on acc and omp modules.

The two must accept the same modules, and refuse the others with the same message. A module that
they accept must mean the same: whatever gangway-opt prints for it, in any form and generation, has
to come back as the generic form that mlir-opt gives the original.

usage: differential.py FILE...             modules separated by `// -----`
       differential.py --seed N --count N  modules generated from ops.grammar
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
SEPARATOR = "\n// -----\n"
OPS_OF_22 = 108
ARGUMENTS = {
    "i": "i32",
    "l": "i64",
    "n": "index",
    "f": "f32",
    "c": "i1",
    "p": "!llvm.ptr",
    "q": "!llvm.ptr",
    "m": "memref<f32>",
    "j": "memref<i32>",
    "k": "memref<i32>",
}


class Generator:
    """Expands the rules of ops.grammar at random."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.rules: dict[str, list[str]] = {"nothing": [""]}
        name = ""
        for line in (HERE / "ops.grammar").read_text().splitlines():
            if line.startswith("  "):
                self.rules.setdefault(name, []).append(line[2:].replace("\\n", "\n"))
            elif line and not line.startswith("#"):
                name = line

    def expand(self, text: str) -> str:
        def pick(match: re.Match[str]) -> str:
            if match[2] and self.random.random() > 1 / 3:
                return ""
            choices = self.rules[match[1]]
            weights = [1 if choice.startswith("!") else 8 for choice in choices]
            return self.expand(self.random.choices(choices, weights)[0].removeprefix("!"))

        return re.sub(r"\$(\w+)(\?)?", pick, text)

    def define(self, rule: str, sigil: str, text: str) -> str:
        """Puts before the text those definitions of the rule that it needs."""
        for definition in reversed(self.rules[rule]):
            name = re.findall(rf'(?:{sigil}|sym_name = ")(\w+)', definition)[0]
            if re.search(rf"{sigil}{name}\b", text):
                text = f"{self.expand(definition)}\n{text}"
        return text

    def module(self) -> str:
        if self.random.random() < 0.12:
            return self.define("symbols", "@", self.expand("$declaration"))
        body = self.define("values", "%", self.expand("$op"))
        arguments = ", ".join(f"%{name}: {kind}" for name, kind in ARGUMENTS.items())
        return self.define("symbols", "@", f"func.func @f({arguments}) {{\n{body}\nreturn\n}}")


@dataclass
class Outcome:
    """What a tool made of one module: its text, or else its first error."""

    text: str
    error: str = ""
    crashed: bool = False


def run(tool: str, modules: list[str], *flags: str) -> list[Outcome]:
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        file.write(SEPARATOR.join(modules) + "\n")
        file.flush()
        command = [tool, "--split-input-file", "--allow-unregistered-dialect", *flags, file.name]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        if len(modules) == 1:
            return [Outcome("", crashed=True)]
        half = len(modules) // 2
        return run(tool, modules[:half], *flags) + run(tool, modules[half:], *flags)
    outcomes = [Outcome(text.strip()) for text in re.split(r"^// -----$", done.stdout, flags=re.M)]
    owners = [i for i, module in enumerate(modules) for _ in range(module.count("\n") + 2)]
    for line, message in re.findall(r"^\S+?:(\d+):\d+: error: (.*)", done.stderr, flags=re.M):
        outcome = outcomes[owners[int(line) - 1]]
        outcome.error = outcome.error or message
    return outcomes


def meaning(generic: str) -> str:
    """Leaves out the empty lists that mlir-opt's parsers write for what is absent."""
    return re.sub(r"\w+ = (\[\]|array<i32>)(, )?", "", generic).replace(", }>", "}>")


def is_syntax_error(message: str) -> bool:
    return message.startswith(("custom op", "expected '", "expected SSA", "use of value"))


def layout(text: str) -> str:
    """Ignores spacing, and the names that mlir-opt makes up for loop handles and indices."""
    return re.sub(r"\s+", "", re.sub(r"%[\w#]+", "%", text))


def compare_verdicts(modules: list[str], theirs: list[Outcome], ours: list[Outcome]) -> list[str]:
    faults = []
    for module, their, our in zip(modules, theirs, ours):
        same_message = their.error == our.error or is_syntax_error(their.error)
        agree = same_message and bool(their.text) == bool(our.text)
        if our.crashed or not (agree or their.crashed):
            faults.append(f"{module}\nmlir-opt: {their.error}\ngangway-opt: {our.error or our}")
    return faults


def compare_texts(
    what: str, modules: list[str], wanted: list[str], got: list[Outcome]
) -> list[str]:
    same = layout if "custom text" in what else meaning
    return [
        f"{module}\n{what} should be\n{text}\nbut is\n{outcome.text or outcome.error}"
        for module, text, outcome in zip(modules, wanted, got)
        if same(text) != same(outcome.text)
    ]


def compare(modules: list[str]) -> tuple[list[str], list[str]]:
    """Returns the disagreements, and the generic forms of the modules that both accept."""
    generic = "--mlir-print-op-generic"
    theirs = run("mlir-opt", modules, generic)
    ours = run("gangway-opt", modules, generic, "--syntax=22")
    faults = compare_verdicts(modules, theirs, ours)
    valid = [i for i in range(len(modules)) if theirs[i].text and ours[i].text]
    modules, wanted = [modules[i] for i in valid], [theirs[i].text for i in valid]
    faults += compare_texts("the generic form", modules, wanted, [ours[i] for i in valid])
    custom = [outcome.text for outcome in run("mlir-opt", wanted)]
    printed = run("gangway-opt", wanted, "--syntax=22")
    faults += compare_texts("the custom text", modules, custom, printed)
    for flags in (["--syntax=22"], ["--syntax=23"], ["--syntax=main"], [generic]):
        texts = [outcome.text for outcome in run("gangway-opt", wanted, *flags)]
        again = run("gangway-opt", texts, generic, "--syntax=22")
        for outcome in again:
            outcome.text = outcome.text.replace(" {omp.combined}", "")
        faults += compare_texts(f"the round trip through {flags[0]}", modules, wanted, again)
    return faults, wanted


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=0)
    options = parser.parse_args()
    generator = Generator(options.seed)
    modules = [generator.module() for _ in range(options.count)]
    for file in options.files:
        modules += file.read_text().strip().split(SEPARATOR)
    faults, accepted = compare(modules)
    names = set(re.findall(r'"((?:acc|omp)\.[\w.]+)"\(', "".join(accepted)))
    if options.count and len(names) != OPS_OF_22:
        faults.append(f"only {len(names)} of the {OPS_OF_22} ops were accepted: {sorted(names)}")
    print("\n\n".join(faults[:10]))
    print(f"{len(modules)} modules, {len(accepted)} accepted, {len(faults)} disagreements")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
