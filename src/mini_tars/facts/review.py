"""Finding what `review` lists: secrets, stale or misplaced facts, repeats and passing remarks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from mini_tars.common import identity
from mini_tars.common.text import to_json
from mini_tars.facts import secrets
from mini_tars.facts.pairs import Candidate, ScoredPair, repeats_and_conflicts
from mini_tars.facts.repository import CurrentRepository
from mini_tars.facts.staleness import Checkout
from mini_tars.facts.time_bound import is_time_bound
from mini_tars.facts.usage import Usage, Use, is_older_than_the_record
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
_InCheckout = tuple[Fact, Checkout]  # a fact, and the working tree in which it is checked


class Finding(NamedTuple):
    """One thing that needs a look."""

    reason: Reason
    facts: tuple[Fact, ...]  # one, or a pair with the older first
    paths: tuple[str, ...] = ()  # named in the text, and not there

    @property
    def dismissal(self) -> str:
        """The mark that settles it, which differs once its facts or their evidence do."""
        states = [_state_of(fact) for fact in self.facts]
        all_evidence = []
        if self.reason in ("stale", "moved"):
            for fact in self.facts:
                all_evidence += [evidence._replace(commit="") for evidence in fact.evidence]
        grounds = to_json([states, all_evidence, self.paths])
        return _DISMISSED + identity.derived(self.reason, grounds)

    @property
    def is_open(self) -> bool:
        """Whether it has not been dismissed."""
        dismissal = self.dismissal
        return not any(dismissal in fact.edits for fact in self.facts)


def _state_of(fact: Fact) -> list[object]:
    """Return the parts of a fact whose change undoes a dismissal."""
    return [
        fact.uid,
        fact.text,
        fact.project,
        fact.files,
        fact.expires,
        fact.avoid,
        fact.avoid_editing,
    ]


class Review(NamedTuple):
    """All that a review found."""

    findings: list[Finding]  # by reason, the surest first
    more_pairs: bool  # than are listed
    without_keywords: list[Fact]
    skipped_files: Sequence[tuple[str, str]] = ()  # followed but unreadable, each with the cause


def review(
    facts: Sequence[Fact],
    pairs: Iterable[ScoredPair],
    repository: CurrentRepository,
    outlook: Outlook,
    record: Usage | None,
    *,
    minds_secrets: bool,
) -> Review:
    """Return the findings about the current `facts`. `pairs` are from `FactIndex.pairs`."""
    masked = {}
    if minds_secrets:
        masked = {fact.id: _masked(fact) for fact in facts if _holds_a_secret(fact)}
    facts = [masked.get(fact.id, fact) for fact in facts]
    here = _in_checkouts(facts, repository)
    # A fact whose correction is dated in the future is settled already, and so is a branch's
    # correction.
    unlinked = {fact.id: fact for fact in facts if not fact.superseded_by and not fact.corrects}

    findings = _findings("secret", masked.values())
    findings += _findings("stale", _stale_with_commits(here))
    findings += _findings("no_project", _misplaced(facts, repository))
    findings += _findings("abandoned", [fact for fact in facts if fact.id in outlook.abandoned])
    findings += _findings("moved", [fact for fact, _ in here if fact.evidence and not fact.stale])
    findings += _absent_paths(here)
    pair_findings = _first_open(_pair_findings(pairs, unlinked), MAX_PAIRS + 1)
    findings += pair_findings[:MAX_PAIRS]
    findings += _findings("time_bound", _time_bound_with_no_expiry(unlinked.values()))
    if record:
        findings += _findings_by_use(facts, record)

    return Review(
        findings=[finding for finding in findings if finding.is_open],
        more_pairs=len(pair_findings) > MAX_PAIRS,
        without_keywords=[fact for fact in facts if not fact.keywords],
        skipped_files=outlook.problems,
    )


def _findings(reason: Reason, facts: Iterable[Fact]) -> list[Finding]:
    return [Finding(reason, (fact,)) for fact in facts]


def _first_open(findings: Iterable[Finding], most: int) -> list[Finding]:
    still_open = (finding for finding in findings if finding.is_open)
    return list(islice(still_open, most))


def _oldest_first(facts: Iterable[Fact]) -> list[Fact]:
    return sorted(facts, key=lambda fact: (fact.date, fact.created_at, fact.id))


def _has_stops(fact: Fact) -> bool:
    return bool(fact.avoid or fact.avoid_editing)


# What the facts say


def _holds_a_secret(fact: Fact) -> bool:
    return secrets.has_secret(fact.text, *fact.keywords, *fact.avoid, *fact.tags)


def _masked(fact: Fact) -> Fact:
    tags = tuple(secrets.masked(tag) for tag in fact.tags)
    return fact._replace(
        text=secrets.masked(fact.text),
        avoid=tuple(secrets.masked(pattern) for pattern in fact.avoid),
        labels=fact.labels._replace(tags=tags),
    )


def _time_bound_with_no_expiry(facts: Iterable[Fact]) -> list[Fact]:
    return _oldest_first(fact for fact in facts if not fact.expires and is_time_bound(fact.text))


def _pair_findings(pairs: Iterable[ScoredPair], facts: Mapping[int, Fact]) -> Iterator[Finding]:
    for pair in repeats_and_conflicts(_candidates(pairs, facts)):
        yield Finding("pair", pair)


def _candidates(pairs: Iterable[ScoredPair], facts: Mapping[int, Fact]) -> Iterator[Candidate]:
    for lower_id, higher_id, score in pairs:
        if lower_id not in facts or higher_id not in facts:
            continue
        older, newer = _oldest_first([facts[lower_id], facts[higher_id]])
        # Within one rule file, repeated headings make neighbours look alike.
        rule_file = _rule_file_of(older)
        if not rule_file or rule_file != _rule_file_of(newer):
            yield Candidate(older, newer, score)


def _rule_file_of(fact: Fact) -> object:
    """Return the rule file that a fact came from, or None."""
    if fact.source != RULES or not fact.meta:
        return None
    return fact.meta.get("file")


# What the checkout says


def _in_checkouts(facts: Iterable[Fact], repository: CurrentRepository) -> list[_InCheckout]:
    """Return the facts that can be checked here: those of this repository that it has merged."""
    here = []
    for fact in facts:
        if fact.unmerged:
            continue
        checkout = repository.checkout_of(fact)
        if checkout:
            here.append((fact, checkout))
    return here


def _stale_with_commits(here: list[_InCheckout]) -> list[Fact]:
    """Return the stale facts, the first of them with the commits that made them so."""
    stale = [(fact, checkout) for fact, checkout in here if fact.stale]
    traced = [_with_commits(fact, checkout) for fact, checkout in stale[:MAX_TRACED]]
    untraced = [fact for fact, _ in stale[MAX_TRACED:]]
    return traced + untraced


def _with_commits(fact: Fact, checkout: Checkout) -> Fact:
    exact = fact.seen.exact if fact.seen else ()
    traced = tuple(checkout.with_commit(evidence, exact) for evidence in fact.evidence)
    return fact._replace(evidence=traced)


def _misplaced(facts: Iterable[Fact], repository: CurrentRepository) -> list[Fact]:
    """Return the facts that hold everywhere, yet stop something or cite this repository's files."""
    general = [fact for fact in facts if not fact.project]
    if not general or not repository.root:
        return []
    return [fact for fact in general if _has_stops(fact) or repository.cites_a_file_here(fact)]


def _absent_paths(here: list[_InCheckout]) -> list[Finding]:
    """Return a finding for each fact, otherwise in order, whose text names a path not there."""
    findings = []
    for fact, checkout in here:
        if fact.evidence:
            continue
        absent = checkout.absent_paths_in(fact.text)[:MAX_FILES]
        misnamed = tuple(path for path in absent if _is_misnamed(path, fact, checkout))
        if misnamed:
            findings.append(Finding("absent_path", (fact,), misnamed))
    return findings


def _is_misnamed(path: str, fact: Fact, checkout: Checkout) -> bool:
    """Tell whether an absent path is gone, or has moved to where the fact does not cite it."""
    fate = checkout.whereabouts.fate_of(path)
    if fate.moved_to:
        return fate.moved_to not in fact.files
    return fate.is_gone


# What the record of use says


def _findings_by_use(facts: Sequence[Fact], record: Usage) -> list[Finding]:
    """Return the stops that are usually overridden, and the facts that were never needed."""
    uses = record.of(facts)
    stopping = [fact for fact in facts if _has_stops(fact)]
    overridden = [fact for fact in stopping if _is_usually_overridden(uses[fact.id])]
    unused = [fact for fact in _long_on_record(facts, record) if uses[fact.id] == Use()]
    unused_findings = _findings("unused", _oldest_first(unused))
    return _findings("overridden", overridden) + _first_open(unused_findings, MAX_UNUSED)


def _is_usually_overridden(use: Use) -> bool:
    return use.overridden >= _FEWEST_OVERRIDES and use.overridden > use.stopped / 2


def _long_on_record(facts: Sequence[Fact], record: Usage) -> list[Fact]:
    """Return the facts that have been there through a long and recorded use of their project."""
    projects = {fact.project for fact in facts} - {None}
    long_in_use = {project for project in projects if record.covers_whole_period(project)}
    if long_in_use:
        long_in_use.add(None)  # any project could have needed the facts that have none
    # An imported rule is not shown to a client that loads its file, so the record cannot tell.
    judged = [fact for fact in facts if fact.source != RULES and fact.project in long_in_use]
    return [fact for fact in judged if is_older_than_the_record(fact)]
