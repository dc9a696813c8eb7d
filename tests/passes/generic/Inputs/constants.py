"""Writes one function for each arith op on seeded constants, with the edge cases among them."""

import random

INTEGER = (
    "addi subi muli andi ori xori maxsi maxui minsi minui shli shrsi shrui divsi divui remsi remui "
    "ceildivui floordivsi"
).split()
FLOAT = "addf subf mulf divf maximumf minimumf".split()
generator = random.Random(3)
count = 0


def function(op: str, a: object, b: object, type: str, result: str) -> None:
    global count
    count += 1
    print(f"func.func @f{count}() -> {result} {{")
    print(f"  %a = arith.constant {a} : {type}\n  %b = arith.constant {b} : {type}")
    print(f"  %r = arith.{op} %a, %b : {type}\n  return %r : {result}\n}}")


def integer(width: int) -> int:
    half = 1 << width - 1
    return generator.choice([1, 2, half - 1, 1 - half, generator.randrange(1 - half, half) or 1])


for _ in range(20):
    width = generator.choice([8, 32, 64])
    for op in INTEGER:
        b = generator.randrange(width) if op.startswith("sh") else integer(width)
        function(op, integer(width), b, f"i{width}", f"i{width}")
    for test in "eq ne slt sle sgt sge ult ule ugt uge".split():
        function(f"cmpi {test},", integer(width), integer(width), f"i{width}", "i1")
    real = generator.choice(["f32", "f64"])
    x, y = (generator.choice([0.5, -3.25, generator.uniform(-9, 9)]) for _ in range(2))
    for op in FLOAT:
        function(op, x, y, real, real)
    for test in "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split():
        function(f"cmpf {test},", x, y, real, "i1")
