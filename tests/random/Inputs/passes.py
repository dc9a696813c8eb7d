"""passes.py FIRST COUNT: writes a C program of random passes over the same rows.

A case is a run of neighbouring constructs, a gang loop around several lane loops, or one around
recurrences. Its pointers may lead to one array. It must leave the same bytes as its twin without
directives, and depends only on its number.
"""
import random
import sys

POINTERS = "abcd"
# Where a pointer leads: an array, and an offset in it.
Place = tuple[int, int]

MAIN = """
#include <stdio.h>
#include <string.h>
enum { SIZE = 4300 };
typedef void Case(int rows, int n, unsigned *a, unsigned *b, unsigned *c, unsigned *d,
                  unsigned *sums);
static unsigned got[5][SIZE], want[5][SIZE];
static int agrees(Case *parallel, Case *serial, const int *at, int rows, int n) {
  for (int i = 0; i < 5 * SIZE; i++)
    got[i / SIZE][i % SIZE] = want[i / SIZE][i % SIZE] = i * 2654435761u >> 7;
  unsigned *g = got[0], *w = want[0];
  serial(rows, n, w + at[0], w + at[1], w + at[2], w + at[3], want[4]);
#pragma acc data copy(got)
  parallel(rows, n, g + at[0], g + at[1], g + at[2], g + at[3], got[4]);
  return !memcmp(got, want, sizeof got);
}
static int check(int number, Case *parallel, Case *serial, const int *at) {
  int ok = agrees(parallel, serial, at, 2, 1100) && agrees(parallel, serial, at, 11, 97) &&
           agrees(parallel, serial, at, 700, 3);
  if (!ok)
    printf("case %d differs\\n", number);
  return ok;
}
"""


class Case:
    def __init__(self, number: int) -> None:
        self.rng = random.Random(number)
        self.places: dict[str, Place] = {p: (i, 0) for i, p in enumerate(POINTERS)}
        if self.rng.random() < 0.4:
            self.places["d"] = (self.rng.randrange(3), self.rng.randrange(2))
        self.scalars = ["3u"]
        self.lines: list[str] = []
        self.results = ["1u"]

    def element(self, pointer: str, index: str) -> str:
        return f"{pointer}[r * (n + 3) + {index}]"

    def index(self) -> str:
        return self.rng.choice(["i"] * 6 + ["i + 1", "n - 1 - i", "0"])

    def term(self, target: str, index: str) -> str:
        """What a parallel loop may read beside its store to that element."""
        pointer = self.rng.choice(POINTERS)
        if self.places[pointer][0] != self.places[target][0]:
            return self.element(pointer, self.index())
        return self.element(pointer if self.places[pointer] == self.places[target] else target,
                            index)

    def parallel_body(self) -> tuple[str, str]:
        """An iteration, and the reduction clause that it needs."""
        target, index = self.rng.choice(POINTERS), self.rng.choice(["i"] * 7 + ["n - 1 - i"])
        value = (f"{self.term(target, index)} * {self.rng.choice(self.scalars)} + "
                 f"{self.term(target, index)}")
        guard = self.rng.choice([""] * 5 + ["if (x & 4) "])
        body = f"unsigned x = {value};"
        reduces = self.rng.random() < 0.4
        if not reduces or self.rng.random() < 0.5:
            body += f" {guard}{self.element(target, index)} = x;"
        if not reduces:
            return body, ""
        name = f"s{len(self.lines)}"
        self.lines.append(f"unsigned {name} = 1;")
        if self.rng.random() < 0.5:
            self.scalars.append(name)
        self.results.append(name)
        return f"{body} {name} += x + {self.term(target, index)};", f" reduction(+:{name})"

    def constructs(self) -> None:
        directive = self.rng.choice(["acc parallel loop collapse(2)",
                                     "omp target teams distribute parallel for collapse(2)"])
        for _ in range(self.rng.randint(2, 4)):
            body, clause = self.parallel_body()
            bound = self.rng.choice(["n"] * 9 + ["n - 1"])
            self.lines += [f"#pragma {directive}{clause}", "for (int r = 0; r < rows; r++)",
                           f"for (int i = 0; i < {bound}; i++) {{ {body} }}"]
        self.lines += ["#pragma acc serial", f"sums[0] = {' ^ '.join(self.results)};"]

    def lane_loop(self) -> None:
        body, clause = self.parallel_body()
        self.lines += [f"#pragma acc loop vector{clause}",
                       f"for (int i = 0; i < n; i++) {{ {body} }}"]
        if self.rng.random() < 0.2:
            first, second = (self.element(self.rng.choice(POINTERS), i) for i in "10")
            self.lines.append(f"{first} += {second};")

    def recurrence(self) -> None:
        name, target = f"s{len(self.lines)}", self.rng.choice(POINTERS)
        load = self.element(self.rng.choice(POINTERS), self.rng.choice(["i"] * 5 + ["i + 1"]))
        own, before = self.element(target, "i + 1"), self.element(target, "i")
        step = self.rng.choice([f"{name} = {name} * 3 + {load};", f"{name} ^= {name} / 8 + {load};",
                                f"if ({load} > {name}) {name} = {load} - i;"])
        body = self.rng.choice([f"{step} {own} = {name};", f"{own} = {name} + {load}; {step}", step,
                                f"{own} = {before} * 5 + {load};", f"{own} += {before}; {step}"])
        loop = self.rng.choice(["int i = 0; i < n; i++"] * 3 + ["int i = n - 1; i >= 0; i--"])
        self.lines += [f"unsigned {name} = r;", f"for ({loop}) {{ {body} }}"]
        self.results.append(name)

    def write(self, number: int) -> str:
        if number % 3 == 0:
            self.constructs()
        else:
            self.lines += ["#pragma acc parallel loop gang", "for (int r = 0; r < rows; r++) {"]
            add_loop = self.lane_loop if number % 3 == 1 else self.recurrence
            for _ in range(self.rng.randint(1, 2) + (number % 3 == 1)):
                add_loop()
            self.lines.append(f"sums[r] = {' ^ '.join(self.results)}; }}")
        parameters = ", ".join(f"unsigned *{p}" for p in [*POINTERS, "sums"])
        serial = [line for line in self.lines if not line.startswith("#")]
        return "".join(f"static void {name}{number}(int rows, int n, {parameters}) {{\n"
                       + "\n".join(lines) + "\n}\n"
                       for name, lines in (("parallel", self.lines), ("serial", serial)))


def main() -> None:
    first, count = int(sys.argv[1]), int(sys.argv[2])
    checks = []
    print(MAIN)
    for number in range(first, first + count):
        case = Case(number)
        print(case.write(number))
        at = ", ".join(f"{array} * SIZE + {offset}" for array, offset in case.places.values())
        checks.append(f"  good += check({number}, parallel{number}, serial{number}, "
                      f"(int[]){{{at}}});")
    print("int main(void) {\n  int good = 0;", *checks, sep="\n")
    print(f'  printf("%d of {count} cases agree\\n", good);\n  return good != {count};\n}}')


if __name__ == "__main__":
    main()
