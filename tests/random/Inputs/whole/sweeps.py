"""The header of a loop over some arrays, and subscripts that stay inside their windows."""

from dataclasses import dataclass

from .families import Kind
from .model import (
    Expression,
    Loop,
    Role,
    Type,
    Variable,
    access,
    constant,
    convert,
    operation,
    plus,
)
from .uses import Uses, index_types


@dataclass
class Track:
    """The rows of the storage that the iterations visit."""

    rows: range
    is_reversed: bool


class Sweep:
    def __init__(self, uses: Uses, arrays: list[Variable], ends_at_last_row: bool = False) -> None:
        self.uses = uses
        self.choices = choices = uses.choices
        self.ends_at_last_row = ends_at_last_row
        context = uses.context
        type = choices.pick(index_types(context))
        is_kept = type == Type.I32 or choices.allows("index-type")
        self.index = context.temporary("i", type if is_kept else Type.I32, bound=500)
        room = min([100 if type.size == 1 else 300] + [len(uses.of(a).window) for a in arrays])
        self.step = 1 if ends_at_last_row else choices.pick([1] * 6 + [2, 3])
        span = choices.pick([room, max(room - 2, 1), choices.between(1, room)])
        self.trips = (span - 1) // self.step + 1
        self.is_empty = not ends_at_last_row and choices.chance(0.05)
        is_downward = not ends_at_last_row and not self.is_empty and choices.chance(0.15)

        sizes = context.scalars(Role.SIZE)
        is_unsigned = type.is_unsigned or any(size.type.is_unsigned for size in sizes)
        self.low = choices.pick([0, 0, 1, 5] + ([] if is_unsigned else [-4]))
        if is_unsigned and is_downward:
            self.low += self.step
        self.high = self.low + self.step * (self.trips - 1)
        self.loop = self.downward() if is_downward else self.upward()

    def bound(self, value: int) -> Expression:
        return self.uses.bound(value) if value >= 0 else constant(value)

    def downward(self) -> Loop:
        test = self.choices.pick([">=", ">"])
        limit = constant(self.low - (test == ">"))
        return Loop(self.index, self.bound(self.high), test, limit, -self.step)

    def upward(self) -> Loop:
        context, start = self.uses.context, constant(self.low)
        after = self.low if self.is_empty else self.high + self.choices.between(1, self.step)
        if context.is_acc and not context.is_fortran and self.uses.kind != Kind.HOST:
            unsigned = [size for size in context.scalars(Role.SIZE) if size.type.is_unsigned]
            if self.is_empty and unsigned and self.index.type == Type.I32:
                if self.choices.wants("mixed-signs"):
                    return Loop(self.index, constant(-3), "<", self.uses.read(unsigned[0]))
            if self.choices.wants("blocked-loop", 0.5 if self.is_empty else 0.08):
                bias = self.choices.between(2, 4)
                return Loop(self.index, start, "<=", self.bound(after - 1 + bias), self.step, bias)
        tests = ["<", "<"] + ["<="] * (after > 0) + ["!="] * (self.step == 1)
        test = self.choices.pick(tests)
        return Loop(self.index, start, test, self.bound(after - (test == "<=")), self.step)

    def index_value(self) -> Expression:
        return convert(access(self.index), Type.I32)

    def place(self, array: Variable) -> Track:
        window, span = self.uses.of(array).window, self.high - self.low + 1
        last = window.stop - span
        if self.ends_at_last_row:
            return Track(range(last, window.stop), False)
        start = self.choices.pick([window.start, last, self.choices.between(window.start, last)])
        return Track(range(start, start + span), self.choices.chance(0.1))

    def subscript(self, array: Variable, track: Track) -> Expression:
        # A narrow index with an odd step may wrap and still end, so no section can be inferred.
        if self.index.type.size < 4 and self.step == 3:
            self.uses.of(array).is_affine = False
        first = track.rows.start - array.offset
        if track.is_reversed:
            return operation("-", constant(first + self.high), access(self.index))
        return plus(access(self.index), first - self.low)

    def read(self, array: Variable, track: Track) -> Expression:
        self.uses.of(array).read.update(track.rows)
        return self.subscript(array, track)

    def write(self, array: Variable, track: Track, keeps_some: bool) -> Expression:
        self.uses.of(array).written.update(track.rows)
        if keeps_some or self.step > 1 or self.is_empty:
            self.read(array, track)
        return self.subscript(array, track)
