"""Writes a program in Fortran, as one module in each file."""

import textwrap

from .model import (
    Access,
    Assignment,
    Break,
    Call,
    Clause,
    Constant,
    Conversion,
    Directive,
    Expression,
    File,
    Form,
    Function,
    If,
    Invocation,
    Loop,
    NotANumber,
    Opaque,
    Operation,
    Place,
    Record,
    Region,
    Section,
    Slice,
    Statement,
    Type,
    Variable,
    constant,
    plus,
)
from .printer import LIBRARY, MAIN, Printer, description, loops_in, used

WIDTH = 100
INTRINSICS = {"%": "mod", "^": "ieor", "|": "ior", "copysign": "sign"}
INTRINSICS |= {name: name for name in ("abs", "max", "min", "sum", "maxval", "minval")}
OPERATORS = {"!=": "/=", "||": ".or."}


def type_name(type: Type) -> str:
    return f"{'real' if type.is_real else 'integer'}({type.size})"


def name_of(variable: Variable) -> str:
    return f"{variable.owner.name}%{variable.name}" if variable.owner else variable.name


def whole(variable: Variable) -> str:
    return name_of(variable) + "(1)" * (variable.form == Form.ELEMENT)


def shape(array: Variable, rows: str) -> str:
    columns = array.storage.columns
    return f"({columns}, {rows})" if columns else f"({rows})"


def bounds(array: Variable) -> str:
    return shape(array, f"{array.lower}:{array.lower + array.rows - 1}")


def declaration(item: Variable | Record, attributes: str = "") -> str:
    if isinstance(item, Record):
        return f"type(state_type){', pointer' * item.is_pointer} :: {item.name}"
    start, deferred = type_name(item.type) + attributes, ":, " * bool(item.storage.columns)
    if not item.rows:
        return f"{start} :: {item.name}{'(1)' * (item.form == Form.ELEMENT)}"
    if item.is_on_heap and item.form == Form.POINTER:
        empty = " => null()" * bool(item.owner)
        return f"{start}, pointer :: {item.name}({deferred}:){empty}"
    if item.is_on_heap:
        return f"{start}, allocatable :: {item.name}({deferred}:)"
    dimensions = {
        Form.FIXED: bounds(item),
        Form.AUTOMATIC: shape(item, f"{item.lower}:opaque({item.lower + item.rows - 1})"),
        Form.POINTER: shape(item, f"{item.lower}:*"),
        Form.SHAPED: f"({deferred}{item.lower}:)",
    }
    return f"{start} :: {item.name}{dimensions[item.form]}"


class FortranPrinter(Printer):
    def files(self) -> dict[str, list[str]]:
        return {LIBRARY: self.module(File.LIBRARY), MAIN: self.module(File.MAIN)}

    def line(self, text: str, continuation: str = "") -> None:
        pieces = textwrap.wrap(text, WIDTH, break_long_words=False, break_on_hyphens=False)
        for number, piece in enumerate(pieces):
            start = f"{continuation}  " if number else ""
            super().line(start + piece + " &" * (number < len(pieces) - 1))

    def module(self, file: File) -> list[str]:
        program = self.program
        self.lines.append(f"! {self.title()}")
        with self.indented(f"module p{program.number}_{file.value}", "end module"):
            self.line("use support" if file == File.LIBRARY else f"use p{program.number}_library")
            self.line("implicit none")
            if file == File.LIBRARY and program.record:
                with self.indented("type state_type", "end type"):
                    for member in program.record.members:
                        self.line(declaration(member))
            self.write_globals(file)
            self.line("contains")
            for function in program.functions:
                if function.file == file:
                    self.write_function(function)
        return self.take()

    def write_globals(self, file: File) -> None:
        is_main = file == File.MAIN
        items = [item for item in self.program.globals if (item.place == Place.STATIC) == is_main]
        items = [item for item in items if isinstance(item, Record) or item.storage.is_used]
        for item in items:
            self.line(declaration(item))
            if isinstance(item, Variable) and item.storage.is_declared:
                words = "declare create" if self.program.family == "acc" else "declare target"
                self.directive(Directive(f"{words}({item.name})"))
        common = [variable for variable in used(items) if variable.place == Place.COMMON]
        if common:
            common.sort(key=lambda variable: -variable.type.size)
            names = ", ".join(variable.name for variable in common)
            self.line(f"common /p{self.program.number}_block/ {names}")

    def write_function(self, function: Function) -> None:
        names = ", ".join(parameter.name for parameter in function.parameters)
        opening = f"subroutine {function.name}({names})"
        if function.result:
            opening = f"{type_name(function.result.type)} function {function.name}({names})"
        if function is self.program.functions[-1]:
            opening += f' bind(c, name="program{self.program.number}")'
        with self.indented(opening, "end function" if function.result else "end subroutine"):
            self.directive(function.directive)
            self.write_declarations(function)
            for item in function.variables:
                self.begin_life(item)
            self.statements(function.body)
            for item in function.variables:
                self.end_life(item)
            if function.result:
                self.line(f"{function.name} = {self.expression(function.result)}")

    def write_declarations(self, function: Function) -> None:
        for position, parameter in enumerate(function.parameters):
            self.line(declaration(parameter, ", intent(in)" * (position < function.by_value)))
        indices = [loop.index for loop in loops_in(function.body) if not loop.keeps_index]
        for temporary in function.temporaries + indices:
            self.line(declaration(temporary))
        for item in function.variables:
            is_needed = isinstance(item, Record) or item.storage.is_used
            if is_needed and item.place in (Place.LOCAL, Place.SAVED):
                self.line(declaration(item, ", save" * (item.place == Place.SAVED)))

    def begin_life(self, item: Variable | Record) -> None:
        if isinstance(item, Record) and item.is_pointer:
            self.line(f"allocate({item.name})")
        for variable in used([item]):
            if variable.storage.first_rows:
                self.line(f"allocate({variable.name}({variable.storage.first_rows}))")
                continue
            if variable.is_on_heap:
                self.line(f"allocate({name_of(variable)}{bounds(variable)})")
            if variable.rows:
                self.line(f"call fill({description(variable)}, {name_of(variable)})")
            else:
                self.line(f"{whole(variable)} = opaque({variable.storage.initial})")

    def end_life(self, item: Variable | Record) -> None:
        for variable in used([item]):
            name = name_of(variable)
            if variable.storage.first_rows:
                self.line(f"call show_scalar(0, real(size({name}), 8))")
            if variable.rows:
                self.line(f"call show({description(variable)}, {name})")
            else:
                label = variable.storage.number
                self.line(f"call show_scalar({label}, real({whole(variable)}, 8))")
            if variable.is_on_heap:
                self.line(f"deallocate({name})")

    def modifier(self, clause: Clause) -> str:
        return INTRINSICS.get(clause.modifier, clause.modifier)

    def directive(self, directive: Directive | None) -> None:
        if directive:
            sentinel = f"!${self.program.family}"
            words = ["do" if word == "for" else word for word in directive.words.split()]
            self.line(" ".join([sentinel, *words, *self.clauses(directive)]), sentinel)

    def subscripted(self, array: Variable, row: str, column: str = ":") -> str:
        subscripts = f"{column}, {row}" if array.storage.columns else row
        return f"{name_of(array)}({subscripts})"

    def section(self, section: Section | Record) -> str:
        if isinstance(section, Record):
            return section.name
        array = section.variable
        if not section.length:
            return name_of(array)
        first = section.start + array.lower
        last = self.expression(plus(section.length, first - 1))
        return self.subscripted(array, f"{first}:{last}")

    def statements(self, statements: list[Statement]) -> None:
        for statement in statements:
            self.statement(statement)

    def statement(self, statement: Statement) -> None:
        match statement:
            case Assignment(target, value, directive):
                self.directive(directive)
                self.line(f"{self.expression(target)} = {self.expression(value)}")
            case If(condition, body):
                with self.indented(f"if ({self.expression(condition)}) then", "end if"):
                    self.statements(body)
            case Break():
                self.line("exit")
            case Loop():
                self.directive(statement.directive)
                with self.indented(self.loop_header(statement), "end do"):
                    self.statements(statement.body)
            case Region(directive, body):
                self.directive(directive)
                self.statements(body)
                self.directive(Directive(f"end {directive.words}"))
            case Directive():
                self.directive(statement)
            case Invocation(function, arguments):
                # Parentheses make a copy, which no other argument can overlap.
                items = [
                    f"({self.item(item)})"
                    if k < function.by_value and isinstance(item, Access) and item.subscripts
                    else self.item(item)
                    for k, item in enumerate(arguments)
                ]
                self.line(f"call {function.name}({', '.join(items)})")

    def loop_header(self, loop: Loop) -> str:
        last = plus(loop.limit, {"<": -1, "!=": -1, ">": 1}.get(loop.test, 0))
        step = [constant(loop.step)] if loop.step != 1 else []
        controls = map(self.expression, [loop.start, last, *step])
        if loop.is_concurrent:
            return f"do concurrent ({loop.index.name} = {':'.join(controls)})"
        return f"do {loop.index.name} = {', '.join(controls)}"

    def operand(self, expression: Expression) -> str:
        is_negative = isinstance(expression, Constant) and expression.value < 0
        is_infix = isinstance(expression, Operation) and expression.operator not in INTRINSICS
        text = self.expression(expression)
        return f"({text})" if is_negative or is_infix else text

    def expression(self, expression: Expression) -> str:
        match expression:
            case Constant(type, _, value):
                return f"{value}" + {Type.F32: ".0", Type.F64: "d0", Type.I64: "_8"}.get(type, "")
            case NotANumber():
                return "not_a_number()"
            case Opaque(_, _, value):
                return f"opaque({value})"
            case Access(_, _, variable, []):
                return whole(variable)
            case Access(_, _, array, [row, *columns]):
                inner = [self.expression(plus(column, 1)) for column in columns]
                return self.subscripted(array, self.expression(plus(row, array.lower)), *inner)
            case Slice(_, _, array, first, last, is_reversed):
                ends = [self.expression(plus(end, array.lower)) for end in (first, last)]
                triplet = [*ends[::-1], "-1"] if is_reversed else ends
                return self.subscripted(array, ":".join(triplet))
            case Conversion(type, _, operand):
                intrinsic = "real" if type.is_real else "int"
                return f"{intrinsic}({self.expression(operand)}, {type.size})"
            case Call(_, _, function, arguments):
                return f"{function.name}({', '.join(map(self.expression, arguments))})"
        assert isinstance(expression, Operation)
        return self.operation(expression.operator, expression.operands)

    def operation(self, operator: str, operands: list[Expression]) -> str:
        if operator == "select":
            return "merge({1}, {2}, {0})".format(*map(self.expression, operands))
        if operator in INTRINSICS:
            return f"{INTRINSICS[operator]}({', '.join(map(self.expression, operands))})"
        if operator in ("neg", "not"):
            return ("-" if operator == "neg" else ".not. ") + self.operand(operands[0])
        return f" {OPERATORS.get(operator, operator)} ".join(map(self.operand, operands))
