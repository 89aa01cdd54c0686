"""Facts as text that is put before a model unasked.

Each fact is one line, and its text is a JSON string: it cannot start a line, close its quotes or open a tag.
"""

import re
from collections.abc import Sequence

from mini_tars.common.text import escape, shorten, to_json
from mini_tars.messages import tools
from mini_tars.models import Fact

MAX_BRIEF = 2_000  # characters, the last line break included
MOST_IN_BRIEF = 110  # more lines than can fit

_IN_BRIEF = 300  # characters of each fact
_FOR_PROMPT = 2_400


def brief(project: str | None, facts: Sequence[Fact], total: int) -> str:
    if not total:
        return tools.BRIEF_EMPTY()
    lines = [tools.BRIEF_PROJECT(project=quote(project, 120)) if project else tools.BRIEF_GENERAL()]
    lines[0] += _on_staleness(facts)
    room = MAX_BRIEF - len(lines[0]) - len(tools.BRIEF_MORE(count=total)) - 2
    for line in (_line(fact, _IN_BRIEF) for fact in facts):
        room -= len(line) + 1
        if room < 0:
            break
        lines.append(line)
    left = total - len(lines) + 1
    return "\n".join([*lines, tools.BRIEF_MORE(count=left)] if left else lines)


def recalled(facts: Sequence[Fact]) -> str:
    return "\n".join([tools.BRIEF_RECALLED() + _on_staleness(facts), *(_line(fact, _FOR_PROMPT) for fact in facts)])


def _line(fact: Fact, limit: int) -> str:
    marks = {"stale": fact.stale, "expires": fact.expires, "superseded_by": fact.superseded_by}
    marked = "".join(f" [{name}: {escape(str(value))}]" for name, value in marks.items() if value)
    return f"#{fact.id} {escape(fact.date)} {quote(fact.text, limit)}{marked}"


def _on_staleness(facts: Sequence[Fact]) -> str:
    return f" {tools.BRIEF_STALE()}" if any(fact.stale for fact in facts) else ""


def quote(text: str, limit: int) -> str:
    """A JSON string of at most `limit` characters. Clients wrap this output in tags, so `<` may not open one."""
    while len(quoted := re.sub(r"<(?=\s*/|[^\s\d=])", r"\\u003c", to_json(text))) > limit:
        text = shorten(text, min(len(text) - 1, len(text) * limit // len(quoted)))
    return quoted
