"""Verifying CUTLASS's traits, against g++ that only prints them and against release 0.1.0."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import TVCHECK, Row, Skip, folder_from, measure

PRINTER = """
template <class T> void show() {
  print(typename T::ThrID{}), print(typename T::SrcLayout{});
  print(typename T::DstLayout{}), print(typename T::RefLayout{});
}
"""

TRAIT = """
struct Op{n} {{
  using SRegisters = uint128_t[1];
  using DRegisters = uint32_t[1];
  static void copy(uint128_t const &s, uint32_t &d) {{
    asm("ldmatrix.sync.aligned.x1.m8n8.shared.b16 {{%0}}, [%1];"
        : "=r"(d) : "r"(cast_smem_ptr_to_uint(&s)));
  }}
}};
template <> struct Copy_Traits<Op{n}> {{
  using ThrID = Layout<_32>;
  using SrcLayout = Layout<Shape<Shape<_8,_4>,_128>, Stride<Stride<_128,_0>,_1>>;
  using DstLayout = {dst};
  using RefLayout = DstLayout;
}};
"""


def printing_program(headers: Sequence[Path], report: str) -> str:
    """Prints the layouts of each trait that is no template, which favours the compiler."""
    names = [r["name"] for r in json.loads(report)["results"] if "instance" not in r]
    lines = ["#include <cute/tensor.hpp>", *(f'#include "{header}"' for header in headers)]
    shows = [f"  show<Copy_Traits<{name}>>();" for name in names]
    return "\n".join([*lines, "using namespace cute;", PRINTER, "int main() {", *shows, "}"])


def many_traits(count: int) -> str:
    """Every other trait takes a member from the one before."""
    own = "Layout<Shape<_32,_32>, Stride<_32,_1>>"
    return "".join(
        TRAIT.format(n=n, dst=f"typename Copy_Traits<Op{n - 1}>::DstLayout" if n % 2 else own)
        for n in range(count)
    )


def scaling(folder: Path) -> Row:
    seconds = []
    for count in (2_000, 20_000):
        path = folder / f"{count}.hpp"
        path.write_text(many_traits(count))
        usage = measure([TVCHECK, "verify", path], repeats=3)
        assert f"{count} passed ({count} on model" in usage.output, usage.output[-500:]
        seconds.append(usage.cpu_seconds)
    detail = f"{seconds[0]:.2f} s for 2,000, {seconds[1]:.2f} s for 20,000"
    return Row("ten times the traits", seconds[1] / seconds[0], "x", at_most=12, detail=detail)


def against_compiler(folder: Path) -> Iterator[Row]:
    include = folder_from("CUTLASS_DIR") / "include"
    cuda = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "include")
    headers = sorted((include / "cute" / "atom").glob("copy_traits*.hpp"))
    ours = measure([TVCHECK, "verify", *headers], repeats=20)
    yield Row(f"{len(headers)} copy_traits headers: memory", ours.megabytes, "MB", at_most=64)
    if not cuda.is_dir():
        raise Skip("g++ needs the CUDA Toolkit's headers to compile CuTe")
    source = folder / "print.cpp"
    report = measure([TVCHECK, "verify", "--format", "json", *headers]).output
    source.write_text(printing_program(headers, report))
    paths = [f"-I{path}" for path in (include, cuda, cuda / "cccl")]
    theirs = measure(["g++", "-std=c++17", *paths, source, "-o", folder / "print"], repeats=2)
    assert theirs.code == 0, theirs.output[:2000]
    yield Row(
        f"{len(headers)} copy_traits headers: faster than g++",
        theirs.cpu_seconds / ours.cpu_seconds,
        "x",
        at_least=100,
        detail=f"{1000 * ours.cpu_seconds:.0f} ms against {theirs.cpu_seconds:.1f} s",
    )


def against_release() -> Iterator[Row]:
    """That release has no model of an MMA, and reads no fma()."""
    atom = folder_from("CUTLASS_DIR") / "include" / "cute" / "atom"
    release = folder_from("TVCHECK_RELEASE_DIR") / "tvcheck"
    ours, theirs = (measure([tool, "verify", atom], repeats=7) for tool in (TVCHECK, release))
    yield Row(
        "all of cute/atom: time over release 0.1.0",
        ours.cpu_seconds / theirs.cpu_seconds,
        "x",
        at_most=2,
        detail=f"{ours.cpu_seconds:.2f} s against {theirs.cpu_seconds:.2f} s",
    )
    yield Row(
        "all of cute/atom: memory over release 0.1.0",
        ours.megabytes / theirs.megabytes,
        "x",
        at_most=1,
        detail=f"{ours.megabytes:.0f} MB against {theirs.megabytes:.0f} MB",
    )


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield scaling(Path(folder))
        yield from against_compiler(Path(folder))
    yield from against_release()
