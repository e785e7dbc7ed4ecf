"""How long `tvcheck show` takes to draw, and a large page to open."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import TVCHECK, Row, Skip, measure

TILE = (
    "copy(make_tiled_copy(Copy_Atom<SM80_CP_ASYNC_CACHEALWAYS<uint128_t>, half_t>,"
    " (16,8):(8,1), (1,8):(0,1)), src=gmem((256,128):(128,1)),"
    " dst=smem(tile_to_shape(Sw<3,3,3> o (8,64):(64,1), (256,128))))"
)

# Reading a pixel back waits for the canvases to be painted.
STOPWATCH = """<script>
for (const panel of panels) panel.context.getImageData(0, 0, 1, 1);
document.title = `opened in ${performance.now()}`;
</script>"""


def seconds_to_open(page: Path) -> float:
    """From the start of navigation to the first complete drawing, without the browser's start."""
    browser = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--window-size=1920,1200"]
    command = [*browser, f"--user-data-dir={page.parent / 'profile'}", "--dump-dom", page.as_uri()]
    document = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    found = re.search(r"<title>opened in ([0-9.]+)", document)
    if not found:
        raise RuntimeError("the page's script did not finish")
    return float(found[1]) / 1000


def run() -> Iterator[Row]:
    catalog = json.loads(measure([TVCHECK, "verify", "--format", "json"]).output)["results"]
    for form in ("text", "svg", "html", "latex"):
        times = []
        for name in (result["name"] for result in catalog):
            usage = measure([TVCHECK, "show", name, "--format", form], repeats=3)
            if usage.code:
                raise RuntimeError(usage.output)
            times.append((usage.cpu_seconds * 1000, name))
        slowest, name = max(times)
        yield Row(f"slowest of {len(times)} atoms, {form}", slowest, "ms", at_most=20, detail=name)

    usage = measure([TVCHECK, "show", TILE, "--format", "html"], repeats=3)
    size = f"{len(usage.output) / 1e6:.1f} MB"
    yield Row("write the page of a 256x128 copy", usage.cpu_seconds * 1000, "ms", detail=size)
    if not shutil.which("chromium"):
        raise Skip("chromium is not installed, so the page was not opened")
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "page.html"
        page.write_text(usage.output + STOPWATCH)
        seconds = min(seconds_to_open(page) for _ in range(3))
    yield Row("open it in Chromium, with no GPU", seconds, "s", at_most=1)
