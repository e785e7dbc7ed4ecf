"""How long a user waits for `verify --gpu`: wall time, the driver's start included."""

from __future__ import annotations

import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import TVCHECK, Row, Skip, folder_from, measure

REPEATS = 5


def verify(what: str, limit: float, caches: list[Path], headers: list[Path]) -> Row:
    """The median of one run for each cache folder."""
    command: list[str | Path] = [TVCHECK, "verify", "--gpu", "--format", "json", *headers]
    runs = [measure(["env", f"TVCHECK_CACHE_DIR={cache}", *command]) for cache in caches]
    median = sorted(runs, key=lambda usage: usage.seconds)[len(runs) // 2]
    if missing := re.search(r"no usable GPU[^\"\n]*", median.output):
        raise Skip(missing.group())
    if "in place of its own copy()" in median.output:
        raise Skip("the ops could not be compiled")
    report, _ = json.JSONDecoder().raw_decode(median.output, median.output.index("{"))
    ran = sum("hardware" in result["evidence"] for result in report["results"])
    return Row(what, median.seconds, "s", at_most=limit, detail=f"{ran} ops ran")


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        caches = [Path(folder, str(i)) for i in range(REPEATS)]
        yield verify("the catalog", 1, caches, [])
        atoms = folder_from("CUTLASS_DIR") / "include" / "cute" / "atom"
        headers = sorted(atoms.glob("copy_traits_sm[5-9]0*.hpp"))
        headers.append(atoms / "copy_traits_sm75.hpp")
        yield verify("CUTLASS's sm50 to sm90 headers, cold", 3, caches, headers)
        yield verify("CUTLASS's sm50 to sm90 headers, cached", 0.5, caches, headers)
