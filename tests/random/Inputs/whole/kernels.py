"""Compute constructs, and the same code on the host."""

from collections.abc import Callable

from .context import Context
from .families import Kind
from .model import (
    Assignment,
    Clause,
    Directive,
    Expression,
    Form,
    Loop,
    NotANumber,
    Opaque,
    Place,
    Region,
    Role,
    Section,
    Slice,
    Statement,
    Storage,
    Type,
    Variable,
    access,
    constant,
    convert,
    operation,
    plus,
)
from .nests import Nest
from .routines import Routines
from .sweeps import Sweep
from .uses import Uses
from .values import Leaf, Values, wrap


class Kernel:
    def __init__(self, context: Context, kind: Kind) -> None:
        self.context = context
        self.choices = context.choices
        self.kind = kind
        self.uses = Uses(context, kind)
        self.routines = Routines(self.uses)
        self.scoped: list[Variable] = []

    def emit(self) -> None:
        body = self.body()
        if self.kind == Kind.HOST:
            self.uses.run_on_host()
            self.context.memory.out += body
        elif body:
            self.context.emit(self.construct(body))
        for table in self.uses.private_tables:
            self.context.emit(Assignment(access(table, constant(0)), constant(0)))
        self.uses.finish()

    def body(self) -> list[Statement]:
        if watched := self.plant_nan():
            return [Nest(self.uses, watched).build()]
        if self.kind == Kind.PARALLEL:
            return self.nest()
        if self.kind == Kind.KERNELS and self.context.is_fortran and self.vectors():
            if self.choices.wants("reallocation", 0.1):
                return self.reallocation()
        pieces: dict[Callable[[], list[Statement]], float] = {
            self.nest: 5,
            self.recurrence: 1.5,
            self.time_loop: 1,
            self.set_scalar: 2,
            self.set_size: 1.5,
            self.array_statement: 3 * self.context.is_fortran,
        }
        count = 1 if self.kind == Kind.HOST else self.choices.between(1, 3)
        return [s for _ in self.choices.parts(count) for s in self.choices.weighted(pieces)()]

    def construct(self, body: list[Statement]) -> Statement:
        family, loop = self.context.family, body[0]
        directive = Directive(family.constructs[self.kind])
        combined = None
        if len(body) == 1 and isinstance(loop, Loop) and loop.directive:
            if self.choices.chance(0.8):
                combined = loop
                directive = Directive(f"{directive.words} {loop.directive.words}")
                directive.clauses += loop.directive.clauses
                self.imply_copies(directive.clauses)
        directive.clauses += family.sizes(self.kind, directive.words) + self.data_clauses()
        if tables := self.uses.private_tables:
            directive.clauses.append(Clause("firstprivate", [Section(table) for table in tables]))
        if not combined:
            return Region(directive, body, self.scoped)
        combined.directive = directive
        return combined

    def imply_copies(self, clauses: list[Clause]) -> None:
        for item in (item for c in clauses if c.name == "reduction" for item in c.items):
            assert isinstance(item, Section)
            self.uses.of(item.variable).is_copied = True

    def data_clauses(self) -> list[Clause]:
        if not self.choices.wants("if-clause", 0.06):
            return self.uses.run_on_device()
        is_true = self.choices.chance(0.4)
        test = Clause("if", [operation("!=", Opaque(Type.I32, 1, int(is_true)), constant(0))])
        test.modifier = "" if self.context.is_acc else "target"
        if is_true:
            return [test, *self.uses.run_on_device()]
        clauses = self.uses.clauses()
        self.uses.run_on_host()
        return [test, *clauses]

    def plant_nan(self) -> Variable | None:
        """Readies an array of special values for a reduction, if this is to be one."""
        context = self.context
        arrays, totals = context.arrays(Role.SPECIAL), context.scalars(Role.EXTREME)
        if self.kind == Kind.HOST or not arrays or not totals:
            return None
        if not self.choices.wants("nan-reduction", 0.3):
            return None
        array, total = arrays[0], totals[0]
        last = self.uses.of(array).window[-1]
        context.memory.use_on_host(array, [], [last])
        element = access(array, constant(last - array.offset))
        context.emit(Assignment(element, NotANumber(array.type, 0)))
        context.memory.use_on_host(total, [], [0])
        context.emit(Assignment(access(total), constant(0, total.type)))
        return array

    def nest(self) -> list[Statement]:
        return [Nest(self.uses).build()]

    def time_loop(self) -> list[Statement]:
        if not self.choices.wants("time-loop"):
            return []
        time = self.context.temporary("step", Type.I32)
        loop = Loop(time, constant(0), "<", constant(self.choices.between(2, 5)))
        self.context.repeats += 1
        for _ in self.choices.parts(self.choices.between(1, 2)):
            loop.body.append(Nest(self.uses, time=time).build())
        self.context.repeats -= 1
        return [loop]

    def reallocation(self) -> list[Statement]:
        source = self.vectors()[0]
        use = self.uses.of(source)
        use.read.update(use.window)
        rows, number = len(use.window), self.context.label()
        first_rows = self.choices.pick([rows // 2 + 1, rows + 5])
        storage = Storage(source.type, rows=rows, number=number, first_rows=first_rows)
        result = Variable(f"a{number}", storage, Place.LOCAL, Form.ALLOCATABLE, rows=rows)
        self.context.function.variables.append(result)
        ends = [constant(row - source.offset) for row in (use.window[0], use.window[-1])]
        value = Slice(source.type, access(source).bound, source, ends[0], ends[1], False)
        return [Assignment(access(result), operation("neg", value))]

    def scalar_values(self) -> Values:
        """Earlier pieces may have changed any of these."""
        leaves = self.uses.scalar_leaves(Role.PLAIN)
        leaves += [self.wrapped(leaf) for leaf in self.uses.scalar_leaves(Role.TOTAL)]
        leaves += [self.one_element(array) for array in self.vectors()[:2]]
        return Values(self.choices, leaves, [])

    @staticmethod
    def wrapped(leaf: Leaf) -> Leaf:
        return lambda: wrap(leaf())

    def vectors(self) -> list[Variable]:
        vectors = [a for a in self.context.arrays(Role.PLAIN) if not a.storage.columns]
        self.choices.random.shuffle(vectors)
        return vectors

    def one_element(self, array: Variable) -> Leaf:
        def leaf() -> Expression:
            use = self.uses.of(array)
            row = self.choices.pick(use.window)
            use.read.add(row)
            return access(array, constant(row - array.offset))

        return leaf

    def set_scalar(self) -> list[Statement]:
        scalars, values = self.context.scalars(Role.PLAIN), self.scalar_values()
        if (reachable := self.routines.reachable(scalars)) and self.choices.chance(0.5):
            return [self.routines.change_global(values, self.choices.pick(reachable))]
        scalar = self.choices.pick(scalars)
        self.uses.change(scalar)
        if self.choices.chance(0.3):
            return [self.routines.store(values, access(scalar))]
        return [Assignment(access(scalar), wrap(values.number(scalar.type)))]

    def set_size(self) -> list[Statement]:
        if self.context.repeats or not self.choices.wants("device-size"):
            return []
        size = self.choices.pick(self.context.scalars(Role.SIZE))
        value = self.choices.between(2, 90)
        assignment = Assignment(access(size), self.uses.bound(value))
        self.uses.change(size)
        self.uses.new_sizes[size.storage] = value
        return [assignment, *(self.nest() if self.choices.chance(0.5) else [])]

    def recurrence(self) -> list[Statement]:
        """Its iterations may depend on each other, through an array and a scalar."""
        if not (vectors := self.vectors()):
            return []
        array, sweep = vectors[0], Sweep(self.uses, vectors[:1])
        leaves: list[Leaf] = [lambda: access(array, sweep.read(array, sweep.place(array)))] * 2
        values = Values(self.choices, [*leaves, sweep.index_value], [])
        if self.choices.chance(0.4):
            scalar = self.choices.pick(self.context.scalars(Role.PLAIN))
            self.uses.change(scalar)
            values = values.extended(lambda: access(scalar))
            sweep.loop.body.append(Assignment(access(scalar), wrap(values.number(scalar.type))))
        target = access(array, sweep.write(array, sweep.place(array), False))
        sweep.loop.body.append(Assignment(target, wrap(values.number(array.type))))
        if self.context.is_acc and self.kind != Kind.HOST and self.choices.chance(0.3):
            sweep.loop.directive = Directive(self.choices.pick(["loop seq", "loop auto"]))
        return [sweep.loop, *self.use_index(sweep.loop)]

    def use_index(self, loop: Loop) -> list[Statement]:
        is_auto = loop.directive and loop.directive.words == "loop auto"
        if is_auto or self.kind == Kind.HOST or not self.choices.wants("index-after-loop", 0.3):
            return []
        loop.keeps_index = True
        is_fortran = self.context.is_fortran
        (self.context.function.temporaries if is_fortran else self.scoped).append(loop.index)
        scalar = self.choices.pick(self.context.scalars(Role.PLAIN))
        self.uses.change(scalar)
        return [Assignment(access(scalar), wrap(convert(access(loop.index), Type.I32)))]

    def array_statement(self) -> list[Statement]:
        if not (arrays := self.vectors()[:2]) or not self.choices.wants("array-syntax"):
            return []
        count = self.choices.between(1, min(len(self.uses.of(array).window) for array in arrays))
        length = self.uses.bound(count)

        def slice_of(array: Variable, is_written: bool = False) -> Slice:
            use = self.uses.of(array)
            start = self.choices.between(use.window.start, use.window.stop - count)
            (use.written if is_written else use.read).update(range(start, start + count))
            array.storage.is_used = True
            first = start - array.offset
            ends = constant(first), plus(length, first - 1)
            return Slice(array.type, array.storage.bound, array, *ends, self.choices.chance(0.2))

        values = Values(self.choices, [lambda: slice_of(self.choices.pick(arrays))], [])
        totals = self.context.scalars(Role.TOTAL)
        if not totals or self.choices.chance(0.6):
            value = wrap(values.number(arrays[0].type))
            return [Assignment(slice_of(arrays[0], True), value)]
        total = self.choices.pick(totals)
        self.uses.change(total)
        terms = wrap(convert(values.number(total.type, 1), total.type))
        value = operation(self.choices.pick(["sum", "maxval", "minval"]), terms)
        return [Assignment(access(total), operation("+", access(total), value))]
