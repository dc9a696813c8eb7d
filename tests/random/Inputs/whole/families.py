"""How OpenACC and OpenMP say the same things."""

from abc import ABC, abstractmethod
from enum import Enum, auto

from .choices import Choices
from .model import Clause, Directive, Record, Section, constant

QUEUES = (1, 2, 3)


class Kind(Enum):
    PARALLEL = auto()  # one nest, shared among all threads
    KERNELS = auto()  # any sequential code
    SERIAL = auto()  # the same, on one gang or team
    HOST = auto()


class Level(Enum):
    ALL = auto()
    SIMPLE = auto()  # ALL, for a body with no atomics
    OUTER = auto()
    INNER = auto()
    GROUP = auto()  # the threads of the one gang or team


class Family(ABC):
    name: str
    constructs: dict[Kind, str]
    loops: dict[Level, list[str]]
    data, enter, exit = "", "", ""
    waits_for_all: bool

    def __init__(self, choices: Choices) -> None:
        self.choices = choices

    def loop(self, level: Level) -> Directive:
        return Directive(self.choices.pick(self.loops[level]))

    @abstractmethod
    def map(self, item: Section | Record, copies_in: bool, copies_out: bool) -> Clause: ...

    @abstractmethod
    def present(self, item: Section) -> Clause: ...

    @abstractmethod
    def unmap(self, item: Section | Record, copies_out: bool, is_final: bool) -> list[Clause]: ...

    @abstractmethod
    def update(self, item: Section, to_device: bool) -> Directive: ...

    @abstractmethod
    def enqueue(self, queue: int, after: list[int]) -> list[Clause]: ...

    @abstractmethod
    def wait(self, queue: int) -> Directive: ...

    @abstractmethod
    def routine(self, has_loop: bool) -> Directive: ...

    @abstractmethod
    def sizes(self, kind: Kind, words: str) -> list[Clause]: ...


class OpenAcc(Family):
    name = "acc"
    constructs = {Kind.PARALLEL: "parallel", Kind.KERNELS: "kernels", Kind.SERIAL: "serial"}
    loops = {
        Level.ALL: ["loop", "loop", "loop gang vector", "loop gang", "loop gang worker"],
        Level.SIMPLE: ["loop", "loop", "loop gang vector", "loop gang worker vector"],
        Level.OUTER: ["loop gang", "loop gang", "loop gang worker"],
        Level.INNER: ["loop vector"],
        Level.GROUP: ["loop vector", "loop worker", "loop seq"],
    }
    data, enter, exit = "data", "enter data", "exit data"
    waits_for_all = False

    def map(self, item: Section | Record, copies_in: bool, copies_out: bool) -> Clause:
        return Clause(("create", "copyin", "copyout", "copy")[copies_in + 2 * copies_out], [item])

    def present(self, item: Section) -> Clause:
        return Clause(self.choices.pick(["present"] * 4 + ["copy", "copyin", "copyout"]), [item])

    def unmap(self, item: Section | Record, copies_out: bool, is_final: bool) -> list[Clause]:
        return [Clause("copyout" if copies_out else "delete", [item])] + (
            [Clause("finalize")] if is_final else []
        )

    def update(self, item: Section, to_device: bool) -> Directive:
        name = "device" if to_device else self.choices.pick(["self", "host"])
        return Directive("update", [Clause(name, [item])])

    def enqueue(self, queue: int, after: list[int]) -> list[Clause]:
        waits = [Clause("wait", [constant(other) for other in after])] if after else []
        return [Clause("async", [constant(queue)]), *waits]

    def wait(self, queue: int) -> Directive:
        return Directive(f"wait({queue})")

    def routine(self, has_loop: bool) -> Directive:
        return Directive("routine vector" if has_loop else "routine seq")

    def sizes(self, kind: Kind, words: str) -> list[Clause]:
        sizes = {"num_gangs": [1, 3, 40], "num_workers": [2, 4], "vector_length": [32, 64]}
        return [
            Clause(name, [constant(self.choices.pick(values))])
            for name, values in sizes.items()
            if kind != Kind.SERIAL and self.choices.chance(0.1)
        ]


class OpenMp(Family):
    name = "omp"
    constructs = {Kind.PARALLEL: "target", Kind.SERIAL: "target"}
    loops = {
        Level.ALL: ["teams distribute parallel for"] * 3 + ["parallel for", "teams distribute"],
        Level.SIMPLE: ["teams distribute parallel for simd", "teams loop"],
        Level.OUTER: ["teams distribute"],
        Level.INNER: ["parallel for"],
        Level.GROUP: ["parallel for"],
    }
    data, enter, exit = "target data", "target enter data", "target exit data"
    waits_for_all = True

    def map(self, item: Section | Record, copies_in: bool, copies_out: bool) -> Clause:
        return Clause("map", [item], ("alloc", "to", "from", "tofrom")[copies_in + 2 * copies_out])

    def present(self, item: Section) -> Clause:
        return self.map(item, self.choices.chance(0.5), self.choices.chance(0.5))

    def unmap(self, item: Section | Record, copies_out: bool, is_final: bool) -> list[Clause]:
        assert not (copies_out and is_final)
        return [Clause("map", [item], "delete" if is_final else ("release", "from")[copies_out])]

    def update(self, item: Section, to_device: bool) -> Directive:
        return Directive("target update", [Clause("to" if to_device else "from", [item])])

    def enqueue(self, queue: int, after: list[int]) -> list[Clause]:
        tokens = [Clause("depend", [f"queue{other}"], "inout") for other in (queue, *after)]
        return [Clause("nowait"), *tokens]

    def wait(self, queue: int) -> Directive:
        return Directive("taskwait")

    def routine(self, has_loop: bool) -> Directive:
        return Directive("declare target")

    def sizes(self, kind: Kind, words: str) -> list[Clause]:
        sizes = {
            "teams": Clause("num_teams", [constant(self.choices.pick([1, 3, 40]))]),
            "parallel": Clause("num_threads", [constant(self.choices.pick([1, 5, 64]))]),
            "for": Clause("schedule", [self.choices.pick(["static", "static, 3", "dynamic"])]),
        }
        allowed = [clause for word, clause in sizes.items() if word in words.split()]
        return [clause for clause in allowed if self.choices.chance(0.1)]
