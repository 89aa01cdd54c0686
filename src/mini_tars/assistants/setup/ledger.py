"""What `setup` has added that a client's file cannot mark as ours.

With it, `--remove` takes back that and no more.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from mini_tars.common import files
from mini_tars.config import settings_file
from mini_tars.messages import phrases


@dataclass
class Ledger:
    """The files that `setup` created, and the approvals that it gave."""

    created: list[str] = field(default_factory=list)
    approved: dict[str, list[str]] = field(default_factory=dict)  # by file, in that file's words

    @staticmethod
    def read() -> "Ledger":
        """Read the ledger. If that fails, nothing counts as ours, and so nothing is taken."""
        try:
            stored = json.loads(_file().read_bytes())
            return Ledger(**stored)
        except (OSError, ValueError, TypeError):
            return Ledger()

    def save(self) -> None:
        """Write the ledger if it has changed. An empty one has no file."""
        self.approved = {path: names for path, names in self.approved.items() if names}
        file = _file()
        try:
            if self == Ledger():
                file.unlink(missing_ok=True)
            elif self != Ledger.read():
                file.parent.mkdir(parents=True, exist_ok=True)
                text = json.dumps(asdict(self), indent=2)
                files.write_private(file, text.encode())
        except OSError as error:
            raise phrases.OUT_OF_REACH(file=file, reason=error.strerror) from None


def _file() -> Path:
    return settings_file().with_name("setup.json")
