"""The `review` prompt: what needs a look, in portions, for the assistant to settle with the user."""

from collections.abc import Iterable
from functools import partial

from mini_tars.common import coerce
from mini_tars.common.text import shorten, to_json
from mini_tars.facts.review import Finding
from mini_tars.messages import Message, phrases, say
from mini_tars.service import Service
from mini_tars.tools.facts import on_wire
from mini_tars.tools.tool import Argument, Reply, Tool

MAX_ITEMS, MAX_ITEMS_LENGTH = 20, 24_000
MAX_UNDESCRIBED, LONGEST_UNDESCRIBED = 40, 400

_REVIEW_PROMPT_TASK = Message(
    "Help me tidy my mini-tars memory. Take the `items` below one at a time: check what you can, "
    "propose what to do, and change nothing until I agree. By `reason`:\n"
    "- secret: it holds a credential, shown as ***. Erase it, and save what is left without that.\n"
    "- no_project: it holds in every project, but may be about this one alone. If so, correct it "
    "with the same text and this `project`.\n"
    "- stale: `evidence` says which file changed, and how. Look at it, then correct, retire or "
    "repeat the fact.\n"
    "- abandoned: its branch was deleted without being merged. Retire it, or repeat it if it "
    "holds anyway.\n"
    "- skipped_file: a file that gives facts cannot be read, for that `cause`. Mend the file.\n"
    "- moved: a cited file has a new path, `moved_to`. Relabel the fact with its `files` as they "
    "are now.\n"
    "- absent_path: the text names a path that is not there. Correct or retire the fact.\n"
    "- pair: two facts may repeat or contradict each other, and either may be wrong. Retire that "
    "one, or leave both. A fact with no project serves every project.\n"
    "- time_bound: it holds only for a while, counted from its date. Relabel it with `expires`, "
    "or retire it.\n"
    "- overridden: its stop is usually overridden. Correct it with narrower patterns, or none.\n"
    "- unused: it was never shown or found in 90 days. Give it keywords, or retire it.\n"
    "For an item that is fine as it is, I can run `mini-tars review --dismiss ID`.\n"
    "Then offer to relabel each fact in `needing_keywords` with `keywords`: other words that it "
    "may be asked for by.\n"
    "To correct, call `remember` with the new text and `supersedes`. To retire, call `forget` "
    "with `keep_history: true`; without that, it erases for good. To repeat, call `remember` with "
    "the same text and project (* for none): that confirms the fact. To relabel, call `remember` "
    'with the text "#ID" and `keywords`, `files` or `expires`: that confirms nothing. `search` '
    "and `list_recent` give context."
)

_ARGUMENTS = (
    Argument(
        "project", "string", Message("The project to review; * for all. By default, the server's.")
    ),
    Argument("offset", "integer", Message("How many items to skip.")),
)


def review_prompt(service: Service) -> Tool:
    """Declare the prompt as a tool, whose reply is its text, so that its arguments are checked in
    the same way.
    """
    return Tool(
        "review",
        Message("Tidy the memory together: stale, repeated, contradictory and time-bound facts."),
        partial(_text, service),
        "reads",
        _ARGUMENTS,
    )


def as_item(finding: Finding) -> Reply:
    paths = {"data": {"paths": list(finding.paths)}} if finding.paths else {}
    return {"reason": finding.reason, "facts": list(map(on_wire, finding.facts)), **paths}


def skipped_item(name: str, cause: str) -> Reply:
    return {"reason": "skipped_file", "facts": [], "data": {"paths": [name], "cause": cause}}


def _text(service: Service, *, project: str | None = None, offset: object = 0) -> str:
    if (start := coerce.integer("offset", offset)) < 0:
        raise phrases.REVIEW_NEGATIVE_OFFSET()
    review = service.reviews.of(project)
    found = [
        *map(as_item, review.findings),
        *(skipped_item(*each) for each in review.skipped_files),
    ]
    if not found and not review.without_keywords:
        return phrases.REVIEW_NOTHING()
    waiting = found[start:]
    items = _fitting(waiting[:MAX_ITEMS], MAX_ITEMS_LENGTH)
    portion = {
        "notice": phrases.NOTICE(),
        "total": len(found),
        "items": items,
        "without_keywords": len(review.without_keywords),
        "needing_keywords": [
            {"id": fact.id, "data": {"text": shorten(fact.text, LONGEST_UNDESCRIBED)}}
            for fact in review.without_keywords[:MAX_UNDESCRIBED]
        ],
    }
    more = (
        [
            say(
                "More items follow: {count}. What we settle leaves the list, so at the end tell "
                "me to run this prompt again with `offset` set to {offset} plus the number of "
                "items that we left as they were.",
                count=len(waiting) - len(items),
                offset=start,
            )
        ]
        if len(waiting) > len(items)
        else []
    )
    return "\n\n".join([_REVIEW_PROMPT_TASK(), *more, to_json(portion)])


def _fitting(entries: Iterable[Reply], length: int) -> list[Reply]:
    """Return the first entries that fit, and at least one.

    No text is cut, since a repeat needs all of it.
    """
    kept = list(entries)
    while len(kept) > 1 and len(to_json(kept)) > length:
        kept.pop()
    return kept
