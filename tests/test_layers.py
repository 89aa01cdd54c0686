"""The layer rules in pyproject.toml hold."""

import os
import subprocess
import sys
import tomllib

from support import ROOT

PACKAGE = ROOT / "src" / "mini_tars"
SETTINGS = ROOT / "pyproject.toml"
CONTRACTS = {
    contract["id"]: contract["name"]
    for contract in tomllib.loads(SETTINGS.read_text("utf-8"))["tool"]["importlinter"]["contracts"]
}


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
