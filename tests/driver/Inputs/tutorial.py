"""Follows a tutorial in the current folder, and fails where its output is no longer true.

The `c` block is the program, `diff` blocks change it and `console` blocks run. In their output,
`...` stands for any lines or for the rest of one. Times and kernels' hashes may differ.
"""

import re
import subprocess
import sys
from pathlib import Path

PROGRAM = Path("heat.c")


def apply(diff: list[str]) -> None:
    old = "".join(line[1:] for line in diff if line[0] != "+")
    new = "".join(line[1:] for line in diff if line[0] != "-")
    text = PROGRAM.read_text()
    if text.count(old) != 1:
        sys.exit(f"the program does not hold this once:\n{old}")
    PROGRAM.write_text(text.replace(old, new))


def without_chance(text: str) -> str:
    return re.sub(r" +\d+\.\d{3} |_[0-9a-f]{12}\b", " ", text)


def pattern_for(line: str) -> str:
    if line == "...\n":
        return r"(?:.*\n)*"
    return re.escape(without_chance(line)).replace(re.escape("...\n"), r".*\n")


def run(command: str, *expected: str) -> None:
    output = subprocess.run(
        ["bash", "-c", command[2:]], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout
    if not re.fullmatch("".join(map(pattern_for, expected)), without_chance(output)):
        sys.exit(f"{command}now prints:\n{output}and not:\n{''.join(expected)}")
    print(command, end="")


for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", Path(sys.argv[1]).read_text(), re.M | re.S):
    if kind == "c":
        PROGRAM.write_text(block)
    elif kind == "diff":
        apply(block.splitlines(keepends=True))
    else:
        run(*block.splitlines(keepends=True))
