"""What emulation costs, against the NVRTC compile that precedes it: CPU time, with no cache."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from harness import ROOT, Row, Skip, driver, folder_from, measure


def share(what: str, headers: list[Path]) -> Row:
    usage = measure(["env", "TVCHECK_CACHE_DIR=", driver("emulator"), *headers], repeats=3)
    if usage.code:
        raise Skip(usage.output.strip())
    ran, emulating, compiling = (float(word) for word in usage.output.split())
    if not ran:
        raise Skip("the ops could not be compiled")
    detail = f"{ran:.0f} ops: {1000 * emulating:.1f} ms after {1000 * compiling:.0f} ms"
    return Row(what, emulating / compiling, "of the compile", at_most=0.1, detail=detail)


def run() -> Iterator[Row]:
    yield share("composite ops that include no CuTe", [ROOT / "tests/data/gpu/ops.hpp"])
    atoms = folder_from("CUTLASS_DIR") / "include" / "cute" / "atom"
    headers = [atoms / f"copy_traits_sm{arch}.hpp" for arch in (50, 75, 80, 90)]
    yield share("CUTLASS's sm50 to sm90 headers", headers)
