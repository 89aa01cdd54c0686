"""The splitting of Markdown into rules that each stand alone, with their headings and the line that
leads into them.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from mini_tars.common.markdown_marks import LIST_MARK, Fences
from mini_tars.common.text import fold, shorten
from mini_tars.fields import MAX_TEXT
from mini_tars.transfer.rules import entries, long_rules, markup, prohibitions

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_LONGEST_LEAD_IN = 200  # characters; of a longer paragraph, only the last sentence leads in
_LONGEST_CONTEXT = 400  # of the headings, and of the lead-in
_LONGEST_LABEL = 80
_LONGEST_RULE = 100_000  # nothing more is attached to it, since each addition copies it
_BOLD_LEVEL = 7
_FURTHEST_CODE = 5  # paragraphs from the warning that announces it

_MARKER = re.compile(rf"[ \t]*{LIST_MARK}(?:[ \t]+|$)")
_BOLD_LINE = re.compile(r"[^\w\s*_]{0,3} ?(\*\*|__)((?:(?!\1).){1,120}?)(?<![.!])\1:?")
_DECORATION = re.compile(
    r"\[?!\[[^\[\]\n]*\][(\[][^)\]\n]*[)\]](?:\][(\[][^)\]\n]*[)\]])?|\[\[?_?toc_?\]\]?|<img "
    r"[^<>]*>",
    re.I,
)
_ANCHOR = re.compile(r"\[[^\[\]\n]*\]\(#[^)\[\n]*\)|^[ \t]*\d+(?:\.\d+)*[.)]?", re.M)
_POINTS_AHEAD = re.compile(
    r"\b(?:following|these|below|seguintes?|abaixo|a seguir|est[ea]s)\b", re.I
)
_FILE_NAME = re.compile(r"[\w.-]*\.(?:mdc?|cursorrules)", re.I)
_CONTENTS = ("table of contents", "contents", "índice", "sumário", "toc")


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
        return {"date": self.day} if self.day else {}

    @property
    def gist(self) -> str:
        return self.telling_context + self.body

    @property
    def text(self) -> str:
        return self.context + self.body


class _Block(NamedTuple):
    kind: str  # heading, paragraph, bullets, steps, entry, or exhibit: a code block or a table
    text: str
    items: tuple[str, ...] = ()
    level: int = 0  # of a heading, or the number of the first step
    is_code: bool = False


@dataclass
class _Heading:
    level: float  # a lead-in to subsections stands half a level above them
    text: str
    is_used: bool = False


def split(text: str, *, title: str = "") -> list[Piece]:
    """Split `text`, which has plain line breaks and no frontmatter, into rules.

    `title` stands above its headings.
    """
    sections = [
        (section.tags, _with_entries_whole(list(_blocks(section.text))))
        for section in markup.sections(text)
    ]
    top_headings = sum(
        block.kind == "heading" and block.level == 1 for _, blocks in sections for block in blocks
    )
    reader = _RuleFinder(title, has_title_heading=top_headings == 1)
    for tags, blocks in sections:
        reader.read(tags, blocks)
    reader.close_headings(0)
    return [
        rule._replace(body=part)
        for rule in reader.rules
        for part in long_rules.fitted(rule.body, MAX_TEXT - len(rule.titled_context))
    ]


@cache
def _parser() -> "MarkdownIt":
    """Return a parser with indented code off: here, indented text is a list or prose, unless a
    colon announces it.
    """
    from markdown_it import MarkdownIt

    return (
        MarkdownIt("commonmark", {"html": False})
        .enable("table")
        .disable(["code", "reference", "inline", "text_join"])
    )


def _with_labels_apart(lines: list[str]) -> Iterator[str]:
    """Yield the lines with a bold line or a "Never:" set apart, or Markdown joins it to the item or
    paragraph above.
    """
    fences = Fences()
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        is_prose = not fences.holds(line)
        if (
            is_prose
            and _BOLD_LINE.fullmatch(line)
            and not _MARKER.match(line)
            and not following[:1].islower()
        ):
            yield from ("", line, "")
        elif is_prose and line[:1].isupper() and _is_label(line):
            yield from ("", line)
        else:
            yield line


def _is_label(text: str) -> bool:
    return "\n" not in text and len(text) <= _LONGEST_LABEL and text.rstrip("*_ ").endswith(":")


def _blocks(text: str) -> Iterator[_Block]:
    lines = list(_with_labels_apart(text.split("\n")))
    tokens = _parser().parse("\n".join(lines))
    starts = [at for at, token in enumerate(tokens) if token.level == 0 and token.map]

    def source(span: list[int] | None) -> str:
        return textwrap.dedent("\n".join(lines[slice(*span or (0, 0))])).strip("\n")

    is_announced = is_warned = is_awaited = is_code = False
    for at, end in zip(starts, [*starts[1:], len(tokens)], strict=False):
        token = tokens[at]
        whole, is_indented = source(token.map), lines[(token.map or [0])[0]].startswith("    ")
        is_code = is_indented and (
            is_code or ((is_announced or is_warned) and not token.type.endswith("list_open"))
        )
        # in code, "# a comment" is no heading
        if is_code or (is_announced and _DECORATION.fullmatch(whole)):
            yield _Block("exhibit", whole, is_code=is_code)
        elif token.type == "heading_open":
            # a rule under a paragraph makes it a heading
            *above, last = tokens[at + 1].content.split("\n")
            is_text = above or len(last) > MAX_TEXT or (token.markup == "-" and last.endswith("."))
            yield (
                _Block("paragraph", "\n".join([*above, last]))
                if is_text
                else _Block("heading", last, level=int(token.tag[1]))
            )
        elif token.type in ("bullet_list_open", "ordered_list_open"):
            items = tuple(
                source(each.map)
                for each in tokens[at:end]
                if each.type == "list_item_open" and each.level == 1
            )
            kind = "bullets" if token.type == "bullet_list_open" else "steps"
            yield _Block(kind, whole, items, int(token.attrGet("start") or 1))
        elif token.type in ("fence", "table_open"):
            yield _Block("exhibit", whole, is_code=token.type == "fence")
        elif token.type != "hr" and _says_something(_DECORATION.sub("", whole)):
            yield _Block("paragraph", whole)
        is_paragraph = token.type in ("paragraph_open", "blockquote_open")
        is_announced = is_paragraph and whole.endswith(":")
        is_prose = is_paragraph and not is_indented
        is_awaited = is_prose and (is_awaited or prohibitions.announces(whole))
        is_warned = is_awaited or (is_prose and prohibitions.warns(whole))


def _with_entries_whole(blocks: list[_Block]) -> list[_Block]:
    """Make one block of each entry of a log, without its fields.

    An entry is a section that has metadata.
    """
    starts = [at for at, block in enumerate(blocks) if block.kind == "heading"]
    entry_starts = set()
    for at, block in enumerate(blocks):
        if block.kind == "heading" and entries.is_metadata_heading(block.text):
            above = [start for start in starts if start < at and blocks[start].level < block.level]
        elif block.kind == "bullets" and entries.are_metadata(list(map(_unmarked, block.items))):
            above = [
                start
                for start in starts
                if start < at and not entries.is_metadata_heading(blocks[start].text)
            ]
            is_under_its_heading = above and any(above[-1] < start < at for start in starts)
            above = [] if is_under_its_heading else above
        else:
            continue
        entry_starts.update(above[-1:])
    joined: list[_Block] = []
    end = 0
    for at, block in enumerate(blocks):
        if at < end:
            continue
        joined.append(block)
        if at in entry_starts:
            end = next(
                (start for start in starts if start > at and blocks[start].level <= block.level),
                len(blocks),
            )
            joined.append(_Block("entry", _prose_of_entry(blocks[at + 1 : end])))
    return joined


def _prose_of_entry(blocks: list[_Block]) -> str:
    lines, is_metadata = [], False
    for block in blocks:
        if block.kind == "heading":
            is_metadata = entries.is_metadata_heading(block.text)
            lines += [] if is_metadata else [f"{block.text}:"]
        elif not is_metadata:
            lines += [
                line
                for line in block.text.split("\n")
                if block.is_code or not entries.is_a_field(line)
            ]
    return "\n".join(lines)


def _says_something(text: str) -> bool:
    return any(character.isalnum() for character in text)


class _RuleFinder:
    """A walk over a file's blocks that collects its `rules`, keeping track of the open headings and
    tags.

    Call `read` for each section in order, then `close_headings(0)` for the headings that are still
    open.
    """

    def __init__(self, title: str, *, has_title_heading: bool) -> None:
        self.rules: list[Piece] = []
        self._title, self._has_title_heading = title, has_title_heading
        self._tags: tuple[str, ...] = ()
        self._headings: list[_Heading] = []
        self._is_open = False  # the last rule is of this section, and what follows may belong to it
        # the place in `rules` of a "Never do this:" whose code has yet to come
        self._warning: int | None = None

    def read(self, tags: tuple[str, ...], blocks: list[_Block]) -> None:
        """Collect the rules in one section's blocks.

        A heading that opens inside a tag ends with it.
        """
        outer = len(self._headings)
        self._tags, self._is_open, lead_in = tags, False, ""
        of_list = ""  # the lead-in of a list, which goes on after an example or a change of marks
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            ahead = following.kind if following else ""
            if block.kind == "heading":
                self._open_heading(block.level, block.text)
                of_list = ""
            elif (
                block.kind == "paragraph"
                and following
                and ahead == "heading"
                and self._leads_to(block, following)
            ):
                self._open_heading(following.level - 0.5, f"{lead_in} {block.text}")
            elif block.kind == "paragraph":
                lead_in = self._paragraph(f"{lead_in}\n{block.text}".lstrip("\n"), ahead)
                of_list = of_list if ahead == "exhibit" and len(lead_in.split()) <= 3 else ""
                continue
            elif block.kind == "entry":
                self._add(block.text)
            elif block.kind == "exhibit":
                self._exhibit(block, lead_in)
            elif not _says_something(
                _DECORATION.sub("", _ANCHOR.sub("", block.text))
            ):  # a table of contents
                self._use_headings()
            elif block.kind == "steps":
                self._add(
                    block.text, lead_in, attach=self._is_open and block.level > 1 and not lead_in
                )
            else:
                of_list = lead_in or of_list
                self._items(block.items, of_list)
            if block.kind in ("bullets", "steps") and not block.text.rstrip("*_ ").endswith(":"):
                self._warning = None
            lead_in = ""
        if tags and len(self._headings) > outer:
            self.close_headings(self._headings[outer].level)

    def _leads_to(self, paragraph: _Block, heading: _Block) -> bool:
        """Tell whether the paragraph leads into the heading, as "Never:" does into the subsections
        under it.
        """
        outer = max((each.level for each in self._headings if each.level < _BOLD_LEVEL), default=0)
        is_short = len(paragraph.text) <= _LONGEST_LEAD_IN
        return is_short and paragraph.text.endswith(":") and heading.level > outer > 0

    def _paragraph(self, text: str, ahead: str) -> str:
        """Take a paragraph as a heading, rules or a lead-in, and return the part that leads into
        the next block.
        """
        is_list, bare = ahead in ("bullets", "steps"), text.rstrip("*_ ")
        bold = _BOLD_LINE.fullmatch(text)
        shows_warning = (
            self._warning is not None and bare.endswith(":") and not prohibitions.stands_alone(text)
        )
        is_caption = len(text.split()) <= 3 or shows_warning
        # "Bad:" belongs to the rule above
        if bold and not (ahead == "exhibit" and self._is_open and is_caption):
            self._open_heading(_BOLD_LEVEL, bold[2])
            return ""
        if ahead == "exhibit" or (
            ahead == "paragraph" and bare.endswith(":") and len(text) <= MAX_TEXT
        ):
            return text
        last = re.split(r"(?<=[.!?])\s+(?=[A-ZÀ-Ý*])", text)[-1]
        if is_list and (
            not bare.endswith((".", "!", "?"))
            or _POINTS_AHEAD.search(last)
            or len(last.split()) <= 2
        ):
            if len(text) <= _LONGEST_LEAD_IN:
                return text
            self._add(text.removesuffix(last).rstrip())
            if len(last) > _LONGEST_CONTEXT:  # the items repeat only its start
                self._add(last.removesuffix(":"))
            return last
        lead_in, rules = _rules_in(text)
        for rule in rules:
            self._add(rule, lead_in)
        return ""

    def _exhibit(self, block: _Block, lead_in: str) -> None:
        """Add code or a table with its lead-in.

        Code that a warning is about joins it, or it would read as advice.
        """
        attach = self._is_open and prohibitions.is_a_caption(lead_in)
        if block.is_code and not prohibitions.stands_alone(lead_in):
            if self._warning is not None and len(self.rules) - self._warning <= _FURTHEST_CODE:
                first, *others = self.rules[self._warning :]
                self.rules[self._warning :] = [
                    first._replace(body="\n".join(rule.body for rule in (first, *others)))
                ]
                attach = True
            elif self._is_open and prohibitions.goes_on(lead_in):
                attach = attach or prohibitions.warns(self.rules[-1].body[:MAX_TEXT])
        self._add(f"{lead_in}\n{block.text}".lstrip("\n"), attach=attach)
        self._warning = None

    def _items(self, items: tuple[str, ...], lead_in: str) -> None:
        """Add each item as a rule.

        A mere label with a colon leads into the next items, as if they were nested.
        """
        label = ""
        for item, following in zip(items, [*items[1:], ""], strict=True):
            body = _unmarked(item)
            if following and _is_label(body):
                label = f"{label}\n{body}" if label and not self._is_open else body
                self._is_open = False
            else:
                self._add(body, "\n".join(filter(None, (lead_in, label))))

    def _add(self, body: str, lead_in: str = "", *, attach: bool = False) -> None:
        if not _says_something(body):
            return
        if attach and len(self.rules[-1].body) < _LONGEST_RULE:
            self.rules[-1] = self.rules[-1]._replace(body=f"{self.rules[-1].body}\n{body}")
        else:
            untitled = [each for each in self._headings if not self._is_mere_title(each)]
            context, titled = (
                self._context(headings, lead_in) for headings in (untitled, self._headings)
            )
            day = entries.day_in([heading.text for heading in self._headings])
            self.rules.append(Piece(context, body, self._telling_context(lead_in), titled, day))
        if prohibitions.announces(body):
            self._warning = len(self.rules) - 1
        self._use_headings()
        self._is_open = True

    def _context(self, headings: list[_Heading], lead_in: str) -> str:
        names = (self._title, *self._tags, *(heading.text for heading in headings))
        trail = " > ".join(
            dict.fromkeys(name for name in names if name and not _FILE_NAME.fullmatch(name))
        )
        trail = trail if len(trail) <= _LONGEST_CONTEXT else "…" + trail[-_LONGEST_CONTEXT:]
        return "".join(f"{line}\n" for line in (trail, shorten(lead_in, _LONGEST_CONTEXT)) if line)

    def _telling_context(self, lead_in: str) -> str:
        own = (each.text for each in self._headings if not self._is_mere_title(each))
        names = (
            name
            for name in (self._title, *self._tags, *own)
            if name and not _FILE_NAME.fullmatch(name)
        )
        return (
            " > ".join(filter(_names_a_subject, dict.fromkeys(names))) + f"\n{lead_in[:MAX_TEXT]}\n"
        )

    def _is_mere_title(self, heading: _Heading) -> bool:
        return self._has_title_heading and heading.level == 1 and not _directs(heading.text)

    def _use_headings(self) -> None:
        for heading in self._headings:
            heading.is_used = True

    def _open_heading(self, level: float, text: str) -> None:
        above = self._headings[-1] if self._headings else None
        is_under_bold = above and above.level == level == _BOLD_LEVEL and not above.is_used
        # bold lines show no levels
        if above and is_under_bold and len(above.text) <= _LONGEST_LABEL:
            text = f"{self._headings.pop().text} > {text}"
        self.close_headings(level)
        self._headings.append(
            _Heading(level, " ".join(_DECORATION.sub("", text).split()).strip("*_: "))
        )
        self._is_open, self._warning = False, None

    def close_headings(self, level: float) -> None:
        """Close the headings at `level` or deeper.

        One with nothing under it is itself a rule, if more than a label.
        """
        while self._headings and self._headings[-1].level >= level:
            heading = self._headings.pop()
            if (
                not heading.is_used
                and len(heading.text.split()) >= 3
                and heading.text.lower() not in _CONTENTS
            ):
                self._add(heading.text)


def _rules_in(paragraph: str) -> tuple[str, list[str]]:
    """Return a paragraph's lead-in and rules.

    One rule a line, with no list marks, is one paragraph to Markdown.
    """
    first, *rest = lines = [line.strip() for line in paragraph.split("\n")]
    if len(lines) < 3 or not all(line[:1].isupper() for line in rest):
        return "", [paragraph]
    are_sentences = all(line.endswith((".", "!")) for line in rest)
    if are_sentences and first.endswith((".", "!")) and not _POINTS_AHEAD.search(first):
        return "", lines
    is_title = are_sentences and len(first.split()) <= 5
    if (is_title or _is_label(first)) and not any(line.endswith(":") for line in rest):
        return first, rest
    return "", [paragraph]


def _unmarked(item: str) -> str:
    first, _, rest = item.partition("\n")
    marker = _MARKER.match(first)
    return f"{first[marker.end() if marker else 0 :]}\n{textwrap.dedent(rest)}".strip()


_NO_SUBJECT = frozenset(
    """rule rules guideline guidelines guidance instruction instructions note notes general convention conventions
    project repository important other misc and for the this
    regra regras diretriz diretrizes orientacao orientacoes instrucao instrucoes nota notas observacoes geral gerais
    convencao convencoes projeto repositorio importante importantes outras e para o de deste""".split()
)
# A title with one of these says whether, or when, to do what stands under it.
_DIRECTING = re.compile(
    r"\b(?:never|not?|don.?ts?|always|must|avoid\w*|forbid\w*|prohibit\w*|ban(?:ned)?|"
    r"(?:dis)?allowed|optional|bad"
    r"|wrong|mistakes?|pitfalls?|anti\W?patterns?|deprecated|obsolete|legacy|old|only|if|when|"
    r"unless|before|after"
    r"|these|following|nunca|jamais|nao|sempre|evit\w+|proibid\w+|permitid\w+|opciona\w+|erros?|"
    r"errad\w+|armadilhas?"
    r"|anti\W?padr\w+|obsolet\w+|legado|antig\w+|apenas|somente|se|quando|antes|depois|"
    r"seguintes?)\b"
)


def _names_a_subject(heading: str) -> bool:
    """Tell whether a heading says more than "Rules" or "Notes".

    One with no words, like a cross, may mean "never".
    """
    words = re.findall(r"\w+", fold(heading))
    return not words or not _NO_SUBJECT.issuperset(words)


def _directs(title: str) -> bool:
    """Tell whether a title instructs, as "Never do these" does.

    Most titles only name the file or the project.
    """
    return bool(_DIRECTING.search(fold(title)))
