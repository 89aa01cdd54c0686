"""The `review` prompt: what needs a look, in portions, for the assistant and user to settle."""

from functools import partial

from mini_tars.common import coerce
from mini_tars.common.text import shorten, to_json
from mini_tars.facts.review import Finding
from mini_tars.messages import Message, phrases
from mini_tars.service import Service
from mini_tars.tools.facts import facts_as_replies
from mini_tars.tools.tool import Argument, Reply, Tool

MAX_ITEMS = 20
MAX_ITEMS_LENGTH = 24_000  # characters of JSON
MAX_WITHOUT_KEYWORDS = 40
LONGEST_WITHOUT_KEYWORDS = 400  # characters of such a fact's text

_TASK = Message(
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
_MORE_ITEMS = Message(
    "More items follow: {count}. What we settle leaves the list, so at the end tell me to run this "
    "prompt again with `offset` set to {offset} plus the number of items that we left as they were."
)

_ARGUMENTS = (
    Argument(
        "project", "string", Message("The project to review; * for all. By default, the server's.")
    ),
    Argument("offset", "integer", Message("How many items to skip.")),
)


def review_prompt(service: Service) -> Tool:
    """Return the prompt as a tool, so that its arguments are checked as a tool's are."""
    return Tool(
        "review",
        Message("Tidy the memory together: stale, repeated, contradictory and time-bound facts."),
        partial(_prompt_text, service),
        "reads",
        _ARGUMENTS,
    )


def item_for_finding(finding: Finding) -> Reply:
    """Return a finding as the review lists it."""
    item: Reply = {"reason": finding.reason, "facts": facts_as_replies(finding.facts)}
    if finding.paths:
        item["data"] = {"paths": list(finding.paths)}
    return item


def skipped_item(name: str, cause: str) -> Reply:
    """Return a file that gives facts and cannot be read, as the review lists it."""
    return {"reason": "skipped_file", "facts": [], "data": {"paths": [name], "cause": cause}}


def _prompt_text(service: Service, *, project: str | None = None, offset: object = 0) -> str:
    start = coerce.integer("offset", offset)
    if start < 0:
        raise phrases.REVIEW_NEGATIVE_OFFSET()
    review = service.reviews.of(project)
    all_items = [item_for_finding(finding) for finding in review.findings]
    all_items += [skipped_item(name, cause) for name, cause in review.skipped_files]
    if not all_items and not review.without_keywords:
        return phrases.REVIEW_NOTHING()

    waiting = all_items[start:]
    items = _first_that_fit(waiting)
    needing_keywords = [
        {"id": fact.id, "data": {"text": shorten(fact.text, LONGEST_WITHOUT_KEYWORDS)}}
        for fact in review.without_keywords[:MAX_WITHOUT_KEYWORDS]
    ]
    portion = {
        "notice": phrases.NOTICE(),
        "total": len(all_items),
        "items": items,
        "without_keywords": len(review.without_keywords),
        "needing_keywords": needing_keywords,
    }

    paragraphs = [_TASK()]
    left_over = len(waiting) - len(items)
    if left_over:
        paragraphs.append(_MORE_ITEMS(count=left_over, offset=start))
    paragraphs.append(to_json(portion))
    return "\n\n".join(paragraphs)


def _first_that_fit(items: list[Reply]) -> list[Reply]:
    """Return the first items that fit in one portion, and at least one.

    No text is cut, since a repeat needs all of it.
    """
    kept = items[:MAX_ITEMS]
    while len(kept) > 1 and len(to_json(kept)) > MAX_ITEMS_LENGTH:
        kept.pop()
    return kept
