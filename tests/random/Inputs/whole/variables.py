"""A program's data, in every kind of storage, and the names that callees get for it."""

from dataclasses import replace

from .context import Context
from .memory import Mapping
from .model import Form, Instance, Language, Place, Record, Role, Storage, Type, Variable

ELEMENT_TYPES = [Type.I8, Type.I16, Type.I64] + [Type.I32, Type.F32, Type.F64] * 2
WIDE_TYPES = [Type.I32, Type.I64, Type.F32, Type.F64]
STEMS = {Role.PLAIN: "v", Role.SPECIAL: "z", Role.SIZE: "n", Role.TOTAL: "s", Role.EXTREME: "e"}
# The same few names mean different things in different functions.
PARAMETER_NAMES = "pqr"
LOWER_BOUNDS = [1, 1, 1, 0, -3]
LARGEST_TOTAL = 2**24


class Variables:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.choices = context.choices

    def type_for(self, role: Role) -> Type:
        if role == Role.SIZE:
            unsigned = [] if self.context.is_fortran else [Type.U32, Type.U64]
            return self.choices.pick([Type.I32] * 5 + [Type.I64] + unsigned)
        if role in (Role.SPECIAL, Role.EXTREME):
            return self.choices.pick([Type.F32, Type.F64])
        return self.choices.pick(WIDE_TYPES if role == Role.TOTAL else ELEMENT_TYPES)

    def make(self, role: Role, place: Place, form: Form = Form.FIXED, rows: int = 0) -> Variable:
        number = self.context.label()
        storage = Storage(self.type_for(role), role, rows, number=number)
        storage.initial = storage.value = self.choices.between(2, 60)
        if role == Role.TOTAL:
            storage.bound = LARGEST_TOTAL
        name = f"{'a' if rows and role == Role.PLAIN else STEMS[role]}{number}"
        lower = self.choices.pick(LOWER_BOUNDS)
        variable = Variable(name, storage, place, form, rows=rows, lower=lower)
        if place == Place.GLOBAL and form == Form.FIXED and self.choices.chance(0.4):
            storage.is_declared = True
            self.context.memory.mappings[storage].append(Mapping(variable.extent, 0, structured=1))
        return variable

    def scalar(self, role: Role, place: Place) -> Variable:
        is_element = role in (Role.SIZE, Role.PLAIN) and self.choices.chance(0.2)
        return self.make(role, place, Form.ELEMENT if is_element else Form.FIXED)

    def array(self, role: Role, place: Place) -> Variable:
        forms = [Form.FIXED]
        if place not in (Place.COMMON, Place.SAVED):
            forms += [Form.ALLOCATABLE, Form.POINTER]
        if place == Place.LOCAL and self.context.program.language != Language.CXX:
            forms.append(Form.AUTOMATIC)
        form = self.choices.pick(forms)
        # OpenMP maps the allocatable components of a struct with it.
        if place == Place.MEMBER and form == Form.ALLOCATABLE and not self.context.is_acc:
            form = Form.POINTER
        rows = self.choices.pick([12, 40, 40, 150, 300] if role != Role.TOTAL else [5, 16])
        variable = self.make(role, place, form, rows)
        if role == Role.PLAIN and self.choices.chance(0.2):
            variable.storage.columns = self.choices.pick([2, 5, 33])
        return variable

    def any_place(self) -> Place:
        places = [Place.GLOBAL] * 3 + [Place.LOCAL] * 3 + [Place.STATIC, Place.SAVED]
        return self.choices.pick(places + [Place.COMMON] * 2 * self.context.is_fortran)

    def record(self) -> Record:
        place = self.choices.pick([Place.LOCAL, Place.LOCAL, Place.GLOBAL])
        record = Record("state", Instance(), place, self.choices.chance(0.3))
        record.members = [self.array(Role.PLAIN, Place.MEMBER) for _ in range(3)]
        record.members += [self.make(role, Place.MEMBER) for role in (Role.PLAIN, Role.SIZE)]
        self.choices.random.shuffle(record.members)
        for member in record.members:
            member.owner, member.storage.parent = record, record.instance
        return record

    def of_program(self) -> list[Variable | Record]:
        items: list[Variable | Record] = []
        if self.choices.wants("record", 0.4):
            self.context.program.record = self.record()
            items.append(self.context.program.record)
        arrays = [Role.PLAIN] * (1 if items else 3) + [Role.TOTAL]
        scalars = [Role.PLAIN, Role.PLAIN, Role.SIZE, Role.TOTAL, Role.TOTAL]
        if self.choices.chance(0.35):
            arrays.append(Role.SPECIAL)
            scalars.append(Role.EXTREME)
        items += [self.array(role, self.any_place()) for role in arrays]
        return items + [self.scalar(role, self.any_place()) for role in scalars]

    def of_callee(self) -> list[Variable | Record]:
        places = [Place.LOCAL, Place.LOCAL, Place.SAVED]
        roles = (Role.PLAIN, Role.SIZE, Role.TOTAL)
        scalars = [self.scalar(role, self.choices.pick(places)) for role in roles]
        return [*scalars, self.array(Role.PLAIN, self.choices.pick(places))]

    def parameter(self, actual: Variable, position: int) -> Variable:
        name = PARAMETER_NAMES[position]
        if not actual.rows:
            return Variable(name, actual.storage, Place.PARAMETER)
        skipped = self.choices.between(0, actual.rows // 2) if self.choices.chance(0.3) else 0
        return Variable(
            name,
            actual.storage,
            Place.PARAMETER,
            self.choices.pick([Form.FIXED, Form.POINTER, Form.SHAPED]),
            actual.offset + skipped,
            actual.rows - skipped - (actual.rows // 4 if self.choices.chance(0.2) else 0),
            self.choices.pick(LOWER_BOUNDS),
        )

    def record_parameter(self, actual: Record) -> Record:
        name, is_pointer = "self", not self.context.is_fortran
        if self.context.program.language == Language.CXX:
            name, is_pointer = self.choices.pick([("this", True), (name, True), (name, False)])
        record = Record(name, actual.instance, Place.PARAMETER, is_pointer)
        record.members = [replace(member, owner=record) for member in actual.members]
        return record
