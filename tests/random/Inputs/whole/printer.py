"""What the printers of all languages share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from .model import (
    Clause,
    Directive,
    Expression,
    If,
    Loop,
    Program,
    Record,
    Region,
    Role,
    Section,
    Statement,
    Variable,
    members_of,
)

# The keys of what a printer returns. A batch joins each kind of file over its programs.
HEADER, LIBRARY, MAIN = "header", "library", "main"


def used(items: list[Variable | Record]) -> list[Variable]:
    return [variable for variable in members_of(items) if variable.storage.is_used]


def description(array: Variable) -> str:
    """The label, code and count that support.h's functions take."""
    storage = array.storage
    code = storage.type.size + 10 * storage.type.is_real + 100 * (storage.role == Role.SPECIAL)
    return f"{storage.number}, {code}, {storage.rows * max(storage.columns, 1)}"


def loops_in(statements: list[Statement]) -> Iterator[Loop]:
    for statement in statements:
        if isinstance(statement, Loop):
            yield statement
        if isinstance(statement, (Loop, If, Region)):
            yield from loops_in(statement.body)


class Printer(ABC):
    def __init__(self, program: Program) -> None:
        self.program = program
        self.lines: list[str] = []
        self.depth = 0

    @abstractmethod
    def files(self) -> dict[str, list[str]]: ...

    @abstractmethod
    def expression(self, expression: Expression) -> str: ...

    @abstractmethod
    def section(self, section: Section | Record) -> str: ...

    def line(self, text: str) -> None:
        self.lines.append("  " * self.depth + text)

    def take(self) -> list[str]:
        lines, self.lines = self.lines, []
        return lines

    @contextmanager
    def indented(self, opening: str, closing: str) -> Iterator[None]:
        self.line(opening)
        self.depth += 1
        yield
        self.depth -= 1
        self.line(closing)

    def title(self) -> str:
        return f"Program {self.program.number}: {' '.join(sorted(self.program.features))}"

    def item(self, item: Section | Record | Expression | str) -> str:
        if isinstance(item, str):
            return item
        return self.expression(item) if isinstance(item, Expression) else self.section(item)

    def modifier(self, clause: Clause) -> str:
        return clause.modifier

    def clause(self, clause: Clause) -> str:
        if not clause.items:
            return clause.name
        prefix = f"{self.modifier(clause)}: " if clause.modifier else ""
        return f"{clause.name}({prefix}{', '.join(map(self.item, clause.items))})"

    def clauses(self, directive: Directive) -> list[str]:
        return [self.clause(clause) for clause in directive.clauses]
