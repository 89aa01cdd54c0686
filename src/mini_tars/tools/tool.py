"""`Tool` and `Argument`: a tool is declared once, for its schema, its shell flags and the checking
of a call.
"""

import difflib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from mini_tars.common import coerce
from mini_tars.common.text import shorten
from mini_tars.messages import Message, phrases, refused

Reply = dict[str, Any]
Effect = Literal["reads", "adds", "destroys"]

_ADDED_BY_CLIENTS = ("wait_for_previous",)  # Gemini CLI sends it to every tool


class Argument(NamedTuple):
    name: str
    type: Literal["string", "integer", "boolean", "array", "object"]
    help: Message
    metavar: str = ""  # what stands for its value at the shell
    required: bool = False
    other_name: str = ""  # accepted too, and not listed
    may_be_blank: bool = False  # for most, a blank value means that it was left out

    def schema(self) -> dict[str, Any]:
        items = {"items": {"type": "string"}} if self.type == "array" else {}
        return {"type": self.type, **items, "description": self.help()}


class Tool(NamedTuple):
    name: str
    description: Message
    run: Callable[..., Reply | str]
    effect: Effect
    arguments: Sequence[Argument]
    signed: bool = False  # `run` also takes `source`, the name of the client
    # asks a client that defers tools to show this one's schema from the start
    always_loaded: bool = False

    def schema(self) -> dict[str, Any]:
        properties = {argument.name: argument.schema() for argument in self.arguments}
        required = [argument.name for argument in self.arguments if argument.required]
        return {
            "type": "object",
            "properties": properties,
            **({"required": required} if required else {}),
        }

    def call(self, arguments: Mapping[str, Any], client: str) -> Reply | str:
        self._refuse_unknown(arguments)
        given = {"source": client} if self.signed else {}
        for argument in self.arguments:
            value = _value_of(argument, arguments)
            if argument.required and value is None:
                raise phrases.MISSING(name=argument.name)
            if argument.required or argument.may_be_blank or not coerce.absent(value):
                given[argument.name] = value
        return self.run(**given)

    def _refuse_unknown(self, arguments: Mapping[str, Any]) -> None:
        known = [argument.name for argument in self.arguments]
        accepted = {
            *known,
            *filter(None, (argument.other_name for argument in self.arguments)),
            *_ADDED_BY_CLIENTS,
        }
        for name in (shorten(name, 40) for name in arguments if name not in accepted):
            if likely := difflib.get_close_matches(name.lower(), known, n=1):
                raise refused(
                    "invalid_argument",
                    "There is no `{name}`. Did you mean `{likely}`?",
                    name=name,
                    likely=likely[0],
                )
            raise phrases.UNKNOWN_ARGUMENT(name=name, known=", ".join(known))


def _value_of(argument: Argument, arguments: Mapping[str, Any]) -> Any:
    value = arguments.get(argument.name)
    if argument.other_name not in arguments:
        return value
    other = arguments[argument.other_name]
    if coerce.absent(value):
        return other
    if other not in (None, "", value):
        raise refused(
            "invalid_argument",
            "`{name}` and `{other}` are the same argument. Give only one.",
            name=argument.name,
            other=argument.other_name,
        )
    return value
