"""Which files the assistants read their rules from, and what a file's place says about where they hold."""

import os
import re
from pathlib import Path, PurePath

from mini_tars.common.paths import expand

# Each matches from the folder that its rules are about.
_RULE_FILE = (
    r"(?i)(?:^|(?<=/))(?:(?:\.(?:claude|codex|gemini)/)?(?:claude|agents|gemini)(?:\.local|\.override)?\.md"
    r"|\.(?:cursor|cline|windsurf)rules|\.github/copilot-instructions\.md"
    r"|(?:\.claude/rules|\.clinerules|memory-bank)/.+\.md|\.cursor/rules/.+\.mdc|\.github/instructions/.+\.instructions\.md"
    r")$"
)
_ANYWHERE = (".mdc", ".instructions.md", "copilot-instructions.md")
_AT_THE_TOP = (
    *("CLAUDE.md", "AGENTS.md", "GEMINI.md", ".cursorrules", ".clinerules", "memory-bank"),
    *(".claude/CLAUDE.md", ".claude/rules", ".cursor/rules", ".github/copilot-instructions.md", ".github/instructions"),
)
_CLIENT_FOLDERS = (".claude", ".codex", ".gemini", ".cursor", ".copilot")


def folder_of_rules(path: PurePath) -> str | None:
    """The folder that a rule file is about, ending in a slash unless it is ""; None if `path` is no rule file."""
    text = path.as_posix()
    if found := re.search(_RULE_FILE, text):
        return text[: found.start()]
    return None


def is_rule_file(path: PurePath) -> bool:
    return folder_of_rules(path) is not None or path.name.lower().endswith(_ANYWHERE)


def are_in(root: Path) -> bool:
    """A quick look, for a hook."""
    return any(os.path.exists(root / name) for name in _AT_THE_TOP)


def client_folder_of(path: Path) -> Path | None:
    """The user's own settings folder that holds `path`. Rules there hold in every project."""
    moved = (os.environ.get(name, "").strip() for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"))
    folders = [*(Path(os.path.expanduser("~"), name) for name in _CLIENT_FOLDERS), *map(Path, filter(None, moved))]
    return next((folder for each in folders for folder in (each, expand(each)) if path.is_relative_to(folder)), None)
