"""A shell line as its simple commands, by the tree-sitter grammars of Bash and PowerShell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple

import tree_sitter_bash
import tree_sitter_powershell
from tree_sitter import Language, Node, Parser

Shell = Literal["bash", "powershell"]

_BASH = Language(tree_sitter_bash.language())
_POWERSHELL = Language(tree_sitter_powershell.language())
_MOST_NODES = 20_000  # that are looked at

_SUBSHELLS = ("subshell", "command_substitution", "process_substitution")
_WRITING = (">", ">>", "&>", "&>>", ">|")
_ESCAPED_IN_A_STRING = r'\\([$`"\\])|\\\n'
_WINDOWS_PATH = r"""(?x)
      [A-Za-z]:\\                        # from a drive
    | \.{1,2}\\\w                        # from this folder, or the one above
    | [\w.-]+ (?:\\[\w-]+)+ \.\w+ $      # folders, and a file with an ending
"""

# PowerShell's grammar stumbles on these in a program's arguments.
_UNPARSED_BY_POWERSHELL = rb"""(?x)
      (?<!\S) -[\w-]+=      # --a=b
    | (?<!\S) -- (?!\S)     # a lone --
    | (?<=\w) @ (?=\w)      # name@1
"""
_POWERSHELLS_WRITING = r"(?s)^[\d*]?>>?(?!&)\s*(.+)"
_POWERSHELLS_STRING = r"""(?s)@?(["'])(.*)\1@?"""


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
        return _powershell_commands(_powershell_tree(source), source)
    tree = Parser(_BASH).parse(source).root_node
    if tree.has_error:
        powershell_tree = _powershell_tree(source)
        if not powershell_tree.has_error:
            return _powershell_commands(powershell_tree, source)
    return _BashWalk().commands_in(tree)


class _Step(NamedTuple):
    """A node that a walk has still to come to."""

    node: Node
    subshells: tuple[int, ...]
    has_walked_children: bool = False


def _nodes(root: Node) -> Iterator[tuple[Node, tuple[int, ...]]]:
    """Yield the nodes that parsed, each after its children, with the subshells around it.

    It does not recurse, since a long list nests deeply.
    """
    waiting = [_Step(root, ())]
    for _ in range(_MOST_NODES):
        if not waiting:
            return
        node, subshells, has_walked_children = waiting.pop()
        if has_walked_children:
            yield node, subshells
            continue
        waiting.append(_Step(node, subshells, has_walked_children=True))
        inside = (*subshells, node.id) if node.type in _SUBSHELLS else subshells
        for child in reversed(node.named_children):
            if child.child_count and not child.is_error:
                waiting.append(_Step(child, inside))


def _text(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


# Bash


class _BashWalk:
    """Gathers the commands in a tree, and gives each its redirections and its pipe."""

    def __init__(self) -> None:
        self._commands: list[Simple] = []
        self._by_node: dict[int, Simple] = {}

    def commands_in(self, root: Node) -> list[Simple]:
        for node, subshells in _nodes(root):
            if node.type in ("command", "declaration_command"):
                self._add(node, subshells)
            elif node.type == "redirected_statement":
                command = self._last_in(node.child_by_field_name("body"))
                if not command:  # as in `> file`, or after a loop
                    command = self._add(node, subshells)
                self._redirect(command, node)
            elif node.type == "pipeline":
                self._connect(node.named_children)
        return self._commands

    def _add(self, node: Node, subshells: tuple[int, ...]) -> Simple:
        words = _words_in(node, "name") + _words_in(node, "argument")
        assignments = [
            _unquoted(child) for child in node.named_children if child.type == "variable_assignment"
        ]
        command = Simple(words, subshells, assignments)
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
        commands = [self._last_in(stage) for stage in stages]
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
                command.words += _words_in(child, "argument")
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
    words = _words_in(redirect, "destination")
    operators = [child.type for child in redirect.children if not child.is_named]
    if operators == ["<"]:
        command.read += words[:1]
    elif operators and operators[0] in _WRITING:
        command.written += words[:1]
    command.words += words[1:]


def _words_in(node: Node, field_name: str) -> list[str]:
    return [_unquoted(child) for child in node.children_by_field_name(field_name)]


def _unquoted(node: Node) -> str:
    """Return a word as its program would get it, but with variables and substitutions left in."""
    text = _text(node)
    if node.type in ("command_name", "concatenation", "variable_assignment"):
        return "".join(_unquoted(child) for child in node.children)
    if node.type == "raw_string":
        return text[1:-1]
    if node.type == "ansi_c_string":
        return text[2:-1].replace("\\n", "\n").replace("\\'", "'")
    if node.type == "string":
        return re.sub(_ESCAPED_IN_A_STRING, r"\1", text[1:-1])
    if node.type == "word" and not re.match(_WINDOWS_PATH, text):
        return re.sub(r"\\(.)", r"\1", text)
    return text


# PowerShell


def _powershell_tree(source: bytes) -> Node:
    """Parse with stand-ins of the same length for what the grammar lacks.

    Words are then read from the source.
    """
    plain = re.sub(_UNPARSED_BY_POWERSHELL, lambda match: b"_" * len(match[0]), source)
    return Parser(_POWERSHELL).parse(plain + b"\n").root_node


def _powershell_commands(root: Node, source: bytes) -> list[Simple]:
    return [_powershell_command(node, source) for node, _ in _nodes(root) if node.type == "command"]


def _powershell_command(node: Node, source: bytes) -> Simple:
    name = node.child_by_field_name("command_name")
    arguments = node.child_by_field_name("command_elements")
    elements = [name] if name else []
    if arguments:
        elements += arguments.children

    command = Simple([])
    end_of_last_word = -1
    for element in elements:
        if element.type == "command_argument_sep":
            continue
        text = source[element.start_byte : element.end_byte].decode("utf-8", "replace")
        if element.type == "redirection":
            target = re.match(_POWERSHELLS_WRITING, text)
            if target:
                command.written.append(_powershell_unquoted(target[1]))
            continue
        if element.start_byte == end_of_last_word:  # the grammar has split one word
            command.words[-1] += _powershell_unquoted(text)
        else:
            command.words.append(_powershell_unquoted(text))
        end_of_last_word = element.end_byte
    return command


def _powershell_unquoted(text: str) -> str:
    text = text.strip()
    quoted = re.fullmatch(_POWERSHELLS_STRING, text)
    if not quoted:
        return text
    mark, inside = quoted.groups()
    inside = inside.replace(mark * 2, mark)
    return inside.replace('`"', '"') if mark == '"' else inside
