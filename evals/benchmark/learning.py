"""The first portion of `learn`, from a gigabyte of Claude Code's transcripts that are all of one repository."""

import itertools
import json
import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from evals.benchmark import corpus, timing
from evals.pipe import COMMAND

FILES, FILE_BYTES = 5, 200_000_000


def measure(folder: Path) -> Iterator[list[str]]:
    timing.run("git", "init", folder / "shop")
    files = [_transcript(folder, number) for number in range(FILES)]
    reading = sum(timing.milliseconds(_read_lines, file) for file in files)
    variables = os.environ | {"HOME": str(folder), "USERPROFILE": str(folder)}
    began, peak = time.perf_counter(), 0
    with psutil.Popen([COMMAND, "learn"], cwd=folder / "shop", env=variables, stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        if b"--offset" not in process.stdout.read():
            raise RuntimeError("`learn` gave no portion")
    yield ["The first portion, against reading the lines", timing.ratio((time.perf_counter() - began) * 1000, reading)]
    yield ["Peak memory", f"{peak / 1e6:.0f} MB"]


def _read_lines(file: Path) -> int:
    with open(file, "rb") as lines:
        return sum(1 for _ in lines)


def _transcript(folder: Path, number: int) -> Path:
    """Each prompt is followed by ten tool calls with 4 kB of output."""
    file = folder / ".claude" / "projects" / "shop" / f"{number}.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    place = {"cwd": str(folder / "shop"), "timestamp": f"2026-03-0{number + 1}T12:00:00Z"}
    call = {"type": "assistant", "message": {"content": [{"type": "tool_use", "input": {"command": "make"}}]}}
    output = {"type": "user", "message": {"content": [{"type": "tool_result", "content": "line of a log\n" * 280}]}}
    work = "".join(f"{json.dumps(record | place)}\n" for record in (call, output)) * 10
    with open(file, "w", encoding="utf-8") as written:
        for turn, question in enumerate(itertools.cycle(corpus.questions(200))):
            prompt = {"type": "user", "message": {"content": f"{question} ({number}.{turn})"}}
            written.write(f"{json.dumps(prompt | place)}\n{work}")
            if written.tell() > FILE_BYTES:
                break
    return file
