"""Follows which copy of each row is current, and which queue may still be using it.

It writes the updates and waits that make the next step valid. So a program gives its sequential
result whether or not the device shares the host's memory.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Flag
from itertools import groupby

from .choices import Choices
from .families import QUEUES, Family
from .model import Clause, Directive, Instance, Statement, Storage, Variable
from .sections import Sections


class Side(Flag):
    HOST = 1
    DEVICE = 2
    BOTH = 3


@dataclass(eq=False)
class Mapping:
    rows: range
    base: int  # the row where the name began under which it was mapped
    structured: int = 0
    entries: list[int] = field(default_factory=list)  # the depth of host loops at each entry

    @property
    def holders(self) -> int:
        return self.structured + len(self.entries)


def overlap(a: range, b: range) -> range:
    return range(max(a.start, b.start), min(a.stop, b.stop))


def hull(rows: Iterable[int]) -> range:
    ordered = sorted(rows)
    return range(ordered[0], ordered[-1] + 1)


def runs(rows: list[int]) -> list[range]:
    groups = groupby(enumerate(rows), lambda pair: pair[1] - pair[0])
    return [hull(row for _, row in group) for _, group in groups]


class Memory:
    def __init__(self, choices: Choices, family: Family, sections: Sections) -> None:
        self.choices = choices
        self.family = family
        self.sections = sections
        self.out: list[Statement] = []
        self.current: dict[tuple[Storage, int], Side] = defaultdict(lambda: Side.HOST)
        self.mappings: dict[Storage, list[Mapping]] = defaultdict(list)
        self.entered: set[Instance] = set()
        self.busy: dict[Storage | Instance, int] = {}

    def mappings_of(self, variable: Variable) -> list[Mapping]:
        return [m for m in self.mappings[variable.storage] if overlap(m.rows, variable.extent)]

    def mapping_at(self, storage: Storage, row: int) -> Mapping | None:
        return next((m for m in self.mappings[storage] if row in m.rows), None)

    def is_readable(self, scalar: Variable) -> bool:
        """By the host, now."""
        storage = scalar.storage
        return Side.HOST in self.current[storage, 0] and self.queue_of(storage) is None

    def mark(self, storage: Storage, rows: Iterable[int], side: Side) -> None:
        for row in rows:
            self.current[storage, row] = side

    def is_current(self, storage: Storage, rows: Iterable[int], side: Side) -> bool:
        return all(side in self.current[storage, row] for row in rows)

    def queue_of(self, storage: Storage) -> int | None:
        return self.busy.get(storage.parent or storage)

    def wait(self, queue: int) -> None:
        self.out.append(self.family.wait(queue))
        others = {root: other for root, other in self.busy.items() if other != queue}
        self.busy = {} if self.family.waits_for_all else others

    def wait_for_all(self) -> None:
        while self.busy:
            self.wait(min(self.busy.values()))

    def settle(self, storages: Iterable[Storage]) -> None:
        for storage in storages:
            if (queue := self.queue_of(storage)) is not None:
                self.wait(queue)

    def order(self, storages: list[Storage], eagerness: float) -> list[Clause]:
        """Puts a directive after the others that use this data, and perhaps on a queue."""
        queues = sorted({q for storage in storages if (q := self.queue_of(storage)) is not None})
        if not self.choices.wants("queue", 0.6 if queues and eagerness else eagerness):
            self.settle(storages)
            return []
        queue = self.choices.pick([*queues, *queues, *QUEUES])
        self.busy.update({storage.parent or storage: queue for storage in storages})
        return self.family.enqueue(queue, [other for other in queues if other != queue])

    def refresh(self, variable: Variable, rows: Iterable[int], side: Side) -> None:
        storage, source = variable.storage, Side.BOTH ^ side
        stale = [row for row in sorted(rows) if side not in self.current[storage, row]]
        for mapping in self.mappings_of(variable):
            wanted = [row for row in stale if row in mapping.rows]
            if not wanted:
                continue
            wider = self.choices.pick([hull(wanted), overlap(mapping.rows, variable.extent)])
            for run in [wider] if self.is_current(storage, wider, source) else runs(wanted):
                update = self.family.update(self.sections.of(variable, run), side == Side.DEVICE)
                update.clauses += self.order([storage], 0.1)
                self.out.append(update)
                self.mark(storage, run, Side.BOTH)
        assert self.is_current(storage, stale, side)

    def use_on_host(self, variable: Variable, read: Iterable[int], written: Iterable[int]) -> None:
        self.refresh(variable, read, Side.HOST)
        self.settle([variable.storage])
        self.mark(variable.storage, written, Side.HOST)

    def acquire(self, variable: Variable, rows: range, copies_in: bool) -> Mapping:
        """The caller counts itself among the holders."""
        mapping = self.mapping_at(variable.storage, rows.start)
        if mapping:
            assert rows.stop <= mapping.rows.stop
            return mapping
        assert not any(overlap(m.rows, rows) for m in self.mappings[variable.storage])
        mapping = Mapping(rows, variable.offset)
        self.mappings[variable.storage].append(mapping)
        self.mark(variable.storage, rows, Side.BOTH if copies_in else Side.HOST)
        return mapping

    def prepare_release(self, variable: Variable, mapping: Mapping, copied: range) -> None:
        """Before the last holder lets go, copying those rows out."""
        self.refresh(variable, copied, Side.DEVICE)
        self.refresh(variable, set(mapping.rows) - set(copied), Side.HOST)

    def forget(self, storage: Storage, mapping: Mapping) -> None:
        self.mappings[storage].remove(mapping)
        self.mark(storage, mapping.rows, Side.HOST)

    def wants_copy_out(self, storage: Storage, rows: range) -> bool:
        return self.choices.chance(0.1 if self.is_current(storage, rows, Side.HOST) else 0.8)

    def enter(self, variable: Variable, rows: range, depth: int) -> None:
        copies_in = self.choices.chance(0.8)
        clause = self.family.map(self.sections.of(variable, rows), copies_in, False)
        queueing = self.order([variable.storage], 0.15)
        self.acquire(variable, rows, copies_in).entries.append(depth)
        self.out.append(Directive(self.family.enter, [clause, *queueing]))

    def exit(self, variable: Variable, mapping: Mapping) -> None:
        storage, is_acc = variable.storage, self.family.name == "acc"
        may_be_final = not mapping.structured and len(set(mapping.entries)) == 1
        is_final = may_be_final and self.choices.chance(0.3)
        is_last = is_final or mapping.holders == 1
        copies_out = (is_acc or not is_final) and self.wants_copy_out(storage, mapping.rows)
        if is_last:
            self.prepare_release(variable, mapping, mapping.rows if copies_out else range(0))
        section = self.sections.of_present(variable, mapping.rows)
        clauses = self.family.unmap(section, copies_out, is_final) + self.order([storage], 0.1)
        self.out.append(Directive(self.family.exit, clauses))
        mapping.entries.pop()
        if is_last:
            self.forget(storage, mapping)

    def exit_all(self, variables: Iterable[Variable], depth: int) -> None:
        """Undoes the entries made in host loops this deep."""
        for variable in variables:
            for mapping in self.mappings_of(variable):
                while depth in mapping.entries and mapping in self.mappings[variable.storage]:
                    self.exit(variable, mapping)
