"""How long a user waits for `verify --gpu`: wall time, the driver's start included."""

from __future__ import annotations

import json
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import TVCHECK, Row, Skip, folder_from, measure

REPEATS = 5
CORES = 16
MMAS = ["SM*x*x*", "SM61_*", "UniversalFMA*"]


def verify(what: str, limit: float, caches: list[Path], operands: Sequence[str | Path]) -> Row:
    """The median of one run for each cache folder. The driver's own cache is off."""
    command: list[str | Path] = [TVCHECK, "verify", "--gpu", "--format", "json", *operands]
    env = ["env", "CUDA_CACHE_DISABLE=1"]
    runs = [measure([*env, f"TVCHECK_CACHE_DIR={cache}", *command]) for cache in caches]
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
        yield verify("the catalog's copies", 1, caches, [f"--exclude={glob}" for glob in MMAS])
        yield verify("the whole catalog", 5, caches, [])
        atoms = folder_from("CUTLASS_DIR") / "include" / "cute" / "atom"
        headers = sorted(atoms.glob("copy_traits_sm[5-9]0*.hpp"))
        headers.append(atoms / "copy_traits_sm75.hpp")
        yield verify("CUTLASS's sm50 to sm90 copy headers, cold", 3, caches, headers)
        yield verify("CUTLASS's sm50 to sm90 copy headers, cached", 0.5, caches, headers)

        # These two targets are for 16 cores, since compiling is most of the work.
        scale = max(1, CORES / len(os.sched_getaffinity(0)))
        warps = [atoms / f"mma_traits_sm{arch}.hpp" for arch in (61, 70, 75, 80, 89, 90)]
        yield verify("CUTLASS's warp MMA headers, cold", 5 * scale, caches[:3], warps)
        gmma = [atoms / "mma_traits_sm90_gmma.hpp"]
        yield verify("mma_traits_sm90_gmma.hpp, cold", 60 * scale, caches[:1], gmma)
