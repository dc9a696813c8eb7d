"""Expressions whose values are exact: whole numbers that a float holds, or special values."""

from collections.abc import Callable

from .choices import Choices
from .model import Expression, Type, constant, convert, operation, plus

Leaf = Callable[[], Expression]

LARGEST_EXACT = 2**22
MODULUS = 97


def wrap(value: Expression, largest: int = 100) -> Expression:
    if value.bound <= largest:
        return value
    return convert(operation("%", convert(value, Type.I32), constant(MODULUS)), value.type.promoted)


def position(value: Expression, start: int, count: int) -> Expression:
    """A subscript in that range."""
    return plus(operation("abs", operation("%", convert(value, Type.I32), constant(count))), start)


class Values:
    def __init__(self, choices: Choices, leaves: list[Leaf], specials: list[Leaf]) -> None:
        self.choices = choices
        self.leaves = leaves
        self.specials = specials

    def extended(self, *leaves: Leaf) -> "Values":
        return Values(self.choices, [*self.leaves, *leaves, *leaves], self.specials)

    def leaf(self, type: Type) -> Expression:
        return convert(self.choices.pick(self.leaves)(), type)

    def number(self, type: Type, depth: int = 2) -> Expression:
        type = type.promoted
        if depth == 0 or self.choices.chance(0.15):
            return self.leaf(type)
        weights = {"+": 5.0, "-": 3, "*": 3, "max": 0.5, "min": 0.5, "abs": 0.5, "select": 1}
        operator = self.choices.weighted(weights)
        left = self.number(type, depth - 1)
        if operator == "abs":
            return operation(operator, left)
        right = self.number(type, depth - 1)
        if self.choices.chance(0.25):
            right = constant(self.choices.between(1, 9), type)
        test = self.condition() if operator == "select" else None
        if not self.choices.allows("arithmetic"):
            return left
        if test:
            return operation(operator, test, left, right)
        if operation(operator, left, right).bound > LARGEST_EXACT:
            left, right = wrap(left), wrap(right)
        return operation(operator, left, right)

    def condition(self) -> Expression:
        operator = self.choices.pick(["<", ">", "<=", ">=", "!="])
        if self.specials and self.choices.chance(0.5):
            value = self.choices.pick(self.specials)()
            other = self.choices.pick([value, constant(0, value.type)])
            test = operation(operator, value, other)
            return operation("not", test) if self.choices.chance(0.4) else test
        value = self.choices.pick(self.leaves)()
        type = Type.I32 if value.type.is_unsigned else value.type.promoted
        limit = constant(self.choices.between(-9, 40), type)
        return operation(operator, convert(value, type), limit)

    def special(self, type: Type, depth: int = 2) -> Expression:
        """No larger than its operands. Only fast-math's algebra would change it."""
        if depth == 0:
            return convert(self.choices.pick(self.specials)(), type)
        value, zero = self.special(type, depth - 1), constant(0, type)
        match self.choices.pick(["neg", "abs", "+", "-", "*", "copysign", "select", ""]):
            case "neg" | "abs" as operator:
                return operation(operator, value)
            case "+" | "*" as operator:
                return operation(operator, value, zero)
            case "-":
                return operation("-", self.choices.pick([zero, value]), value)
            case "copysign":
                return operation("copysign", value, convert(self.leaf(Type.I32), type))
            case "select":
                other = self.special(type, 0)
                test = operation(self.choices.pick(["<", ">", ">="]), value, other)
                return operation("select", test, value, other)
        return value
