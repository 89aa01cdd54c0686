"""`Tool` and `Argument`, which declare what a model can call.

A tool is declared once, for its schema, its shell flags and the checking of a call.
"""

import difflib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from mini_tars.common import coerce
from mini_tars.common.text import shorten
from mini_tars.errors import DomainError
from mini_tars.messages import Message, phrases, refused

Reply = dict[str, Any]
Effect = Literal["reads", "adds", "destroys"]

_ADDED_BY_CLIENTS = ("wait_for_previous",)  # Gemini CLI sends it to every tool


class Argument(NamedTuple):
    """One argument of a tool, which is also a flag at the shell."""

    name: str
    type: Literal["string", "integer", "boolean", "array", "object"]
    help: Message
    metavar: str = ""  # what stands for its value at the shell
    required: bool = False
    other_name: str = ""  # accepted too, and not listed
    may_be_blank: bool = False  # for most, a blank value means that it was left out

    def schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = {"type": self.type}
        if self.type == "array":
            schema["items"] = {"type": "string"}
        schema["description"] = self.help()
        return schema


class Tool(NamedTuple):
    """A tool or a prompt: how a client sees it, and the function that answers it."""

    name: str
    description: Message
    run: Callable[..., Reply | str]
    effect: Effect
    arguments: Sequence[Argument]
    signed: bool = False  # `run` also takes `source`, the name of the client
    always_loaded: bool = False  # asks a client that defers tools to show this one from the start

    def schema(self) -> dict[str, Any]:
        properties = {argument.name: argument.schema() for argument in self.arguments}
        schema: dict[str, Any] = {"type": "object", "properties": properties}
        required = [argument.name for argument in self.arguments if argument.required]
        if required:
            schema["required"] = required
        return schema

    def call(self, arguments: Mapping[str, Any], client: str) -> Reply | str:
        """Refuse unknown and missing arguments, and run the tool with those that were given."""
        self._refuse_unknown(arguments)
        given = {"source": client} if self.signed else {}
        for argument in self.arguments:
            value = _value_of(argument, arguments)
            if argument.required and value is None:
                raise phrases.MISSING(name=argument.name)
            if argument.required or argument.may_be_blank or not coerce.is_absent(value):
                given[argument.name] = value
        return self.run(**given)

    def _refuse_unknown(self, arguments: Mapping[str, Any]) -> None:
        known = [argument.name for argument in self.arguments]
        other_names = [argument.other_name for argument in self.arguments if argument.other_name]
        accepted = {*known, *other_names, *_ADDED_BY_CLIENTS}
        for name in arguments:
            if name not in accepted:
                raise _unknown_argument(shorten(name, 40), known)


def _unknown_argument(name: str, known: list[str]) -> DomainError:
    likely = difflib.get_close_matches(name.lower(), known, n=1)
    if likely:
        return refused(
            "invalid_argument",
            "There is no `{name}`. Did you mean `{likely}`?",
            name=name,
            likely=likely[0],
        )
    return phrases.UNKNOWN_ARGUMENT(name=name, known=", ".join(known))


def _value_of(argument: Argument, arguments: Mapping[str, Any]) -> Any:
    """Return what a call gives for an argument, under either of its names."""
    value = arguments.get(argument.name)
    if argument.other_name not in arguments:
        return value
    under_other_name = arguments[argument.other_name]
    if coerce.is_absent(value):
        return under_other_name
    if under_other_name not in (None, "", value):
        raise refused(
            "invalid_argument",
            "`{name}` and `{other}` are the same argument. Give only one.",
            name=argument.name,
            other=argument.other_name,
        )
    return value
