"""Writes a C program of random compute constructs that checks itself against serial code.

A case depends only on its number, so `generate.py N 1` is case N alone.
"""

import argparse
from math import prod
from random import Random

from model import BINS, ELEMENT_TYPES, MAX_DEPTH, Array, Reduction, Sizes, random_reduction
from nests import Nests, Place
from shapes import Shape

TRIP_COUNTS = [0, 1, 2, 3, 3, 5, 5, 7, 9, 17, 31, 32, 33, 64, 67, 130, 259, 1025]
MOST_ELEMENTS = 60_000
MOST_ITERATIONS = 6_000
MOST_SHAPE_ITERATIONS = 60_000
RUNS = 3


class NestCase:
    """Loops nested at random, with random statements in and between them."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.random = random = Random(number)
        self.construct = random.choice(["parallel"] * 6 + ["kernels"] * 5 + ["serial"])
        # Then `a` may point into an output, and the compiler alone must find what is parallel.
        self.may_alias = self.construct == "kernels" and random.random() < 0.35
        self.nests = Nests(random, self.construct, not self.may_alias)
        self.inputs = self.nests.inputs
        self.has_gangs = self.construct == "parallel" and random.random() < 0.85
        self.reductions = [self.reduction(i) for i in range(random.choice([0, 0, 1, 1, 2]))]
        self.region = self.write_region()

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def reduction(self, index: int) -> Reduction:
        reduction = random_reduction(self.random, f"total{index}", 0)
        reduction.is_array = self.chance(0.25)
        if reduction.is_array and self.chance(0.5):
            reduction.section = f"[0:{BINS}]"
        return reduction

    def write_region(self) -> list[str]:
        nests = self.nests
        place = Place(reductions=self.reductions, is_redundant=self.has_gangs)
        if self.construct == "parallel" and not self.has_gangs:
            place.levels = ["worker", "vector"]
        lines = nests.temporary(place, may_hoist=False) if self.chance(0.1) else []
        lines += nests.nest(place)
        while self.construct != "parallel" and self.chance(0.3):
            if nests.outputs and self.chance(0.7):
                nests.inputs = [nests.inputs[0], self.random.choice(nests.outputs)]
            lines += nests.nest(place)
        return lines

    @property
    def arrays(self) -> list[Array]:
        return [Array("results", "l"), self.nests.counters] + self.inputs + self.nests.outputs

    def sizes(self) -> Sizes:
        sizes = [self.random.choice(TRIP_COUNTS) for _ in range(MAX_DEPTH)]
        while max(sizes) > 1 and (
            self.nests.most_elements(sizes) > MOST_ELEMENTS
            or self.nests.most_iterations(sizes) > MOST_ITERATIONS
        ):
            sizes[self.random.randrange(MAX_DEPTH)] //= 3
            sizes = [max(size, 1) for size in sizes]
        return sizes

    def run(self) -> str:
        sizes = self.sizes()
        length = max(self.nests.most_elements(sizes), 4 * BINS) + 4
        offset = self.random.choice([-1, 0, 1, 2, 3])
        return "{" + ", ".join(map(str, [length, *sizes, offset, int(self.chance(0.7))])) + "}"

    def prologue(self) -> list[str]:
        restrict = "restrict " if not self.may_alias and self.chance(0.4) else ""
        counts = ", ".join(f"n{depth} = p[{depth + 1}]" for depth in range(MAX_DEPTH))
        lines = [f"int length = p[0], {counts}, one = length > 0;"]
        lines.append(f"{self.random.choice(['int', 'double'])} scale = length % 13;")
        for index, array in enumerate(self.arrays):
            lines.append(f"{array.type} *{restrict}{array.name} = arrays[{index}];")
        if self.may_alias and self.nests.outputs:
            lines.append(f"if (p[5] >= 0) a = {self.nests.outputs[0].name} + p[5];")
        for reduction in self.reductions:
            first = reduction.first_value(self.random)
            values = f"[{BINS}] = {{{', '.join([first] * BINS)}}}"
            initializer = values if reduction.is_array else f" = {first}"
            lines.append(f"{reduction.type} {reduction.name}{initializer};")
        return lines + self.nests.declarations

    def epilogue(self) -> list[str]:
        lines = []
        for index, reduction in enumerate(self.reductions):
            if reduction.is_array:
                lines.append(f"for (int i = 0; i < {BINS}; i++)")
                lines.append(f"results[{index * BINS} + i] = (long long){reduction.name}[i];")
            else:
                lines.append(f"results[{index * BINS}] = (long long){reduction.name};")
        return lines

    def construct_clauses(self) -> list[str]:
        clauses = []
        if self.construct == "parallel" and not self.has_gangs:
            clauses.append("num_gangs(1)")
        elif self.construct != "serial" and self.chance(0.3):
            clauses.append(f"num_gangs({self.random.choice(['1', '2', '7', '40', 'n0 + 1'])})")
        if self.construct != "serial" and self.chance(0.2):
            clauses.append(f"num_workers({self.random.choice(['1', '2', '3', '8', 'one * 4'])})")
        if self.construct != "serial" and self.chance(0.3):
            lengths = ["1", "8", "32", "48", "64", "128", "one * 32"]
            clauses.append(f"vector_length({self.random.choice(lengths)})")
        if self.construct != "kernels" and self.chance(0.15):
            clauses.append("firstprivate(scale)")
        if self.reductions and (not self.has_gangs or self.chance(0.3)):
            clauses.append(f"copy({', '.join(x.name for x in self.reductions)})")
        return clauses

    def directives(self) -> list[str]:
        """The construct, with one of several ways to move its data."""
        outputs = [self.nests.counters] + self.nests.outputs
        written = ", ".join(f"{output.name}[0:length]" for output in outputs)
        read = "a[0:length - 4], b[0:length]"
        clauses, before, after = self.construct_clauses(), [], []
        style = self.random.choice(["data", "enter"] if self.may_alias else ["own"] * 2 + ["data"])
        if style == "own":
            clauses += [f"copy({written})", f"copyin({read})"]
            if self.chance(0.1):
                clauses.append("if(p[6])")
        elif style == "data":
            before = [f"#pragma acc data copy({written})", f"#pragma acc data copyin({read})", "{"]
            after = ["}"]
        else:
            before = [f"#pragma acc enter data copyin({x})" for x in (written, read)]
            after = [f"#pragma acc exit data delete({read})"]
            after.append(f"#pragma acc exit data copyout({written})")
        if style != "own" and self.chance(0.4):
            clauses.append(f"present({written})")
        if self.chance(0.15):
            clauses.append("async(1)")
            after.insert(0, "#pragma acc wait(1)")
        region, pragma = self.region, f"#pragma acc {self.construct}"
        if self.is_one_nest() and self.chance(0.6):
            combined = region[0].replace("#pragma acc", pragma)
            return before + [" ".join([combined] + clauses)] + region[1:] + after
        return before + [" ".join([pragma] + clauses), "{"] + region + ["}"] + after

    def is_one_nest(self) -> bool:
        depth = nests = 0
        for line in self.region:
            depth += line.count("{") - line.count("}")
            nests += depth == 0 and line == "}"
        return nests == 1 and self.region[0].startswith("#pragma")

    def body(self) -> list[str]:
        return self.prologue() + self.directives() + self.epilogue()

    def types(self) -> str:
        return "".join(array.letter for array in self.arrays)


class ShapeCase:
    """A kernel of a common shape, on arrays that may be misaligned."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.random = Random(number)
        self.letter = self.random.choice("ffddilsb")
        self.shape = Shape(self.random, ELEMENT_TYPES[self.letter])

    def types(self) -> str:
        return "l" + self.letter * 4

    def run(self) -> str:
        shape = self.shape
        choices = TRIP_COUNTS + [4, 8, 16, 128, 256] + [4096, 20011] * (shape.depth == 1)
        sizes = [self.random.choice(choices) for _ in range(shape.depth)]
        while prod(size + 4 for size in sizes) > MOST_SHAPE_ITERATIONS:
            sizes[self.random.randrange(shape.depth)] //= 2
        length = 4 * prod(size + 4 for size in sorted(sizes)[-shape.rank:]) + 140
        sizes += [1] * (MAX_DEPTH - shape.depth)
        offset = self.random.choice([0, 0, 1, 2, 3])
        return "{" + ", ".join(map(str, [length, *sizes, offset])) + "}"

    def body(self) -> list[str]:
        random, element = self.random, self.shape.element
        pointer = random.choice(["*", "*restrict "])
        lines = [
            "int length = p[0], n0 = p[1], n1 = p[2], n2 = p[3], scale = 3;",
            f"{random.choice(['double', 'long long'])} total = 1;",
        ]
        for index, name in enumerate("abcd"):
            offset = random.choice(["", " + p[5]"])
            lines.append(f"{element} {pointer}{name} = ({element} *)arrays[{index + 1}]{offset};")
        first = "0:length - 4"
        data = f"copyin(a[{first}], b[{first}]) copy(c[{first}], d[{first}])"
        sizes = ["num_gangs(5)", "vector_length(64)", "num_workers(2) vector_length(32)"]
        clauses = random.choice([""] * 9 + sizes)
        if random.random() < 0.5:
            lines.append(f"#pragma acc data {data}")
            data = ""
        lines.append(" ".join(f"#pragma acc {self.shape.construct} {data} {clauses}".split()))
        return lines + ["{"] + self.shape.lines + ["}", "*(long long *)arrays[0] = total;"]


Case = NestCase | ShapeCase


def functions(case: Case) -> str:
    body = case.body()
    serial = [line for line in body if not line.startswith("#pragma")]
    signature = f"{case.number}(const int *p, void **arrays) {{"
    return indent(
        [f"static void parallel_{signature}", *body, "}", ""]
        + [f"__attribute__((optnone)) static void serial_{signature}", *serial, "}", ""]
    )


def row(case: Case) -> str:
    runs = ", ".join(case.run() for _ in range(RUNS))
    number = case.number
    return f'  {{{number}, parallel_{number}, serial_{number}, "{case.types()}", {{{runs}}}}},'


def indent(lines: list[str]) -> str:
    depth, indented = 0, []
    for line in lines:
        depth -= line == "}"
        indented.append("  " * depth + line if line else "")
        depth += line.endswith("{")
    return "\n".join(indented)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the number of the first case")
    parser.add_argument("count", type=int, help="how many cases")
    arguments = parser.parse_args()
    numbers = range(arguments.first, arguments.first + arguments.count)
    cases: list[Case] = [ShapeCase(n) if n % 2 else NestCase(n) for n in numbers]
    print('#include "harness.h"\n')
    for case in cases:
        print(functions(case))
    print("static const Case cases[] = {")
    for case in cases:
        print(row(case))
    print("};\n\nint main(int argc, char **argv) {")
    print(f"  return run_cases(cases, {len(cases)}, argc, argv);\n}}")


if __name__ == "__main__":
    main()
