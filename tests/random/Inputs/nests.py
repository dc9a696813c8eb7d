"""Writes the loop nests of one compute construct.

Every nest is free of races by construction. Each loop body writes only its own array, at a
subscript that differs for all its iterations, and depends on other iterations only along loops that
nobody has called independent.
"""

from dataclasses import dataclass, field, replace
from math import prod
from random import Random

from model import (
    BINS,
    ELEMENT_TYPES,
    INDEX_TYPES,
    MAX_DEPTH,
    Array,
    Directive,
    Loop,
    Reduction,
    Sizes,
    random_reduction,
    slot,
)

LEVELS = ["gang", "worker", "vector"]
MAX_OUTPUTS = 8


@dataclass
class Place:
    """What a statement may use."""

    loops: list[Loop] = field(default_factory=list)
    directives: list[Directive] = field(default_factory=list)
    levels: list[str] = field(default_factory=lambda: list(LEVELS))  # still free
    values: list[str] = field(default_factory=list)
    reductions: list[Reduction] = field(default_factory=list)
    is_redundant: bool = False  # every gang may run it


class Nests:
    def __init__(self, random: Random, construct: str, trusts_loops: bool) -> None:
        self.random = random
        self.construct = construct
        self.trusts_loops = trusts_loops  # may call a loop independent
        self.inputs = [Array(name, self.letter()) for name in ("a", "b")]
        self.outputs: list[Array] = []
        self.counters = Array("counters", random.choice("iulfd"))
        self.declarations: list[str] = []
        self.shapes: list[list[Loop]] = []
        self.names = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def letter(self) -> str:
        return self.random.choice(list(ELEMENT_TYPES) + ["i", "f", "d", "d"])

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def most_elements(self, sizes: Sizes) -> int:
        return max(prod(loop.most_extent(sizes) for loop in shape) for shape in self.shapes)

    def most_iterations(self, sizes: Sizes) -> int:
        return sum(prod(max(loop.most_trips(sizes), 1) for loop in shape) for shape in self.shapes)

    def term(self, place: Place) -> str:
        loops, choice = place.loops, self.random.random()
        if loops and choice < 0.45:
            chosen = [loop for loop in loops if self.chance(0.8)]
            if self.chance(0.2):
                chosen.reverse()
            shifts = {loop.index: 1 for loop in chosen if self.chance(0.15)}
            return f"(unsigned){self.random.choice(self.inputs).name}[{slot(chosen, shifts)}]"
        if loops and choice < 0.7:
            return f"(unsigned){self.random.choice(loops).index}"
        return self.random.choice(place.values[-3:] + ["(unsigned)scale"])

    def value(self, place: Place) -> str:
        """An expression of type unsigned."""
        text = self.term(place)
        for _ in range(self.random.randrange(3)):
            text = f"{text} {self.random.choice(['+', '* 3 +', '^'])} {self.term(place)}"
        return f"scramble({text})" if self.chance(0.05) else text

    def directive(self, place: Place) -> Directive:
        free = place.levels
        if place.is_redundant and (place.loops or self.chance(0.9)):
            levels = ["gang"] + [level for level in free[1:] if self.chance(0.3)]
            return Directive("independent", levels if self.chance(0.5) else [])
        if place.is_redundant:
            return Directive(self.random.choice(["seq", "none"]), [])
        modes = ["seq", "none"] if self.construct != "kernels" else ["seq", "auto"] + ["none"] * 3
        if free and self.trusts_loops and self.chance(0.85 if len(modes) == 2 else 0.6):
            levels = [level for level in free if self.chance(0.5)] if self.chance(0.6) else []
            return Directive("independent", levels)
        mode = "auto" if free and self.chance(0.1) else self.random.choice(modes)
        if mode == "auto" and not free:
            mode = "seq"
        names_level = mode == "auto" and self.construct == "kernels" and self.chance(0.4)
        return Directive(mode, free[:1] if names_level else [])

    def loop(self, place: Place, outer: list[Loop]) -> Loop:
        depth, random = len(place.loops), self.random
        loop = Loop(
            index=self.name("i"),
            type=random.choice(INDEX_TYPES),
            low=random.choice([0, 0, 0, 1, 1, 3]),
            step=random.choice([1] * 7 + [2, 3]),
            count=f"n{depth}",
            count_limit=f"n{depth}",
            most_trips=lambda sizes: sizes[depth],
        )
        if self.chance(0.15):
            trips = random.choice([0, 1, 2, 3, 4, 5, 8])
            count = str(trips)
            return replace(loop, count=count, count_limit=count, most_trips=lambda sizes: trips)
        if outer and self.chance(0.12):
            bound = random.choice(outer)
            loop.count, loop.count_limit = f"(int){bound.index}", bound.extent
            loop.most_trips = bound.most_extent
        return loop

    def enter(self, place: Place, directive: Directive) -> tuple[Place, list[Loop]]:
        """The place in the body of the directive's loops."""
        inner = replace(place, directives=place.directives + [directive], values=place.values[:])
        count = 1
        if directive.mode != "none" and self.chance(0.3):
            count = min(self.random.choice([2, 2, 3]), MAX_DEPTH - len(place.loops))
        if directive.mode in ("independent", "auto") and self.chance(0.1):
            sizes = (self.random.choice(["2", "3", "8", "16", "*"]) for _ in range(min(count, 2)))
            count = min(count, 2)
            directive.add(f"tile({', '.join(sizes)})")
            inner.levels = []
        elif count > 1:
            directive.add(f"collapse({count})")
        if directive.levels:
            inner.levels = [x for x in inner.levels if x in LEVELS[self.rank(directive) + 1:]]
        elif directive.mode in ("independent", "auto"):
            inner.levels = [x for x in inner.levels if x != "gang"]
        shares_gangs = "gang" in directive.levels or not directive.levels
        if directive.mode == "independent" and shares_gangs:
            inner.is_redundant = False
        loops = []
        for _ in range(count):
            loop = self.loop(inner, place.loops)
            loop.is_independent = directive.mode == "independent"
            loop.is_redundant = inner.is_redundant
            loops.append(loop)
            inner.loops = inner.loops + [loop]
        self.shapes.append(inner.loops)
        return inner, loops

    @staticmethod
    def rank(directive: Directive) -> int:
        return LEVELS.index(directive.levels[-1])

    def spell(self, directive: Directive) -> str:
        words = list(directive.levels)
        if self.construct == "kernels":
            sizes = {"gang": [3, 20], "worker": [2, 4], "vector": [32, 64, 128]}
            words = [
                f"{x}({self.random.choice(sizes[x])})" if self.chance(0.2) else x for x in words
            ]
        implied = "auto" if self.construct == "kernels" else "independent"
        if directive.mode != implied or self.chance(0.2):
            words.append(directive.mode)
        return " ".join(["loop"] + words + directive.clauses)

    def nest(self, place: Place) -> list[str]:
        directive = self.directive(place)
        inner, loops = self.enter(place, directive)
        lines = []
        for loop in loops:
            declares = directive.mode == "none" or self.chance(0.8)
            if not declares:
                self.declarations.append(f"{loop.type} {loop.index};")
            lines.append(loop.header(self.random, declares))
        body = self.body(inner)
        pragma = [] if directive.mode == "none" else [f"#pragma acc {self.spell(directive)}"]
        return pragma + lines + ["{"] + body + ["}"]

    def body(self, place: Place) -> list[str]:
        if place.is_redundant:
            # Only what every gang may repeat: a value of its own.
            lines = self.temporary(place, may_hoist=False) if self.chance(0.3) else []
            return lines + self.nest(place)
        has_room = len(place.loops) < MAX_DEPTH and len(self.outputs) < MAX_OUTPUTS - 2
        lines = self.temporary(place, may_hoist=True) if self.chance(0.4) else []
        if self.chance(0.05):
            lines.append(f"if (({self.value(place)}) % 5 == 0) continue;")
        if self.chance(0.3):
            lines += self.effect(place)
        for probability in (0.75 - 0.2 * len(place.loops), 0.12):
            if has_room and self.chance(probability):
                lines += self.inner_work(place)
        if self.chance(0.3):
            lines += self.effect(place)
        for reduction in place.reductions:
            if self.chance(0.6):
                lines += self.guard(place, self.accumulate(place, reduction))
        return lines + self.guard(place, self.write(place))

    def guard(self, place: Place, lines: list[str]) -> list[str]:
        if not lines or not self.chance(0.15):
            return lines
        return [f"if (({self.value(place)}) % 3 != 1) {{"] + lines + ["}"]

    def declare(self, place: Place, type_: str, name: str, suffix: str = "") -> list[str]:
        """Declares a variable of this body: there, or before the construct and private."""
        directive = place.directives[-1]
        is_provable = not suffix and all(d.mode != "independent" for d in place.directives)
        if self.chance(0.5) or (directive.mode == "none" and not is_provable):
            return [f"{type_} {name}{suffix};"]
        self.declarations.append(f"{type_} {name}{suffix};")
        if directive.mode != "none" and not (is_provable and self.chance(0.5)):
            directive.add(f"private({name})")
        return []

    def temporary(self, place: Place, may_hoist: bool) -> list[str]:
        name = self.name("t")
        lines = self.declare(place, "unsigned", name) if may_hoist else [f"unsigned {name};"]
        lines.append(f"{name} = {self.value(place)};")
        place.values.append(name)
        return lines

    def inner_work(self, place: Place) -> list[str]:
        choice = self.random.random()
        if choice < 0.35:
            reduction = random_reduction(self.random, self.name("r"), len(place.directives))
            lines = self.declare(place, reduction.type, reduction.name)
            lines.append(f"{reduction.name} = {reduction.first_value(self.random)};")
            inner = replace(place, reductions=place.reductions + [reduction])
            lines += self.guard(place, self.nest(inner))
            place.values.append(f"(unsigned)(long long){reduction.name}")
            return lines
        if choice < 0.5:
            return self.private_array(place)
        if choice < 0.56 and "vector" in place.levels and self.trusts_loops:
            name = self.name("t")
            line = f"unsigned {name} = sum_below({self.value(place)}, n{MAX_DEPTH - 1} + 40);"
            place.values.append(name)
            return [line]
        return self.guard(place, self.nest(place))

    def private_array(self, place: Place) -> list[str]:
        """One loop fills it, and whatever follows reads it in another order."""
        name, index = self.name("w"), self.name("i")
        length = self.random.choice([3, 8, 40])
        lines = self.declare(place, "unsigned", name, f"[{length}]")
        levels = [level for level in place.levels if level != "gang"]
        if levels and self.trusts_loops:
            named = levels[self.random.choice([0, -1, len(levels)]):]
            lines.append(f"#pragma acc {self.spell(Directive('independent', named))}")
        lines.append(f"for (int {index} = 0; {index} < {length}; {index}++)")
        lines.append(f"{name}[{index}] = ({self.value(place)}) * {index};")
        place.values.append(f"{name}[({self.value(place)}) % {length}]")
        return lines + (self.nest(place) if self.chance(0.5) else [])

    def accumulate(self, place: Place, reduction: Reduction) -> list[str]:
        for directive in place.directives[reduction.depth:]:
            is_needed = directive.mode == "independent" or self.construct != "kernels"
            if directive.mode != "none" and (is_needed or self.chance(0.4)):
                directive.add(reduction.clause)
        return [reduction.update(self.value(place), self.value(place))]

    def effect(self, place: Place) -> list[str]:
        if not self.chance(0.4):
            return self.guard(place, self.write(place))
        counter = f"counters[({self.value(place)}) % {BINS}]"
        amount = f"({self.counters.type})(({self.value(place)}) & 7)"
        if self.chance(0.3):
            name = self.name("t")
            capture = [f"{name} = {counter}++;", f"{name} = {counter} += {amount};"]
            pragma = "#pragma acc atomic capture"
            return [f"{self.counters.type} {name};", pragma, self.random.choice(capture)]
        updates = [f"{counter} += {amount};", f"{counter} -= {amount};", f"{counter}++;"]
        return ["#pragma acc atomic update", self.random.choice(updates)]

    def recurrence(self, place: Place) -> dict[str, int]:
        """The distance to another iteration's element, along a loop that keeps its order."""
        ordered = [x for x in place.loops if not x.is_independent and not x.is_redundant]
        if not ordered or not self.chance(0.3):
            return {}
        carrier = self.random.choice(ordered)
        return {
            loop.index: self.random.choice([1, -1, -1] if loop.low else [1])
            for loop in place.loops[place.loops.index(carrier):]
            if loop is carrier or self.chance(0.3)
        }

    def write(self, place: Place) -> list[str]:
        if len(self.outputs) >= MAX_OUTPUTS:
            return []
        output = Array(self.name("o"), self.letter())
        if not self.outputs and not self.trusts_loops:
            output.letter = self.inputs[0].letter
        self.outputs.append(output)
        loops = place.loops[::-1] if self.chance(0.1) else place.loops
        value, shifts = self.value(place), self.recurrence(place)
        if shifts:
            value = f"(unsigned){output.name}[{slot(loops, shifts)}] * 3 + ({value})"
        operator = self.random.choice(["=", "=", "+="])
        return [f"{output.name}[{slot(loops)}] {operator} ({output.type})(({value}) & 63);"]
