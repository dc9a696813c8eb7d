"""A whole program: the host's steps, which nest, and call functions that take more steps."""

from collections.abc import Callable

from .choices import Choices
from .context import Context
from .families import Kind
from .kernels import Kernel
from .memory import Mapping, Side, overlap
from .model import (
    Directive,
    Expression,
    File,
    Function,
    Invocation,
    Language,
    Loop,
    Opaque,
    Place,
    Program,
    Record,
    Region,
    Role,
    Section,
    Swap,
    Type,
    Variable,
    access,
    constant,
    members_of,
)
from .variables import PARAMETER_NAMES, Variables

DEEPEST = 3
MOST_CONSTRUCTS = 6


def language_of(number: int) -> Language:
    return list(Language)[number % 3]


def family_of(number: int) -> str:
    return "omp" if number % 5 in (1, 3) else "acc"


def generate(number: int, omitted: frozenset[str], disabled: frozenset[str]) -> Program:
    choices = Choices(number, omitted, disabled)
    program = Program(number, language_of(number), family_of(number))
    Host(Context(program, choices)).write_entry()
    program.features, program.parts = choices.features, choices.parts_made
    return program


def is_global(item: Variable | Record) -> bool:
    return item.place in (Place.GLOBAL, Place.COMMON, Place.STATIC)


class Host:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.choices = context.choices
        self.memory = context.memory
        self.family = context.family
        self.variables = Variables(context)
        self.depth = 0
        self.constructs = 0

    def write_entry(self) -> None:
        context, program = self.context, self.context.program
        context.scope = self.variables.of_program()
        program.globals = [item for item in context.scope if is_global(item)]
        if program.record and program.language == Language.CXX:
            program.has_constructor = self.choices.wants("constructor", 0.3)
        context.function = Function("run", File.MAIN, variables=list(context.scope))
        self.write_body(self.choices.between(2, 4))

    def write_body(self, count: int) -> None:
        function = self.context.function
        with self.context.block() as function.body:
            self.steps(count)
            own = members_of(function.variables)
            self.memory.exit_all(own, self.context.repeats)
            for variable in own:
                self.memory.refresh(variable, variable.extent, Side.HOST)
            self.memory.settle(variable.storage for variable in own)
        self.context.program.functions.append(function)

    def steps(self, count: int) -> None:
        """The last computes, so that the others matter."""
        self.depth += 1
        nests = self.depth < DEEPEST and self.constructs < MOST_CONSTRUCTS
        weights: dict[Callable[[], None], float] = {
            self.compute: 4,
            self.compute_on_host: 1.2,
            self.enter_data: 3,
            self.exit_data: 0.7,
            self.swap: 0.5,
            self.data_region: 2 * nests,
            self.call: 2 * nests,
            self.repeat: 0.6 * nests,
            self.enter_record: 2 * nests * bool(self.context.program.record),
        }
        for turn in self.choices.parts(count):
            (self.compute if turn == count - 1 else self.choices.weighted(weights))()
        self.depth -= 1

    def compute(self) -> None:
        self.constructs += 1
        kinds = {Kind.PARALLEL: 5.0, Kind.SERIAL: 1.5, Kind.KERNELS: 3 * self.context.is_acc}
        Kernel(self.context, self.choices.weighted(kinds)).emit()

    def compute_on_host(self) -> None:
        Kernel(self.context, Kind.HOST).emit()

    def is_mappable(self, variable: Variable) -> bool:
        if self.context.is_acc or not variable.owner:
            return not variable.storage.is_declared
        # OpenMP may not map a member after its sibling.
        if not variable.is_on_heap:
            return False
        is_entered = variable.owner.instance in self.memory.entered
        return is_entered or not self.context.is_fortran or self.choices.allows("late-sibling")

    def mappable(self) -> list[Variable]:
        variables = [v for v in members_of(self.context.scope) if self.is_mappable(v)]
        likely = [v for v in variables if v.storage.role in (Role.PLAIN, Role.SPECIAL) and v.rows]
        return variables + 3 * likely + [v for v in variables if v.storage.role == Role.SIZE]

    def rows_to_map(self, variable: Variable) -> range:
        window = self.context.window(variable)
        if len(window) < 8 or self.choices.chance(0.55):
            return window
        length = self.choices.between(len(window) // 3, len(window) - 1)
        start = self.choices.pick([window.start, window.stop - length, window.start + 1])
        return range(start, start + length)

    def has_own_name(self, variable: Variable) -> bool:
        """A member that is entered under another name would not be attached."""
        return bool(variable.owner) or not variable.storage.parent

    def enter_data(self) -> None:
        for variable in dict.fromkeys(self.choices.some(self.mappable(), 3)):
            if self.has_own_name(variable):
                self.memory.enter(variable, self.rows_to_map(variable), self.context.repeats)

    def exit_data(self) -> None:
        candidates = [
            (variable, mapping)
            for variable in members_of(self.context.scope)
            for mapping in self.memory.mappings_of(variable)
            if self.context.repeats in mapping.entries and self.has_own_name(variable)
            if overlap(mapping.rows, variable.extent) == mapping.rows
        ]
        if candidates:
            self.memory.exit(*self.choices.pick(candidates))

    def data_region(self) -> None:
        """Whether a clause copies out is chosen when the body is known."""
        variables = list(dict.fromkeys(self.choices.some(self.mappable(), 4)))
        self.memory.settle(variable.storage for variable in variables)
        held: list[tuple[Section, range, bool, Mapping]] = []
        for variable in variables:
            rows, copies_in = self.rows_to_map(variable), self.choices.chance(0.8)
            mapping = self.memory.acquire(variable, rows, copies_in)
            mapping.structured += 1
            held.append((self.context.sections.of(variable, rows), rows, copies_in, mapping))
        directive = Directive(self.family.data)
        with self.context.block() as body:
            self.steps(self.choices.between(1, 3))
            for section, rows, copies_in, mapping in held:
                copies_out = self.memory.wants_copy_out(section.variable.storage, rows)
                directive.clauses.append(self.family.map(section, copies_in, copies_out))
                if mapping.holders == 1:
                    copied = rows if copies_out else range(0)
                    self.memory.prepare_release(section.variable, mapping, copied)
            self.memory.settle(variable.storage for variable in variables)
        for section, _, _, mapping in held:
            mapping.structured -= 1
            if not mapping.holders:
                self.memory.forget(section.variable.storage, mapping)
        self.context.emit(Region(directive, body))

    def enter_record(self) -> None:
        """The struct goes first, so that its pointers are attached, and comes back last."""
        record = next((item for item in self.context.scope if isinstance(item, Record)), None)
        if not record or record.instance in self.memory.entered:
            return
        if any(self.memory.mappings[member.storage] for member in record.members):
            return
        storages = [member.storage for member in record.members]
        inline = [member for member in record.members if not member.is_on_heap]
        self.memory.settle(storages)
        self.context.emit(Directive(self.family.enter, [self.family.map(record, True, False)]))
        self.memory.entered.add(record.instance)
        for member in inline:
            self.memory.acquire(member, member.extent, True).structured += 1
        for member in record.members:
            if member.is_on_heap and self.choices.chance(0.7):
                self.memory.enter(member, self.rows_to_map(member), self.context.repeats)
        self.steps(self.choices.between(1, 3))

        self.memory.exit_all(record.members, self.context.repeats)
        copies_out = self.choices.chance(0.4)
        for member in inline:
            self.memory.refresh(member, member.extent, Side.DEVICE if copies_out else Side.HOST)
        for member in inline:
            self.memory.forget(member.storage, self.memory.mappings[member.storage][0])
        self.memory.settle(storages)
        self.context.emit(Directive(self.family.exit, self.family.unmap(record, copies_out, False)))
        self.memory.entered.remove(record.instance)

    def repeat(self) -> None:
        """The body leaves current every copy that it found so, and may thus run again."""
        context, memory = self.context, self.memory
        memory.wait_for_all()
        before = memory.current.copy()
        context.repeats += 1
        with context.block() as body:
            self.steps(self.choices.between(1, 3))
            memory.exit_all(members_of(context.scope), context.repeats)
            for variable in members_of(context.scope):
                for side in (Side.HOST, Side.DEVICE):
                    rows = [r for r in variable.extent if side in before[variable.storage, r]]
                    memory.refresh(variable, rows, side)
            memory.wait_for_all()
        context.repeats -= 1
        index, limit = context.temporary("step", Type.I32), self.choices.between(2, 3)
        context.emit(Loop(index, constant(0), "<", Opaque(Type.I32, limit, limit), body=body))

    def swap(self) -> None:
        if self.context.is_fortran or self.depth > 1:
            return
        pointers = [a for a in self.context.arrays(Role.PLAIN) if a.is_on_heap and not a.owner]
        pairs = [(a, b) for a in pointers for b in pointers if a.name < b.name and are_alike(a, b)]
        if pairs and self.choices.wants("swap"):
            first, second = self.choices.pick(pairs)
            self.memory.settle([first.storage, second.storage])
            first.storage, second.storage = second.storage, first.storage
            self.context.emit(Swap(access(first).variable, access(second).variable))

    def call(self) -> None:
        context, caller, outer = self.context, self.context.function, self.context.scope
        file = caller.file if self.choices.chance(0.5) else File.LIBRARY
        callee = Function(context.name("work"), file, variables=self.variables.of_callee())
        actuals = self.choose_arguments()
        for position, actual in enumerate(actuals):
            if isinstance(actual, Record):
                callee.parameters.append(self.variables.record_parameter(actual))
            else:
                callee.parameters.append(self.variables.parameter(actual, position))
        passed = [variable.storage for variable in members_of(actuals)]
        visible = [
            item
            for item in outer
            if is_global(item) and not (item.place == Place.STATIC and file == File.LIBRARY)
            if not any(variable.storage in passed for variable in members_of([item]))
        ]
        context.function, context.scope = callee, callee.parameters + visible + callee.variables
        self.write_body(self.choices.between(1, 3))
        context.function, context.scope = caller, outer
        context.emit(Invocation(callee, list(map(argument, actuals, callee.parameters))))

    def choose_arguments(self) -> list[Variable | Record]:
        scope = self.context.scope
        records = [item for item in scope if isinstance(item, Record) and self.choices.chance(0.7)]
        by_reference = self.context.program.language != Language.C
        variables = [v for v in members_of(scope) if v.owner not in records]
        variables = [v for v in variables if v.rows or (by_reference and not v.owner)]
        variables.sort(key=lambda v: self.choices.random.random() - 0.6 * bool(v.rows))
        return [*records, *variables[: len(PARAMETER_NAMES) - len(records)]]


def are_alike(a: Variable, b: Variable) -> bool:
    return (a.type, a.rows, a.storage.columns) == (b.type, b.rows, b.storage.columns)


def argument(actual: Variable | Record, formal: Variable | Record) -> Expression | Section | Record:
    if isinstance(actual, Record) or isinstance(formal, Record):
        assert isinstance(actual, Record)
        return actual
    if not actual.rows:
        return access(actual)
    actual.storage.is_used = True
    return Section(actual, formal.offset - actual.offset, constant(formal.rows))
