"""Writes kernels of the shapes that the optimisations look for, each in many spellings.

All read `a` and `b`, and write `c`, `d` and the scalar `total`. The loops run to n0, n1 and n2, and
no subscript reaches four times the product of the bounds that it uses.
"""

from itertools import product
from random import Random
from typing import Callable

from model import plus

Dimension = tuple[str, str, str]  # the index, its first value and its end


class Shape:
    def __init__(self, random: Random, element: str) -> None:
        self.random = random
        self.element = element
        self.construct = random.choice(["parallel", "parallel", "kernels"])
        self.index_type = random.choice(["int"] * 4 + ["long", "size_t", "unsigned"])
        self.is_guessed = self.construct == "kernels" and self.chance(0.6)  # no loop directives
        self.rank = 1  # how many bounds a subscript multiplies
        self.depth = 1  # how many bounds the work multiplies
        self.has_free_lanes = True
        writers: list[Callable[[], list[str]]] = [
            self.elementwise,
            self.stencil,
            self.stencil,
            self.product,
            self.transpose,
            self.all_pairs,
            self.line_sums,
            self.ragged_rows,
            self.histogram,
            self.sweep,
            self.search,
        ]
        self.lines = random.choice(writers)()

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def header(self, dimension: Dimension, may_descend: bool = True) -> str:
        i, first, end = dimension
        if may_descend and self.index_type in ("int", "long") and self.chance(0.08):
            return f"for ({self.index_type} {i} = {end} - 1; {i} >= {first}; {i}--)"
        return f"for ({self.index_type} {i} = {first}; {i} < {end}; {i}++)"

    def band(
        self, dimensions: list[Dimension], body: Callable[[], list[str]], clause: str = ""
    ) -> list[str]:
        """Independent loops in any order, under any directives."""
        dimensions, count = dimensions[:], len(dimensions)
        if self.chance(0.25):
            self.random.shuffle(dimensions)
        sizes = ", ".join(self.random.choice(["4", "8", "32", "*"]) for _ in range(count))
        styles = [[f"collapse({count})"]] * 3 + [[""] * count] * 2 + [[""], [f"tile({sizes})"]]
        styles += [[f"gang vector collapse({count})"], ["gang"]]
        if count > 1:
            styles += [["gang", "worker", "vector"] if count == 3 else ["gang", "vector"]]
            styles += [["gang", f"vector collapse({count - 1})"]]
        style = [] if self.is_guessed else self.random.choice(styles)
        self.has_free_lanes = not any("vector" in x or "tile" in x for x in style)
        mode = "independent" if self.construct == "kernels" else ""
        lines = []
        for position, dimension in enumerate(dimensions):
            if position < len(style):
                words = ["#pragma acc loop", style[position], mode, clause]
                lines.append(" ".join(filter(None, words)))
            lines.append(self.header(dimension))
        return lines + ["{"] + body() + ["}"]

    def inner(self, dimension: Dimension, clause: str) -> list[str]:
        """The head of a loop that reduces within one iteration of the band."""
        choices = ["", "", "seq", clause] + [f"vector {clause}"] * self.has_free_lanes
        choice = "" if self.is_guessed else self.random.choice(choices)
        return [f"#pragma acc loop {choice}"] * bool(choice) + [self.header(dimension)]

    def grid(self, rank: int, margin: int = 0) -> list[Dimension]:
        self.rank = self.depth = rank
        return [(i, str(margin), plus(f"n{k}", margin)) for k, i in enumerate("ijk"[:rank])]

    def cell(self, shifts: tuple[int, ...], margin: int = 0) -> str:
        text = ""
        for k, shift in enumerate(shifts):
            index = "ijk"[k] if not shift else f"{'ijk'[k]} {'+-'[shift < 0]} {abs(shift)}"
            width = f"(n{k} + {2 * margin})" if margin else f"n{k}"
            text = f"({text}) * {width} + {index}" if text else index
        return text

    def elementwise(self) -> list[str]:
        rank = self.random.choice([1, 1, 2, 3])
        at = self.cell((0,) * rank)
        statements = [
            f"c[{at}] = a[{at}] + scale * b[{at}];",
            f"c[{at}] += a[{at} + 1];",
            f"c[2 * ({at})] = a[3 * ({at})];",
            f"c[{at}] = a[length - 5 - ({at})];",
            f"c[{at}] = a[(int)b[{at}]];",
            f"if (a[{at}] > 30) c[{at}] = b[{at}]; else d[{at}] = c[{at}];",
            f"c[{at}] = a[{at}]; d[{at}] = c[{at}] + d[{at}]; c[{at}] += 1;",
            f"c[{at}] = i > 0 ? a[{at} - 1] : b[0];",
        ]
        body = [self.random.choice(statements)]
        reduces = self.chance(0.4)
        body += [f"total += (int)(a[{at}] * b[{at}]);"] * reduces
        return self.band(self.grid(rank), lambda: body, "reduction(+:total)" * reduces)

    def neighbours(self, rank: int, margin: int, source: str) -> list[str]:
        """Statements that leave a weighted sum around the cell in `sum`."""
        if self.chance(0.25):
            at = self.cell((0,) * rank, margin)
            for index in "ijk"[:rank]:
                at = at.replace(index, f"{index} + d{index}")
            loops = [f"for (int d{i} = -{margin}; d{i} <= {margin}; d{i}++)" for i in "ijk"[:rank]]
            return ["int sum = 0;"] + loops + [f"sum += (di + 3) * {source}[{at}];"]
        points = list(product(range(-margin, margin + 1), repeat=rank))
        chosen = self.random.sample(points, min(len(points), self.random.randint(2, 9)))
        terms = [f"{self.random.randint(1, 3)} * {source}[{self.cell(x, margin)}]" for x in chosen]
        return [f"int sum = {' + '.join(terms)};"]

    def stencil(self) -> list[str]:
        rank, margin = self.random.choice([1, 2, 2, 3]), self.random.choice([1, 1, 2])
        at = self.cell((0,) * rank, margin)
        store = f"c[{at}] = sum & 63;"
        if self.chance(0.2):
            store = f"if (b[{at}] > 20) {store}"
        reduces = self.chance(0.3)
        body = self.neighbours(rank, margin, "a") + [store]
        body += ["total = sum > total ? sum : total;"] * reduces
        lines = self.band(self.grid(rank, margin), lambda: body, "reduction(max:total)" * reduces)
        if self.construct == "kernels" and self.chance(0.4):
            body = self.neighbours(rank, margin, "c") + [f"d[{at}] = (sum + (int)d[{at}]) & 63;"]
            lines += self.band(self.grid(rank, margin), lambda: body)
            lines = ["for (int turn = 0; turn < 2; turn++)", "{"] + lines + ["}"]
        return lines

    def product(self) -> list[str]:
        dimensions = self.grid(2)
        self.depth = 3
        left = self.random.choice(["a[i * n2 + k]"] * 3 + ["a[k * n0 + i]"])
        right = self.random.choice(["b[k * n1 + j]"] * 3 + ["b[j * n2 + k]", "a[j * n2 + k]"])
        triangles = [("i", "n2"), ("0", "(j < n2 ? j : n2)")]
        first, end = self.random.choice([("0", "n2")] * 4 + triangles)

        def body() -> list[str]:
            if self.chance(0.25):
                return [self.header(("k", first, end)), f"c[i * n1 + j] += {left} * {right};"]
            lines = [f"{self.element} sum = {self.random.choice(['0', 'c[i * n1 + j]'])};"]
            lines += self.inner(("k", first, end), "reduction(+:sum)")
            return lines + [f"sum += {left} * {right};", "c[i * n1 + j] = sum;"]

        return self.band(dimensions, body)

    def transpose(self) -> list[str]:
        rank = self.random.choice([2, 2, 3])
        crossed = "j * n0 + i" if rank == 2 else "(k * n1 + j) * n0 + i"
        to, origin = self.random.sample([crossed, self.cell((0,) * rank)], 2)
        extra = self.random.choice(["", "", f" + b[{to}]", f" + c[{to}]"])
        guard = "if (i != j) " * self.chance(0.2)
        return self.band(self.grid(rank), lambda: [f"{guard}c[{to}] = a[{origin}]{extra};"])

    def all_pairs(self) -> list[str]:
        dimensions = self.grid(1)
        self.depth = 2
        stride, first = self.random.choice([1, 1, 2, 3, 4]), self.random.choice("001i")
        test = self.random.choice(["", "", "if (j == i) continue;"])

        def body() -> list[str]:
            lines = [f"{self.element} x = 0, y = 0, own = a[{stride} * i];"]
            lines += self.inner(("j", first, "n1"), "reduction(+:x, y)") + ["{", test]
            lines += [f"x += (a[{stride} * j] - own) * b[j];", f"y += a[{stride} * j + 1];", "}"]
            return lines + ["c[i] = x;", "d[i] += y;"]

        return self.band(dimensions, body)

    def line_sums(self) -> list[str]:
        dimensions = self.grid(1)
        self.rank = self.depth = 2
        at = self.random.choice(["i * n1 + j", "j * n0 + i"])
        reduces = self.chance(0.3)

        def body() -> list[str]:
            lines = [f"{self.element} sum = 0;"] + self.inner(("j", "0", "n1"), "reduction(+:sum)")
            lines += [f"sum += a[{at}] * b[j];", "c[i] = sum;"]
            return lines + ["total += (int)sum;"] * reduces

        return self.band(dimensions, body, "reduction(+:total)" * reduces)

    def ragged_rows(self) -> list[str]:
        dimensions = self.grid(1)
        self.depth = 2

        def body() -> list[str]:
            lines = [f"{self.element} sum = 0;", "int start = i + (int)a[i], end = i + (int)b[i];"]
            lines += self.inner(("j", "start", "end"), "reduction(+:sum)")
            return lines + ["sum += a[j] * b[(int)a[j + 1]];", "c[i] = sum;"]

        return self.band(dimensions, body)

    def histogram(self) -> list[str]:
        rank = self.random.choice([1, 1, 2])
        at = self.cell((0,) * rank)
        bins = [f"(int)a[{at}]", f"(int)a[{at}] % 3"]
        bins.append(f"(int)(a[{at}] * b[{at}]) * 7 % (length - 4)")
        body = []
        for table in self.random.choice(["c", "c", "cc", "cd"]):
            change = self.random.choice(["++", "--", f" += b[{at}]"])
            body += ["#pragma acc atomic update", f"{table}[{self.random.choice(bins)}]{change};"]
        return self.band(self.grid(rank), lambda: body)

    def sweep(self) -> list[str]:
        """A recurrence along each row or column, and perhaps back."""
        dimensions = self.grid(1)
        self.rank = self.depth = 2
        at, step = self.random.choice([("i * n1 + j", "1"), ("j * n0 + i", "n0")])
        distance = self.random.choice([1, 1, 2, 5])
        body = [self.header(("j", str(distance), "n1"), may_descend=False)]
        body.append(f"c[{at}] = ((int)c[{at} - {distance} * {step}] + (int)a[{at}]) & 63;")
        if self.chance(0.5):
            body.append("for (int j = n1 - 2; j >= 0; j--)")
            body.append(f"d[{at}] = ((int)d[{at} + {step}] * 3 + (int)c[{at}]) & 63;")
        return self.band(dimensions, lambda: body)

    def search(self) -> list[str]:
        dimensions = self.grid(1)
        self.depth = 2
        loops = [
            ["for (j = 0; j < n1; j++)", "if (b[j] == a[i]) break;"],
            ["while (j < n1 && b[j] != a[i])", "j++;"],
            ["do", "j += 1 + (int)b[j] % 3;", "while (j < n1 && b[j] > a[i] - 50);"],
        ]
        body = ["int j = 0;"] + self.random.choice(loops) + ["c[i] = j & 63;", "total += j;"]
        return self.band(dimensions, lambda: body, "reduction(+:total)")
