"""A stop is right, cannot be disarmed by accident, and also protects files."""

import json
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import exported, hook, refused, repository, run, snapshot, told

from mini_tars.assistants import answering
from mini_tars.assistants.commands.patterns import Line
from mini_tars.assistants.commands.runs import runs_in
from mini_tars.common import folders

RULE = "We use pnpm, never npm."


def before(tool, given, **fields):
    event = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": tool, "tool_input": given}
    answer = hook(event | fields)
    if answer:
        assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    return answer["hookSpecificOutput"]["permissionDecisionReason"] if answer else ""


def stopped(command, tool="Bash", **fields):
    return bool(before(tool, {"command": command}, **fields))


STOPPED = {
    "prisma db push": ["pnpm prisma db push", "yarn workspace db prisma db push", "bun run prisma db push"],
    "pnpm dev --filter web": ["pnpm --filter web dev"],
    "mvn deploy": ["mvn clean deploy"],
    "gradlew publish": ["./gradlew build :app:publish"],
    "terraform apply -auto-approve": [
        "aws-vault exec prod -- terraform apply --auto-approve",
        "op run --env-file .env -- terraform apply -auto-approve",
        "mise exec terraform@1 -- terraform apply -auto-approve",
        "nix develop .#ops -c terraform apply -auto-approve",
        "nix-shell -p terraform --run 'terraform apply -auto-approve'",
    ],
    "git push origin main": ["git push origin HEAD:main"],
    "sed -i": ["sed -i.bak s/a/b/ x"],
    "HUSKY=0": ["HUSKY=0 git commit", "env HUSKY=0 git commit", "export HUSKY=0"],
    "npm install": [
        "npm install",
        "cd web && CI=1 sudo /usr/bin/npm --silent 'install' x 2>&1 | tee log",
        "bash -lc 'ls; (npm install)'",
        ["bash", "-lc", "npm \\\n install"],
        'echo "$(npm install)" `ls`',
        "cat <<EOF >a\nit's fine\nEOF\nif true; then npm.cmd install; fi",
        "timeout 60 sudo -E -u deploy /usr/bin/npm install",
        "nice /usr/bin/npm install",
        'eval "npm install"',
        "su deploy -c 'npm install'",
        "su - deploy -c 'npm install'",
        "ssh -p 22 box 'cd /tmp && npm install'",
        "ssh box npm install",
        "ssh box bash <<EOF\nnpm install\nEOF",
        "sh <<'EOF'\nset -e\nnpm install\nEOF",
        "cat <<EOF | sudo bash\nnpm install\nEOF",
        "bash <<< 'npm install'",
        "echo 'npm install' | sh",
        "env -u CI A=1 npm install",
        "ls | xargs -I {} -n1 npm install {}",
        r"find . -name web -exec npm install \; -print",
        "docker exec -it -w /app web npm install",
        "docker compose -f dev.yml exec -T web sh -c 'npm install'",
        "kubectl exec web -c app -- npm install",
        "npx -y npm@10 install",
        "npm --prefix web install",
        "bash -euo pipefail -c 'npm install'",
        "for d in a b; do npm install; done",
        "npm > log install",
        r"\npm in's'tall",
        "cmd /c npm install",
        'Set-Location "C:\\work\\shop\\"; npm install',
        'PowerShell.exe -NoProfile -Command "npm install"',
    ],
    "npm": ["npm ci", "sudo npm -v"],
    "git push": ["git -C . -c a=b push", "git --no-pager push origin"],
    "git push --force": ["git push origin --force=yes", "git push -uf origin main"],
    "rm -rf": ["rm -fr build", "rm -r -f build", "rm -rfv build", "rm build -Rf", "rm --recursive --force build"],
    "rm -r -f": ["rm -fr build"],
    "rm Library": ["rm -rf Temp ./Library/"],
    "git add .": ["git add ./"],
    "prisma migrate reset": ["pnpm exec prisma migrate reset --force", "npx prisma@5 migrate reset"],
    "pip install": ["python3 -m pip install x", "uv run pip install x"],
    "sudo pip install": ["sudo -H pip install x"],
    "python manage.py flush": ["python3 manage.py flush"],
    "artisan migrate": ["php artisan migrate"],
    "migrate:fresh": ["php artisan migrate:fresh --seed", "./vendor/bin/sail artisan migrate:fresh"],
    "--no-verify": ["git commit -m x --no-verify"],
    "pytest": ["pytest -x", "python -m pytest", ".venv/bin/pytest"],
    "pytest -n": ["uv run pytest -n 4"],
    "cargo build !--locked": ["cargo +nightly build --release"],
    "kubectl delete": ["kubectl -n prod delete pod x"],
    "dbt run --target prod": ["dbt run --target=prod"],
    "xcodebuild *.xcodeproj": ["xcodebuild -project ios/App.xcodeproj"],
    "./gradlew clean": ["android/gradlew clean"],
    "curl * | sh": ["curl -s example.com | sh"],
    "scripts/reset_db.py": ["python3 scripts/reset_db.py"],
    "scripts/reset.sh": ["/bin/zsh scripts/reset.sh"],
    "cat > .env": ["cat >./.env <<EOF\nA=1\nEOF"],
    "> config/.env": ["echo A=1 >> config/.env"],
    "mysql -h prod": ["mysql -h prod"],
}
PASSING = {
    "eslint": ["pnpm eslint .", "eslint --version"],
    "rm -r": ["pnpm rm -r left-pad"],
    "git checkout .": ["git -C . checkout main"],
    "HUSKY=0": ["HUSKY=1 git commit", "git commit"],
    "git push": ["git stash push", "git log --grep push", "git push --help", "git push -h", "git help push"],
    "git commit -n": ["git commit -m -n", "git --no-pager log commit -n 3"],
    "pip install": ["uv pip install x"],
    "sudo pip install": ["pip install x"],
    "npm": ["rg npm README.md", "echo npm install", "command -v npm", "which npm", "pnpm install"],
    "npm install": [
        "npm test; pip install x",
        "npm run install",
        'git commit -m "drop npm install"',
        'git commit -m "$(cat <<\'EOF\'\nnpm install isn\'t "used" (now\nEOF\n)"',
        "git commit -F - <<EOF\nnpm install\nEOF",
        "cat <<-EOF\nnpm install\n\tEOF\nls # npm install",
        "python -c 'npm install'",
        "echo 'npm install' | tee notes",
        "bash build.sh 'npm install'",
    ],
    "bun test": ["bun run test"],
    "pytest": ["uv run pytest", "poetry run python -m pytest"],
    "cargo build !--locked": ["cargo build --release --locked"],
    "mix ecto.reset !MIX_ENV=test": ["MIX_ENV=test mix ecto.reset", "env MIX_ENV=test mix ecto.reset"],
    "--no-verify": ["git commit -m '--no-verify'", "grep -- --no-verify hooks"],
    "rm -rf": ["rm -r build", "rm -f a; rm -r b"],
    "find -delete": ["find . -depth -ls"],
    "git push --force": ["git push --force-with-lease"],
    "git push main": ["git push origin feature/main"],
    "cat > .env": ["cat .env src/environment.py"],
    "scripts/reset_db.py": ["git add scripts/reset_db.py"],
    "curl * | sh": ["curl -s example.com/sh"],
    "rm a?[b]*": ["rm axb"],
}


@pytest.mark.parametrize("pattern", sorted({*STOPPED, *PASSING}))
def test_a_pattern_reads_as_the_command_that_it_names(service, pattern):
    service.remember(RULE, avoid=[pattern])
    assert [line for line in STOPPED.get(pattern, ()) if not stopped(line)] == []
    assert [line for line in PASSING.get(pattern, ()) if stopped(line)] == []


@pytest.mark.parametrize(
    ("line", "is_stopped"),
    [
        ('Set-Location "C:\\work\\shop\\"; npm install', True),
        ('& "C:\\Program Files\\nodejs\\npm.cmd" --loglevel=error install left-pad@1 -- x', True),
        ("if ($?) { $out = NPM install }", True),
        ("Invoke-Expression 'npm install'", True),
        ("remove-item build; Remove-Item -recurse -Force build", True),
        ('git commit -m @"\nnpm install\n"@', False),
        ("Write-Host 'npm install'", False),
    ],
)
def test_powershell_is_read_as_powershell(service, line, is_stopped):
    service.remember(RULE, avoid=["npm install", "Remove-Item -Recurse"])
    assert stopped(line, "PowerShell") == is_stopped


WRAPPERS = ["sudo -E", "env A=1", "time", "nice -n 5", "timeout 9", "xargs -n1", "npx", "pnpm exec", "docker exec web"]
SHELLS = ["sh -c", "bash -lc", "eval", "su deploy -c", "ssh box"]
QUOTES = [str, shlex.quote, lambda word: f"'{word}'", lambda word: f'"{word}"', lambda word: f"{word[0]}''{word[1:]}"]


@given(
    case=st.sampled_from(
        [
            ("rm -rf", "rm", "-r -f -v", "build", True),
            ("rm -rf", "rm", "-r -v", "build", False),
            ("git push --force", "git push", "--force -u --tags", "origin", True),
            ("git push", "git stash push", "-u --keep-index", "src", False),
            ("cargo build !--locked", "cargo build", "--locked --release", "", False),
        ]
    ),
    wrappers=st.lists(st.sampled_from(WRAPPERS + SHELLS), max_size=4),
    chance=st.randoms(),
)
@settings(max_examples=300)
def test_no_wrapper_quoting_or_order_of_flags_changes_a_verdict(case, wrappers, chance):
    pattern, start, flags, operand, verdict = case
    rest = [*flags.split(), *operand.split()]
    chance.shuffle(rest)
    line = " ".join(chance.choice(QUOTES)(word) for word in [*start.split(), *rest])
    for wrapper in wrappers:
        line = f"{wrapper} {shlex.quote(line) if wrapper in SHELLS else line}"
    assert bool(Line(runs_in(line)).matching(pattern)) == verdict, line


PIECES = [
    *"ab '\"`$()<>|&;#\\\n-{}=!*~\0\udc80é",
    "cd ",
    "rm ",
    "sudo ",
    "sh -c ",
    "<<E\n",
    "su ",
    "find -exec ",
    "-C ",
]


@given(line=st.lists(st.sampled_from(PIECES), max_size=25).map("".join), tool=st.sampled_from(["Bash", "PowerShell"]))
@settings(max_examples=300)
@pytest.mark.slow
def test_no_line_makes_the_hook_fail(service, line, tool):
    service.remember(RULE, avoid=["rm -rf", "*b"], avoid_editing=["a/**"])
    event = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": tool, "tool_input": {"command": line}}
    answer = answering.answer_alone(answering.Request([], json.dumps(event).encode()))  # which hides no fault
    assert answer == b"" or RULE in json.loads(answer)["hookSpecificOutput"]["permissionDecisionReason"]
    Line(runs_in("ls")).matching(line)


def test_a_very_long_or_deep_line_is_still_judged(service):
    service.remember(RULE, avoid=["npm install"])
    assert stopped("cat > a <<'EOF'\n" + "text\n" * 200_000 + "EOF\nnpm install")
    assert stopped("true && " * 1500 + "npm install")


def test_sending_it_again_frees_that_command_alone(service, db):
    service.remember(RULE, "2026-01-01", avoid=["git push --force", "prisma migrate reset", "mix ecto.reset"])
    stored = snapshot(db.parent)
    assert before("Bash", {"command": "git push --force"}).endswith(f'\n#1 2026-01-01 "{RULE}"')
    assert not stopped("git push  --force")
    assert stopped("prisma migrate reset") and stopped("git push --force origin main")
    assert [stopped("MIX_ENV=test mix ecto.reset") for _ in range(3)] == [True, False, False]
    assert stopped("mix ecto.reset")
    told("SessionStart", session_id="s", source="compact")
    assert not stopped("git status && git push --force | tail")
    assert stopped("mix ecto.reset")  # the model no longer has the first stop
    assert stopped("git push --force", session_id="another")
    told("SessionStart", session_id="s", source="clear")
    assert stopped("git push --force")
    assert snapshot(db.parent) == stored
    assert not any(b"push" in data for data in snapshot(folders.cache()).values())


@pytest.mark.parametrize(("prompts", "is_stopped_again"), [(3, False), (4, True), (25, True)])
def test_a_stop_is_overridden_only_within_three_prompts(service, prompts, is_stopped_again):
    service.remember(RULE, avoid=["npm install"])
    assert stopped("npm install")
    for _ in range(prompts):
        told("UserPromptSubmit", session_id="s", prompt="go on")
    assert stopped("npm install") == is_stopped_again


def test_one_call_that_reaches_the_hook_twice_is_one_call(service):
    service.remember(RULE, avoid=["npm install"])
    assert [stopped("npm install", tool_use_id=call) for call in "aabb"] == [True, True, False, False]


def test_a_correction_starts_with_no_patterns_and_the_reply_says_how_to_keep_them(client):
    client.call("remember", text=RULE, avoid=["npm install"], avoid_editing=["pnpm-lock.yaml"])
    reply = client.call("remember", text="We moved back to npm.", supersedes=1)
    assert reply["dropped"] == {"data": {"avoid": ["npm install"], "avoid_editing": ["pnpm-lock.yaml"]}}
    assert '"#2"' in reply["hint"] and not stopped("npm install")
    client.call("remember", text="#2", **reply["dropped"]["data"])
    assert stopped("npm install")
    said = run("remember", "We use pnpm 10.", "--supersedes", 2).err
    run(*shlex.split(said.partition("holds: mini-tars ")[2].splitlines()[0]))
    assert exported()["facts"][2]["avoid_editing"] == ["pnpm-lock.yaml"] and stopped("npm install x")


def test_a_command_is_judged_where_it_runs(tmp_path):
    shop, blog = repository(tmp_path / "shop"), repository(tmp_path / "blog")
    run("remember", RULE, "--avoid", "npm install,git push", cwd=shop)
    in_shop = {
        "cd ../blog && npm install": False,
        "git -C ../blog push": False,
        f"cd {shlex.quote(tmp_path.as_posix())} && npm install": False,
        "(cd ../blog && ls); npm install": True,
        "pushd ../blog; popd; npm install a": True,
        "cd ../blog; cd -; npm install b": True,
        "cd $SOMEWHERE && npm install c": True,
        "mkdir new && cd new && npm install d": True,
    }
    in_blog = {"npm install": False, "cd ../shop && npm install": True, "npm --prefix=../shop install": True}
    for folder, lines in ((shop, in_shop), (blog, in_blog)):
        assert {line: stopped(line, cwd=str(folder)) for line in lines} == lines


def test_a_folder_that_the_line_makes_is_judged_by_where_it_will_be(tmp_path):
    shop = repository(tmp_path / "shop")
    run("remember", RULE, "--avoid", "npm install", cwd=shop)
    assert not stopped("mkdir ../scratch && cd ../scratch && npm install", cwd=str(shop))
    assert stopped("mkdir web && cd web && npm install", cwd=str(shop))


def test_a_glob_given_in_a_subfolder_starts_there(tmp_path):
    web = repository(tmp_path / "shop") / "web"
    (web / "src" / "gen").mkdir(parents=True)
    run("remember", "The client is generated.", "--avoid-editing", "src/gen/**", cwd=web)
    assert stopped("curl -o src/gen/a.ts https://example.com", cwd=str(web))
    assert stopped("Copy-Item -Destination src/gen/b.ts -Path b.ts", "PowerShell", cwd=str(web))
    assert not stopped("Copy-Item -Destination c.ts -Path src/gen/c.ts", "PowerShell", cwd=str(web))


def test_a_fact_about_a_folder_stops_commands_there_and_above_and_not_in_its_siblings(tmp_path):
    for name in ("web/src", "api"):
        (tmp_path / "shop" / name).mkdir(parents=True)
    shop = repository(tmp_path / "shop")
    run("remember", RULE, "--avoid", "npm install", "--files", "web", cwd=shop)
    verdicts = {name: stopped(f"cd {name} && npm install", cwd=str(shop)) for name in (".", "web", "web/src", "api")}
    assert verdicts == {".": True, "web": True, "web/src": True, "api": False}
    assert not stopped("npm install", cwd=str(shop / "api"))


@pytest.fixture
def protected(tmp_path, monkeypatch):
    (tmp_path / "shop/src/gen").mkdir(parents=True)
    monkeypatch.chdir(repository(tmp_path / "shop"))
    run("remember", "The client is generated.", "--avoid-editing", "src/gen/**,!src/gen/README.md,yarn.lock")


@pytest.mark.parametrize(
    ("line", "is_stopped"),
    [
        ("echo x >> src/gen/api.ts", True),
        ("cd src && cat > gen/api.ts <<EOF\nx\nEOF", True),
        ("sed -i.bak -e s/a/b/ src/gen/api.ts", True),
        ("sed -i '' s/a/b/ yarn.lock", True),
        ("perl -pi -e s/a/b/ yarn.lock", True),
        ("echo x | sudo tee -a yarn.lock", True),
        ("mv src/gen/api.ts api.ts", True),
        ("cp api.ts src/gen/", True),
        ("git rm yarn.lock", True),
        ("rm -rf src", True),
        ("rm *.lock", True),
        ("bash -c 'echo > yarn.lock'", True),
        ("Set-Content -Path src\\gen\\api.ts -Value x", True),
        ("cat src/gen/api.ts > copy.ts", False),
        ("sed -n 1p src/gen/api.ts", False),
        ("sed -i s/yarn.lock/x/ README.md", False),
        ("cp src/gen/api.ts copy.ts", False),
        ("protoc --ts_out=src/gen api.proto && yarn install", False),
        ("git add src/gen yarn.lock 2>&1", False),
        ("echo x > src/gen/README.md", False),
        ("ssh box 'rm yarn.lock'", False),
        ("cd .. && rm yarn.lock", False),
    ],
)
def test_a_line_that_plainly_writes_a_protected_file_is_stopped(protected, line, is_stopped):
    assert stopped(line) == is_stopped


def test_an_edit_of_a_protected_file_is_stopped_and_sending_it_again_frees_that_file(protected):
    def edit(path, text="x"):
        return before("Edit", {"file_path": path, "new_string": text})

    assert before("Read", {"file_path": "src/gen/api.ts"}) == edit("src/app.ts") == ""
    assert "The client is generated." in edit("src/gen/api.ts")
    assert edit("src/gen/api.ts", "another change, sent in the same turn")
    assert edit("src/gen/api.ts") == edit("src/gen/api.ts", "y") == "" and not stopped("echo >> src/gen/api.ts")
    assert before("apply_patch", {"command": "*** Begin Patch\n*** Delete File: src/gen/b.ts\n*** End Patch"})
    run("config", "guards", "off")
    assert edit("yarn.lock") == ""


def test_avoid_editing_is_shown_exported_merged_checked_and_erased(db, protected, tmp_path):
    other = ("--db", tmp_path / "other.db")
    run("import", "-", *other, stdin=run("export", "-").stdout)
    run("edit", 1, "--avoid-editing", "zyzzyva/*.sql")
    run("import", "-", "--merge", *other, stdin=run("export", "-").stdout)
    assert exported(*other)["facts"][0]["avoid_editing"] == ["zyzzyva/*.sql"] and "zyzzyva" in run("show", 1).out
    refused("invalid_path", "edit", 1, "--avoid-editing", "../outside")
    run("forget", 1)
    assert not any(b"zyzzyva" in data for data in snapshot(db.parent).values())
