"""What a random case is made of: arrays, loops, directives and reduction variables."""

from dataclasses import dataclass, field
from random import Random
from typing import Callable

# The letters are those of harness.h.
ELEMENT_TYPES = {
    "b": "unsigned char",
    "s": "short",
    "i": "int",
    "u": "unsigned",
    "l": "long long",
    "f": "float",
    "d": "double",
}
INDEX_TYPES = ["int"] * 6 + ["long", "long", "unsigned", "size_t", "short"]
MAX_DEPTH = 4
BINS = 8

Sizes = list[int]


@dataclass
class Array:
    name: str
    letter: str

    @property
    def type(self) -> str:
        return ELEMENT_TYPES[self.letter]


@dataclass
class Loop:
    """Its index stays in [low, low + count * step], and below `extent` by at least 2."""

    index: str
    type: str
    low: int
    step: int
    count: str
    most_trips: Callable[[Sizes], int]
    count_limit: str
    is_independent: bool = False
    is_redundant: bool = False

    def most_extent(self, sizes: Sizes) -> int:
        return self.low + self.most_trips(sizes) * self.step + 2

    @property
    def extent(self) -> str:
        return f"({plus(times(self.count_limit, self.step), self.low + 2)})"

    def header(self, random: Random, declares: bool) -> str:
        i, step = self.index, str(self.step)
        if self.step > 1 and random.random() < 0.3:
            step = f"{step} * one"
        start = f"{self.type} {i}" if declares else i
        end = plus(times(self.count, self.step), self.low)
        if random.random() < 0.2:
            test = random.choice([f"{i} > {self.low}", f"{i} >= {self.low + 1}"])
            advance = f"{i}--" if self.step == 1 else f"{i} -= {step}"
            return f"for ({start} = {end}; {test}; {advance})"
        tests = [f"{i} < {end}"] * 4 + [f"{end} > {i}"]
        if self.low > 0 or self.type in ("int", "long", "short"):
            tests.append(f"{i} <= {end} - 1")
        advances = [f"{i}++", f"++{i}"] if self.step == 1 else [f"{i} += {step}"] * 2
        advances.append(f"{i} = {i} + {step}")
        return f"for ({start} = {self.low}; {random.choice(tests)}; {random.choice(advances)})"


def times(text: str, factor: int) -> str:
    return text if factor == 1 else f"{text} * {factor}"


def plus(text: str, term: int) -> str:
    return text if term == 0 else f"{text} + {term}"


def slot(loops: list[Loop], shifts: dict[str, int] | None = None) -> str:
    """A flattened subscript that differs for all iterations of the loops."""
    text = ""
    for loop in loops:
        shift = (shifts or {}).get(loop.index, 0)
        index = f"({loop.index} {'+-'[shift < 0]} {abs(shift)})" if shift else loop.index
        if text:
            outer = text if text.isidentifier() else f"({text})"
            text = f"{outer} * {loop.extent} + {index}"
        else:
            text = index
    return text or "0"


@dataclass
class Directive:
    """The directive over one loop, or over several that it collapses or tiles."""

    mode: str  # independent, auto, seq, or none for a plain loop
    levels: list[str]
    clauses: list[str] = field(default_factory=list)

    def add(self, clause: str) -> None:
        if clause not in self.clauses:
            self.clauses.append(clause)


@dataclass
class Reduction:
    name: str
    type: str
    operator: str
    depth: int  # how many directives stand around its declaration
    section: str = ""  # for an array: how its clause names it
    is_array: bool = False

    @property
    def clause(self) -> str:
        return f"reduction({self.operator}:{self.name}{self.section})"

    def first_value(self, random: Random) -> str:
        if self.operator in ("&&", "||"):
            return "1" if self.operator == "&&" else "0"
        if self.operator == "max" and not self.type.startswith("unsigned"):
            return "-120"
        return str(random.choice([100, 127] if self.operator in ("min", "&") else [1, 3, 7]))

    def update(self, value: str, place: str) -> str:
        x = f"{self.name}[({place}) % {BINS}]" if self.is_array else self.name
        is_unsigned = self.type.startswith("unsigned")
        small = f"({self.type})(({value}) & 63)"
        if self.operator in ("max", "min"):
            term = small if is_unsigned else f"({self.type})({small} - 100)"
            comparison = ">" if self.operator == "max" else "<"
            return f"{{ {self.type} v = {term}; if (v {comparison} {x}) {x} = v; }}"
        if self.operator == "*":
            return f"{x} *= " + (f"({value}) | 1;" if is_unsigned else f"({value}) & 4 ? -1 : 1;")
        if self.operator == "&&":
            return f"{x} = {x} && ({value}) % 97 != 5;"
        if self.operator == "||":
            return f"{x} = {x} || ({value}) % 97 == 5;"
        if self.operator == "&":
            return f"{x} &= ({value}) % 61 ? 127 : {small};"
        return f"{x} {self.operator}= {small};"


def random_reduction(random: Random, name: str, depth: int) -> Reduction:
    operator = random.choice(["+"] * 5 + ["*", "max", "max", "min", "&", "|", "^", "&&", "||"])
    types = ["int", "unsigned", "long long", "unsigned long", "short", "unsigned char"]
    if operator not in ("&", "|", "^"):
        types += ["float", "double", "double"]
    if operator == "+":
        types.append("double _Complex")
    if operator in ("&&", "||"):
        types.append("_Bool")
    return Reduction(name, random.choice(types), operator, depth)
