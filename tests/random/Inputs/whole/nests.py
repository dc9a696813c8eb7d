"""A loop whose iterations are independent but for reductions and atomics."""

from collections.abc import Callable

from .families import Kind, Level
from .model import (
    Access,
    Assignment,
    Break,
    Clause,
    Directive,
    Expression,
    If,
    Loop,
    Role,
    Section,
    Statement,
    Type,
    Variable,
    access,
    constant,
    convert,
    operation,
    plus,
)
from .routines import Routines
from .sweeps import Sweep
from .uses import Uses, is_element
from .values import Leaf, Values, position, wrap

LARGEST_TERM = 500


class Nest:
    def __init__(
        self, uses: Uses, watched: Variable | None = None, time: Variable | None = None
    ) -> None:
        """`watched` is an array of special values to reduce, whose last row is NaN.

        `time` is the index of a sequential loop around this one.
        """
        self.time = time
        self.uses = uses
        self.context = context = uses.context
        self.choices = choices = uses.choices
        self.routines = Routines(uses)
        self.is_directed = uses.kind == Kind.PARALLEL or (
            uses.kind != Kind.HOST and choices.chance(0.5)
        )
        self.may_nest = self.is_directed and uses.kind != Kind.SERIAL and choices.chance(0.5)
        self.has_inner_level = self.has_atomic = self.needs_threads = False
        self.temporaries: list[Variable] = []
        self.clauses: list[Clause] = []
        self.gathered: list[Variable] = []
        self.last: Variable | None = None  # of a lastprivate clause

        arrays = context.arrays(Role.PLAIN)
        arrays.sort(key=lambda a: choices.random.random() - 0.5 * bool(uses.memory.mappings_of(a)))
        self.targets = arrays[: choices.between(1, 2)] if not watched else []
        # A perfect nest of two loops, which the directive joins.
        self.is_grid = any(a.storage.columns for a in self.targets[:1]) and choices.chance(0.4)
        if self.is_grid:
            self.targets, self.may_nest = self.targets[:1], False
        inputs = arrays[len(self.targets):][: choices.between(1, 2)]
        specials = context.arrays(Role.SPECIAL) if choices.chance(0.6) else []
        self.specials = [watched] if watched else specials
        self.watched = watched
        self.sweep = Sweep(uses, self.targets + inputs + self.specials, watched is not None)
        self.places = {array: self.sweep.place(array) for array in self.targets + self.specials}
        leaves = [self.input(array) for array in inputs] * 3 + [self.sweep.index_value]
        self.own_leaves = {array: self.own(array) for array in self.targets}
        leaves += self.own_leaves.values()
        leaves += self.scalar_leaves()
        self.values = Values(choices, leaves, [self.own(array) for array in self.specials])

    def scalar_leaves(self) -> list[Leaf]:
        context = self.context
        scalars = [s for s in context.scalars(Role.PLAIN) if not is_element(s)]
        may_keep = not context.is_acc and self.uses.kind == Kind.PARALLEL and not self.may_nest
        if scalars and may_keep and not self.sweep.is_empty and not self.is_grid:
            self.last = scalars[0] if self.choices.wants("lastprivate", 0.15) else None
        leaves = self.uses.scalar_leaves(Role.PLAIN)
        kept = [leaf for s, leaf in zip(context.scalars(Role.PLAIN), leaves) if s is not self.last]
        return self.choices.some(kept, 2)

    def column(self, array: Variable) -> list[Expression]:
        columns = array.storage.columns
        return [constant(self.choices.between(0, columns - 1))] if columns else []

    def own(self, array: Variable) -> Leaf:
        track = self.places[array]
        return lambda: access(array, self.sweep.read(array, track), *self.column(array))

    def input(self, array: Variable) -> Leaf:
        def leaf() -> Expression:
            if self.choices.chance(0.1):
                use = self.uses.of(array)
                use.read.update(use.window)
                use.is_affine = False
                start = use.window.start - array.offset
                scattered = operation("*", self.sweep.index_value(), constant(7))
                row = position(scattered, start, len(use.window))
            else:
                row = self.sweep.read(array, self.sweep.place(array))
            return access(array, row, *self.column(array))

        return leaf

    def build(self) -> Loop:
        loop = self.sweep.loop
        if self.is_grid:
            row = self.sweep.write(self.targets[0], self.places[self.targets[0]], False)
            loop.body.append(self.store_columns(self.targets[0], row))
            self.direct(loop)
            return loop
        if self.watched:
            loop.body += self.reduce_special(self.watched)
        steps: dict[Callable[[], list[Statement]], float] = {
            self.compute_temporary: 3,
            self.call_pure: 2,
            self.fill_scratch: 1,
            self.read_private_table: 0.7,
            self.sum_inner_loop: 2,
            self.search: 1,
            self.grow_limit: 0.7,
            self.reduce: 4,
            self.count_in_bins: 1.2,
            self.set_flag: 1.5,
        }
        for _ in self.choices.parts(0 if self.watched else self.choices.between(0, 3)):
            loop.body += self.choices.weighted(steps)()
        for turn in self.choices.parts(len(self.targets)):
            loop.body.append(self.store(self.targets[turn]))
        for turn in self.choices.parts(0 if self.watched else len(self.specials)):
            loop.body.append(self.store_special(self.specials[turn]))
        if self.last:
            loop.body.append(self.keep_last(self.last))
        self.direct(loop)
        return loop

    def keep_last(self, scalar: Variable) -> Statement:
        self.uses.change(scalar)
        self.clauses.append(Clause("lastprivate", [Section(scalar)]))
        self.needs_threads = True
        return Assignment(access(scalar), wrap(self.values.number(scalar.type, 1)))

    def read_private_table(self) -> list[Statement]:
        """The host fills it just before, and may change it as soon as the construct is queued."""
        if self.uses.kind != Kind.PARALLEL or not self.choices.wants("firstprivate"):
            return []
        table = self.context.temporary("w", Type.I32, rows=3)
        self.context.function.temporaries.append(table)
        for row in range(table.rows):
            value = constant(self.choices.between(1, 50))
            self.context.emit(Assignment(access(table, constant(row)), value))
        self.uses.private_tables.append(table)
        return self.hold(access(table, position(self.values.leaf(Type.I32), 0, table.rows)))

    def direct(self, loop: Loop) -> None:
        context, kind = self.context, self.uses.kind
        is_scoped = not context.is_fortran and (kind != Kind.PARALLEL or self.choices.chance(0.7))
        (loop.scoped if is_scoped else context.function.temporaries).extend(self.temporaries)
        if not self.is_directed:
            loop.is_concurrent = self.may_be_concurrent(loop) and self.choices.wants("concurrent")
            return
        level = Level.GROUP if kind == Kind.SERIAL else Level.ALL
        if self.needs_threads:
            level = Level.GROUP
        elif self.has_inner_level:
            level = Level.OUTER
        elif level == Level.ALL and not self.has_atomic and self.choices.chance(0.3):
            level = Level.SIMPLE
        loop.directive = context.family.loop(level)
        if kind == Kind.KERNELS and self.choices.chance(0.7):
            loop.directive.words += " independent"
        inner = loop.body[0] if len(loop.body) == 1 else None
        if self.is_grid and isinstance(inner, Loop) and not loop.bias:
            self.clauses.append(self.joining_clause())
        privates = [] if is_scoped else self.temporaries
        if context.is_acc and context.is_fortran and any(not t.rows for t in privates):
            if self.choices.wants("bare-temporary", 0.5):
                privates = [temporary for temporary in privates if temporary.rows]
        if privates:
            self.clauses.append(Clause("private", [Section(private) for private in privates]))
        loop.directive.clauses += self.clauses

    def joining_clause(self) -> Clause:
        if self.context.is_acc and self.choices.chance(0.25):
            return Clause("tile", [constant(self.choices.pick([2, 8])), constant(4)])
        is_named = self.choices.wants("named-count", 0.2)
        return Clause("collapse", ["TWO" if is_named else constant(2)])

    def may_be_concurrent(self, loop: Loop) -> bool:
        is_plain = not self.gathered and not self.watched and not self.temporaries
        is_plain = is_plain and all(isinstance(s, Assignment) for s in loop.body)
        return is_plain and self.context.is_fortran and self.uses.kind == Kind.KERNELS

    def keep(self, stem: str, type: Type, bound: int) -> Variable:
        temporary = self.context.temporary(stem, type, bound)
        self.temporaries.append(temporary)
        return temporary

    def offer(self, temporary: Variable) -> None:
        self.values = self.values.extended(lambda: access(temporary))

    def hold(self, value: Expression) -> list[Statement]:
        temporary = self.keep("t", value.type, value.bound)
        self.offer(temporary)
        return [Assignment(access(temporary), value)]

    def compute_temporary(self) -> list[Statement]:
        return self.hold(self.values.number(self.choices.pick([Type.I32, Type.F32, Type.F64])))

    def call_pure(self) -> list[Statement]:
        written = [*self.targets, self.last] if self.last else self.targets
        return self.hold(self.routines.pure(self.values, written))

    def fill_scratch(self) -> list[Statement]:
        statement, leaf = self.routines.scratch(self.values, self.temporaries)
        return [statement, *self.hold(leaf())]

    def inner_directive(self, may_be_parallel: bool) -> Directive | None:
        if may_be_parallel and self.may_nest:
            self.has_inner_level = True
            return self.context.family.loop(Level.INNER)
        is_marked = self.context.is_acc and self.uses.kind != Kind.HOST and self.choices.chance(0.6)
        return Directive("loop seq") if is_marked else None

    def sum_inner_loop(self) -> list[Statement]:
        type, index = self.choices.pick([Type.I32, Type.F32, Type.F64]), self.routines.counter()
        trips = self.choices.pick([3, 9, 40])
        term = wrap(self.values.extended(lambda: access(index)).number(type))
        total = self.keep("t", type, trips * term.bound)
        limit = position(self.sweep.index_value(), 0, trips + 1)
        loop = Loop(index, constant(0), "<", self.choices.pick([limit, constant(trips)]))
        loop.body.append(Assignment(access(total), operation("+", access(total), term)))
        loop.directive = self.inner_directive(True)
        if loop.directive and self.may_nest:
            loop.directive.clauses.append(Clause("reduction", [Section(total)], "+"))
        self.offer(total)
        return [Assignment(access(total), constant(0, type)), loop]

    def search(self) -> list[Statement]:
        index = self.keep("k", Type.I32, 20)
        probe = operation("*", access(index), constant(self.choices.between(2, 9)))
        found = If(operation(">", probe, self.values.number(Type.I32, 1)), [Break()])
        loop = Loop(index, constant(0), "<", constant(12), body=[found], keeps_index=True)
        directive = self.inner_directive(False)
        if directive and self.choices.wants("index-after-loop"):
            loop.directive = directive
        self.offer(index)
        return [loop]

    def grow_limit(self) -> list[Statement]:
        if self.context.is_fortran or not self.choices.wants("growing-limit"):
            return []
        limit, index = self.keep("t", Type.I32, 20), self.routines.counter()
        count = self.keep("t", Type.I32, 20)
        changed = self.choices.pick([limit, index])
        has_room = operation("<", access(changed), position(self.values.leaf(Type.I32), 0, 12))
        loop = Loop(index, constant(0), "<", access(limit), directive=self.inner_directive(False))
        loop.body.append(Assignment(access(count), plus(access(count), 1)))
        loop.body.append(If(has_room, [Assignment(access(changed), plus(access(changed), 1))]))
        self.offer(count)
        starts = [Assignment(access(limit), constant(5)), Assignment(access(count), constant(0))]
        return [*starts, loop]

    def free(self, candidates: list[Variable]) -> Variable | None:
        candidates = [v for v in candidates if v not in self.gathered]
        if not candidates:
            return None
        self.gathered.append(self.choices.pick(candidates))
        return self.gathered[-1]

    def may_lack_clause(self, total: Variable) -> bool:
        is_eligible = self.context.is_acc and self.uses.kind == Kind.PARALLEL
        if not is_eligible or self.uses.mapping(total):
            return False
        self.uses.of(total).takes_no_clause = self.choices.wants("missing-reduction", 0.3)
        return self.uses.of(total).takes_no_clause

    def name_reduction(self, operator: str, total: Variable) -> None:
        self.uses.change(total)
        if self.is_directed and not self.may_lack_clause(total):
            self.clauses.append(Clause("reduction", [Section(total)], operator))

    def reduce(self) -> list[Statement]:
        total = self.free(self.context.scalars(Role.TOTAL))
        if not total:
            return []
        operators = ["+", "+", "max", "min"] + ([] if total.type.is_real else ["^", "|"])
        operator = self.choices.pick(operators)
        self.name_reduction(operator, total)
        old, term = access(total), wrap(self.values.number(total.type), LARGEST_TERM)
        if operator in ("max", "min") and self.choices.chance(0.4):
            is_better = operation(">" if operator == "max" else "<", term, old)
            return [If(is_better, [Assignment(old, term)])]
        update = Assignment(old, operation(operator, old, term))
        return [If(self.values.condition(), [update]) if self.choices.chance(0.25) else update]

    def reduce_special(self, array: Variable) -> list[Statement]:
        """In forms whose sequential result is NaN, or does not depend on the order."""
        total = self.context.scalars(Role.EXTREME)[0]
        operator = self.choices.pick(["max", "max", "min", "+"])
        self.name_reduction(operator, total)
        old, term = access(total), convert(self.own(array)(), total.type)
        if self.choices.chance(0.5):
            term = operation("abs", term)
        if operator == "+":
            return [Assignment(old, operation("+", old, term))]
        test = ">" if operator == "max" else "<"
        is_better, is_nan = operation(test, term, old), operation("!=", term, term)
        forms: list[Statement] = [
            Assignment(old, operation("select", operation(test, old, term), old, term)),
            Assignment(old, operation("select", is_better, term, old)),
            If(is_better, [Assignment(old, term)]),
            If(operation("||", is_better, is_nan), [Assignment(old, term)]),
        ]
        return [self.choices.pick(forms)]

    def count_in_bins(self) -> list[Statement]:
        bins = self.free(self.context.arrays(Role.TOTAL))
        if not bins:
            return []
        use = self.uses.change(bins)
        start, count = use.window.start - bins.offset, len(use.window)
        row = position(self.values.leaf(Type.I32), start, count)
        atomic = Directive("atomic update") if self.is_directed else None
        is_whole = use.window == bins.extent and self.context.sections.has_extent(bins)
        if atomic and is_whole and self.choices.wants("element-reduction", 0.5):
            section, atomic = Section(bins), None
            if not self.context.is_fortran and self.choices.chance(0.5):
                section = Section(bins, self.choices.between(0, count - 1), constant(1))
                row = constant(section.start)
            self.clauses.append(Clause("reduction", [section], "+"))
            use.is_copied = True
        self.has_atomic |= atomic is not None
        element, term = access(bins, row), wrap(self.values.number(bins.type, 1))
        return [Assignment(element, operation("+", element, term), atomic)]

    def set_flag(self) -> list[Statement]:
        totals = self.context.scalars(Role.TOTAL)
        if self.choices.chance(0.6) and (flag := self.free(self.routines.reachable(totals))):
            self.has_atomic = True
            return [self.routines.raise_flag(self.values, flag)]
        if not (flag := self.free(totals)):
            return []
        self.uses.change(flag)
        value = access(self.time) if self.time else constant(self.choices.between(1, 9))
        store = Assignment(access(flag), convert(value, flag.type))
        if self.is_directed and not self.may_lack_clause(flag):
            store.directive, self.has_atomic = Directive("atomic write"), True
        return [If(self.values.condition(), [store])]

    def fit(self, target: Access, value: Expression) -> Assignment:
        storage = target.variable.storage
        value = wrap(value, storage.bound if self.context.repeats else storage.type.largest)
        storage.bound = max(storage.bound, value.bound)
        return Assignment(target, value)

    def store(self, array: Variable) -> Statement:
        is_conditional, by_routine = self.choices.chance(0.2), self.choices.chance(0.2)
        row = self.sweep.write(array, self.places[array], is_conditional or by_routine)
        statement: Statement
        if by_routine:
            self.uses.of(array).is_affine = False
        if array.storage.columns and not by_routine:
            return self.store_columns(array, row)
        if array.storage.columns:
            is_parallel = self.may_nest and self.context.is_acc and not is_conditional
            self.has_inner_level |= is_parallel
            statement = self.routines.store_row(self.values, access(array, row), is_parallel)
        elif by_routine:
            statement = self.routines.store(self.values, access(array, row))
        else:
            statement = self.fit(access(array, row), self.values.number(array.type))
        return If(self.values.condition(), [statement]) if is_conditional else statement

    def store_columns(self, array: Variable, row: Expression) -> Statement:
        index = self.routines.counter()
        element = access(array, row, access(index))

        def old() -> Expression:
            self.sweep.read(array, self.places[array])
            return element

        # Its other columns are being written.
        others = [leaf for leaf in self.values.leaves if leaf is not self.own_leaves[array]]
        values = Values(self.choices, others, self.values.specials)
        value = values.extended(old, lambda: access(index)).number(array.type)
        loop = Loop(index, constant(0), "<", constant(array.storage.columns))
        loop.body.append(self.fit(element, value))
        loop.directive = None if self.is_grid else self.inner_directive(True)
        return loop

    def store_special(self, array: Variable) -> Statement:
        row = self.sweep.write(array, self.places[array], False)
        return Assignment(access(array, row), self.values.special(array.type))
