"""Writes a C program of random sequential code under `kernels`, which checks itself.

Subscripts collide, scalars carry values and pointers overlap at random, so it is the compiler alone
that must tell which loops may run in parallel. `sequential.py N 1` is case N alone.
"""

import argparse
from random import Random

SCALARS = ["s", "t", "u"]
POINTERS = ["a", "b", "c"]


class Case:
    def __init__(self, number: int) -> None:
        self.number = number
        self.random = Random(number)
        self.indices: list[str] = []
        # Sections can be inferred only from subscripts and tests that follow the loop indices.
        self.infers = self.chance(0.2)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def index(self) -> str:
        return f"(int){self.pick(*self.indices)}" if self.indices else self.pick("0", "1", "n")

    def subscript(self) -> str:
        if self.chance(0.06) and not self.infers:
            return f"{self.pick(*SCALARS, self.element())} % 50"
        indices = [f"(int){index}" for index in self.indices]
        if self.chance(0.2):
            self.random.shuffle(indices)
        text = "0"
        for index in indices:
            if self.chance(0.9):
                scaled = self.pick(*[index] * 10, f"2 * {index}", f"-{index}")
                shift = self.pick(*[""] * 10, " + 1", " - 1", " + m")
                text = f"({text}) * {self.pick('n', 'n', 'n', 'm', '12')} + {scaled}{shift}"
        return text

    def element(self) -> str:
        if self.chance(0.12):
            return f"grid[{self.index()} + {self.pick('1', '1', '2')}][{self.index()} + 1]"
        return f"{self.pick(*POINTERS)}[{self.subscript()}]"

    def value(self) -> str:
        terms = []
        for _ in range(self.random.randint(1, 2)):
            scalar = self.pick(*SCALARS, f"work[{self.pick('0', '2', 's % 3')}]")
            terms.append(
                scalar if self.chance(0.2) else self.pick(self.element(), self.index(), "7")
            )
        return "(unsigned)" + self.pick(" + ", " * 3u + ", " ^ ").join(terms)

    def condition(self) -> str:
        bound = self.pick("0", "1", "n - 1", "m")
        test = f"{self.index()} {self.pick('<', '>', '==', '!=', '>=')} {bound}"
        if self.chance(0.4):
            test = f"({self.value()}) % 3 == 0"
        return f"{test} {self.pick('&&', '||')} {self.condition()}" if self.chance(0.2) else test

    def assignment(self) -> list[str]:
        scalar, element, value = self.pick(*SCALARS), self.element(), self.value()
        return self.random.choice(
            [[f"{element} {self.pick('=', '=', '+=')} {value};"]] * 8
            + [
                [f"{scalar} {self.pick('+=', '-=', '^=', '|=', '*=')} {value};"],
                [f"{scalar} += {self.pick('1', 'm', value)};"],
                [f"{scalar} = {self.pick(value, value, '5')};"],
                [f"{scalar} = {value};", f"{element} = {scalar} + 1;"],
                [f"if (({value}) > {scalar})", f"  {scalar} = {value};"],
                [f"f = f {self.pick('&&', '||')} ({value}) % 7;"],
                [
                    f"for (int w = 0; w < {self.pick('2', '3', '3')}; w++)",
                    f"  work[w] = w + ({value});",
                ],
            ]
        )

    def header(self, index: str) -> str:
        kind = self.pick("", "int ", "int ", "int ", "long ", "unsigned ", "size_t ", "short ")
        outer = [] if self.infers else [f"(int){name}" for name in self.indices]
        start = self.pick("0", "0", "0", "1", *outer[-1:])
        end = self.pick("n", "n", "m", "5", *outer[-1:])
        if kind in ("", "int ", "long ") and self.chance(0.15):
            return f"for ({kind}{index} = {end}; {index} >= {start}; {index}--) {{"
        if kind == "short " and self.infers:
            kind = "int "
        test = f"{index} {self.pick('<', '<', '<', '<=')} {end}"
        if self.chance(0.05) and not self.infers:
            test += f" && {index} < m"
        return f"for ({kind}{index} = {start}; {test}; {index} += {self.pick(*'111112')}) {{"

    def loop(self) -> list[str]:
        index = "ijk"[len(self.indices)]
        lines = [self.header(index)]
        self.indices.append(index)
        lines += self.block(self.random.choice([1, 1, 1, 2, 3]))
        if self.chance(0.05) and not self.infers:
            lines[1:1] = [f"if ({self.condition()})", f"  {self.pick('break', 'continue')};"]
        self.indices.pop()
        return lines + ["}"]

    def statement(self) -> list[str]:
        if self.chance([0.8, 0.45, 0.15, 0][len(self.indices)]):
            return self.loop()
        if self.chance(0.15):
            lines = [f"if ({self.condition()}) {{", *self.block(1)]
            return lines + (["} else {", *self.block(1), "}"] if self.chance(0.3) else ["}"])
        return self.assignment()

    def block(self, count: int) -> list[str]:
        return ["  " + line for _ in range(count) for line in self.statement()]

    def functions(self) -> str:
        body = self.block(self.random.randint(1, 3))
        live = [name for name in SCALARS + ["i", "j", "f", "work[1]"] if self.chance(0.4)]
        start = [
            "  unsigned s = 1, t = 2, u = 0, work[3] = {4, 5, 6};",
            "  int i = 0, j = 0, k = 0, f = n & 1;",
        ]
        end = ["  return " + " * 31u + ".join(live + ["0"]) + ";", "}"]
        signature = f"{self.number}(int n, int m, unsigned *a, unsigned *b, unsigned *c) {{"
        return "\n".join(
            [f"static unsigned parallel_{signature}", *start]
            + ["#pragma acc kernels", "  {", *body, "  }", *end]
            + [f"__attribute__((optnone)) static unsigned serial_{signature}"]
            + [*start, *body, *end]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the number of the first case")
    parser.add_argument("count", type=int, help="how many cases")
    arguments = parser.parse_args()
    cases = [Case(arguments.first + i) for i in range(arguments.count)]
    print('#include "sequential.h"\n')
    for case in cases:
        print(case.functions())
    print("static const Case cases[] = {")
    for case in cases:
        number = case.number
        print(f"  {{{number}, {int(case.infers)}, parallel_{number}, serial_{number}}},")
    print(f"}};\n\nint main(void) {{\n  return run_cases(cases, {len(cases)});\n}}")


if __name__ == "__main__":
    main()
