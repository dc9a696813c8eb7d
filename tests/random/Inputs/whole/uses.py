"""What a construct reads and writes, and the data clauses that make it so."""

from dataclasses import dataclass, field

from .context import Context
from .families import Kind
from .memory import Mapping, Side, hull, overlap
from .model import (
    Clause,
    Expression,
    Form,
    Role,
    Section,
    Storage,
    Type,
    Variable,
    access,
    constant,
    convert,
)
from .sections import from_size
from .values import Leaf


@dataclass
class Use:
    window: range  # rows of the storage, as the two sets are
    read: set[int] = field(default_factory=set)  # includes what may or may not be written
    written: set[int] = field(default_factory=set)
    is_affine: bool = True
    in_routine: bool = False
    is_assigned: bool = False  # by the construct itself
    is_copied: bool = False  # a scalar that needs no clause to come back
    takes_no_clause: bool = False


class Uses:
    def __init__(self, context: Context, kind: Kind) -> None:
        self.context = context
        self.choices = context.choices
        self.memory = context.memory
        self.kind = kind
        self.uses: dict[Variable, Use] = {}
        self.private_tables: list[Variable] = []
        self.new_sizes: dict[Storage, int] = {}  # clauses see the values from before

    def of(self, variable: Variable) -> Use:
        if variable not in self.uses:
            on_host = self.kind == Kind.HOST
            self.uses[variable] = Use(variable.extent if on_host else self.context.window(variable))
        return self.uses[variable]

    def read(self, scalar: Variable) -> Expression:
        self.of(scalar).read.add(0)
        return access(scalar)

    def change(self, variable: Variable, in_routine: bool = False) -> Use:
        """Any of its window may be read and written."""
        use = self.of(variable)
        use.is_assigned |= not in_routine
        use.read.update(use.window)
        use.written.update(use.window)
        use.is_affine = False
        return use

    def scalar_leaves(self, role: Role) -> list[Leaf]:
        def leaf(scalar: Variable) -> Leaf:
            return lambda: convert(self.read(scalar), scalar.type.promoted)

        return [leaf(scalar) for scalar in self.context.scalars(role)]

    def bound(self, value: int) -> Expression:
        """An expression with that value, which is not negative."""
        sizes = self.context.scalars(Role.SIZE)
        if not sizes or self.choices.chance(0.25):
            return constant(value)
        computed = [s for s in sizes if s.storage in self.new_sizes or self.memory.mappings_of(s)]
        size = self.choices.pick(sizes + 3 * computed)
        if not self.choices.allows("variable-size"):
            return constant(value)
        self.read(size)
        shift = size.storage.value - self.new_sizes.get(size.storage, size.storage.value)
        return from_size(size, value + shift)

    def touched(self) -> dict[Variable, Use]:
        return {variable: use for variable, use in self.uses.items() if use.read or use.written}

    def finish(self) -> None:
        for storage, value in self.new_sizes.items():
            storage.value = value

    def run_on_host(self) -> None:
        for variable, use in self.touched().items():
            self.memory.refresh(variable, use.read, Side.HOST)
        for variable, use in self.touched().items():
            self.memory.use_on_host(variable, [], use.written)

    def run_on_device(self) -> list[Clause]:
        """Writes the directives that must come first, and returns the construct's clauses."""
        touched = self.touched()
        for variable, use in touched.items():
            if self.mapping(variable):
                self.memory.refresh(variable, use.read, Side.DEVICE)
        clauses = self.clauses()
        named = [i.variable for clause in clauses for i in clause.items if isinstance(i, Section)]
        captured = [v for v in touched if v not in named and self.is_captured(v)]
        self.memory.settle(variable.storage for variable in captured)
        # A queue may not outlive the variables that `kernels` copies back.
        eagerness = 0 if self.kind == Kind.KERNELS and self.context.is_fortran else 0.2
        clauses += self.memory.order([v.storage for v in touched if v not in captured], eagerness)
        for variable, use in touched.items():
            if self.mapping(variable):
                self.memory.mark(variable.storage, use.written, Side.DEVICE)
        return clauses

    def mapping(self, variable: Variable) -> Mapping | None:
        return self.memory.mapping_at(variable.storage, self.of(variable).window.start)

    def is_captured(self, variable: Variable) -> bool:
        """A scalar in no clause whose value is taken when the construct is reached."""
        use = self.of(variable)
        is_shared = variable.rows or is_element(variable) or use.written or use.in_routine
        return not (is_shared or self.mapping(variable) or self.kind == Kind.KERNELS)

    def clauses(self) -> list[Clause]:
        touched = self.touched()
        members = [variable for variable in touched if variable.owner]
        names_members = bool(members) and self.needs_all_members(members)
        return [
            self.clause(variable)
            for variable in touched
            if (variable.owner and names_members) or self.wants_clause(variable, members)
        ]

    def wants_clause(self, variable: Variable, members: list[Variable]) -> bool:
        use, mapping = self.of(variable), self.mapping(variable)
        if variable in members:
            is_entered = variable.storage.parent in self.memory.entered
            return is_entered and (not mapping or self.choices.chance(0.3))
        if use.takes_no_clause or (variable.storage.is_declared and variable.is_global):
            return False
        if self.choices.chance(0.5 if variable.rows else 0.1):
            return True
        if variable.rows:
            return not (self.is_found(variable, mapping) if mapping else self.is_copied(variable))
        is_copied = use.is_copied or self.kind == Kind.KERNELS or is_element(variable)
        return not is_copied and bool(mapping or use.is_assigned)

    def needs_all_members(self, members: list[Variable]) -> bool:
        """A struct that is not on the device has all that is used of it in clauses, or nothing."""
        record = members[0].owner
        assert record
        if record.instance in self.memory.entered:
            return False
        is_plain_pointer = record.is_pointer and record.name != "this"
        if self.choices.chance(0.6) or (is_plain_pointer and not self.context.is_fortran):
            return True
        pointers = [member for member in members if member.is_on_heap]
        if not pointers and not any(self.memory.mappings_of(m) for m in record.members):
            return False
        if not self.context.is_acc or not all(self.mapping(pointer) for pointer in pointers):
            return True
        return not self.choices.wants("implicit-attach")

    def is_found(self, variable: Variable, mapping: Mapping) -> bool:
        """Whether present data is reached with no clause."""
        if self.context.sections.has_extent(variable):
            if overlap(mapping.rows, variable.extent) == variable.extent:
                return True
            return len(self.memory.mappings_of(variable)) == 1 and self.choices.wants(
                "partly-present"
            )
        if self.context.is_fortran and not self.context.is_acc:
            return False
        is_alone = len(self.memory.mappings[variable.storage]) == 1
        return variable.offset in mapping.rows or (is_alone and mapping.base == variable.offset)

    def is_copied(self, variable: Variable) -> bool:
        """Whether absent data is copied with no clause."""
        if self.context.sections.has_extent(variable):
            return not self.memory.mappings_of(variable)
        sizes = [size for size in self.touched() if size.storage.role == Role.SIZE]
        host_knows = not self.new_sizes and not any(map(is_element, sizes))
        host_knows = host_knows and not any(map(self.mapping, sizes))
        points_to_present = self.memory.mapping_at(variable.storage, variable.offset)
        may_be_visible = any(m.structured for m in self.memory.mappings[variable.storage])
        if points_to_present or may_be_visible or not (self.context.is_acc and host_knows):
            return False
        return self.of(variable).is_affine and self.choices.wants("inferred-section")

    def clause(self, variable: Variable) -> Clause:
        use, family, sections = self.of(variable), self.context.family, self.context.sections
        rows = self.choices.pick([use.window, hull(use.read | use.written)])
        if use.in_routine or use.is_copied:
            rows = use.window
        if mapping := self.mapping(variable):
            clause = family.present(sections.of(variable, rows))
            if clause.name == "present" and rows == mapping.rows:
                clause.items = [sections.of_present(variable, rows)]
            return clause
        is_read = use.read or set(rows) != use.written or self.choices.chance(0.3)
        return family.map(sections.of(variable, rows), bool(is_read), bool(use.written))


def index_types(context: Context) -> list[Type]:
    integers = [type for type in Type if not type.is_real]
    if context.is_fortran:
        integers = [Type.I8, Type.I16, Type.I32, Type.I64]
    return integers + [Type.I32] * (len(integers) // 2)


def is_element(scalar: Variable) -> bool:
    """Of an array or a struct, so that it is shared unless a clause says otherwise."""
    return bool(scalar.owner) or scalar.form == Form.ELEMENT
