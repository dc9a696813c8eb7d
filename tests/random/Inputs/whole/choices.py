"""Random choices, made so that leaving out one part of a program disturbs the rest little."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")

# What can be turned off. Those marked * go beyond the standards, as programs written for nvc do.
FEATURES = {
    "arithmetic": "expressions of more than one operand",
    "array-parameter": "* a parameter declared a[N], bare in a clause",
    "array-syntax": "Fortran's array assignments and reductions",
    "bare-pointer": "* a pointer with no section in present, delete and copyout",
    "bare-temporary": "* a Fortran scalar that every iteration sets, in no private clause",
    "blocked-loop": "* a loop that tests i + k <= n",
    "constructor": "a constructor and a destructor outside their class",
    "concurrent": "Fortran's do concurrent",
    "device-size": "a bound that a construct computes",
    "element-reduction": "a reduction of an array or of one element",
    "firstprivate": "a table that each gang or thread has a copy of",
    "growing-limit": "a sequential loop whose body changes its limit or index",
    "if-clause": "constructs with a condition, which may be false",
    "implicit-attach": "* a struct in no clause, whose pointers' data is present",
    "implicit-global": "* a global that a routine uses, in no declare directive",
    "index-after-loop": "* the index of a sequential loop, read after it",
    "index-type": "indices of other types than int",
    "inferred-section": "* a pointer whose data is in no clause",
    "lastprivate": "a scalar that keeps the last iteration's value",
    "late-sibling": "* OpenMP maps a Fortran component while another is present",
    "missing-reduction": "* a sum, extreme or flag in a parallel loop with no clause",
    "mixed-signs": "a negative index that is compared with an unsigned limit",
    "named-count": "collapse with a named constant",
    "nan-reduction": "* NaN in a reduction",
    "partly-present": "an array in no clause, of which a section is present",
    "queue": "async and nowait",
    "reallocation": "* an assignment in kernels that reallocates",
    "record": "a struct with arrays and pointers",
    "second-section": "separate sections of one array on the device",
    "static-local": "* a routine with a static variable",
    "swap": "pointers that the host exchanges",
    "time-loop": "a sequential loop around the nests of a construct",
    "variable-size": "bounds and lengths that are not constants",
}


class Choices:
    def __init__(self, number: int, omitted: frozenset[str], disabled: frozenset[str]) -> None:
        self.number = number
        self.omitted = omitted
        self.disabled = disabled
        self.features: set[str] = set()
        self.parts_made: list[str] = []
        self.path = ""
        self.children = 0
        self.random = Random(number)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def between(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def pick(self, items: Sequence[T]) -> T:
        return self.random.choice(items)

    def weighted(self, weights: dict[T, float]) -> T:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def some(self, items: Sequence[T], most: int) -> list[T]:
        return self.random.sample(items, min(len(items), self.between(1, most)))

    def wants(self, feature: str, probability: float = 1) -> bool:
        return self.chance(probability) and self.allows(feature)

    def allows(self, feature: str) -> bool:
        """Draws nothing, so the program stays the same in all else."""
        assert feature in FEATURES
        if feature not in self.disabled:
            self.features.add(feature)
        return feature not in self.disabled

    def parts(self, count: int) -> Iterator[int]:
        """Each turn has a name, by which it can be omitted, and random numbers of its own."""
        path, random, first = self.path, self.random, self.children
        for turn in range(count):
            self.path = f"{path}.{first + turn}".lstrip(".")
            if self.path not in self.omitted:
                self.parts_made.append(self.path)
                self.random, self.children = Random(f"{self.number}:{self.path}"), 0
                yield turn
        self.path, self.random, self.children = path, random, first + count
