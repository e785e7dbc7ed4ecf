"""What the benchmarks share, and their runner: `./dev bench [NAME]...`.

A benchmark is a module beside this one with `def run() -> Iterator[Row]`. Each target is a ratio
against a peer measured in the same run, or a bound, so that it holds on any machine.
"""

from __future__ import annotations

import importlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = ROOT / "build" / "release"
TVCHECK = BUILD / "tvcheck"


class Skip(Exception):
    """Raised by a benchmark that cannot run here, with the reason."""


@dataclass(frozen=True)
class Row:
    """One figure and its target."""

    what: str
    figure: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    def met(self) -> bool:
        return (self.at_least is None or self.figure >= self.at_least) and (
            self.at_most is None or self.figure <= self.at_most
        )

    def __str__(self) -> str:
        bounds = ((">=", self.at_least), ("<=", self.at_most))
        target = " ".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)
        verdict = "MISSED" if not self.met() else "met" if target else ""
        figure = f"{self.figure:,.{0 if self.figure >= 100 else 2}f} {self.unit}"
        return f"  {self.what:<52}{figure:>16}  {target:<10}{verdict:<7}{self.detail}".rstrip()


@dataclass(frozen=True)
class Usage:
    """What one command cost."""

    seconds: float
    cpu_seconds: float
    megabytes: float
    code: int
    output: str


def driver(name: str) -> Path:
    """Builds tests/bench/NAME.c against the release build."""
    command = ["cmake", "--build", str(BUILD), "--target", f"bench_{name}"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return BUILD / f"bench_{name}"


def folder_from(variable: str) -> Path:
    """The folder that an environment variable names."""
    if not os.environ.get(variable):
        raise Skip(f"{variable} is not set")
    return Path(os.environ[variable])


def measure(command: Sequence[str | Path], repeats: int = 1) -> Usage:
    """The fastest of several runs of a command.

    A child starts with its parent's peak memory, so GNU time starts the command and measures it.
    """

    def once() -> Usage:
        with tempfile.TemporaryFile() as output, tempfile.NamedTemporaryFile("r") as peak:
            start = time.perf_counter()
            timed = ["time", "-q", "-f", "%M", "-o", peak.name, *command]
            child = subprocess.Popen(timed, stdout=output, stderr=subprocess.STDOUT)
            _, status, used = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            text = output.read().decode(errors="replace")
            cpu = used.ru_utime + used.ru_stime
            return Usage(seconds, cpu, int(peak.read()) / 1024, child.returncode, text)

    return min((once() for _ in range(repeats)), key=lambda usage: usage.cpu_seconds)


def cpu_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The least CPU time of several calls."""

    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(repeats))


def main(names: Sequence[str]) -> int:
    known = sorted(path.stem for path in HERE.glob("*.py") if path.stem != "harness")
    for name in set(names) - set(known):
        print(f"no benchmark '{name}'; there are: {', '.join(known)}", file=sys.stderr)
        return 2
    missed = 0
    for name in names or known:
        print(name, flush=True)
        try:
            for row in importlib.import_module(name).run():
                print(row, flush=True)
                missed += not row.met()
        except Skip as reason:
            print(f"  skipped: {reason}")
    return 1 if missed else 0
