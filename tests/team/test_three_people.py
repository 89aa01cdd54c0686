"""Three people share, correct, remove, branch, merge, rebase and pull at random."""

import random
from itertools import count

import pytest
from people import newcomer, team


class Member:
    """A person, and what the model knows of them."""

    def __init__(self, person, name, chance):
        self.person, self.chance = person, chance
        self.texts = (f"Rule {name}{number} is in force." for number in count())
        self.notes = (f"Private note {name}{number}." for number in count())
        self.kept = set()  # their own facts, which nobody has ended
        self.is_on_a_branch = False

    def note(self, _ended):
        self.kept.add(text := next(self.notes))
        self.person.save(text)

    def share(self, _ended):
        self.kept.add(text := next(self.texts))
        self.person.share(self.person.save(text))
        self.person.commit()

    def share_and_discard(self, _ended):
        self.kept.add(text := next(self.texts))
        self.person.share(self.person.save(text))
        self.person.git("clean", "-fdq")

    def correct(self, ended):
        if old := self._pick_team_fact(ended):
            self.kept.add(text := next(self.texts))
            self.person.share(self.person.save(text, "--supersedes", self.person.id(old)))
            self.person.commit()

    def remove(self, ended):
        if old := self._pick_team_fact(ended):
            self.person("share", "--remove", self.person.id(old))
            self.person.commit()

    def _pick_team_fact(self, ended):
        """Choose a fact that has reached main. Each is changed once, since two changes are for people to settle."""
        on_main = self.person.git("log", "--patch", "main")
        texts = sorted(text for text in self.team_facts() - ended if text in on_main)
        if not texts:
            return None
        ended.add(text := self.chance.choice(texts))
        return text

    def branch(self, _ended):
        """Start a branch, or bring the one in hand to main. Any conflict fails the test."""
        git = self.person.git
        self.is_on_a_branch = not self.is_on_a_branch
        if self.is_on_a_branch:
            git("switch", "-qC", "side")
            return
        how = self.chance.choice(["merge", "squash", "rebase"])
        if how == "rebase":
            git("rebase", "-q", "main")
        git("switch", "-q", "main")
        self.check_own(_ended)
        git("merge", "-q", "--no-edit", *["--squash"] * (how == "squash"), "side")
        self.person.commit()

    def sync(self, ended):
        if self.is_on_a_branch:
            self.branch(ended)
        self.person.git("pull", "-q", "--no-edit", self.chance.choice(["--rebase", "--no-rebase"]))
        self.person.git("push", "-q")

    def team_facts(self):
        return {text for text, fact in self.person.facts().items() if fact.get("team")}

    def check_own(self, ended):
        assert self.kept - ended <= self.person.texts()


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.slow
def test_nothing_leaks_nothing_is_lost_and_everyone_agrees(tmp_path, seed):
    chance, names, ended = random.Random(seed), ("ana", "bo", "cy"), set()
    members = [Member(person, name, chance) for person, name in zip(team(tmp_path, *names), names, strict=True)]
    steps = ["note", "share", "share", "share_and_discard", "correct", "remove", "branch", "sync"]
    for _ in range(60):
        member = chance.choice(members)
        getattr(member, chance.choice(steps))(ended)
        member.check_own(ended)
    members[0].share(ended)
    for member in members * 2:
        member.sync(ended)

    told = newcomer(tmp_path, "di").texts()
    assert told
    assert not told & ended
    for member in members:
        member.check_own(ended)
        assert member.team_facts() == told
        assert not member.person.texts() & ended
        assert "Private" not in member.person.git("log", "--all", "--patch")
