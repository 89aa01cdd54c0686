"""What a server's client has seen of each note.

By this, a rewrite can tell what it would remove unseen.
"""

from mini_tars.vault.notes.note import lines_in


class Shown:
    """The lines that were read or written through this server, kept as hashes.

    Threads may share it.
    """

    def __init__(self) -> None:
        self._lines: dict[str, set[int]] = {}
        self._only_section: dict[str, str] = {}

    def read(self, path: str, text: str, *, is_section: bool) -> None:
        """Record that the client was given this text of a note."""
        self._lines.setdefault(path, set()).update(map(hash, lines_in(text)))
        self._only_section[path] = text if is_section else ""

    def wrote(self, path: str, origin: str, added: set[str]) -> None:
        """Record that the client added these lines to a note, which was at `origin` before."""
        seen = self._lines.pop(origin, set())
        self._lines[path] = seen | {hash(line) for line in added}

    def unseen(self, path: str, lines: set[str]) -> set[str]:
        """Return those of a note's lines that the client has neither read nor written."""
        seen = self._lines.get(path, ())
        return {line for line in lines if hash(line) not in seen}

    def only_section(self, path: str) -> str:
        """Return what was last read of a note if that was one section, or else ""."""
        return self._only_section.get(path, "")
