"""The ways to name some rows of a variable in a clause."""

from collections.abc import Callable

from .choices import Choices
from .model import (
    Expression,
    Form,
    Language,
    Place,
    Section,
    Variable,
    access,
    constant,
    plus,
)


def from_size(size: Variable, value: int) -> Expression:
    return plus(access(size), value - size.storage.value)


class Sections:
    def __init__(
        self,
        choices: Choices,
        language: Language,
        is_acc: bool,
        readable_sizes: Callable[[], list[Variable]],
    ) -> None:
        self.choices = choices
        self.is_fortran = language == Language.FORTRAN
        self.is_acc = is_acc
        self.readable_sizes = readable_sizes

    def has_extent(self, variable: Variable) -> bool:
        """Whether its bare name stands for all of it."""
        if variable.place == Place.PARAMETER and variable.rows:
            return self.is_fortran and variable.form != Form.POINTER
        return self.is_fortran or not variable.is_on_heap

    def of(self, variable: Variable, rows: range) -> Section:
        variable.storage.is_used = True
        if not variable.rows:
            return Section(variable)
        if rows == variable.extent and self.choices.chance(0.6):
            if self.has_extent(variable):
                return Section(variable)
            is_sized = self.is_acc and variable.form == Form.FIXED
            if is_sized and self.choices.wants("array-parameter"):
                return Section(variable)
        sizes = self.readable_sizes()
        length: Expression = constant(len(rows))
        if sizes and self.choices.chance(0.4):
            size = self.choices.pick(sizes)
            length = from_size(size, len(rows)) if self.choices.allows("variable-size") else length
        return Section(variable, rows.start - variable.offset, length)

    def of_present(self, variable: Variable, rows: range) -> Section:
        """For all the rows of one mapping."""
        is_pointer = not self.is_fortran and not self.has_extent(variable) and not variable.owner
        if self.is_acc and is_pointer and rows.start == variable.offset:
            if self.choices.wants("bare-pointer", 0.25):
                return Section(variable)
        return self.of(variable, rows)
