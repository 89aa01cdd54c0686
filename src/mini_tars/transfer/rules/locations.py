"""The paths of the files that assistants read rules from, and the folder that each file's rules
apply to.
"""

import os
import re
from pathlib import Path, PurePath

from mini_tars.common import environment
from mini_tars.common.paths import expand

# These paths start at the folder that their rules are about. A `*` also stands for subfolders.
_INSTRUCTIONS = ("CLAUDE.md", "AGENTS.md", "GEMINI.md")
_VARIANTS = [
    name.replace(".md", f"{variant}.md")
    for name in _INSTRUCTIONS
    for variant in ("", ".local", ".override")
]
_RULE_FILES = (
    *(folder + name for folder in ("", ".claude/", ".codex/", ".gemini/") for name in _VARIANTS),
    *(".cursorrules", ".clinerules", ".windsurfrules", ".github/copilot-instructions.md"),
    *(".claude/rules/*.md", ".clinerules/*.md", "memory-bank/*.md", ".cursor/rules/*.mdc"),
    ".github/instructions/*.instructions.md",
)
_RULE_FILE = "(?i)(?:^|(?<=/))(?:{})$".format(
    "|".join(re.escape(name).replace(r"\*", ".+") for name in _RULE_FILES)
)
_ANYWHERE = (".mdc", ".instructions.md", "copilot-instructions.md")
_CLIENT_FOLDERS = (".claude", ".codex", ".gemini", ".cursor", ".copilot")


def folder_of_rules(path: PurePath) -> str | None:
    """Return the folder that a rule file is about, ending in a slash unless it is "", or None for
    any other file.
    """
    text = path.as_posix()
    if found := re.search(_RULE_FILE, text):
        return text[: found.start()]
    return None


def is_rule_file(path: PurePath) -> bool:
    return folder_of_rules(path) is not None or path.name.lower().endswith(_ANYWHERE)


def are_in(root: Path) -> bool:
    """Tell whether `root` seems to have rule files, by a look that is quick enough for a hook."""
    return any(os.path.exists(root / name.partition("*")[0]) for name in _RULE_FILES)


def client_folder_of(path: Path) -> Path | None:
    """Return the user's own settings folder that holds `path`, if any.

    Rules there hold in every project.
    """
    moved = (
        environment.variables().get(name, "").strip()
        for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME")
    )
    folders = [
        *(Path(environment.with_home("~"), name) for name in _CLIENT_FOLDERS),
        *map(Path, filter(None, moved)),
    ]
    return next(
        (
            folder
            for each in folders
            for folder in (each, expand(each))
            if path.is_relative_to(folder)
        ),
        None,
    )
