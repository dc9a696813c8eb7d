"""Functions that device code calls, most with side effects. Each is made for one call."""

from .families import Level
from .model import (
    Access,
    Assignment,
    Call,
    Directive,
    Expression,
    File,
    Form,
    Function,
    If,
    Invocation,
    Language,
    Loop,
    Place,
    Role,
    Statement,
    Storage,
    Style,
    Type,
    Variable,
    access,
    constant,
    convert,
    operation,
    plus,
)
from .uses import Uses
from .values import Leaf, Values, position, wrap


class Routines:
    def __init__(self, uses: Uses) -> None:
        self.uses = uses
        self.context = uses.context
        self.choices = uses.choices

    def reachable(self, variables: list[Variable]) -> list[Variable]:
        """The globals that a routine may use."""
        allows_any = self.context.is_acc and "implicit-global" not in self.choices.disabled
        return [
            variable
            for variable in variables
            if variable.is_global and variable.form == Form.FIXED
            if allows_any or variable.storage.is_declared
            if self.uses.of(variable).window == variable.extent
        ]

    def begin(self, type: Type, globals: list[Variable]) -> tuple[Function, Values]:
        for variable in globals:
            use = self.uses.of(variable)
            use.read.update(use.window)
            use.in_routine, use.is_affine = True, False
            if not variable.storage.is_declared:
                self.choices.wants("implicit-global")
        may_move = all(v.place == Place.GLOBAL and v.storage.is_declared for v in globals)
        file = File.LIBRARY if may_move and self.choices.chance(0.5) else self.context.function.file
        argument = Variable("x", Storage(type), Place.PARAMETER)
        function = Function(self.context.name("f"), file, [argument], by_value=1)
        if file != self.context.function.file or self.choices.chance(0.6):
            function.directive = self.context.family.routine(False)
        function.style = self.choices.pick([Style.PLAIN, Style.PLAIN, Style.NOINLINE])
        return function, Values(self.choices, [lambda: access(argument)], [])

    def invoke(self, function: Function, values: Values, *others: Expression) -> Invocation:
        argument = function.parameters[0]
        assert isinstance(argument, Variable)
        self.context.program.functions.append(function)
        return Invocation(function, [wrap(values.number(argument.type, 1)), *others])

    def pure(self, values: Values, written: list[Variable]) -> Expression:
        """`written` are the variables that other iterations may be changing."""
        type = self.choices.pick([Type.I32, Type.I64, Type.F32, Type.F64])
        plain = self.context.scalars(Role.PLAIN) + self.context.arrays(Role.PLAIN)
        plain = [v for v in plain if v not in written and not v.storage.columns]
        candidates = self.reachable(plain)
        globals = self.choices.some(candidates, 1) if self.choices.chance(0.6) else []
        function, inside = self.begin(type, globals)
        result = inside.number(type, 1)
        for variable in globals:
            at = [position(inside.leaf(type), 0, variable.rows)] if variable.rows else []
            result = operation("+", result, convert(access(variable, *at), type))
        if self.choices.chance(0.25):
            statement, leaf = self.scratch(inside, function.temporaries)
            function.body.append(statement)
            result = operation("-", result, convert(leaf(), type))
        function.result = wrap(result)
        argument = wrap(values.number(type, 1))
        self.place_in_cxx(function, not globals)
        return Call(type, function.result.bound, function, [argument])

    def place_in_cxx(self, function: Function, stands_alone: bool) -> None:
        caller = self.context.function
        if self.context.program.language == Language.CXX and function.file == caller.file:
            styles = [function.style, Style.TEMPLATE] + [Style.LAMBDA] * stands_alone
            function.style = self.choices.pick(styles)
        is_lambda = function.style == Style.LAMBDA
        (caller.lambdas if is_lambda else self.context.program.functions).append(function)

    def scratch(self, values: Values, temporaries: list[Variable]) -> tuple[Statement, Leaf]:
        """A small array that is filled, and then read at a computed place."""
        type, rows = self.choices.pick([Type.I32, Type.F64]), self.choices.between(2, 6)
        array, index = self.context.temporary("w", type, rows=rows), self.counter()
        temporaries.append(array)
        value = wrap(values.extended(lambda: access(index)).number(type, 1))
        fill = Assignment(access(array, access(index)), value)
        loop = Loop(index, constant(0), "<", constant(rows), body=[fill])
        return loop, lambda: access(array, position(values.leaf(Type.I32), 0, rows))

    def counter(self) -> Variable:
        return self.context.temporary("k", Type.I32)

    def store(self, values: Values, element: Access) -> Statement:
        """Changes an element or a scalar through a pointer or a reference."""
        function, inside = self.begin(element.type.promoted, [])
        target = Variable("y", Storage(element.type, bound=element.bound), Place.PARAMETER)
        function.parameters.append(target)
        value = inside.extended(lambda: access(target)).number(element.type)
        function.body.append(Assignment(access(target), wrap(value)))
        return self.invoke(function, values, element)

    def store_row(self, values: Values, row: Access, is_parallel: bool) -> Statement:
        function, inside = self.begin(row.type.promoted, [])
        columns, index = row.variable.storage.columns, self.counter()
        storage = Storage(row.type, rows=columns, bound=row.bound)
        form = self.choices.pick([Form.POINTER, Form.FIXED, Form.SHAPED])
        target = Variable("y", storage, Place.PARAMETER, form, rows=columns)
        function.parameters.append(target)
        element = access(target, access(index))
        value = inside.extended(lambda: element, lambda: access(index)).number(row.type)
        loop = Loop(index, constant(0), "<", constant(columns))
        loop.body.append(Assignment(element, wrap(value)))
        if is_parallel:
            loop.directive = self.context.family.loop(Level.INNER)
            function.directive = self.context.family.routine(True)
        function.body.append(loop)
        return self.invoke(function, values, row)

    def raise_flag(self, values: Values, flag: Variable) -> Statement:
        function, inside = self.begin(Type.I32, [flag])
        self.uses.change(flag, in_routine=True)
        store = Assignment(access(flag), constant(7, flag.type), Directive("atomic write"))
        if self.context.is_acc and self.choices.chance(0.6):
            store.directive = None
        function.body.append(If(inside.condition(), [store]))
        return self.invoke(function, values)

    def change_global(self, values: Values, scalar: Variable) -> Statement:
        function, inside = self.begin(scalar.type.promoted, [scalar])
        self.uses.change(scalar, in_routine=True)
        old = convert(access(scalar), scalar.type.promoted)
        value = operation("+", old, wrap(inside.number(scalar.type, 1)))
        if not self.context.is_fortran and self.choices.wants("static-local", 0.3):
            calls = Variable("calls", Storage(Type.I32), Place.SAVED)
            function.temporaries.append(calls)
            function.body.append(Assignment(access(calls), plus(access(calls), 1)))
            value = operation("+", value, convert(access(calls), value.type))
        function.body.append(Assignment(access(scalar), wrap(value)))
        return self.invoke(function, values)
