"""Clocks and floors."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from evals.pipe import Pipe

EMPTY_SERVER = [sys.executable, "-P", Path(__file__).with_name("empty_server.py")]
STARTS = 7

Row = tuple[str, str]  # a measure, and its figure


def milliseconds(action: Callable[..., object], /, *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    action(*arguments, **options)
    return (time.perf_counter() - start) * 1000


def run(*command: object, **options: object) -> float:
    return milliseconds(subprocess.run, command, check=True, capture_output=True, **options)


def start(command: list[object]) -> Pipe:
    return Pipe(command, stderr=subprocess.DEVNULL)


def start_up(command: list[object], tool: str = "search", query: str = "") -> tuple[float, float]:
    """Milliseconds from spawning to the handshake, and to the first answer."""
    began = time.perf_counter()
    with start(command) as server:
        server.handshake()
        greeted = time.perf_counter()
        server.call(tool, query=query)
        return (greeted - began) * 1000, (time.perf_counter() - began) * 1000


def against_empty_start(measure: Callable[[], tuple[float, ...]], times: int = STARTS) -> tuple[float, ...]:
    """The median of the empty server's start-up, then of each thing measured, taken in turns."""
    rounds = [(start_up(EMPTY_SERVER)[0], *measure()) for _ in range(times)]
    return tuple(map(statistics.median, zip(*rounds, strict=True)))


def megabytes(server: Pipe) -> float:
    process = psutil.Process(server.process.pid)
    return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / 1e6


def p95(times: list[float]) -> float:
    return statistics.quantiles(times, n=20)[-1]


def ratio(time_ms: float, floor_ms: float) -> str:
    return f"{time_ms / floor_ms:.2f}× ({time_ms:.{2 if time_ms < 100 else 0}f} ms)"
