"""A reference model of a fact's life, in one project. It shares no code with the product. Days are `date`s."""

from dataclasses import dataclass
from datetime import date


class Refused(Exception):
    pass


@dataclass
class Fact:
    id: int
    text: str
    date: date
    expires: date | None = None
    retired: date | None = None
    successor: int | None = None


class Memory:
    def __init__(self, today):
        self.today, self.facts, self._last_id = today, {}, 0

    def has_ended(self, fact, day):
        corrected = fact.successor and self.facts[fact.successor].date <= day
        return bool(corrected or (fact.expires and fact.expires < day) or (fact.retired and fact.retired <= day))

    def current(self):
        """What is served today, which includes a fact dated in the future."""
        return {fact.id for fact in self.facts.values() if not self.has_ended(fact, self.today)}

    def as_of(self, day):
        return {fact.id for fact in self.facts.values() if fact.date <= day and not self.has_ended(fact, day)}

    def _saying(self, text):
        """The current facts with this text, the last saved first."""
        return [self.facts[each] for each in sorted(self.current(), reverse=True) if self.facts[each].text == text]

    def _predecessors(self, ids):
        return [fact for fact in self.facts.values() if fact.successor in ids]

    def save(self, text, day=None, expires=None, corrects=None):
        """Save, repeat or correct. Returns the id."""
        old = self.facts.get(corrects)
        if (old and old.successor) or (day and expires and expires < day):
            raise Refused
        repeats = [fact for fact in self._saying(text) if day in (None, fact.date)]
        fact = next((fact for fact in repeats if not old or (fact is not old and not fact.successor)), None)
        if not fact:
            self._last_id += 1
            fact = self.facts[self._last_id] = Fact(self._last_id, text, day or self.today)
        fact.expires = expires or fact.expires
        if old:
            is_overtaken = old.date > self.today and fact.date <= old.date  # a change to come, replaced in time
            for each in [old, *(self._predecessors([old.id]) if is_overtaken else [])]:
                each.successor = fact.id
        return fact.id

    def edit(self, fact_id, text):
        fact = self.facts[fact_id]
        if text != fact.text and fact_id in self.current() and self._saying(text):
            raise Refused
        fact.text = text

    def retire(self, fact_id):
        fact = self.facts[fact_id]
        fact.retired = fact.retired or self.today
        if fact.retired < fact.date:  # a correction that never came to hold is cancelled
            self._take_out_of_its_chain(fact)

    def revive(self, fact_id):
        fact = self.facts[fact_id]
        if fact_id not in self.current() and self._saying(fact.text):
            raise Refused
        fact.retired = fact.successor = None
        if self.has_ended(fact, self.today):
            fact.expires = None

    def forget(self, fact_id):
        self._take_out_of_its_chain(self.facts[fact_id])
        del self.facts[fact_id]

    def _take_out_of_its_chain(self, fact):
        """What it replaced passes to its successor, else to a fact that says the same, else holds again."""
        for old in reversed(self._predecessors([fact.id])):
            twins = (twin.id for twin in self._saying(old.text) if not twin.successor and twin is not fact)
            old.successor = fact.successor or next(twins, None)
