"""Sweeps of 10,000 small configurations, through the whole of `tvcheck sim`."""

from __future__ import annotations

import json
from collections.abc import Iterator

from harness import TVCHECK, Row, measure

CONFIGURATIONS = 10_000

SWEEPS = {
    "tile_loader": "tile_rows=1..25, tile_cols=[8,16,32,64], threads=[8,16,32,64,128],"
    " elements_per_access=[1,2,4,8], row_offset=0..4",
    "coop_load": "block_dim=[16,32,64,96,128], block_k=1..25, vector_width=[1,2], wave_count=1..5,"
    " matrix_layout=[col_ortho,col_inline,row_ortho,row_inline], wave_size=[32,64]",
    "fragment": "element_bytes=1..20, elements=1..100, alignment=[1,2,4,8,16]",
    "fragment_iterator": "iterations_d=1..5, iterations_h=1..5, iterations_w=1..5,"
    " iterations_c=1..5, elements_per_access=[1,2,4,8], offset=0..3",
}


def run() -> Iterator[Row]:
    for scheme, keywords in SWEEPS.items():
        sweep = f"{scheme}({keywords})"
        summary = json.loads(measure([TVCHECK, "sim", "--format", "json", sweep]).output)["summary"]
        if summary["pass"] + summary["fail"] != CONFIGURATIONS:
            raise RuntimeError(f"{sweep} was not checked in full: {summary}")
        usage = measure([TVCHECK, "sim", sweep], repeats=3)
        yield Row(
            f"{CONFIGURATIONS:,} of {scheme}",
            usage.cpu_seconds,
            "s",
            at_most=2,
            detail=f"{summary['fail']:,} fail or are refused; {usage.megabytes:.0f} MB",
        )
