"""Where assistants read rules from, and the folder that each file's rules apply to."""

import os
import re
from itertools import product
from pathlib import Path, PurePath

from mini_tars.common import environment
from mini_tars.common.paths import expand

_INSTRUCTIONS = [
    f"{folder}{name}{variant}.md"
    for folder, name, variant in product(
        ("", ".claude/", ".codex/", ".gemini/"),
        ("CLAUDE", "AGENTS", "GEMINI"),
        ("", ".local", ".override"),
    )
]
# These paths start at the folder that their rules are about. A `*` also stands for subfolders.
_RULE_FILES = (
    *_INSTRUCTIONS,
    ".cursorrules",
    ".clinerules",
    ".windsurfrules",
    ".github/copilot-instructions.md",
    ".claude/rules/*.md",
    ".clinerules/*.md",
    "memory-bank/*.md",
    ".cursor/rules/*.mdc",
    ".github/instructions/*.instructions.md",
)
_ANY_RULE_FILE = "|".join(re.escape(name).replace(r"\*", ".+") for name in _RULE_FILES)
_RULE_FILE = rf"(?i)(?:^|(?<=/))(?:{_ANY_RULE_FILE})$"
_RULE_FILE_ENDINGS = (".mdc", ".instructions.md", "copilot-instructions.md")  # in any folder
_CLIENT_FOLDERS = (".claude", ".codex", ".gemini", ".cursor", ".copilot")
_CLIENT_FOLDER_VARIABLES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME")


def folder_of_rules(path: PurePath) -> str | None:
    """Return the folder that a rule file is about, or None for any other file.

    It ends in a slash, unless it is "".
    """
    text = path.as_posix()
    ending = re.search(_RULE_FILE, text)
    return text[: ending.start()] if ending else None


def is_rule_file(path: PurePath) -> bool:
    return folder_of_rules(path) is not None or path.name.lower().endswith(_RULE_FILE_ENDINGS)


def has_rule_files(root: Path) -> bool:
    """Tell whether `root` seems to have rule files, by a look that is quick enough for a hook."""
    return any(os.path.exists(root / name.partition("*")[0]) for name in _RULE_FILES)


def client_folder_of(path: Path) -> Path | None:
    """Return the user's own settings folder that holds `path`, if any.

    Rules there hold in every project.
    """
    for folder in _client_folders():
        for spelling in (folder, expand(folder)):
            if path.is_relative_to(spelling):
                return spelling
    return None


def _client_folders() -> list[Path]:
    home = environment.with_home("~")
    folders = [Path(home, name) for name in _CLIENT_FOLDERS]
    for variable in _CLIENT_FOLDER_VARIABLES:
        moved_to = environment.variables().get(variable, "").strip()
        if moved_to:
            folders.append(Path(moved_to))
    return folders
