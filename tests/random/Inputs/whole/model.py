"""A program, in no language. Subscripts count from 0, and the first is the slowest."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto


class Language(Enum):
    C = "c"
    CXX = "cpp"
    FORTRAN = "f90"


class Type(Enum):
    I8 = ("signed char", 1)
    U8 = ("unsigned char", 1)
    I16 = ("short", 2)
    U16 = ("unsigned short", 2)
    I32 = ("int", 4)
    U32 = ("unsigned", 4)
    I64 = ("long", 8)
    U64 = ("size_t", 8)
    LONG_LONG = ("long long", 8)
    F32 = ("float", 4)
    F64 = ("double", 8)

    def __init__(self, c_name: str, size: int) -> None:
        self.c_name = c_name
        self.size = size
        self.is_real = self.name.startswith("F")
        self.is_unsigned = self.name.startswith("U")

    @property
    def largest(self) -> int:
        """Of the whole numbers that programs keep in it."""
        return 127 if self.size == 1 else 30000

    @property
    def promoted(self) -> Type:
        return Type.I32 if self.size < 4 else self


class Role(Enum):
    PLAIN = auto()  # whole numbers, so that arithmetic is exact in any order
    SPECIAL = auto()  # those, NaN, infinities and both zeros
    SIZE = auto()  # a scalar whose value the generator knows, for bounds
    TOTAL = auto()  # what reductions and atomics gather in
    EXTREME = auto()  # what reductions of special values gather in


class Place(Enum):
    GLOBAL = auto()
    COMMON = auto()
    STATIC = auto()  # of the main file alone
    LOCAL = auto()
    SAVED = auto()
    PARAMETER = auto()
    MEMBER = auto()
    TEMPORARY = auto()


class Form(Enum):
    FIXED = auto()
    ELEMENT = auto()  # a scalar, kept in an array of one
    AUTOMATIC = auto()
    ALLOCATABLE = auto()  # in C, a pointer
    POINTER = auto()  # as a Fortran dummy, of assumed size
    SHAPED = auto()  # a dummy of assumed shape; in C, a restricted pointer


class File(Enum):
    LIBRARY = "library"
    MAIN = "main"  # it uses the library


@dataclass(eq=False)
class Instance:
    """The memory of a struct."""


@dataclass(eq=False)
class Storage:
    """Memory, which may go by several names. Data moves by whole rows."""

    type: Type
    role: Role = Role.PLAIN
    rows: int = 0  # 0 for a scalar
    columns: int = 0  # 0 for a vector
    bound: int = 100  # on the magnitude of its values
    number: int = 0  # labels it in the output, and seeds its first values
    initial: int = 0  # of a scalar
    value: int = 0  # of a size, as the program goes
    parent: Instance | None = None
    is_declared: bool = False  # on the device for the whole run
    first_rows: int = 0  # if an assignment is to reallocate it
    is_used: bool = False


@dataclass(eq=False)
class Variable:
    name: str
    storage: Storage
    place: Place
    form: Form = Form.FIXED
    offset: int = 0  # of its first row in the storage
    rows: int = 0
    lower: int = 1  # Fortran's lower bound
    owner: Record | None = None

    @property
    def type(self) -> Type:
        return self.storage.type

    @property
    def is_on_heap(self) -> bool:
        return self.place != Place.PARAMETER and self.form in (Form.ALLOCATABLE, Form.POINTER)

    @property
    def is_global(self) -> bool:
        return self.place in (Place.GLOBAL, Place.COMMON, Place.STATIC)

    @property
    def extent(self) -> range:
        """Its rows of the storage."""
        return range(self.offset, self.offset + max(self.rows, 1))


@dataclass(eq=False)
class Record:
    """A name for the program's one struct."""

    name: str  # "this" in a member function
    instance: Instance
    place: Place
    is_pointer: bool
    members: list[Variable] = field(default_factory=list)


@dataclass
class Expression:
    type: Type
    bound: int


@dataclass
class Constant(Expression):
    value: int


@dataclass
class NotANumber(Expression):
    pass


@dataclass
class Access(Expression):
    variable: Variable
    subscripts: list[Expression]


@dataclass
class Slice(Expression):
    """An operand of Fortran's array syntax."""

    variable: Variable
    first: Expression
    last: Expression
    is_reversed: bool


@dataclass
class Conversion(Expression):
    operand: Expression


@dataclass
class Operation(Expression):
    """C's binary operators, or one of: neg not abs min max copysign select sum maxval minval."""

    operator: str
    operands: list[Expression]


@dataclass
class Call(Expression):
    function: Function
    arguments: list[Expression]


@dataclass
class Opaque(Expression):
    """A number that the compiler cannot see."""

    value: int


@dataclass
class Section:
    variable: Variable
    start: int = 0
    length: Expression | None = None  # None for the bare name


@dataclass
class Clause:
    name: str
    items: list[Section | Record | Expression | str] = field(default_factory=list)
    modifier: str = ""


@dataclass
class Directive:
    words: str  # as in C, after the sentinel
    clauses: list[Clause] = field(default_factory=list)


@dataclass
class Assignment:
    target: Access | Slice
    value: Expression
    directive: Directive | None = None


@dataclass
class If:
    condition: Expression
    body: list[Statement]


@dataclass
class Break:
    pass


@dataclass
class Loop:
    """Runs while `index + bias TEST limit`."""

    index: Variable
    start: Expression
    test: str
    limit: Expression
    step: int = 1
    bias: int = 0
    body: list[Statement] = field(default_factory=list)
    directive: Directive | None = None
    scoped: list[Variable] = field(default_factory=list)  # C declares these in the body
    keeps_index: bool = False  # so it is declared outside
    is_concurrent: bool = False


@dataclass
class Region:
    directive: Directive
    body: list[Statement]
    scoped: list[Variable] = field(default_factory=list)


@dataclass
class Invocation:
    """An Access with too few subscripts stands for the row, or the rest of the array."""

    function: Function
    arguments: list[Expression | Section | Record]


@dataclass
class Swap:
    first: Variable
    second: Variable


Statement = Assignment | If | Break | Loop | Region | Directive | Invocation | Swap


class Style(Enum):
    PLAIN = auto()
    NOINLINE = auto()
    TEMPLATE = auto()
    LAMBDA = auto()


@dataclass(eq=False)
class Function:
    name: str
    file: File
    parameters: list[Variable | Record] = field(default_factory=list)
    by_value: int = 0  # how many of the first parameters
    variables: list[Variable | Record] = field(default_factory=list)  # filled first, shown last
    temporaries: list[Variable] = field(default_factory=list)
    lambdas: list[Function] = field(default_factory=list)
    body: list[Statement] = field(default_factory=list)
    result: Expression | None = None
    directive: Directive | None = None
    style: Style = Style.PLAIN


@dataclass
class Program:
    number: int
    language: Language
    family: str  # the sentinel: acc or omp
    globals: list[Variable | Record] = field(default_factory=list)
    record: Record | None = None
    has_constructor: bool = False
    functions: list[Function] = field(default_factory=list)  # callees first; the last is the entry
    features: set[str] = field(default_factory=set)
    parts: list[str] = field(default_factory=list)


def members_of(items: list[Variable | Record]) -> list[Variable]:
    return [v for item in items for v in (item.members if isinstance(item, Record) else [item])]


def constant(value: int, type: Type = Type.I32) -> Constant:
    return Constant(type, abs(value), value)


def access(variable: Variable, *subscripts: Expression) -> Access:
    variable.storage.is_used = True
    return Access(variable.type, variable.storage.bound, variable, list(subscripts))


def convert(operand: Expression, type: Type) -> Expression:
    if isinstance(operand, Constant):
        return constant(operand.value, type)
    return operand if operand.type == type else Conversion(type, operand.bound, operand)


def operation(operator: str, *operands: Expression) -> Operation:
    bounds = [operand.bound for operand in operands]
    if operator == "*":
        bound = bounds[0] * bounds[1]
    elif operator == "%":
        bound = bounds[1] - 1
    else:
        bound = sum(bounds) if operator in ("+", "-") else max(bounds)
    return Operation(operands[-1].type, bound, operator, list(operands))


def plus(operand: Expression, amount: int) -> Expression:
    """With the amount folded into a constant that is there already."""
    if isinstance(operand, Constant):
        return constant(operand.value + amount, operand.type)
    if isinstance(operand, Operation) and operand.operator in ("+", "-"):
        left, right = operand.operands
        if isinstance(right, Constant):
            return plus(left, amount + (right.value if operand.operator == "+" else -right.value))
        if isinstance(left, Constant):
            return operation(operand.operator, plus(left, amount), right)
    if amount == 0:
        return operand
    operator = "+" if amount > 0 else "-"
    return Operation(
        operand.type, operand.bound + abs(amount), operator, [operand, constant(abs(amount))]
    )
