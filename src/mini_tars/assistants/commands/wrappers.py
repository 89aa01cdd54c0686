"""The programs that run another: one table of wrappers, and the ways to hand a shell text."""

import re
from typing import NamedTuple

from mini_tars.assistants.commands.syntax import Shell

Words = list[str]

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
_POWERSHELLS = ("pwsh", "powershell")
_READING_SCRIPTS = (*_SHELLS, "ssh", "su")  # from their input, if they are given no command
_RUN_TOOLS_BY_NAME = ("pnpm", "yarn", "bun")
# Their subcommands that have the name of a program.
_THEIR_OWN_SUBCOMMANDS = set("env install link ln ls patch rm set test unlink".split())
_FINDS_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")

_ASSIGNMENT = r"[A-Za-z_]\w*="
_ANY_PYTHON = r"py|python[\d.]*"
_VERSION_OR_ENDING = r"(?i)(?<=.)@[^@]*$|\.(?:exe|cmd|bat)$"


class Wrapper(NamedTuple):
    """How to find the command that a program runs: after its options and its `own_words`.

    Each text is a list, with spaces between its items.
    """

    valued: str = ""  # its options that take the next word
    own_words: int = 0  # how many it takes besides options, such as a host
    instead: str = ""  # options with which it runs no command
    script: str = ""  # options whose value is a shell's text
    after: str = ""  # a word that the command follows, where it is given
    joins: bool = False  # its remaining words are a shell's text
    is_runner: bool = False  # it runs the program in the project's own environment
    is_guessed: bool = False  # the next word may as well be its subcommand, or a script's name
    is_remote: bool = False  # the command runs among other files than ours


class Script(NamedTuple):
    """A text that is handed to a shell."""

    text: str
    shell: Shell = "bash"


class Unwrapped(NamedTuple):
    """A command, as the wrapper's own words and what that runs."""

    own: Words
    wrapper: Wrapper = Wrapper()
    name: str = ""  # the wrapper's, in the table
    inner: tuple[Words, ...] = ()
    script: Script | None = None
    reads_a_script: bool = False  # from its input


_IN_A_CONTAINER = Wrapper(
    "-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network "
    "--entrypoint --platform --mount --index -l --label",
    own_words=1,
    is_remote=True,
)
_PACKAGE_RUNNER = Wrapper("-p --package --from --with --spec --python", script="-c --call")
_PROJECTS_RUNNER = Wrapper(
    "--with --with-requirements --python -p --project --directory --package --group --extra "
    "--env-file -n --name -e",
    is_runner=True,
)
_VERSION_MANAGER = Wrapper("--using", after="--", is_runner=True)
_SHELL = Wrapper("-o -O +o --rcfile", script="-c --command")


def _all_as(wrapper: Wrapper, *names: str) -> dict[str, Wrapper]:
    return dict.fromkeys(names, wrapper)


_WRAPPERS = {
    "sudo": Wrapper("-u --user -g --group -h -p -C -D --chdir -R -T -U", instead="-l -v"),
    "doas": Wrapper("-u -C"),
    "env": Wrapper("-u --unset -C --chdir", script="-S --split-string"),
    "time": Wrapper("-f --format -o --output"),
    "timeout": Wrapper("-s --signal -k --kill-after", own_words=1),
    "nice": Wrapper("-n --adjustment"),
    "ionice": Wrapper("-c -n"),
    "stdbuf": Wrapper("-i -o -e"),
    "flock": Wrapper("-w --timeout -E", own_words=1, script="-c --command"),
    "watch": Wrapper("-n --interval", joins=True),
    "xargs": Wrapper("-a -d -E -I -L -n -P -s --max-args --max-procs --delimiter --arg-file"),
    "command": Wrapper(instead="-v -V"),
    "exec": Wrapper("-a"),
    **_all_as(Wrapper(), "nohup", "setsid", "builtin", "caffeinate", "unbuffer"),
    **_all_as(Wrapper(), "corepack", "cross-env"),
    "dotenv": Wrapper("-e -f -v"),
    "direnv exec": Wrapper(own_words=1),
    **_all_as(_PACKAGE_RUNNER, "npx", "pnpx", "bunx", "uvx", "pipx run", "composer exec"),
    **_all_as(_PACKAGE_RUNNER, "npm exec", "npm x", "bun x"),
    **_all_as(_PACKAGE_RUNNER, "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"),
    **_all_as(_PROJECTS_RUNNER, "uv run", "poetry run", "pipenv run", "pdm run", "hatch run"),
    **_all_as(_PROJECTS_RUNNER, "rye run", "pixi run", "conda run", "mamba run"),
    **_all_as(Wrapper(after="--"), "op run", "doppler run", "infisical run", "dotenvx run"),
    "aws-vault exec": Wrapper(own_words=1, after="--"),
    **_all_as(_VERSION_MANAGER, "mise exec", "mise x", "asdf exec", "fnm exec", "devbox run"),
    "volta run": Wrapper("--node --npm --pnpm --yarn --env", is_runner=True),
    **_all_as(Wrapper(after="-c --command", is_runner=True), "nix develop", "nix shell"),
    "nix-shell": Wrapper(script="--run --command", after="--run --command", is_runner=True),
    "sail": Wrapper(is_runner=True, is_remote=True),
    "bundle exec": Wrapper(is_runner=True),
    "python": Wrapper("-W -X", instead="-c"),  # `-m` is passed over as any option is
    "php": Wrapper("-d -c", instead="-r -l"),
    "node": Wrapper("-r --require --import --loader", instead="-e --eval -p --print -c --check"),
    "ruby": Wrapper("-I -r", instead="-e -c"),
    "source": Wrapper(),
    ".": Wrapper(),
    **_all_as(_IN_A_CONTAINER, "docker exec", "docker run", "podman exec", "podman run"),
    **_all_as(_IN_A_CONTAINER, "docker container exec", "docker container run"),
    **_all_as(_IN_A_CONTAINER, "docker compose exec", "docker compose run"),
    **_all_as(_IN_A_CONTAINER, "docker-compose exec", "docker-compose run"),
    **_all_as(_IN_A_CONTAINER, "podman compose exec", "podman compose run"),
    "kubectl exec": Wrapper("-c --container -n --namespace --context", own_words=1, is_remote=True),
    "ssh": Wrapper(
        "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w",
        own_words=1,
        joins=True,
        is_remote=True,
    ),
    "wsl": Wrapper("-d --distribution -u --user --cd"),
    "eval": Wrapper(joins=True),
    "su": Wrapper("-s --shell -g", own_words=1, script="-c --command"),
    **_all_as(_SHELL, *_SHELLS),
}
# What the names of several words begin with, such as `docker` and `docker compose`.
_FIRST_WORDS = {name.partition(" ")[0] for name in _WRAPPERS}
_FIRST_WORDS |= {name.rpartition(" ")[0] for name in _WRAPPERS if " " in name}

_VALUED_BEFORE_A_VERB = (
    "-f --file -p --project-name --profile --env-file --context -H -n --namespace "
    "-C --directory --filter -F --dir --cwd --prefix --project"
)
_POWERSHELLS_VALUED = (
    "-executionpolicy -ep -workingdirectory -wd -windowstyle -outputformat -inputformat"
)


def bare_name(word: str) -> str:
    """Return a program's name without its folder, its version, or its ending on Windows."""
    name = word.replace("\\", "/").rpartition("/")[2]
    return re.sub(_VERSION_OR_ENDING, "", name)


def unwrapped(words: Words) -> Unwrapped:
    """Split a command into its program's own words and whatever that program runs."""
    if not words:
        return Unwrapped([])
    program = bare_name(words[0]).lower()
    if program in _POWERSHELLS:
        return _for_powershell(words)
    if program in ("invoke-expression", "iex"):
        return Unwrapped(words[:1], script=Script(" ".join(words[1:]), "powershell"))
    if program == "cmd":
        return _for_cmd(words)
    if program == "find":
        return _for_find(words)
    name, after_name = _wrapper_named(program, words)
    if name:
        return _for_wrapper(name, words, after_name)
    if program in _RUN_TOOLS_BY_NAME:
        return _for_package_manager(words)
    return Unwrapped(words)


def _wrapper_named(program: str, words: Words) -> tuple[str, int]:
    """Return a command's name in the table, or "", and the place of the word after that name."""
    name = "python" if re.fullmatch(_ANY_PYTHON, program) else program
    at = 1
    while name not in _WRAPPERS:
        at = _past_options(words, at, _VALUED_BEFORE_A_VERB)
        if name not in _FIRST_WORDS or at >= len(words):
            return "", 0
        name = f"{name} {words[at]}"
        at += 1
    return name, at


def _for_wrapper(name: str, words: Words, start: int) -> Unwrapped:
    """Split a command by the table. Its options begin at `start`."""
    wrapper = _WRAPPERS[name]
    end = _end_of_own_words(wrapper, words, start)
    own, rest = words[:end], words[end:]
    if any(word in wrapper.instead.split() for word in own[start:]):
        return Unwrapped(words)
    for at in range(start, len(own)):
        if _is_among(words[at], wrapper.script):
            texts = (word for word in words[at + 1 :] if not word.startswith("-"))
            return Unwrapped(own, wrapper, name, script=Script(next(texts, "")))
    if name in _READING_SCRIPTS and (not rest or "-s" in own):
        return Unwrapped(words, wrapper, name, reads_a_script=True)
    if wrapper.joins:
        return Unwrapped(own, wrapper, name, script=Script(" ".join(rest)))
    return Unwrapped(own, wrapper, name, inner=(rest,) if rest else ())


def _end_of_own_words(wrapper: Wrapper, words: Words, start: int) -> int:
    """Return the place where the command that a wrapper runs begins."""
    markers = wrapper.after.split()
    for at in range(start, len(words)):
        if words[at] in markers:
            return at + 1
    end = _past_options(words, start, wrapper.valued)
    for _ in range(wrapper.own_words):
        end = _past_options(words, end + 1, wrapper.valued)
    return end


def _is_among(word: str, options: str) -> bool:
    """Tell whether a word is one of these options, or a cluster that holds one, as `-lc` does."""
    is_cluster = re.fullmatch(r"-[a-zA-Z]{2,5}", word)
    flags = [f"-{letter}" for letter in word[1:]] if is_cluster else [word]
    return any(flag in options.split() for flag in flags)


def _past_options(words: Words, at: int, valued: str) -> int:
    """Return the first place from `at` on that has no option, option's value or assignment."""
    while at < len(words):
        word = words[at]
        if word == "--":
            return at + 1
        if not word.startswith(("-", "+")) and not re.match(_ASSIGNMENT, word):
            break
        is_cluster = re.fullmatch(r"-[a-zA-Z]{2,4}", word)
        last_option = f"-{word[-1]}" if is_cluster else word
        takes_a_value = last_option in valued.split()
        at += 2 if takes_a_value else 1
    return at


def _for_package_manager(words: Words) -> Unwrapped:
    """Read `pnpm prisma db push` both as a command of pnpm and as one of prisma."""
    at = _past_options(words, 1, _VALUED_BEFORE_A_VERB)
    if words[at : at + 1] == ["workspace"]:
        at += 2
    if words[at : at + 1] == ["run"]:
        at = _past_options(words, at + 1, _VALUED_BEFORE_A_VERB)
    if at >= len(words) or words[at] in _THEIR_OWN_SUBCOMMANDS:
        return Unwrapped(words)
    return Unwrapped(words, Wrapper(is_runner=True, is_guessed=True), inner=(words[at:],))


def _for_powershell(words: Words) -> Unwrapped:
    lower = [word.lower() for word in words]
    end = _past_options(lower, 1, _POWERSHELLS_VALUED)
    own, rest = words[:end], words[end:]
    runs_a_file = "-file" in lower[:end] or "-f" in lower[:end]
    if runs_a_file:
        return Unwrapped(own, inner=(rest,) if rest else ())
    return Unwrapped(own, script=Script(" ".join(rest), "powershell"))


def _for_cmd(words: Words) -> Unwrapped:
    """Take all that follows `/c` or `/k` for a script."""
    for end, word in enumerate(words, start=1):
        if word.lower().lstrip("/") in ("c", "k"):
            return Unwrapped(words[:end], script=Script(" ".join(words[end:])))
    return Unwrapped(words, script=Script(""))


def _for_find(words: Words) -> Unwrapped:
    """Take the words from each `-exec` to its `;` or `+` for a command."""
    own: Words = []
    commands: list[Words] = []
    is_in_a_command = False
    for word in words:
        if word in (";", "+"):
            is_in_a_command = False
        elif is_in_a_command:
            commands[-1].append(word)
        else:
            own.append(word)
            if word in _FINDS_ACTIONS:
                is_in_a_command = True
                commands.append([])
    return Unwrapped(own, inner=tuple(command for command in commands if command))
