"""The few words that tell what a checkout says of a fact: in a hook, at the shell, in a review."""

from collections.abc import Callable

from mini_tars.common.text import shorten, to_json
from mini_tars.messages import say
from mini_tars.models import Evidence, Fact

_MOST_FILES = 2
_MOST_WORDS = 3
_MOST_IDS = 3
_LONGEST_WORD = 40


def on_checkout(fact: Fact, name: Callable[[str], str] = str, stale: str = "stale") -> list[str]:
    """Return a remark on each of the first files that changed or moved, and one on the branch.

    `name` writes a path or a branch, and `stale` is the word that marks a file as changed.
    """
    remarks = []
    if fact.team_file:
        remarks.append("team")
    worst_first = sorted(fact.evidence, key=_has_only_moved)
    for evidence in worst_first[:_MOST_FILES]:
        remarks.append(on_file(evidence, name, stale))
    if fact.is_absent:
        remarks.append(say("its file does not have it in this checkout"))
    if fact.unmerged:
        remark = f"unmerged: {name(fact.unmerged)}"
        if fact.corrects:
            ids = ", ".join(f"#{fact_id}" for fact_id in fact.corrects[:_MOST_IDS])
            remark += say(", where it corrects {ids}", ids=ids)
        remarks.append(remark)
    return remarks


def on_file(evidence: Evidence, name: Callable[[str], str] = str, stale: str = "stale") -> str:
    """Return the remark on one file that is gone, has changed or has moved."""
    path = name(evidence.moved_to or evidence.path)
    if _has_only_moved(evidence):
        return say("moved to {path}", path=path)
    if evidence.missing:
        return f"{stale}: " + say("{path} is gone", path=path)
    quoted = [to_json(shorten(word, _LONGEST_WORD)) for word in evidence.lost[:_MOST_WORDS]]
    remark = say("{path} no longer has {words}", path=path, words=", ".join(quoted))
    if evidence.commit:
        remark += say(", since commit {commit}", commit=evidence.commit)
    return f"{stale}: {remark}"


def _has_only_moved(evidence: Evidence) -> bool:
    return not evidence.missing and not evidence.lost
