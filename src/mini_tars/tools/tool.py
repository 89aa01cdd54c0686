"""What a tool is, with no protocol attached: its schema, and the checking of its argument names."""

import difflib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from mini_tars.common import coerce
from mini_tars.common.text import shorten
from mini_tars.messages import CATALOGUE, say
from mini_tars.models import refusal

Reply = dict[str, Any]
Effect = Literal["reads", "adds", "destroys"]


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    run: Callable[..., Reply | str]
    effect: Effect
    required: Mapping[str, str]  # argument name to JSON type
    optional: Mapping[str, str]
    signed: bool = False  # `run` also takes `source`, the name of the client
    other_names: Mapping[str, str] = field(default_factory=dict)  # accepted for arguments, and not listed

    def schema(self) -> dict[str, Any]:
        properties = {name: self._property(name, kind) for name, kind in {**self.required, **self.optional}.items()}
        required = {"required": list(self.required)} if self.required else {}
        return {"type": "object", "properties": properties, **required}

    def _property(self, name: str, kind: str) -> dict[str, Any]:
        own = f"argument.{self.name}.{name}"
        items = {"items": {"type": "string"}} if kind == "array" else {}
        return {"type": kind, **items, "description": say(own if own in CATALOGUE else f"argument.{name}")}

    def call(self, arguments: Mapping[str, Any], client: str) -> Reply | str:
        known = [*self.required, *self.optional]
        for other, name in self.other_names.items():
            if other in arguments and name in known:
                if not coerce.absent(arguments.get(name)) and arguments[other] not in (None, "", arguments[name]):
                    raise refusal("invalid_argument.twice", name=name, other=other)
                value = arguments[other] if coerce.absent(arguments.get(name)) else arguments[name]
                arguments = {key: each for key, each in arguments.items() if key != other} | {name: value}
        for name in arguments:
            if name not in known:
                name = shorten(name, 40)
                if likely := difflib.get_close_matches(name.lower(), known, n=1):
                    raise refusal("invalid_argument.misspelled", name=name, likely=likely[0])
                raise refusal("invalid_argument.unknown", name=name, known=", ".join(known))
        for name in self.required:
            if arguments.get(name) is None:
                raise refusal("invalid_argument.missing", name=name)
        given = {name: value for name, value in arguments.items() if name in self.required or not coerce.absent(value)}
        return self.run(**given, **({"source": client} if self.signed else {}))
