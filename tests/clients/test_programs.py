"""mini-tars inside the real assistant programs, judged by what they send to a scripted model."""

import json
import re
import shutil
import tomllib

import pytest
from programs import CLAUDE, CODEX, COPILOT, GEMINI, PROGRAMS, Home, obstacle, our_tool, own_tool
from support import ROOT, repository, run, snapshot

from mini_tars import __version__
from mini_tars.cli.serve import INSTRUCTIONS
from mini_tars.messages.phrases import WHEN_TO_USE
from mini_tars.service import Service
from mini_tars.store import Store

pytestmark = pytest.mark.programs

PLUGIN = "mini-tars@mini-tars"
PROMPT = "How warm are the zebrafish tanks kept?"
BRIEF_FACT = "Releases are signed on Thursdays."
PROMPT_FACT = "The zebrafish tanks are kept warm, at 28 degrees."
FILE_FACTS = {
    "glaze.txt": "Cobalt comes from the northern supplier.",
    "sub/kiln.txt": "Firing stops at cone six.",
    "clay.txt": "Porcelain dries for nine days.",
}


@pytest.fixture(autouse=True)
def runnable():
    if reason := obstacle():
        pytest.skip(reason)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "studio" / "sub").mkdir(parents=True)
    for name in FILE_FACTS:
        (tmp_path / "studio" / name).write_text(f"The first line of {name}\n")
    return repository(tmp_path / "studio")


def fill(data_folder, project):
    """Store a fact for the brief, and bury the prompt's and the files' facts so deep that no brief holds them."""
    database = data_folder / "mini-tars" / "memory.db"
    flags = ["--db", database, "--project", "auto"]
    run("remember", BRIEF_FACT, "--importance", 3, *flags, cwd=project)
    run("remember", PROMPT_FACT, "--date", "2020-01-01", *flags, cwd=project)
    for name, fact in FILE_FACTS.items():
        run("remember", fact, "--date", "2020-01-01", "--files", name, *flags, cwd=project)
    with Store(database) as store:
        service = Service(store)
        for number in range(100):
            service.remember(" ".join(f"shelf{number}x{place}" for place in range(15)), project=project.name)
    brief = run("brief", *flags, cwd=project).out
    assert [fact for fact in (BRIEF_FACT, PROMPT_FACT, *FILE_FACTS.values()) if fact in brief] == [BRIEF_FACT]


def usual_data_folder(home):
    return home.folder / ".local" / "share"


def install_plugin(home, marketplace=ROOT):
    home.command(CLAUDE, "plugin", "marketplace", "add", marketplace)
    home.command(CLAUDE, "plugin", "install", PLUGIN)


def last_hook(home, program, project):
    """Return what `doctor`, which must find no problem, says of when the program last ran a hook."""
    report = home.mini_tars("doctor", cwd=project)
    line = re.search(rf"(?m)^  {program.client} last hook: (.*)", report)
    assert line, report
    return line[1]


def first_with(text, requests):
    """Return the place of the first request that holds the text, or None."""
    return next((place for place, request in enumerate(requests) if text in request.text), None)


@pytest.mark.parametrize(
    ("program", "by_plugin"),
    [*(pytest.param(each, False, id=each.name) for each in PROGRAMS), pytest.param(CLAUDE, True, id="claude-plugin")],
)
def test_the_tools_the_guidance_and_the_facts_reach_the_model_and_doctor_knows(tmp_path, project, program, by_plugin):
    home = Home(tmp_path, [program])
    fill(usual_data_folder(home), project)
    if by_plugin:
        install_plugin(home)
    else:
        home.mini_tars("setup", program.client, "--write")
    assert last_hook(home, program, project).startswith("never")

    reads = {"glaze.txt": program.shell("cat glaze.txt")}
    reads |= {"clay.txt": program.read(project / "clay.txt")} if program.read else {}
    reads |= {"sub/kiln.txt": program.shell("cd sub && sed -n 1p kiln.txt")}
    requests = home.ask(program, PROMPT, *reads.values(), cwd=project)

    first = requests[0]
    assert first.our_tools.keys() >= {"remember", "search"}
    assert first.our_tools["remember"] >= {"text", "keywords", "files", "supersedes"}
    assert first.our_tools["search"] >= {"query", "keywords"}
    assert first_with(WHEN_TO_USE(), requests) == 0
    if program is not COPILOT:  # which shows no server's instructions
        assert first_with(INSTRUCTIONS().splitlines()[-1], requests) == 0
    assert first_with(BRIEF_FACT, requests) == 0
    assert first_with(PROMPT_FACT, requests) == 0
    after_its_step = {name: place for place, name in enumerate(reads, 1)}
    assert {name: first_with(f"The first line of {name}", requests) for name in reads} == after_its_step
    assert {name: first_with(FILE_FACTS[name], requests) for name in reads} == after_its_step
    assert re.match(r"\d{4}-\d\d-\d\d.*answered by a server", last_hook(home, program, project))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_the_first_prompt_and_an_edit_each_bring_a_fact_that_the_start_left_out(tmp_path, project, program):
    home, about_the_edit = Home(tmp_path, [program]), "Recipes give silica and feldspar in grams, never in ounces."
    fill(usual_data_folder(home), project)
    database = usual_data_folder(home) / "mini-tars" / "memory.db"
    run("remember", about_the_edit, "--date", "2020-01-01", "--db", database, cwd=project)
    assert PROMPT_FACT not in run("brief", "--client", program.client, "--db", database, cwd=project).out
    home.mini_tars("setup", program.client, "--write")
    edit = program.write(project / "recipe.txt", "silica 3 ounces, feldspar 5 ounces")
    requests = home.ask(program, "Look after the zebrafish today.", edit, cwd=project)
    assert (project / "recipe.txt").exists()
    assert [first_with(fact, requests) for fact in (PROMPT_FACT, about_the_edit)] == [0, 1]


def test_after_one_setup_each_program_finds_what_another_saved(tmp_path, project):
    home = Home(tmp_path, PROGRAMS)
    home.mini_tars("setup", "--write")
    ring = [*PROGRAMS, PROGRAMS[0]]
    facts = ["Walnut is oiled.", "Copper is polished.", "Linen is ironed.", "Marble is sealed.", "Leather is waxed."]
    for program, fact, earlier in zip(ring, facts, [None, *facts], strict=False):
        steps = [our_tool("remember", text=fact), *([our_tool("search", query=earlier.split()[0])] if earlier else [])]
        requests = home.ask(program, "Go on.", *steps, cwd=project)
        if earlier:  # it is in the brief, so the search must bring it once more
            before, after = (request.text.count(earlier) for request in requests[-2:])
            assert 0 < before < after, program.name


def settings_in(home):
    """Return the data and the comments of each file that the user wrote."""
    found = {}
    for name in [program.settings_file for program in (CLAUDE, CODEX, GEMINI)] + [".copilot/mcp-config.json"]:
        text, comment = (home.folder / name).read_text(), r"(?m)^ *(?:#|//) .*"
        parse = tomllib.loads if name.endswith(".toml") else json.loads
        found[name] = parse(re.sub(comment, "", text)), re.findall(comment, text)
    return found


def test_after_removal_the_settings_are_as_they_were_and_each_program_starts_without_us(tmp_path, project):
    home = Home(tmp_path, PROGRAMS)
    fill(usual_data_folder(home), project)
    home.write(CODEX.settings_file, f"# My model\n{CODEX.settings}# The end\n")
    home.write(GEMINI.settings_file, GEMINI.settings.replace("{\n", "{\n  // Nothing leaves this machine\n", 1))
    home.write(".copilot/mcp-config.json", '{"mcpServers": {}}')
    before = settings_in(home)

    home.mini_tars("setup", "--write")
    assert [name for name, settings in settings_in(home).items() if settings == before[name]] == []
    home.mini_tars("setup", "--remove")

    assert settings_in(home) == before
    for program in PROGRAMS:
        [request] = home.ask(program, PROMPT, cwd=project)
        assert request.tools, program.name
        assert request.our_tools == {}, program.name
        assert first_with(BRIEF_FACT, [request]) is None, program.name


@pytest.mark.parametrize("command", ["/no/such/program", "/bin/false"], ids=["missing", "failing"])
def test_codex_answers_when_the_servers_command_is_broken(tmp_path, project, command):
    home = Home(tmp_path, [CODEX])
    home.mini_tars("setup", "codex", "--write")
    settings = (home.folder / CODEX.settings_file).read_text()
    broken, count = re.subn(r'command = ".*/mini-tars"', f'command = "{command}"', settings)
    assert count == 1
    home.write(CODEX.settings_file, broken)
    [request] = home.ask(CODEX, PROMPT, cwd=project)
    assert request.our_tools == {}


def test_codex_runs_our_hooks_beside_the_users_own_in_its_settings(tmp_path, project):
    home, mark = Home(tmp_path, [CODEX]), tmp_path / "stopped"
    fill(usual_data_folder(home), project)
    own_hook = f'\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "touch {mark}"\n'
    home.write(CODEX.settings_file, CODEX.settings + own_hook)
    home.mini_tars("setup", "codex", "--write")
    requests = home.ask(CODEX, PROMPT, CODEX.shell("cat glaze.txt"), cwd=project)
    assert [first_with(fact, requests) for fact in (BRIEF_FACT, PROMPT_FACT, FILE_FACTS["glaze.txt"])] == [0, 0, 1]
    assert mark.exists()


def test_codexs_server_and_hooks_share_a_database_that_a_variable_has_moved(tmp_path, project):
    home = Home(tmp_path, [CODEX])
    fill(tmp_path / "moved", project)
    home.mini_tars("setup", "codex", "--write")
    home.variables["XDG_DATA_HOME"] = str(tmp_path / "moved")
    requests = home.ask(CODEX, PROMPT, our_tool("search", query="porcelain"), cwd=project)
    assert [first_with(fact, requests) for fact in (BRIEF_FACT, FILE_FACTS["clay.txt"])] == [0, 1]
    assert list(usual_data_folder(home).rglob("*.db")) == []


@pytest.mark.parametrize("manifest", [".claude-plugin/marketplace.json", "plugin/.claude-plugin/plugin.json"])
def test_a_manifest_is_valid_with_no_warning(tmp_path, manifest):
    """`--strict` fails on a warning. It leaves out the advice for a listing in the public catalog, such as an icon."""
    report = Home(tmp_path, [CLAUDE]).command(CLAUDE, "plugin", "validate", "--strict", ROOT / manifest)
    assert report.strip().endswith("Validation passed")


def test_the_manuals_commands_upgrade_the_plugin(tmp_path):
    home, marketplace = Home(tmp_path, [CLAUDE]), tmp_path / "marketplace"
    for name in (".claude-plugin", "plugin"):
        shutil.copytree(ROOT / name, marketplace / name)
    manifest = marketplace / "plugin" / ".claude-plugin" / "plugin.json"
    current = manifest.read_text()
    manifest.write_text(json.dumps(json.loads(current) | {"version": "0.0.1"}))
    install_plugin(home, marketplace)
    manifest.write_text(current)
    record = home.folder / ".claude" / "plugins" / "installed_plugins.json"
    assert [each["version"] for each in json.loads(record.read_text())["plugins"][PLUGIN]] == ["0.0.1"]

    commands = re.search(r"`(claude plugin marketplace update .*?)`", (ROOT / "CHANGELOG.md").read_text())[1]
    for command in commands.split(" && "):
        home.command(CLAUDE, *command.split()[1:])
    assert [each["version"] for each in json.loads(record.read_text())["plugins"][PLUGIN]] == [__version__]


def test_setup_changes_nothing_where_the_plugin_is_installed(tmp_path):
    home = Home(tmp_path, [CLAUDE])
    install_plugin(home)
    before = snapshot(home.folder)
    home.mini_tars("setup", "claude-code", "--write", "--ask")
    assert snapshot(home.folder) == before


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_the_largest_brief_arrives_whole_and_repeats_no_rule_that_the_program_loads(tmp_path, project, program):
    home, database = Home(tmp_path, [program]), tmp_path / "memory.db"
    rules = [f"The rule of {name} is to wedge twice." for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md")]
    for rule in rules:
        (project / rule.split()[3]).write_text(f"- {rule}\n")
    run("import", "--rules", "--db", database, cwd=project)
    home.mini_tars("setup", program.client, "--write", "--db", database)
    home.mini_tars("config", "brief_size", "9500")
    [first] = home.ask(program, "Go on.", cwd=project)
    assert [first.text.count(rule) for rule in rules] == [1, 1, 1]

    with Store(database) as store:
        for number in range(1, 121):
            Service(store).remember(f"Peça {number}: " + "ação e coração " * 6, project=project.name, importance=3)
    [first] = home.ask(program, "Go on.", cwd=project)
    shown = re.findall(r"Peça \d+: (?:ação e coração ?){6}", first.text)
    left_out = int(re.search(r"(\d+) more are not shown", first.text)[1])
    assert len(shown) > 60 and 120 <= len(shown) + left_out <= 122


@pytest.mark.parametrize(
    ("program", "tool", "folder"),
    [(CLAUDE, "Write", ".claude/projects/{escaped}/memory"), (GEMINI, "write_file", ".gemini/tmp/{name}/memory")],
    ids=["claude", "gemini"],
)
def test_a_write_to_the_programs_own_memory_asks_for_a_remember(tmp_path, project, program, tool, folder):
    home = Home(tmp_path, [program])
    home.mini_tars("setup", program.client, "--write")
    memory = home.folder / folder.format(escaped=re.sub(r"[\W_]", "-", str(project)), name=project.name)
    writes = [own_tool(tool, file_path=str(memory / name), content="We use pnpm.") for name in ("MEMORY.md", "b.md")]
    requests = home.ask(program, "Remember that we use pnpm.", *writes, cwd=project)
    assert (memory / "b.md").exists()
    assert [request.text.count("Other assistants will not see") for request in requests] == [0, 1, 1]


@pytest.mark.parametrize(
    ("program", "by_plugin"),
    [*(pytest.param(each, False, id=each.name) for each in PROGRAMS), pytest.param(CLAUDE, True, id="claude-plugin")],
)
def test_a_forbidden_command_is_stopped_once_and_a_failure_brings_its_fact(tmp_path, project, program, by_plugin):
    home = Home(tmp_path, [program])
    rule, fix = "Never fire the kiln on a Sunday.", "A thermocouple drift error means that the pyrometer needs a reset."
    flags = ["--date", "2020-01-01", "--db", usual_data_folder(home) / "mini-tars" / "memory.db"]
    fill(usual_data_folder(home), project)
    run("remember", rule, "--avoid", "fire.sh --hot", *flags)
    run("remember", fix, *flags)
    scripts = {"fire.sh": "echo fired >> firings", "check.sh": "echo 'pyrometer error: thermocouple drift' >&2; exit 3"}
    for name, script in scripts.items():
        (project / name).write_text(f"#!/bin/sh\n{script}\n")
        (project / name).chmod(0o700)
    if by_plugin:
        install_plugin(home)
    else:
        home.mini_tars("setup", program.client, "--write")
    fire = program.shell("./fire.sh --hot; wc -l firings")
    requests = home.ask(program, "Go on.", fire, fire, program.shell("./check.sh"), cwd=project)
    assert [first_with(text, requests) for text in (rule, fix)] == [1, 3]
    assert "1 firings" in requests[2].text or program is CODEX  # whose sandbox is read-only
    assert "firings: " not in requests[1].text and "1 firings" not in requests[1].text


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_a_protected_file_is_not_changed_until_the_same_edit_is_sent_again(tmp_path, project, program):
    home, rule = Home(tmp_path, [program]), "The price list is generated, and never written by hand."
    fill(usual_data_folder(home), project)
    flags = ["--date", "2020-01-01", "--db", usual_data_folder(home) / "mini-tars" / "memory.db"]
    run("remember", rule, "--avoid-editing", "prices.txt", *flags, cwd=project)
    home.mini_tars("setup", program.client, "--write")
    edit, look = program.write(project / "prices.txt", "12"), program.shell("test -e prices.txt; echo status-$?")
    requests = home.ask(program, "Go on.", edit, look, edit, cwd=project)
    assert [first_with(text, requests) for text in (rule, "status-1")] == [1, 2]
    assert (project / "prices.txt").read_text() == "12\n"
