"""The docs are true, and the layers hold."""

import argparse
import re
import subprocess
import sys

import pytest
from support import ROOT
from vaults import opened

from mini_tars.cli.parser import build_parser

SOURCE = ROOT / "src" / "mini_tars"
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("0*/*.md")]


def page(name):
    return (ROOT / name).read_text("utf-8")


def test_ci_runs_the_readmes_test_command():
    script = page(".ci/run").replace('"$python"', "python3").replace("--clear ", "")
    script = re.sub(r'"(\.venv)/\$bin/(\w+)"', r"\1/bin/\2", script)
    for readme in ("README.md", "README.pt-BR.md"):
        [command] = re.findall(r"(?m)^python3 .*pytest$", page(readme))
        assert command.replace(" && ", "\n") in script


def test_the_python_example_runs(tmp_path):
    [example] = re.findall(r"(?s)```python\n(.*?)```", page("docs/python.md"))
    output = subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True)
    assert output == "Deploys happen on Tuesday. False\n"


def test_every_command_and_flag_is_in_the_manual():
    manual = page("docs/commands.md")

    def check(parser, words):
        for action in parser._actions:
            if isinstance(action, argparse._SubParsersAction):
                for name, command in action.choices.items():
                    assert "`" + " ".join([*words, name]) in manual
                    check(command, [*words, name])
            elif action.option_strings:
                assert re.search(rf"{action.option_strings[-1]}[` ]", manual)

    check(build_parser(), [])


def test_every_tool_argument_code_and_variable_is_in_the_manual(client, tmp_path):
    manual = "".join(path.read_text("utf-8") for path in ROOT.glob("docs/*.md"))
    with opened(tmp_path / "vault") as vault:
        tools = client.tools() + vault.tools()
    names = {name for tool in tools for name in (tool.name, *tool.input_schema["properties"])}
    source = "".join(path.read_text("utf-8") for path in SOURCE.rglob("*.py"))
    names |= set(re.findall(r'(?:Refusal|refused)\(\s*"(\w+)', source))
    names |= set(re.findall(r'"((?:MINI_TARS|VAULT)_\w+)"', source))
    assert {name for name in names if f"`{name}`" not in manual} == set()


def test_every_requirement_names_tests_that_exist():
    defined = set(
        re.findall(r"def (test_\w+)", "".join(path.read_text("utf-8") for path in ROOT.glob("tests/**/*.py")))
    )
    rows = re.findall(r"(?m)^\| RN?F-\d+ .*", page("01-definir/requisitos.md"))
    assert len(rows) == 20
    assert set(re.findall(r"`(test_\w+)`", "".join(rows))) <= defined


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    prose = re.sub(r"`[^`]*`", "", path.read_text("utf-8"))
    assert prose.startswith("# ")
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = path.parent / file if file else path
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_readme_leads_to_every_page():
    assert [path.name for path in ROOT.glob("docs/*.md") if f"(docs/{path.name})" not in page("README.md")] == []


def test_no_file_holds_a_real_address_or_home_folder():
    files = [path for folder in ("src", "tests", "evals") for path in (ROOT / folder).rglob("*.*")]
    for path in PAGES + [path for path in files if path.suffix in (".py", ".json", ".jsonl", ".md")]:
        text = path.read_text("utf-8")
        assert not re.findall(r"\w@(?!example\.)[\w-]+\.(?:com|org|net|io|br)\b|/(?:home|Users)/\w", text), path
