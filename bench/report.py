"""Turns the benchmark's measurements into Markdown tables and an SVG chart."""

import html
import math
import statistics
from typing import NamedTuple, Optional, Union

# Milliseconds, or what went wrong, or None where nothing was measured.
Result = Union[float, str, None]


class Kernel(NamedTuple):
    name: str
    cuda: str
    reference: str
    in_mean: bool
    on_cpu: bool


Rows = list[tuple[Kernel, dict[str, Result]]]

CHART_WIDTH, LABEL_WIDTH, BAR_HEIGHT, ROW_HEIGHT, CHART_TOP = 720, 130, 10, 28, 56
CHART_COLOURS = {"Gangway": "#1a73b7", "GCC": "#b5b5b5"}
LOWEST_RATIO, HIGHEST_RATIO = 0.5, 64


def fastest(results: list[Result]) -> Result:
    times = [result for result in results if isinstance(result, float)]
    if times:
        return min(times)
    return results[0] if results else None


def ratio(result: Result, reference: Result) -> Optional[float]:
    if isinstance(result, float) and isinstance(reference, float) and reference > 0:
        return result / reference
    return None


def cell(result: Result, reference: Result = None) -> str:
    if not isinstance(result, float):
        return result or ""
    time = f"{result:.3g}" if result < 1000 else f"{result:.0f}"
    times = ratio(result, reference)
    return time if times is None else f"{time} ({times:.2f})"


def table(title: str, caption: str, lines: list[list[str]]) -> str:
    """Leaves out the columns that are empty below their heading."""
    kept = [i for i in range(len(lines[0])) if any(line[i] for line in lines[1:])]
    text = ["| " + " | ".join(line[i] for i in kept) + " |" for line in lines]
    text.insert(1, "|---" * len(kept) + "|")
    return f"### {title}\n\n{caption}\n\n" + "\n".join(text) + "\n"


def mean_cell(rows: Rows, column: str) -> str:
    ratios = [ratio(row.get(column), row["CUDA"]) for kernel, row in rows if kernel.in_mean]
    known = [value for value in ratios if value is not None]
    if not known:
        return ""
    part = "" if len(known) == len(ratios) else f", of {len(known)}"
    return f"({statistics.geometric_mean(known):.2f}{part})"


def gpu_table(title: str, rows: Rows) -> str:
    columns = ["Gangway", "Gangway OpenMP", "Gangway Fortran", "GCC"]
    lines = [["Kernel", "CUDA", *columns]]
    for kernel, row in rows:
        cells = [cell(row.get(column), row["CUDA"]) for column in columns]
        lines.append([kernel.name, cell(row["CUDA"]), *cells])
    count = sum(kernel.in_mean for kernel, _ in rows)
    lines.append([f"geometric mean of {count}", "", *(mean_cell(rows, c) for c in columns)])
    return table(title, "Median ms (µs for a launch), and in brackets the ratio to CUDA.", lines)


def cpu_table(title: str, rows: Rows) -> str:
    lines = [["Kernel", "GCC", "Clang", "Gangway"]]
    for kernel, row in rows:
        peer = fastest([row["GCC"], row["Clang"]])
        cells = [cell(row["GCC"]), cell(row["Clang"]), cell(row["Gangway"], peer)]
        lines.append([kernel.name, *cells])
    return table(title, "Median ms, and in brackets the ratio to the faster peer.", lines)


def chart_x(value: float) -> float:
    value = min(max(value, LOWEST_RATIO), HIGHEST_RATIO)
    share = math.log(value / LOWEST_RATIO) / math.log(HIGHEST_RATIO / LOWEST_RATIO)
    return LABEL_WIDTH + share * (CHART_WIDTH - LABEL_WIDTH - 70)


def label(x: float, y: float, text: str, anchor: str = "start", size: int = 12) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-size="{size}"'
    return f"<text {place}>{html.escape(text)}</text>"


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def bars(y: int, row: dict[str, Result]) -> list[str]:
    shapes = []
    for column, colour in CHART_COLOURS.items():
        value = ratio(row.get(column), row["CUDA"])
        end = chart_x(value) if value else LABEL_WIDTH
        text = f"{value:.2f}" if value else cell(row.get(column))
        shapes.append(box(LABEL_WIDTH, y, end - LABEL_WIDTH, BAR_HEIGHT, colour))
        shapes.append(label(end + 4, y + BAR_HEIGHT - 1, text, size=10))
        y += BAR_HEIGHT + 1
    return shapes


def chart(title: str, all_rows: Rows) -> str:
    """One pair of bars for each kernel, on a logarithmic scale."""
    rows = [(kernel, row) for kernel, row in all_rows if kernel.in_mean]
    bottom = CHART_TOP + ROW_HEIGHT * len(rows)
    shapes = [
        box(0, 0, CHART_WIDTH, bottom + 24, "white"),
        label(10, 20, f"Time over hand-tuned CUDA, lower is better ({title})", size=14),
    ]
    measured = [column for column in CHART_COLOURS if any(row.get(column) for _, row in all_rows)]
    for index, column in enumerate(measured):
        x, colour = LABEL_WIDTH + 160 * index, CHART_COLOURS[column]
        shapes += [box(x, 32, 10, 10, colour), label(x + 14, 41, f"{column} OpenACC")]
    for tick in (2**power for power in range(7)):
        colour = "#444" if tick == 1 else "#e4e4e4"
        shapes.append(box(chart_x(tick), CHART_TOP - 4, 1, bottom - CHART_TOP + 4, colour))
        shapes.append(label(chart_x(tick), bottom + 14, f"{tick}×", "middle"))
    for index, (kernel, row) in enumerate(rows):
        y = CHART_TOP + ROW_HEIGHT * index
        shapes += [label(LABEL_WIDTH - 8, y + 14, kernel.name, "end"), *bars(y, row)]
    size = f'width="{CHART_WIDTH}" height="{bottom + 24}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">'
    return "\n".join([opening, *shapes, "</svg>\n"])
