"""What a server's client has seen of each note, so that a rewrite can tell what it removes unseen."""

from mini_tars.vault.notes.note import lines_in


class Shown:
    """The lines that were read or written through this server, kept as hashes.

    Threads may share it.
    """

    def __init__(self) -> None:
        self._lines: dict[str, set[int]] = {}
        self._only_section: dict[str, str] = {}

    def read(self, path: str, text: str, *, is_section: bool) -> None:
        self._lines.setdefault(path, set()).update(map(hash, lines_in(text)))
        self._only_section[path] = text if is_section else ""

    def wrote(self, path: str, origin: str, added: set[str]) -> None:
        self._lines[path] = self._lines.pop(origin, set()) | set(map(hash, added))

    def unseen(self, path: str, lines: set[str]) -> set[str]:
        seen = self._lines.get(path, ())
        return {line for line in lines if hash(line) not in seen}

    def only_section(self, path: str) -> str:
        """Return what was last read of a note if that was one section, or else ""."""
        return self._only_section.get(path, "")
