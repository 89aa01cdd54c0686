"""`python dying.py N CODE` runs CODE, and dies on the spot at its Nth step on the database or the disk.

With N = 0 it runs to the end and prints the number of steps. `mortal` does the same many times over, quickly.
"""

import os
import sqlite3
import subprocess
import sys
import traceback
from contextlib import contextmanager, redirect_stdout

import filelock  # noqa: F401 - these three are loaded once, and not by every run

import mini_tars.cli.imports
import mini_tars.vault.vault  # noqa: F401
from mini_tars.cli import main
from mini_tars.service import Service
from mini_tars.store import Store


@contextmanager
def mortal(code, folder):
    """Gives a function from N to the exit status and the steps of one run. Runs are forks of one warm process."""

    def start_afresh(last):
        done = subprocess.run([sys.executable, __file__, str(last), code], cwd=folder, stdout=subprocess.PIPE)
        return done.returncode, None if done.returncode else int(done.stdout.split()[-1])

    def fork(last):
        print(last, file=warm.stdin, flush=True)
        status, *steps = map(int, reversed(warm.stdout.readline().split()))
        return status, steps[0] if steps else None

    if sys.platform != "linux":  # Windows has no fork, and macOS's SQLite does not survive one
        yield start_afresh
        return
    command = [sys.executable, __file__, "--forks", code, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as warm:
        yield fork


def _run(code, last):
    steps = 0
    connect, fsync = sqlite3.connect, os.fsync

    def step(*_):
        nonlocal steps
        steps += 1
        if steps == last:
            os._exit(9)

    def watched(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA cache_size = 2")  # uncommitted pages reach the file, as in a large write
        connection.set_progress_handler(step, 2000)
        connection.set_trace_callback(lambda statement: statement.startswith("INSERT INTO facts (id, t") or step())
        return connection

    def after_a_step(function):
        return lambda *arguments, **options: (step(), function(*arguments, **options))[1]

    sqlite3.connect = watched
    os.fsync = lambda descriptor: (step(), fsync(descriptor), step())
    for name in ("rename", "replace"):
        setattr(os, name, after_a_step(getattr(os, name)))
    exec(code, {"main": main, "Service": Service, "Store": Store})
    return steps


def _serve_forks(code, folder):
    """For each N on standard input, prints a line: the steps, if the run ended, and its exit status."""
    for line in sys.stdin:
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
            continue
        try:
            os.chdir(folder)
            with redirect_stdout(sys.stderr):
                steps = _run(code, int(line))
            print(steps, end=" ", flush=True)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)


if __name__ == "__main__":
    if sys.argv[1] == "--forks":
        _serve_forks(*sys.argv[2:])
    else:
        print(f"\n{_run(sys.argv[2], int(sys.argv[1]))}")
