"""Splitting Markdown into rules that each stand alone, with their headings and their lead-in.

A *lead-in* is the text that introduces a list or a piece of code, such as "Never do these:".
"""

import re
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

from mini_tars.common.text import shorten
from mini_tars.fields import MAX_TEXT
from mini_tars.transfer.rules import entries, headings, long_rules, markup, prohibitions
from mini_tars.transfer.rules.blocks import (
    BOLD_LINE,
    DECORATION,
    LISTS,
    LONGEST_LABEL,
    Block,
    blocks_in,
    ends_in_a_colon,
    is_label,
    says_something,
    unmarked,
)

_LONGEST_LEAD_IN = 200  # characters; of a longer paragraph, only the last sentence leads in
_LONGEST_CONTEXT = 400  # of the headings, and of the lead-in
_LONGEST_RULE = 100_000  # nothing more is attached to it, since each addition copies it
_LONGEST_CAPTION = 3  # words
_BOLD_LEVEL = 7  # of a bold line, as a heading
_FURTHEST_CODE = 5  # paragraphs from the warning that announces it

_LINK_TO_A_HEADING = r"\[[^\[\]\n]*\]\(#[^)\[\n]*\)"
_SECTION_NUMBER = r"^[ \t]*\d+(?:\.\d+)*[.)]?"
_ANCHOR = re.compile(rf"{_LINK_TO_A_HEADING}|{_SECTION_NUMBER}", re.MULTILINE)
_POINTS_AHEAD = re.compile(
    r"\b(?:following|these|below|seguintes?|abaixo|a seguir|est[ea]s)\b", re.IGNORECASE
)
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?])\s+(?=[A-ZÀ-Ý*])")
_FILE_NAME = re.compile(r"[\w.-]*\.(?:mdc?|cursorrules)", re.IGNORECASE)


class Piece(NamedTuple):
    """One rule, or one part of a long rule, with the context that lets it be read alone."""

    context: str  # its headings and lead-in, each ending a line
    body: str
    telling_context: str = ""  # without the headings that do not change its meaning
    titled_context: str = ""  # with the file's title
    day: str = ""  # that its nearest dated heading gives

    @property
    def titled(self) -> str:
        return (self.titled_context or self.context) + self.body

    @property
    def dated(self) -> dict[str, Any]:
        """Its day as a field of a fact, if it has one."""
        return {"date": self.day} if self.day else {}

    @property
    def gist(self) -> str:
        return self.telling_context + self.body

    @property
    def text(self) -> str:
        return self.context + self.body


@dataclass
class _Heading:
    level: float  # a lead-in to subsections stands half a level above them
    text: str
    is_used: bool = False  # something stands under it


def split(text: str, *, title: str = "") -> list[Piece]:
    """Split `text`, which has plain line breaks and no frontmatter, into rules.

    `title` stands above its headings.
    """
    sections = [(section.tags, blocks_in(section.text)) for section in markup.sections(text)]
    top_headings = sum(_count_top_headings(blocks) for _, blocks in sections)
    finder = _RuleFinder(title, has_title_heading=top_headings == 1)
    for tags, blocks in sections:
        finder.read(tags, blocks)
    finder.close_headings(0)

    pieces = []
    for rule in finder.rules:
        room = MAX_TEXT - len(rule.titled_context)
        for part in long_rules.cut_to_fit(rule.body, room):
            pieces.append(rule._replace(body=part))
    return pieces


def _count_top_headings(blocks: list[Block]) -> int:
    return sum(1 for block in blocks if block.kind == "heading" and block.level == 1)


class _RuleFinder:
    """Walks a file's blocks and collects its `rules`, keeping track of the open headings and tags.

    Call `read` for each section in order, then `close_headings(0)` for the headings that are still
    open.
    """

    def __init__(self, title: str, *, has_title_heading: bool) -> None:
        self.rules: list[Piece] = []
        self._title = title
        self._has_title_heading = has_title_heading
        self._tags: tuple[str, ...] = ()
        self._headings: list[_Heading] = []
        # Whether the last rule is of this section, so that what follows may belong to it.
        self._is_rule_open = False
        # The place in `rules` of a "Never do this:" whose code has yet to come.
        self._warning: int | None = None

    def read(self, tags: tuple[str, ...], blocks: list[Block]) -> None:
        """Collect the rules in one section's blocks.

        A heading that opens inside a tag ends with it.
        """
        self._tags = tags
        self._is_rule_open = False
        outer_headings = len(self._headings)
        self._read_blocks(blocks)
        if tags and len(self._headings) > outer_headings:
            self.close_headings(self._headings[outer_headings].level)

    def _read_blocks(self, blocks: list[Block]) -> None:
        lead_in = ""
        list_lead_in = ""  # which goes on after an example, or a change of marks
        for block, following in zip_longest(blocks, blocks[1:]):
            if block.kind == "heading":
                self._open_heading(block.level, block.text)
                list_lead_in = ""
            elif following and self._leads_to_subsections(block, following):
                self._open_heading(following.level - 0.5, f"{lead_in} {block.text}")
            elif block.kind == "paragraph":
                ahead = following.kind if following else ""
                lead_in = self._read_paragraph(_below(lead_in, block.text), ahead)
                is_a_caption = ahead == "exhibit" and len(lead_in.split()) <= _LONGEST_CAPTION
                if not is_a_caption:
                    list_lead_in = ""
                continue
            elif block.kind == "entry":
                self._add(block.text)
            elif block.kind == "exhibit":
                self._add_exhibit(block, lead_in)
            elif _is_a_table_of_contents(block):
                self._mark_headings_used()
            elif block.kind == "steps":
                goes_on = self._is_rule_open and block.level > 1 and not lead_in
                self._add(block.text, lead_in, attach=goes_on)
            else:
                list_lead_in = lead_in or list_lead_in
                self._add_items(block.items, list_lead_in)

            if block.kind in LISTS and not ends_in_a_colon(block.text):
                self._warning = None
            lead_in = ""

    def _leads_to_subsections(self, block: Block, following: Block) -> bool:
        """Tell whether a block is a paragraph such as "Never:", just above a deeper heading."""
        if block.kind != "paragraph" or following.kind != "heading":
            return False
        levels = [heading.level for heading in self._headings if heading.level < _BOLD_LEVEL]
        is_deeper = following.level > max(levels, default=0) > 0
        is_short = len(block.text) <= _LONGEST_LEAD_IN
        return is_deeper and is_short and block.text.endswith(":")

    def _read_paragraph(self, text: str, ahead: str) -> str:
        """Take a paragraph as a heading, as rules or as a lead-in.

        `ahead` is the kind of the next block. Returns the part of the text that leads into it.
        """
        bold = BOLD_LINE.fullmatch(text)
        if bold and not self._is_caption_for_last_rule(text, ahead):
            self._open_heading(_BOLD_LEVEL, bold[2])
            return ""
        if ahead == "exhibit":
            return text
        if ahead == "paragraph" and ends_in_a_colon(text) and len(text) <= MAX_TEXT:
            return text
        if ahead in LISTS and _introduces_a_list(text):
            return self._take_lead_in(text)
        lead_in, rules = _rules_in(text)
        for rule in rules:
            self._add(rule, lead_in)
        return ""

    def _is_caption_for_last_rule(self, text: str, ahead: str) -> bool:
        """Tell whether a line such as "Bad:" belongs, with its code, to the rule above."""
        if ahead != "exhibit" or not self._is_rule_open:
            return False
        if len(text.split()) <= _LONGEST_CAPTION:
            return True
        is_after_a_warning = self._warning is not None
        return is_after_a_warning and ends_in_a_colon(text) and not prohibitions.stands_alone(text)

    def _take_lead_in(self, paragraph: str) -> str:
        """Return the part of a paragraph that its list's items repeat. The rest becomes a rule."""
        if len(paragraph) <= _LONGEST_LEAD_IN:
            return paragraph
        last = _last_sentence(paragraph)
        self._add(paragraph.removesuffix(last).rstrip())
        if len(last) > _LONGEST_CONTEXT:  # the items repeat only its start
            self._add(last.removesuffix(":"))
        return last

    def _add_exhibit(self, block: Block, lead_in: str) -> None:
        """Add code or a table with its lead-in.

        Code that a warning is about joins it, or it would read as advice.
        """
        attach = self._is_rule_open and prohibitions.is_a_caption(lead_in)
        if block.is_code and not prohibitions.stands_alone(lead_in):
            if self._warning is not None and len(self.rules) - self._warning <= _FURTHEST_CODE:
                self._join_rules_from(self._warning)
                attach = True
            elif not attach and self._is_rule_open and prohibitions.goes_on(lead_in):
                attach = prohibitions.warns(self.rules[-1].body[:MAX_TEXT])
        self._add(_below(lead_in, block.text), attach=attach)
        self._warning = None

    def _join_rules_from(self, start: int) -> None:
        body = "\n".join(rule.body for rule in self.rules[start:])
        self.rules[start:] = [self.rules[start]._replace(body=body)]

    def _add_items(self, items: tuple[str, ...], lead_in: str) -> None:
        """Add each item as a rule.

        A mere label with a colon leads into the next items, as if they were nested.
        """
        label = ""
        for item, following in pairwise([*items, ""]):
            body = unmarked(item)
            if following and is_label(body):
                is_under_a_label = label and not self._is_rule_open
                label = f"{label}\n{body}" if is_under_a_label else body
                self._is_rule_open = False
            else:
                self._add(body, "\n".join(line for line in (lead_in, label) if line))

    def _add(self, body: str, lead_in: str = "", *, attach: bool = False) -> None:
        """Add a rule, or with `attach` add to the last one."""
        if not says_something(body):
            return
        if attach and len(self.rules[-1].body) < _LONGEST_RULE:
            last = self.rules[-1]
            self.rules[-1] = last._replace(body=f"{last.body}\n{body}")
        else:
            self.rules.append(self._with_context(body, lead_in))
        if prohibitions.announces(body):
            self._warning = len(self.rules) - 1
        self._mark_headings_used()
        self._is_rule_open = True

    def _with_context(self, body: str, lead_in: str) -> Piece:
        all_headings = [heading.text for heading in self._headings]
        untitled = [heading.text for heading in self._headings if not self._is_mere_title(heading)]
        trail = self._trail(untitled)
        telling_trail = " > ".join(name for name in trail if headings.names_a_subject(name))
        return Piece(
            context=_context(trail, lead_in),
            body=body,
            telling_context=f"{telling_trail}\n{lead_in[:MAX_TEXT]}\n",
            titled_context=_context(self._trail(all_headings), lead_in),
            day=entries.day_in(all_headings),
        )

    def _trail(self, heading_texts: list[str]) -> list[str]:
        """Return the names that a rule stands under, without repeats or the names of files."""
        names = dict.fromkeys((self._title, *self._tags, *heading_texts))
        return [name for name in names if name and not _FILE_NAME.fullmatch(name)]

    def _is_mere_title(self, heading: _Heading) -> bool:
        is_the_title = self._has_title_heading and heading.level == 1
        return is_the_title and not headings.directs(heading.text)

    def _mark_headings_used(self) -> None:
        for heading in self._headings:
            heading.is_used = True

    def _open_heading(self, level: float, text: str) -> None:
        # Bold lines show no levels, so one that comes straight after another stands under it.
        if level == _BOLD_LEVEL and self._is_just_under_a_bold_label():
            above = self._headings.pop()
            text = f"{above.text} > {text}"
        self.close_headings(level)
        words = DECORATION.sub("", text).split()
        self._headings.append(_Heading(level, " ".join(words).strip("*_: ")))
        self._is_rule_open = False
        self._warning = None

    def _is_just_under_a_bold_label(self) -> bool:
        if not self._headings:
            return False
        above = self._headings[-1]
        return above.level == _BOLD_LEVEL and not above.is_used and len(above.text) <= LONGEST_LABEL

    def close_headings(self, level: float) -> None:
        """Close the headings at `level` or deeper.

        One with nothing under it is itself a rule, if more than a label.
        """
        while self._headings and self._headings[-1].level >= level:
            heading = self._headings.pop()
            if not heading.is_used and headings.is_more_than_a_label(heading.text):
                self._add(heading.text)


def _context(trail: list[str], lead_in: str) -> str:
    """Return the lines that go above a rule: what it stands under, and its lead-in."""
    names = " > ".join(trail)
    if len(names) > _LONGEST_CONTEXT:
        names = "…" + names[-_LONGEST_CONTEXT:]
    lines = (names, shorten(lead_in, _LONGEST_CONTEXT))
    return "".join(f"{line}\n" for line in lines if line)


def _below(lead_in: str, text: str) -> str:
    """Return a text below its lead-in, if it has one."""
    return f"{lead_in}\n{text}".lstrip("\n")


def _is_a_table_of_contents(block: Block) -> bool:
    without_anchors = _ANCHOR.sub("", block.text)
    return not says_something(DECORATION.sub("", without_anchors))


def _introduces_a_list(paragraph: str) -> bool:
    """Tell whether a paragraph leads into the list under it, and is not a rule of its own."""
    is_finished = paragraph.rstrip("*_ ").endswith((".", "!", "?"))
    if not is_finished:
        return True
    last = _last_sentence(paragraph)
    return bool(_POINTS_AHEAD.search(last)) or len(last.split()) <= 2


def _last_sentence(paragraph: str) -> str:
    return _BETWEEN_SENTENCES.split(paragraph)[-1]


def _rules_in(paragraph: str) -> tuple[str, list[str]]:
    """Return a paragraph's lead-in and rules.

    One rule a line, with no list marks, is one paragraph to Markdown.
    """
    lines = [line.strip() for line in paragraph.split("\n")]
    first, *rest = lines
    if len(lines) < 3 or not all(line[:1].isupper() for line in rest):
        return "", [paragraph]
    are_sentences = all(line.endswith((".", "!")) for line in rest)
    if are_sentences and first.endswith((".", "!")) and not _POINTS_AHEAD.search(first):
        return "", lines
    is_title = are_sentences and len(first.split()) <= 5
    has_later_labels = any(line.endswith(":") for line in rest)
    if (is_title or is_label(first)) and not has_later_labels:
        return first, rest
    return "", [paragraph]
