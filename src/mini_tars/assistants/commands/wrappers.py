"""The programs that run another: one table of wrappers, and the ways of handing text to a shell."""

import re
from typing import NamedTuple

from mini_tars.assistants.commands.syntax import Shell

Words = list[str]

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
_POWERSHELLS = ("pwsh", "powershell")
_RUN_TOOLS_BY_NAME = ("pnpm", "yarn", "bun")
# that programs are called too
_THEIR_OWN_SUBCOMMANDS = {*"env install link ln ls patch rm set test unlink".split()}
_ASSIGNMENT = r"[A-Za-z_]\w*="


class Wrapper(NamedTuple):
    """How to find the command that a program runs: after its options, and after this many words of
    its own.
    """

    valued: str = ""  # its options that take the next word
    own_words: int = 0
    instead: str = ""  # options with which it runs no command
    script: str = ""  # options whose value is a shell's text
    after: str = ""  # a word that the command follows, where it is given
    joins: bool = False  # its remaining words are a shell's text
    is_runner: bool = False  # it runs the program in the project's own environment
    # the word after it may as well be its own subcommand, or a script's name
    is_guessed: bool = False
    is_remote: bool = False  # the command runs among other files than ours


class Script(NamedTuple):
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
    "--entrypoint --platform "
    "--mount --index -l --label",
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
_POWERSHELL = Wrapper(
    "-executionpolicy -ep -workingdirectory -wd -windowstyle -outputformat -inputformat"
)

WRAPPERS = {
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
    **dict.fromkeys(
        ("nohup", "setsid", "builtin", "caffeinate", "unbuffer", "corepack", "cross-env"), Wrapper()
    ),
    "dotenv": Wrapper("-e -f -v"),
    "direnv exec": Wrapper(own_words=1),
    **dict.fromkeys(
        ("npx", "pnpx", "bunx", "uvx", "npm exec", "npm x", "bun x", "pipx run"), _PACKAGE_RUNNER
    ),
    **dict.fromkeys(
        ("pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx", "composer exec"), _PACKAGE_RUNNER
    ),
    **{
        f"{tool} run": _PROJECTS_RUNNER
        for tool in "uv poetry pipenv pdm hatch rye pixi conda mamba".split()
    },
    **dict.fromkeys(("op run", "doppler run", "infisical run", "dotenvx run"), Wrapper(after="--")),
    "aws-vault exec": Wrapper(own_words=1, after="--"),
    **dict.fromkeys(
        ("mise exec", "mise x", "asdf exec", "fnm exec", "devbox run"), _VERSION_MANAGER
    ),
    "volta run": Wrapper("--node --npm --pnpm --yarn --env", is_runner=True),
    **dict.fromkeys(("nix develop", "nix shell"), Wrapper(after="-c --command", is_runner=True)),
    "nix-shell": Wrapper(script="--run --command", after="--run --command", is_runner=True),
    "sail": Wrapper(is_runner=True, is_remote=True),
    "bundle exec": Wrapper(is_runner=True),
    "python": Wrapper("-W -X", instead="-c"),  # `-m` is passed over as any option is
    "php": Wrapper("-d -c", instead="-r -l"),
    "node": Wrapper("-r --require --import --loader", instead="-e --eval -p --print -c --check"),
    "ruby": Wrapper("-I -r", instead="-e -c"),
    "source": Wrapper(),
    ".": Wrapper(),
    **{
        f"{tool} {verb}": _IN_A_CONTAINER
        for tool in (
            "docker",
            "podman",
            "docker compose",
            "docker container",
            "docker-compose",
            "podman compose",
        )
        for verb in ("exec", "run")
    },
    "kubectl exec": Wrapper("-c --container -n --namespace --context", own_words=1, is_remote=True),
    "ssh": Wrapper(
        "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w", 1, joins=True, is_remote=True
    ),
    "wsl": Wrapper("-d --distribution -u --user --cd"),
    "eval": Wrapper(joins=True),
    "su": Wrapper("-s --shell -g", own_words=1, script="-c --command"),
    **dict.fromkeys(_SHELLS, _SHELL),
}
_FIRST_WORDS = {" ".join(name.split()[:length]) for name in WRAPPERS for length in (1, 2)}
_VALUED_BEFORE_A_VERB = (
    "-f --file -p --project-name --profile --env-file --context -H -n --namespace -C --directory "
    "--filter -F --dir "
    "--cwd --prefix --project"
)


def bare_name(word: str) -> str:
    """Return a program's name without its folder, its version, or its ending on Windows."""
    name = word.replace("\\", "/").rpartition("/")[2]
    return re.sub(r"(?i)(?<=.)@[^@]*$|\.(?:exe|cmd|bat)$", "", name)


def unwrapped(words: Words) -> Unwrapped:
    """Split a command into its program's own words and whatever that program runs."""
    program = bare_name(words[0]).lower()
    if program in _POWERSHELLS:
        return _for_powershell(words)
    if program in ("invoke-expression", "iex"):
        return Unwrapped(words[:1], script=Script(" ".join(words[1:]), "powershell"))
    if program == "cmd":
        at = next(
            (at for at, word in enumerate(words) if word.lower().lstrip("/") in ("c", "k")),
            len(words),
        )
        return Unwrapped(words[: at + 1], script=Script(" ".join(words[at + 1 :])))
    if program == "find":
        return _for_find(words)
    name, at = _wrapper_named(program, words)
    if name:
        return _behind(name, words, at)
    return _for_package_manager(words) if program in _RUN_TOOLS_BY_NAME else Unwrapped(words)


def _wrapper_named(program: str, words: Words) -> tuple[str, int]:
    """Return a command's name in the table, or "", and the place of the word after that name."""
    name = "python" if re.fullmatch(r"py|python[\d.]*", program) else program
    at = 1
    while name not in WRAPPERS:
        at = _past_options(words, at, _VALUED_BEFORE_A_VERB)
        if name not in _FIRST_WORDS or at >= len(words):
            return "", 0
        name, at = f"{name} {words[at]}", at + 1
    return name, at


def _behind(name: str, words: Words, start: int) -> Unwrapped:
    wrapper = WRAPPERS[name]
    end = _past_options(words, start, wrapper.valued)
    for _ in range(wrapper.own_words):
        end = _past_options(words, end + 1, wrapper.valued)
    markers = (at for at in range(start, len(words)) if words[at] in wrapper.after.split())
    end = next(markers, end - 1) + 1
    own, rest = words[:end], words[end:]
    if any(word in wrapper.instead.split() for word in own[start:]):
        return Unwrapped(words)
    for at in range(start, min(end, len(words))):
        if _is_among(words[at], wrapper.script):
            texts = [word for word in words[at + 1 :] if not word.startswith("-")]
            return Unwrapped(own, wrapper, name, script=Script(texts[0] if texts else ""))
    takes_input = name in (*_SHELLS, "ssh", "su")
    if takes_input and (not rest or "-s" in own):
        return Unwrapped(words, wrapper, name, reads_a_script=True)
    if wrapper.joins:
        return Unwrapped(own, wrapper, name, script=Script(" ".join(rest)))
    return Unwrapped(own, wrapper, name, inner=(rest,) if rest else ())


def _is_among(word: str, options: str) -> bool:
    """Tell whether a word is one of these options, or a cluster that holds one, as `-lc` does."""
    is_cluster = re.fullmatch(r"-[a-zA-Z]{2,5}", word)
    parts = [f"-{letter}" for letter in word[1:]] if is_cluster else [word]
    return any(part in options.split() for part in parts)


def _past_options(words: Words, at: int, valued: str) -> int:
    """Return the place of the first word from `at` on that is no option, no option's value and no
    assignment.
    """
    while at < len(words):
        word = words[at]
        if word == "--":
            return at + 1
        if not word.startswith(("-", "+")) and not re.match(_ASSIGNMENT, word):
            break
        last_of_a_cluster = f"-{word[-1]}" if re.fullmatch(r"-[a-zA-Z]{2,4}", word) else word
        at += 2 if last_of_a_cluster in valued.split() else 1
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
    end = _past_options(lower, 1, _POWERSHELL.valued)
    own, rest = words[:end], words[end:]
    if "-file" in lower[:end] or "-f" in lower[:end]:
        return Unwrapped(own, inner=(rest,) if rest else ())
    return Unwrapped(own, script=Script(" ".join(rest), "powershell"))


def _for_find(words: Words) -> Unwrapped:
    own: Words = []
    inner: list[Words] = []
    current = own
    for word in words:
        if current is own and word in ("-exec", "-execdir", "-ok", "-okdir"):
            own.append(word)
            current = []
            inner.append(current)
        elif word in (";", "+"):
            current = own
        else:
            current.append(word)
    return Unwrapped(own, inner=tuple(filter(None, inner)))
