"""A shell line as its simple commands, by the tree-sitter grammars of Bash and PowerShell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

import tree_sitter_bash
import tree_sitter_powershell
from tree_sitter import Language, Node, Parser

Shell = Literal["bash", "powershell"]

_BASH, _POWERSHELL = (
    Language(tree_sitter_bash.language()),
    Language(tree_sitter_powershell.language()),
)
_MOST_NODES = 20_000  # that are looked at
_SUBSHELLS = ("subshell", "command_substitution", "process_substitution")
_WRITING = (">", ">>", "&>", "&>>", ">|")
_WINDOWS_PATH = r"[A-Za-z]:\\|\.{1,2}\\\w|[\w.-]+(?:\\[\w-]+)+\.\w+$"
# PowerShell's grammar stumbles on these in a program's arguments: `--a=b`, a lone `--` and
# `name@1`.
_UNPARSED_BY_POWERSHELL = rb"(?<!\S)-[\w-]+=|(?<!\S)--(?!\S)|(?<=\w)@(?=\w)"


@dataclass
class Simple:
    """One simple command, with its words unquoted."""

    words: list[str]
    subshells: tuple[int, ...] = ()  # those that it is in, from the outside in
    assignments: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)  # the targets of its redirections
    read: list[str] = field(default_factory=list)
    input: str = ""  # a here-document or a here-string
    piped_from: "Simple | None" = None


def simple_commands(line: str, shell: Shell = "bash") -> list[Simple]:
    """Return a line's simple commands, in order.

    Not every client says which shell it has, so both are tried.
    """
    source = line.encode("utf-8", "replace")
    if shell == "powershell":
        return list(_powershell_commands(_powershell_tree(source), source))
    tree = Parser(_BASH).parse(source).root_node
    if tree.has_error and not (other := _powershell_tree(source)).has_error:
        return list(_powershell_commands(other, source))
    return _BashWalk().commands_in(tree)


def _nodes(root: Node) -> Iterator[tuple[Node, tuple[int, ...]]]:
    """Yield the nodes that parsed, each after its children, with the subshells around it.

    A long list nests deeply.
    """
    waiting: list[tuple[Node, tuple[int, ...], bool]] = [(root, (), False)]
    for _ in range(_MOST_NODES):
        if not waiting:
            return
        node, subshells, is_due = waiting.pop()
        if is_due:
            yield node, subshells
            continue
        waiting.append((node, subshells, True))
        inside = (*subshells, node.id) if node.type in _SUBSHELLS else subshells
        children = (
            child
            for child in reversed(node.named_children)
            if child.child_count and not child.is_error
        )
        waiting += [(child, inside, False) for child in children]


def _text(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


# Bash


class _BashWalk:
    def __init__(self) -> None:
        self._commands: list[Simple] = []
        self._by_node: dict[int, Simple] = {}

    def commands_in(self, root: Node) -> list[Simple]:
        for node, subshells in _nodes(root):
            if node.type in ("command", "declaration_command"):
                self._add(node, subshells)
            elif node.type == "redirected_statement":
                self._redirect(
                    self._last_in(node.child_by_field_name("body")) or self._add(node, subshells),
                    node,
                )
            elif node.type == "pipeline":
                self._connect(node.named_children)
        return self._commands

    def _add(self, node: Node, subshells: tuple[int, ...]) -> Simple:
        words = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
        assignments = [
            child for child in node.named_children if child.type == "variable_assignment"
        ]
        command = Simple(list(map(_unquoted, words)), subshells, list(map(_unquoted, assignments)))
        self._commands.append(command)
        self._by_node[node.id] = command
        if node.type == "command":
            self._redirect(command, node)
        return command

    def _last_in(self, node: Node | None) -> Simple | None:
        """Return the command that a redirection after `node` belongs to."""
        while node and node.id not in self._by_node:
            if node.type == "redirected_statement":
                node = node.child_by_field_name("body")
            elif node.type in ("list", "pipeline", "negated_command"):
                node = node.named_children[-1]
            else:
                return None
        return self._by_node[node.id] if node else None

    def _connect(self, stages: list[Node]) -> None:
        commands = list(map(self._last_in, stages))
        for earlier, later in pairwise(commands):
            if later:
                later.piped_from = earlier

    def _redirect(self, command: Simple, node: Node) -> None:
        for child in node.named_children:
            if child.type == "file_redirect":
                _redirect_to_file(command, child)
            elif child.type == "herestring_redirect":
                command.input = _unquoted(child.named_children[-1])
            elif child.type == "heredoc_redirect":  # the rest of its line is parsed as a part of it
                command.words += map(_unquoted, child.children_by_field_name("argument"))
                self._redirect(command, child)
            elif child.type == "heredoc_body":
                command.input = _text(child)
            elif child.type == "pipeline" and node.type == "heredoc_redirect":
                reader = self._last_in(child.named_children[0])
                if reader:
                    reader.piped_from = command


def _redirect_to_file(command: Simple, redirect: Node) -> None:
    """Note a redirection.

    The grammar takes the words that follow its target for further targets.
    """
    words = list(map(_unquoted, redirect.children_by_field_name("destination")))
    operators = [child.type for child in redirect.children if not child.is_named]
    if operators == ["<"]:
        command.read += words[:1]
    elif operators and operators[0] in _WRITING:
        command.written += words[:1]
    command.words += words[1:]


def _unquoted(node: Node) -> str:
    """Return a word as its program would get it, but with variables and substitutions as they are
    written.
    """
    text = _text(node)
    if node.type in ("command_name", "concatenation", "variable_assignment"):
        return "".join(map(_unquoted, node.children))
    if node.type == "raw_string":
        return text[1:-1]
    if node.type == "ansi_c_string":
        return text[2:-1].replace("\\n", "\n").replace("\\'", "'")
    if node.type == "string":
        return re.sub(r'\\([$`"\\])|\\\n', r"\1", text[1:-1])
    if node.type == "word" and not re.match(_WINDOWS_PATH, text):
        return re.sub(r"\\(.)", r"\1", text)
    return text


# PowerShell


def _powershell_tree(source: bytes) -> Node:
    """Parse with stand-ins of the same length for what the grammar lacks.

    Words are then read from the source.
    """
    plain = re.sub(_UNPARSED_BY_POWERSHELL, lambda found: b"_" * len(found[0]), source)
    return Parser(_POWERSHELL).parse(plain + b"\n").root_node


def _powershell_commands(root: Node, source: bytes) -> Iterator[Simple]:
    for node, _ in _nodes(root):
        if node.type != "command":
            continue
        command = Simple([])
        name, elements = (
            node.child_by_field_name("command_name"),
            node.child_by_field_name("command_elements"),
        )
        word_end = -1
        for element in [*filter(None, [name]), *(elements.children if elements else ())]:
            text = source[element.start_byte : element.end_byte].decode("utf-8", "replace")
            if element.type == "redirection":
                command.written += map(
                    _powershell_unquoted, re.findall(r"(?s)^[\d*]?>>?(?!&)\s*(.+)", text)
                )
            elif element.type != "command_argument_sep":
                earlier = command.words.pop() if element.start_byte == word_end else ""
                command.words.append(earlier + _powershell_unquoted(text))
                word_end = element.end_byte
        yield command


def _powershell_unquoted(text: str) -> str:
    quoted = re.fullmatch(r"""(?s)@?(["'])(.*)\1@?""", text.strip())
    if not quoted:
        return text.strip()
    mark, inside = quoted.groups()
    inside = inside.replace(mark * 2, mark)
    return inside.replace('`"', '"') if mark == '"' else inside
