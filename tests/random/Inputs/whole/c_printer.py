"""Writes a program in C or in C++."""

from .model import (
    Access,
    Assignment,
    Break,
    Call,
    Constant,
    Conversion,
    Directive,
    Expression,
    File,
    Form,
    Function,
    If,
    Invocation,
    Language,
    Loop,
    NotANumber,
    Opaque,
    Operation,
    Place,
    Program,
    Record,
    Region,
    Section,
    Statement,
    Style,
    Swap,
    Type,
    Variable,
    access,
)
from .printer import HEADER, LIBRARY, MAIN, Printer, description, used

COMPOUND = ("+", "^", "|")


def is_method(function: Function) -> bool:
    return any(isinstance(p, Record) and p.name == "this" for p in function.parameters)


class CPrinter(Printer):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.is_cxx = program.language == Language.CXX
        # C++ has a namespace for each program instead.
        self.prefix = "" if self.is_cxx else f"p{program.number}_"
        self.struct = "State" if self.is_cxx else f"struct {self.prefix}state_type"
        self.pointers: list[Variable | Record] = []  # the parameters that C takes by address

    def files(self) -> dict[str, list[str]]:
        files = {}
        for key, write in (
            (HEADER, self.write_header),
            (LIBRARY, lambda: self.write_file(File.LIBRARY)),
            (MAIN, lambda: self.write_file(File.MAIN)),
        ):
            self.line(f"// {self.title()}")
            if self.is_cxx:
                self.line(f"namespace p{self.program.number} {{")
            write()
            self.line("}" if self.is_cxx else "")
            files[key] = self.take()
        return files

    def write_header(self) -> None:
        program = self.program
        if program.record:
            with self.indented(f"struct {self.struct.split()[-1]} {{", "};"):
                for member in program.record.members:
                    self.line(f"{self.declaration(member)};")
                if program.has_constructor:
                    self.line("State();")
                    self.line("~State();")
                for method in filter(is_method, program.functions):
                    self.line(f"void {method.name}({self.parameters(method)});")
        self.write_globals(Place.GLOBAL, "extern ")
        for function in program.functions:
            if function.file == File.LIBRARY and function.style != Style.TEMPLATE:
                if not is_method(function):
                    self.write_function(function, False)

    def write_globals(self, place: Place, storage_class: str) -> None:
        for item in self.program.globals:
            if item.place != place or (isinstance(item, Variable) and not item.storage.is_used):
                continue
            self.line(f"{storage_class}{self.declaration(item)};")
            if storage_class and isinstance(item, Variable) and item.storage.is_declared:
                is_acc = self.program.family == "acc"
                words = "declare create" if is_acc else "declare target"
                self.directive(Directive(f"{words}({self.name(item)})"))

    def write_file(self, file: File) -> None:
        if file == File.MAIN:
            self.write_globals(Place.STATIC, "static ")
        else:
            self.write_globals(Place.GLOBAL, "")
        if file == File.MAIN and self.program.has_constructor and self.program.record:
            pointers = [m for m in used([self.program.record]) if m.is_on_heap]
            made = "".join(f"{m.name} = {self.allocation(m)}; " for m in pointers)
            self.line(f"State::State() {{ {made}}}")
            self.line(f"State::~State() {{ {''.join(f'delete[] {m.name}; ' for m in pointers)}}}")
        for function in self.program.functions:
            if function.file == file:
                self.write_function(function, True)

    def own_name(self, item: Variable | Record) -> str:
        is_global = item.place in (Place.GLOBAL, Place.STATIC)
        return self.prefix + item.name if is_global else item.name

    def name(self, variable: Variable) -> str:
        owner = variable.owner
        if not owner or owner.name == "this":
            return self.own_name(variable)
        return f"{self.own_name(owner)}{'->' if owner.is_pointer else '.'}{variable.name}"

    def declaration(self, item: Variable | Record, by_value: bool = True) -> str:
        name = self.own_name(item)
        if isinstance(item, Record):
            is_reference = item.place == Place.PARAMETER and not item.is_pointer
            return f"{self.struct} {'*' * item.is_pointer}{'&' * is_reference}{name}"
        type, columns = item.type.c_name, item.storage.columns
        if item.form == Form.ELEMENT:
            return f"{type} {name}[1]"
        if not item.rows:
            return f"{type} {'' if by_value else '&' if self.is_cxx else '*'}{name}"
        inner = f"[{columns}]" if columns else ""
        if item.form in (Form.FIXED, Form.AUTOMATIC):
            rows = item.rows if item.form == Form.FIXED else f"opaque({item.rows})"
            return f"{type} {name}[{rows}]{inner}"
        pointer = f"*{'__restrict ' * (item.form == Form.SHAPED)}{name}"
        return f"{type} ({pointer}){inner}" if columns else f"{type} {pointer}"

    def parameters(self, function: Function) -> str:
        parameters = [
            self.declaration(parameter, position < function.by_value)
            for position, parameter in enumerate(function.parameters)
            if parameter.name != "this"
        ]
        if function.style == Style.TEMPLATE:
            parameters[0] = f"Value {function.parameters[0].name}"
        return ", ".join(parameters) or "void"

    def signature(self, function: Function) -> str:
        if function is self.program.functions[-1]:
            linkage = 'extern "C" ' * self.is_cxx
            return f"{linkage}void program{self.program.number}(void)"
        result = function.result.type.c_name if function.result else "void"
        name = f"State::{function.name}" if is_method(function) else self.prefix + function.name
        is_static = function.file == File.MAIN and not is_method(function)
        prefixes = {
            Style.TEMPLATE: "template <class Value> ",
            Style.NOINLINE: "__attribute__((noinline)) ",
        }
        start = prefixes.get(function.style, "") + "static " * is_static
        return f"{start}{result} {name}({self.parameters(function)})"

    def write_function(self, function: Function, has_body: bool) -> None:
        if function.directive:
            self.directive(function.directive)
        if has_body:
            with self.indented(f"{self.signature(function)} {{", "}"):
                self.write_body(function)
        else:
            self.line(f"{self.signature(function)};")
        if function.directive and self.program.family == "omp":
            self.directive(Directive("end declare target"))

    def write_body(self, function: Function) -> None:
        self.pointers = [] if self.is_cxx else function.parameters[function.by_value:]
        for inner in function.lambdas:
            with self.indented(f"auto {inner.name} = []({self.parameters(inner)}) {{", "};"):
                self.write_body(inner)
        for temporary in function.temporaries:
            self.declare(temporary)
        for item in function.variables:
            self.begin_life(item)
        self.statements(function.body)
        for item in function.variables:
            self.end_life(item)
        if function.result:
            self.line(f"return {self.expression(function.result)};")

    def declare(self, item: Variable | Record) -> None:
        self.line(f"{'static ' * (item.place == Place.SAVED)}{self.declaration(item)};")

    def allocation(self, array: Variable) -> str:
        inner = f"[{array.storage.columns}]" if array.storage.columns else ""
        if self.is_cxx:
            return f"new {array.type.c_name}[{array.rows}]{inner}"
        return f"malloc({array.rows} * sizeof({array.type.c_name}{inner}))"

    def owns_memory(self, variable: Variable) -> bool:
        return variable.is_on_heap and not (variable.owner and self.program.has_constructor)

    def begin_life(self, item: Variable | Record) -> None:
        if item.place in (Place.LOCAL, Place.SAVED) and (isinstance(item, Record) or used([item])):
            self.declare(item)
        if isinstance(item, Record) and item.is_pointer:
            made = "new State" if self.is_cxx else f"malloc(sizeof({self.struct}))"
            self.line(f"{self.own_name(item)} = {made};")
        for variable in used([item]):
            name, storage = self.name(variable), variable.storage
            if self.owns_memory(variable):
                self.line(f"{name} = {self.allocation(variable)};")
            if variable.rows:
                self.line(f"fill({description(variable)}, {name});")
            else:
                self.line(f"{self.expression(access(variable))} = opaque({storage.initial});")

    def end_life(self, item: Variable | Record) -> None:
        for variable in used([item]):
            name, value = self.name(variable), self.expression(access(variable))
            if variable.rows:
                self.line(f"show({description(variable)}, {name});")
            else:
                self.line(f"show_scalar({variable.storage.number}, {value});")
            if self.owns_memory(variable):
                self.line(f"delete[] {name};" if self.is_cxx else f"free({name});")
        if isinstance(item, Record) and item.is_pointer:
            name = self.own_name(item)
            self.line(f"delete {name};" if self.is_cxx else f"free({name});")

    def directive(self, directive: Directive | None) -> None:
        if directive:
            words = ["#pragma", self.program.family, directive.words, *self.clauses(directive)]
            self.line(" ".join(words))

    def section(self, section: Section | Record) -> str:
        if isinstance(section, Record):
            return self.own_name(section) + "[0:1]" * section.is_pointer
        name, columns = self.name(section.variable), section.variable.storage.columns
        if not section.length:
            return name
        inner = f"[0:{columns}]" if columns else ""
        return f"{name}[{section.start}:{self.expression(section.length)}]{inner}"

    def statements(self, statements: list[Statement]) -> None:
        for statement in statements:
            self.statement(statement)

    def block(self, opening: str, body: list[Statement], scoped: list[Variable]) -> None:
        with self.indented(f"{opening} {{".lstrip(), "}"):
            for variable in scoped:
                self.line(f"{self.declaration(variable)};")
            self.statements(body)

    def statement(self, statement: Statement) -> None:
        match statement:
            case Assignment(target, value, directive):
                self.directive(directive)
                self.line(f"{self.expression(target)} {self.assigned(target, value)};")
            case If(condition, body):
                self.block(f"if ({self.expression(condition)})", body, [])
            case Break():
                self.line("break;")
            case Loop():
                self.directive(statement.directive)
                self.block(self.loop_header(statement), statement.body, statement.scoped)
            case Region(directive, body, scoped):
                self.directive(directive)
                self.block("", body, scoped)
            case Directive():
                self.directive(statement)
            case Invocation():
                self.line(f"{self.invocation(statement)};")
            case Swap(first, second):
                a, b = self.name(first), self.name(second)
                self.line(f"{{ __typeof__({a}) old = {a}; {a} = {b}; {b} = old; }}")

    def assigned(self, target: Expression, value: Expression) -> str:
        if isinstance(value, Operation) and value.operator in COMPOUND:
            if value.operands[0] is target:
                return f"{value.operator}= {self.expression(value.operands[1])}"
        return f"= {self.expression(value)}"

    def loop_header(self, loop: Loop) -> str:
        index = loop.index.name
        start = index if loop.keeps_index else self.declaration(loop.index)
        tested = f"{index} + {loop.bias}" if loop.bias else index
        sign, size = "+" if loop.step > 0 else "-", abs(loop.step)
        step = f"{index}{sign}{sign}" if size == 1 else f"{index} {sign}= {size}"
        test = f"{tested} {loop.test} {self.expression(loop.limit)}"
        return f"for ({start} = {self.expression(loop.start)}; {test}; {step})"

    def invocation(self, invocation: Invocation) -> str:
        function, arguments, receiver = invocation.function, [], ""
        for position, actual in enumerate(invocation.arguments):
            formal = function.parameters[position]
            if isinstance(actual, Record):
                assert isinstance(formal, Record)
                name = self.own_name(actual)
                if formal.name == "this":
                    receiver = name + ("->" if actual.is_pointer else ".")
                else:
                    change = actual.is_pointer - formal.is_pointer
                    arguments.append({1: "*", 0: "", -1: "&"}[change] + name)
            elif isinstance(actual, Section):
                offset = f" + {actual.start}" if actual.start else ""
                arguments.append(self.name(actual.variable) + offset)
            else:
                assert isinstance(formal, Variable)
                by_address = position >= function.by_value and not formal.rows and not self.is_cxx
                arguments.append("&" * by_address + self.expression(actual))
        return f"{receiver}{self.prefix}{function.name}({', '.join(arguments)})"

    def operand(self, expression: Expression) -> str:
        is_simple = isinstance(expression, (Access, Call, Conversion, Opaque)) or (
            isinstance(expression, Constant) and expression.value >= 0
        )
        return self.expression(expression) if is_simple else f"({self.expression(expression)})"

    def expression(self, expression: Expression) -> str:
        match expression:
            case Constant(type, _, value):
                return f"{value}" + {Type.F32: ".0f", Type.F64: ".0", Type.I64: "L"}.get(type, "")
            case NotANumber():
                return "NAN"
            case Opaque(_, _, value):
                return f"opaque({value})"
            case Access(_, _, variable, subscripts):
                if variable.form == Form.ELEMENT:
                    return f"{self.name(variable)}[0]"
                if variable in self.pointers and not variable.rows:
                    return f"(*{variable.name})"
                return self.name(variable) + "".join(f"[{self.expression(s)}]" for s in subscripts)
            case Conversion(type, _, operand):
                return f"({type.c_name}){self.operand(operand)}"
            case Call(_, _, function, arguments):
                return self.invocation(Invocation(function, list(arguments)))
        assert isinstance(expression, Operation)
        return self.operation(expression)

    def operation(self, operation: Operation) -> str:
        operands, type = [self.operand(o) for o in operation.operands], operation.type
        suffix = "f" * (type == Type.F32)
        match operation.operator:
            case "neg" | "not" as operator:
                return ("-" if operator == "neg" else "!") + operands[0]
            case "select":
                return "{} ? {} : {}".format(*operands)
            case "abs":
                name = f"fabs{suffix}" if type.is_real else "labs" if type.size == 8 else "abs"
            case "copysign":
                name = f"copysign{suffix}"
            case "max" | "min" as operator:
                by_library = type.is_real and len(operands[1]) % 2
                name = f"f{operator}{suffix}" if by_library else operator.upper()
            case operator:
                return f" {operator} ".join(operands)
        return f"{name}({', '.join(map(self.expression, operation.operands))})"
