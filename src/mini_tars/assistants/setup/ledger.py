"""What `setup` has added that a client's file cannot mark as ours, so that `--remove` takes back
that and no more.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from mini_tars.common import files
from mini_tars.config import file_path
from mini_tars.messages import phrases


@dataclass
class Ledger:
    created: list[str] = field(default_factory=list)  # files
    # by file, in that file's own words
    approved: dict[str, list[str]] = field(default_factory=dict)

    @staticmethod
    def read() -> "Ledger":
        try:
            return Ledger(**json.loads(_file().read_bytes()))
        except (
            OSError,
            ValueError,
            TypeError,
        ):  # then nothing counts as ours, and nothing of the user's is taken
            return Ledger()

    def save(self) -> None:
        self.approved = {file: items for file, items in self.approved.items() if items}
        try:
            if self == Ledger():
                _file().unlink(missing_ok=True)
            elif self != Ledger.read():
                _file().parent.mkdir(parents=True, exist_ok=True)
                files.write_private(_file(), json.dumps(asdict(self), indent=2).encode())
        except OSError as error:
            raise phrases.OUT_OF_REACH(file=_file(), reason=error.strerror) from None


def _file() -> Path:
    return file_path().with_name("setup.json")
