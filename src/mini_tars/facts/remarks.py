"""The few words that tell what a checkout says of a fact, the same in a hook, at the shell and in a
review.
"""

from collections.abc import Callable

from mini_tars.common.text import shorten, to_json
from mini_tars.messages import Message, say
from mini_tars.models import Evidence, Fact

_MOST_FILES, _MOST_WORDS, _LONGEST_WORD = 2, 3, 40

_FILE_GONE = Message("{path} is gone")
_FILE_LOST = Message("{path} no longer has {words}")


def on_checkout(fact: Fact, name: Callable[[str], str] = str, stale: str = "stale") -> list[str]:
    """Return a remark on each of the first files that changed or moved, and one on its branch.

    `name` writes a path.
    """
    worst_first = sorted(fact.evidence, key=lambda each: not (each.missing or each.lost))
    remarks = [on_file(each, name, stale) for each in worst_first[:_MOST_FILES]]
    if fact.team_file:
        remarks.insert(0, "team")
    if fact.is_absent:
        remarks.append(say("its file does not have it in this checkout"))
    if fact.unmerged:
        corrected = ", ".join(f"#{each}" for each in fact.corrects[:_MOST_WORDS])
        remarks.append(
            f"unmerged: {name(fact.unmerged)}"
            + (say(", where it corrects {ids}", ids=corrected) if corrected else "")
        )
    return remarks


def on_file(evidence: Evidence, name: Callable[[str], str] = str, stale: str = "stale") -> str:
    path = name(evidence.moved_to or evidence.path)
    if evidence.missing:
        return f"{stale}: {_FILE_GONE(path=path)}"
    if not evidence.lost:
        return say("moved to {path}", path=path)
    words = ", ".join(to_json(shorten(word, _LONGEST_WORD)) for word in evidence.lost[:_MOST_WORDS])
    since = say(", since commit {commit}", commit=evidence.commit) if evidence.commit else ""
    return f"{stale}: {_FILE_LOST(path=path, words=words)}{since}"
