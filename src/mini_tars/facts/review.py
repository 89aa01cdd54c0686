"""Finding what `review` lists: secrets, stale or misplaced facts, absent paths, repeats and passing
remarks.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from mini_tars.common import identity
from mini_tars.common.calendar_names import MONTH_NAMES, MONTHS, WEEKDAYS
from mini_tars.common.text import fold, to_json
from mini_tars.facts import secrets, usage
from mini_tars.facts.pairs import repeats_and_conflicts
from mini_tars.facts.repository import CurrentRepository
from mini_tars.facts.staleness import Checkout
from mini_tars.facts.usage import Usage, Use
from mini_tars.fields import MAX_FILES
from mini_tars.models import RULES, Fact, Outlook

MAX_PAIRS = 50
MAX_TRACED = 50  # stale facts for which git is asked about commits
MAX_UNUSED = 50
_FEWEST_OVERRIDES = 2
_DISMISSED = "dismissed:"  # in a fact's `edits`, before a hash of the finding that was judged fine

Reason = Literal[
    "secret",
    "stale",
    "no_project",
    "abandoned",
    "moved",
    "absent_path",
    "pair",
    "time_bound",
    "overridden",
    "unused",
]


class Finding(NamedTuple):
    reason: Reason
    facts: tuple[Fact, ...]  # one, or a pair with the older first
    paths: tuple[str, ...] = ()  # named in the text, and not there

    @property
    def dismissal(self) -> str:
        """The mark that settles it, which differs once its facts or their evidence do."""
        states = [
            [
                fact.uid,
                fact.text,
                fact.project,
                fact.files,
                fact.expires,
                fact.avoid,
                fact.avoid_editing,
            ]
            for fact in self.facts
        ]
        is_about_files = self.reason in ("stale", "moved")
        evidence = [
            each._replace(commit="")
            for fact in self.facts
            for each in fact.evidence
            if is_about_files
        ]
        return _DISMISSED + identity.derived(self.reason, to_json([states, evidence, self.paths]))

    @property
    def is_open(self) -> bool:
        return not any(self.dismissal in fact.edits for fact in self.facts)


class Review(NamedTuple):
    findings: list[Finding]  # by reason, the surest first
    more_pairs: bool  # than are listed
    without_keywords: list[Fact]
    # that are followed and cannot be read, each with the cause
    skipped_files: Sequence[tuple[str, str]] = ()


def review(
    facts: Sequence[Fact],
    pairs: Iterable[tuple[int, int, float]],
    repository: CurrentRepository,
    outlook: Outlook,
    record: Usage | None,
    *,
    minds_secrets: bool,
) -> Review:
    """Return the findings about the current `facts`.

    `pairs` are as `FactIndex.pairs` gives them.
    """
    with_secrets = {
        fact.id: _masked(fact) for fact in facts if minds_secrets and _holds_a_secret(fact)
    }
    facts = [with_secrets.get(fact.id, fact) for fact in facts]
    findings = [Finding("secret", (fact,)) for fact in with_secrets.values()]

    here = [
        (fact, checkout)
        for fact in facts
        if not fact.unmerged and (checkout := repository.checkout_of(fact))
    ]
    stale = [(fact, checkout) for fact, checkout in here if fact.stale]
    traced = [_with_commits(*each) for each in stale[:MAX_TRACED]] + [
        fact for fact, _ in stale[MAX_TRACED:]
    ]
    findings += [Finding("stale", (fact,)) for fact in traced]
    findings += [
        Finding("no_project", (fact,)) for fact in facts if _may_belong_here(fact, repository)
    ]
    findings += [Finding("abandoned", (fact,)) for fact in facts if fact.id in outlook.abandoned]
    findings += [Finding("moved", (fact,)) for fact, _ in here if fact.evidence and not fact.stale]
    for fact, checkout in here:
        absent = [] if fact.evidence else checkout.absent_paths_in(fact.text)
        paths = [path for path in absent[:MAX_FILES] if _is_misnamed(path, fact, checkout)]
        if paths:
            findings.append(Finding("absent_path", (fact,), tuple(paths)))

    # A fact whose correction is dated in the future is settled already, and so is a branch's
    # correction.
    unlinked = {fact.id: fact for fact in facts if not fact.superseded_by and not fact.corrects}
    every_pair = (
        Finding("pair", pair) for pair in repeats_and_conflicts(_candidates(pairs, unlinked))
    )
    alike = list(islice((finding for finding in every_pair if finding.is_open), MAX_PAIRS + 1))
    findings += alike[:MAX_PAIRS]
    endless = (fact for fact in unlinked.values() if not fact.expires)
    findings += [
        Finding("time_bound", (fact,))
        for fact in sorted(endless, key=_age)
        if is_time_bound(fact.text)
    ]
    if record:
        findings += _by_use(facts, record)
    findings = [finding for finding in findings if finding.is_open]
    return Review(
        findings,
        len(alike) > MAX_PAIRS,
        [fact for fact in facts if not fact.keywords],
        outlook.problems,
    )


def _by_use(facts: Sequence[Fact], record: Usage) -> list[Finding]:
    """Return the stops that are usually overridden, and the facts that a long use of their project
    never needed.
    """
    uses = record.of(facts)
    stopping = (fact for fact in facts if fact.avoid or fact.avoid_editing)
    overridden = [
        Finding("overridden", (fact,)) for fact in stopping if _is_usually_overridden(uses[fact.id])
    ]
    long_in_use = set(filter(record.covers_whole_period, {fact.project for fact in facts} - {None}))
    if long_in_use:
        long_in_use.add(None)
    # An imported rule is not shown to a client that loads its file, so the record cannot tell.
    judged = (
        fact for fact in facts if fact.source != RULES and usage.is_older_than_the_record(fact)
    )
    unused = (fact for fact in judged if uses[fact.id] == Use() and fact.project in long_in_use)
    findings = (Finding("unused", (fact,)) for fact in sorted(unused, key=_age))
    return [*overridden, *islice((finding for finding in findings if finding.is_open), MAX_UNUSED)]


def _is_usually_overridden(use: Use) -> bool:
    return use.overridden >= _FEWEST_OVERRIDES and use.overridden > use.stopped / 2


def _holds_a_secret(fact: Fact) -> bool:
    return secrets.has_secret(fact.text, *fact.keywords, *fact.avoid, *fact.tags)


def _masked(fact: Fact) -> Fact:
    labels = fact.labels._replace(tags=tuple(map(secrets.masked, fact.tags)))
    return fact._replace(
        text=secrets.masked(fact.text), avoid=tuple(map(secrets.masked, fact.avoid)), labels=labels
    )


def _may_belong_here(fact: Fact, repository: CurrentRepository) -> bool:
    """Tell whether a fact that holds everywhere stops commands, or cites a file of the repository
    at hand.
    """
    if fact.project or not repository.root:
        return False
    return bool(fact.avoid or fact.avoid_editing) or repository.cites_a_file_here(fact)


def _is_misnamed(path: str, fact: Fact, checkout: Checkout) -> bool:
    """Tell whether an absent path in a fact's text is gone, or has moved to where the fact does not
    cite it.
    """
    fate = checkout.whereabouts.fate_of(path)
    return fate.moved_to not in fact.files if fate.moved_to else fate.is_gone


def _with_commits(fact: Fact, checkout: Checkout) -> Fact:
    exact = fact.seen.exact if fact.seen else ()
    return fact._replace(
        evidence=tuple(checkout.with_commit(each, exact) for each in fact.evidence)
    )


def _candidates(
    pairs: Iterable[tuple[int, int, float]], facts: Mapping[int, Fact]
) -> Iterator[tuple[Fact, Fact, float]]:
    for one, other, score in pairs:
        if one in facts and other in facts and not _of_one_rule_file(facts[one], facts[other]):
            older, newer = sorted((facts[one], facts[other]), key=_age)
            yield older, newer, score


def _of_one_rule_file(one: Fact, other: Fact) -> bool:
    """Tell whether two facts came from one rule file, whose repeated headings make neighbours look
    alike.
    """
    first, second = (
        (fact.meta or {}).get("file") if fact.source == RULES else None for fact in (one, other)
    )
    return bool(first) and first == second


def _age(fact: Fact) -> tuple[str, str, int]:
    return fact.date, fact.created_at, fact.id


_WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
_MONTH = f"(?:{'|'.join(name for names in MONTH_NAMES for name in names.split()[:2])})"
# an abbreviation is a month only beside a number: "until set", "até dez"
_ANY_MONTH = f"(?:{'|'.join(MONTHS)})"
_DAY = r"\d{1,2}(?:st|nd|rd|th|o)?"
_PERIOD = (
    "(?:week|weekend|month|quarter|sprint|year|semana|fim de semana|mes|trimestre|semestre|ano)"
)
_DATE = rf"""(?:
    {_WEEKDAY} (?!\ (?:tentativa|vez|versao|etapa|fase|linha))  # in Portuguese, most are ordinals too
    | {_MONTH} | {_ANY_MONTH}\.?\ {_DAY} | {_DAY}\ (?:of\ |de\ )?{_ANY_MONTH} | dia\ {_DAY}
    | \d{{1,2}}(?:st|nd|rd|th) (?!\ \w) | \d{{4}}-\d\d-\d\d | \d\d/\d\d | \d\d?/\d\d?/\d{{2,4}} | q[1-4]
    | tomorrow | tonight | amanha
)"""
_END_OF = rf"(?:end of|fim d[aeo]|final d[aeo]) (?:the |this )?(?:{_PERIOD}|{_MONTH}|q[1-4]|20\d\d)"

# True only near the day on which it was said.
_PASSING = re.compile(
    rf"\b(?:(?:this|next|[nd]?est[ae]|[nd]?ess[ae]|proxim[ao]) {_PERIOD}|{_PERIOD} que vem"
    rf"|(?:this|next|nest[ae]|proxim[ao]) {_WEEKDAY}|tomorrow|tonight|amanha"
    r"|for now|for the time being|for the moment|for today|today only|until further notice"
    r"|for the next (?:\w+ )?(?:days|weeks|months)|(?:pel|n)[ao]s proxim[ao]s (?:\w+ )?(?:dias|"
    r"semanas|meses)"
    r"|por enquanto|por ora|por agora|por hoje|so hoje|ate segunda ordem)\b"
)
_DEADLINE = re.compile(rf"\b(?:until|till|through|ate) (?:the |[ao] )?(?:(?x:{_DATE})|{_END_OF})\b")
# A deadline that comes round again is a lasting rule: "every week, until Friday", "de segunda até
# sexta".
_RECURRING = re.compile(
    rf"\b(?:(?:every|each|tod[ao]s?(?: [ao]s)?|cada) (?:{_PERIOD}|{_WEEKDAY}|day|dia)(?:e?s)?"
    rf"|always|sempre|weekly|monthly|yearly|semanalmente|mensalmente"
    rf"|{_WEEKDAY}(?:-feira)? (?:until|till|through|ate) (?:a )?{_WEEKDAY})\b"
)


def is_time_bound(text: str) -> bool:
    """Tell whether a text, in English or Portuguese, says that it holds only for a while."""
    plain = " ".join(fold(text).split())
    sentences = re.split(r"[.;!?] (?=\D)", plain)
    return any(
        (_PASSING.search(each) or _DEADLINE.search(each)) and not _RECURRING.search(each)
        for each in sentences
    )
