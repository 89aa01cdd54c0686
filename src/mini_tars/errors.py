"""The one exception that the memory raises on purpose."""


class DomainError(Exception):
    """A refusal that a person or a model can act on. Its text is `[code] message`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"[{self.code}] {self.message}"


class LockedError(DomainError):
    """Another program holds the database. Unlike other refusals, it passes by itself."""


class RepositoryRefusedError(DomainError):
    """Git will not read the repository at hand, so its project cannot be told."""
