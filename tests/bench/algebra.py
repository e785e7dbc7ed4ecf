"""The algebra through the public API, laws checked, against pycute and tensor-layouts.

The inputs are the recorded rows that both sides accept, or else seeded random layouts.
"""

from __future__ import annotations

import ast
import importlib
import os
import random
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from harness import TVCHECK, Row, cpu_seconds, driver, measure

LAYOUT = r"(?:-?\d+|\([-\d,()]+\)):(?:-?\d+|\([-\d,()]+?\))"
TARGETS = (
    ("composition", "pycute", 50),
    ("right_inverse", "pycute", 50),
    ("logical_divide", "pycute", 50),
    ("raked_product", "tensor_layouts", 200),
)

Arguments = tuple[str, ...]


def permuted(sizes: Sequence[int], order: Sequence[int]) -> str:
    """The bijective layout that takes these modes in this order."""
    strides, stride = [0] * len(sizes), 1
    for mode in order:
        strides[mode], stride = stride, stride * sizes[mode]
    return f"({','.join(map(str, sizes))}):({','.join(map(str, strides))})"


def random_inputs(name: str) -> list[Arguments]:
    rng = random.Random(name)

    def layout() -> str:
        sizes = rng.choices((2, 4, 8), k=rng.randint(2, 3))
        return permuted(sizes, rng.sample(range(len(sizes)), len(sizes)))

    return [(layout(),) if name == "right_inverse" else (layout(), layout()) for _ in range(200)]


def split(arguments: str) -> Arguments:
    """Splits at the commas that are outside all brackets."""
    parts, depth = [""], 0
    for c in arguments:
        depth += (c in "(<") - (c in ")>")
        if c == "," and not depth:
            parts.append("")
        else:
            parts[-1] += c
    return tuple(parts)


def inputs(name: str) -> list[Arguments]:
    folder = os.environ.get("TVCHECK_ORACLE_DIR")
    if not folder:
        return random_inputs(name)
    rows = re.findall(rf"^{name}\((.*)\)\tok\t", Path(folder, "algebra.tsv").read_text(), re.M)
    return [row for row in map(split, rows) if all(re.fullmatch(LAYOUT, a) for a in row)]


def ours(name: str, rows: Sequence[Arguments]) -> tuple[float, int]:
    """Nanoseconds for a call, and the heap allocations of all the calls."""
    lines = "".join("\t".join((name, *row)) + "\n" for row in rows)
    done = subprocess.run(
        [driver("algebra")], input=lines, stdout=subprocess.PIPE, text=True, check=True
    )
    nanoseconds, allocations = done.stdout.split()
    return float(nanoseconds), int(allocations)


def theirs(peer: str, name: str, rows: Sequence[Arguments]) -> tuple[float, list[Arguments]]:
    """Nanoseconds for a call, and the rows that the peer accepts."""
    module = importlib.import_module(peer)
    function = getattr(module, name)
    calls: list[list[Any]] = []
    accepted = []
    for row in rows:
        halves = (text.replace(")", ",)").split(":") for text in row)
        try:
            layouts = [module.Layout(*map(ast.literal_eval, pair)) for pair in halves]
            function(*layouts)
        except (AssertionError, TypeError, ValueError):
            continue
        calls.append(layouts)
        accepted.append(row)
    return cpu_seconds(lambda: [function(*c) for c in calls], 15) * 1e9 / len(calls), accepted


def against_peers() -> Iterator[Row]:
    allocations = 0
    for name, peer, ratio in TARGETS:
        slow, rows = theirs(peer, name, inputs(name))
        fast, made = ours(name, rows)
        allocations += made
        detail = f"{fast:.0f} ns against {slow:,.0f} ns, {len(rows)} inputs"
        yield Row(f"{name}, against {peer}", slow / fast, "times", at_least=ratio, detail=detail)
    yield Row("heap allocations in those calls", allocations, "", at_most=0)

    row = (permuted((16, 8, 32, 4), (2, 0, 3, 1)),)
    slow, fast = (
        theirs("tensor_layouts.analysis", "is_bijective", [row])[0],
        ours("is_bijective", [row])[0],
    )
    detail = f"{fast:.0f} ns against {slow:,.0f} ns"
    yield Row(
        "is_bijective of 2^14, against tensor_layouts",
        slow / fast,
        "times",
        at_least=1000,
        detail=detail,
    )


def at_scale() -> Iterator[Row]:
    sizes, order = (2**13, 2**12) * 4, (5, 2, 7, 0, 3, 6, 1, 4)
    whole, other = permuted(sizes, order), permuted(sizes, order[::-1])
    overlapping = whole.replace(f",{2**12},", f",{2**12 + 1},", 1)
    cases = (
        ("is_bijective", "yes", (whole,)),
        ("is_bijective", "no", (overlapping,)),
        ("composition", "sound", (whole, other)),
        ("composition", "unsound", (whole, f"({2**50},{2**50}):(1,1)")),
    )
    for name, verdict, row in cases:
        yield Row(
            f"{name} at rank 8 and 2^100: {verdict}", ours(name, [row])[0] / 1e3, "us", at_most=1000
        )


def eval_megabytes(lines: int) -> float:
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(f"composition((4,{n + 2}):({n + 2},1),(2,2):(1,2))\n" for n in range(lines))
        file.flush()
        used = measure(["sh", "-c", 'exec "$0" eval <"$1" >/dev/null', TVCHECK, file.name])
    if used.code:
        raise RuntimeError(used.output[:1000])
    return used.megabytes


def run() -> Iterator[Row]:
    yield from against_peers()
    yield from at_scale()
    few, many = eval_megabytes(1000), eval_megabytes(1_000_000)
    detail = f"{few:.1f} MB, then {many:.1f} MB"
    yield Row(
        "memory growth from 1,000 to 1,000,000 eval lines",
        many - few,
        "MB",
        at_most=1,
        detail=detail,
    )
