"""`fuzz` against compiling and running the same copies as CuTe kernels.

tvcheck is measured in wall time. CuTe is measured in CPU time divided by the number of cores, as
if its compiles ran perfectly in parallel.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import HERE, TVCHECK, Row, Skip, driver, folder_from, measure

COPIES = 1_000_000
KERNELS_IN_A_FILE = 4


def run_with_cute(lines: list[str], arch: str, include: Path) -> int:
    """How many of these copies put every byte where tvcheck does."""
    with tempfile.TemporaryDirectory() as folder:
        copies, program = Path(folder, "copies.inc"), Path(folder, "copies")
        copies.write_text("\n".join(lines) + "\n")
        flags = ["-std=c++17", "--expt-relaxed-constexpr", "-w", f"-arch=sm_{arch}", f"-I{include}"]
        source = [f'-DCOPIES="{copies}"', str(HERE / "campaign.cu")]
        subprocess.run(["nvcc", *flags, *source, "-o", program], check=True)
        verdicts = subprocess.check_output([program], text=True).splitlines()
    for verdict, line in zip(verdicts, lines, strict=True):
        if not verdict.endswith(" same"):
            print(f"  copy {verdict}: {line.split('// ')[1]}", file=sys.stderr)
    return sum(verdict.endswith(" same") for verdict in verdicts)


def children_cpu_seconds() -> float:
    return os.times().children_user + os.times().children_system


def against_cute(rate: float, arch: str) -> Iterator[Row]:
    include, cores = folder_from("CUTLASS_DIR") / "include", os.cpu_count() or 1
    if not shutil.which("nvcc"):
        raise Skip("nvcc is not on the PATH")
    count = cores * KERNELS_IN_A_FILE
    lines = subprocess.check_output([driver("campaign"), str(count), arch], text=True).splitlines()
    before = children_cpu_seconds()
    with ThreadPoolExecutor(cores) as pool:
        same = sum(pool.map(lambda i: run_with_cute(lines[i::cores], arch, include), range(cores)))
    theirs = count * cores / (children_cpu_seconds() - before)
    detail = f"CuTe: {theirs:.1f} copies/s on {cores} cores"
    yield Row("speed, against nvcc and CuTe", rate / theirs, "x", detail=detail)
    yield Row("copies that CuTe places as tvcheck does", same, "", at_least=count)


def run() -> Iterator[Row]:
    usage = measure([TVCHECK, "fuzz", "--count", str(COPIES), "--format", "json"])
    if missing := re.search(r"no usable GPU.*", usage.output):
        raise Skip(missing.group())
    campaign = json.loads(usage.output)
    rate = campaign["distinct"] / usage.seconds
    yield Row("copies on which simulator and GPU agree", campaign["copies"], "", at_least=COPIES)
    yield Row("distinct copies, start included", rate, "/s", 100_000, detail=campaign["gpu"])
    yield Row("elements in a copy", campaign["elements"] / campaign["copies"], "", at_least=1024)
    yield from against_cute(rate, re.findall(r"sm_(\d+)", campaign["gpu"])[-1])
