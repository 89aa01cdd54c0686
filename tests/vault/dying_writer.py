"""`python dying_writer.py VAULT METHOD JSON` makes one write again and again, each time killed one step later.

Attempt N works on a copy named N beside VAULT, and prints its exit status. The last one is the first to finish.
Each is a process of its own, which shares this one's imports where the system allows.
"""

import itertools
import json
import os
import shutil
import sys
from datetime import datetime
from multiprocessing import Process
from pathlib import Path

import filelock  # noqa: F401 - or each attempt would load it

from mini_tars.vault.vault import Vault

KILLED = 9


def write(root, method, arguments, last_step):
    steps, fsync = itertools.count(1), os.fsync

    def step():
        if next(steps) == last_step:
            os._exit(KILLED)

    os.fsync = lambda descriptor: (step(), fsync(descriptor), step())
    getattr(Vault(root, clock=lambda: datetime(2026, 3, 4)), method)(**arguments)


if __name__ == "__main__":
    original, method, arguments = Path(sys.argv[1]), sys.argv[2], json.loads(sys.argv[3])
    for last_step in itertools.count(1):
        root = shutil.copytree(original, original.with_name(str(last_step)))
        attempt = Process(target=write, args=(root, method, arguments, last_step))
        attempt.start()
        attempt.join()
        print(attempt.exitcode, flush=True)
        if attempt.exitcode != KILLED:
            break
