"""The layer rules in pyproject.toml hold, and each of them notices an import that breaks it."""

import os
import re
import subprocess
import sys
import tomllib

from support import ROOT, copy_of

PACKAGE = ROOT / "src" / "mini_tars"
SETTINGS = ROOT / "pyproject.toml"
CONTRACTS = {
    contract["id"]: contract["name"]
    for contract in tomllib.loads(SETTINGS.read_text("utf-8"))["tool"]["importlinter"]["contracts"]
}
# A contract, a new module, and what that module may not import.
BREACHES = [
    ("search", "search.to_service", "mini_tars.service"),
    ("search", "search.to_dates", "mini_tars.common.dates"),
    ("sqlite", "search.to_sqlite", "sqlite3"),
    ("packages", "storage.to_service", "mini_tars.service"),
    ("messages", "messages.to_files", "mini_tars.common.files"),
    ("vault", "vault.notes.to_disk", "mini_tars.vault.reading.disk"),
    ("read-tools", "vault.writing.to_answers", "mini_tars.vault.reading.read_tools"),
    ("language", "search.language.to_numpy", "numpy"),
    ("store", "transfer.to_store", "mini_tars.store"),
    ("sdk", "tools.to_sdk", "mcp"),
]


def lint(source):
    """import-linter, on the package in the folder `source`."""
    code = "from importlinter.cli import lint_imports_command; lint_imports_command()"
    return subprocess.run(
        [sys.executable, "-c", code, "--config", SETTINGS, "--no-cache"],
        cwd=source,
        env=os.environ | {"PYTHONPATH": str(source), "PYTHONUTF8": "1", "COLUMNS": "300"},
        capture_output=True,
        encoding="utf-8",
    )


def test_the_layer_rules_hold():
    done = lint(PACKAGE.parent)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{len(CONTRACTS)} kept, 0 broken" in done.stdout


def test_each_rule_fails_on_an_import_that_breaks_it(tmp_path):
    assert {contract for contract, _, _ in BREACHES} == CONTRACTS.keys()
    copy = copy_of(PACKAGE, tmp_path / "src" / "mini_tars")
    for _, module, imported in BREACHES:
        copy.joinpath(*module.split(".")).with_suffix(".py").write_text(f"import {imported}\n")
    done = lint(copy.parent)
    assert done.returncode == 1
    _, *parts = re.split(r"(?m)^(.+)\n-{4,}\n", done.stdout)  # each broken contract has an underlined heading
    reports = dict(zip(parts[::2], parts[1::2], strict=True))
    for contract, module, imported in BREACHES:
        assert f"mini_tars.{module} -> {imported} " in reports[CONTRACTS[contract]]


def test_the_package_root_stays_small():
    modules = {path.stem for path in PACKAGE.glob("*.py")} - {"__init__", "__main__"}
    assert 0 < len(modules) <= 8, modules
