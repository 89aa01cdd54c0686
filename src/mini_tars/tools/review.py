"""The `review` prompt: what needs a look, in portions, for the assistant to settle with the user."""

from collections.abc import Iterable
from functools import partial

from mini_tars.common import coerce
from mini_tars.common.text import shorten, to_json
from mini_tars.facts.review import Finding
from mini_tars.messages import tools as say
from mini_tars.service import Service
from mini_tars.tools.facts import on_wire
from mini_tars.tools.tool import Argument, Reply, Tool

MAX_ITEMS, MAX_ITEMS_LENGTH = 20, 24_000
MAX_UNDESCRIBED, LONGEST_UNDESCRIBED = 40, 400

_ARGUMENTS = (
    Argument("project", "string", say.REVIEW_ARGUMENT_PROJECT),
    Argument("offset", "integer", say.REVIEW_ARGUMENT_OFFSET),
)


def review_prompt(service: Service) -> Tool:
    """Declare the prompt as a tool, whose reply is its text, so that its arguments are checked in the same way."""
    return Tool("review", say.REVIEW_PROMPT, partial(_text, service), "reads", _ARGUMENTS)


def as_item(finding: Finding) -> Reply:
    paths = {"data": {"paths": list(finding.paths)}} if finding.paths else {}
    return {"reason": finding.reason, "facts": list(map(on_wire, finding.facts)), **paths}


def skipped_item(name: str, cause: str) -> Reply:
    return {"reason": "skipped_file", "facts": [], "data": {"paths": [name], "cause": cause}}


def _text(service: Service, *, project: str | None = None, offset: object = 0) -> str:
    if (start := coerce.integer("offset", offset)) < 0:
        raise say.REVIEW_NEGATIVE_OFFSET()
    review = service.review(project)
    found = [*map(as_item, review.findings), *(skipped_item(*each) for each in review.skipped_files)]
    if not found and not review.without_keywords:
        return say.REVIEW_NOTHING()
    waiting = found[start:]
    items = _fitting(waiting[:MAX_ITEMS], MAX_ITEMS_LENGTH)
    portion = {
        "notice": say.NOTICE(),
        "total": len(found),
        "items": items,
        "without_keywords": len(review.without_keywords),
        "needing_keywords": [
            {"id": fact.id, "data": {"text": shorten(fact.text, LONGEST_UNDESCRIBED)}}
            for fact in review.without_keywords[:MAX_UNDESCRIBED]
        ],
    }
    more = [say.REVIEW_PROMPT_MORE(count=len(waiting) - len(items), offset=start)] if len(waiting) > len(items) else []
    return "\n\n".join([say.REVIEW_PROMPT_TASK(), *more, to_json(portion)])


def _fitting(entries: Iterable[Reply], length: int) -> list[Reply]:
    """Return the first entries that fit, and at least one. No text is cut, since a repeat needs all of it."""
    kept = list(entries)
    while len(kept) > 1 and len(to_json(kept)) > length:
        kept.pop()
    return kept
