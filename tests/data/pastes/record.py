"""Fills in dsl.tsv with what the CuTe DSL prints for each expression, and with its MLIR type.

It needs `pip install nvidia-cutlass-dsl`, and no GPU. A row `name = expression` defines a name;
`n` and `m` are run-time integers.
"""

import os
import pathlib
import re

os.environ.setdefault("CUTE_DSL_ARCH", "sm_90a")

import cutlass
from cutlass import cute
from cutlass.cute.nvgpu import cpasync, warp, warpgroup

TABLE = pathlib.Path(__file__).with_name("dsl.tsv")


def row_of(line, names):
    if re.match(r"[\w, ]+ = ", line):
        exec(line, names)
        return [line, "", ""]
    value = eval(line, names)
    printed = cute.pretty_str(value) if isinstance(value, tuple) else str(value)
    mlir = str(getattr(value, "type", ""))
    return [line, printed.replace("\n", "\\n"), mlir if mlir.startswith("!") else ""]


def record(n, m):
    names = {"cutlass": cutlass, "cute": cute, "n": n, "m": m}
    names.update(cpasync=cpasync, warp=warp, warpgroup=warpgroup)
    heading, *lines = TABLE.read_text().splitlines()
    rows = ["\t".join(row_of(line.split("\t")[0], names)).rstrip() for line in lines]
    TABLE.write_text("\n".join([heading, *rows, ""]))


@cute.jit
def trace(n: cutlass.Int32, m: cutlass.Int32):
    record(n, m)


cute.compile(trace, 1, 1)
