"""What the generator knows at one point of a program."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from .choices import Choices
from .families import Family, OpenAcc, OpenMp
from .memory import Memory, overlap
from .model import (
    File,
    Function,
    Language,
    Place,
    Program,
    Record,
    Role,
    Statement,
    Storage,
    Type,
    Variable,
    members_of,
)
from .sections import Sections

SHORTEST_GAP = 4


class Context:
    def __init__(self, program: Program, choices: Choices) -> None:
        self.program = program
        self.choices = choices
        self.is_acc = program.family == "acc"
        self.is_fortran = program.language == Language.FORTRAN
        self.family: Family = OpenAcc(choices) if self.is_acc else OpenMp(choices)
        self.sections = Sections(choices, program.language, self.is_acc, self.readable_sizes)
        self.memory = Memory(choices, self.family, self.sections)
        self.function = Function("", File.MAIN)
        self.scope: list[Variable | Record] = []  # no two of them share storage
        self.repeats = 0  # host loops around this point; nothing that is known may change in one
        self.names: Counter[str] = Counter()

    def name(self, stem: str) -> str:
        self.names[stem] += 1
        return f"{stem}{self.names[stem]}"

    def label(self) -> int:
        return int(self.name(""))

    def temporary(self, stem: str, type: Type, bound: int = 100, rows: int = 0) -> Variable:
        storage = Storage(type, rows=rows, bound=bound)
        return Variable(self.name(stem), storage, Place.TEMPORARY, rows=rows)

    def arrays(self, role: Role) -> list[Variable]:
        return [v for v in members_of(self.scope) if v.rows and v.storage.role == role]

    def scalars(self, role: Role) -> list[Variable]:
        return [v for v in members_of(self.scope) if not v.rows and v.storage.role == role]

    def readable_sizes(self) -> list[Variable]:
        return [size for size in self.scalars(Role.SIZE) if self.memory.is_readable(size)]

    def window(self, variable: Variable) -> range:
        """Rows that are in one mapping, or in none."""
        present = [overlap(m.rows, variable.extent) for m in self.memory.mappings_of(variable)]
        if not present:
            return variable.extent
        edges = sorted(edge for rows in present for edge in (rows.start, rows.stop))
        edges = [variable.extent.start, *edges, variable.extent.stop]
        gaps = [range(a, b) for a, b in zip(edges[::2], edges[1::2]) if b - a >= SHORTEST_GAP]
        # A member or a descriptor is attached to one section at a time.
        if gaps and not variable.owner and (self.is_acc or not self.is_fortran):
            if self.choices.wants("second-section", 0.3):
                return self.choices.pick(gaps)
        return self.choices.pick(present)

    @contextmanager
    def block(self) -> Iterator[list[Statement]]:
        outer, self.memory.out = self.memory.out, []
        yield self.memory.out
        self.memory.out = outer

    def emit(self, statement: Statement) -> None:
        self.memory.out.append(statement)
