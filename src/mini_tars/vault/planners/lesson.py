"""The arguments of `vault_learn`, cleaned, and the texts made from them."""

import re
from dataclasses import dataclass

from mini_tars.common import coerce
from mini_tars.common.text import fold, nfc, unaccent
from mini_tars.messages import Message, refused
from mini_tars.vault.notes.note import tags_from, valid_tag
from mini_tars.vault.planners import checking
from mini_tars.vault.writing.paths import INVISIBLE

MAX_SLUG = 80
MAX_TITLE = 1_000
_MAX_NON_LATIN_SLUG = MAX_SLUG * 2 // 3
_MAX_SUMMARY = 120
_TAGS_BY_KIND = {
    Message("gotcha"): {"gotcha"},
    Message("pattern"): {"pattern", "padrao"},
    Message("decision"): {"decisao", "adr"},
    Message("state"): {"estado", "status"},
}

_NON_ASCII = r"[^\x00-\x7f]"
# Between other non-ASCII characters, a joiner is part of an emoji or of the spelling.
_NEEDED_JOINER = rf"(?<={_NON_ASCII})[\u200c\u200d]{_NON_ASCII}"
_UNWANTED_INVISIBLE = re.compile(rf"(?![\n\t]|{_NEEDED_JOINER})[{INVISIBLE}]")


@dataclass(frozen=True, slots=True)
class Lesson:
    """The cleaned arguments of one call of `vault_learn`."""

    title: str
    insight: str
    context: str
    project: str
    tags: list[str]
    links: list[str]

    @property
    def slug(self) -> str:
        return _slug(self.title)

    @property
    def summary(self) -> str:
        """Return the insight's first sentence, cut to fit a map's entry."""
        line = _one_line(_without_brackets(self.insight))
        sentence = re.split(r"(?<=[.!?]) ", line, maxsplit=1)[0]
        if len(sentence) > _MAX_SUMMARY:
            return sentence[:_MAX_SUMMARY] + "…"
        return sentence

    @property
    def kind(self) -> Message:
        """Return what the daily note calls the lesson, going by its tags."""
        own_tags = {fold(tag) for tag in self.tags}
        for kind, tags in _TAGS_BY_KIND.items():
            if tags & own_tags:
                return kind
        return Message("learning")

    def body(self, context_label: str, links_heading: str) -> str:
        """Return the lesson as Markdown, without its title."""
        text = f"{self.insight}\n\n**{context_label}:** {self.context}\n"
        if self.links:
            text += f"\n## {links_heading}\n\n"
            text += "".join(f"- [[{name}]]\n" for name in self.links)
        return text

    def only_looks_like(self, title: str) -> bool:
        """Tell whether the titles differ in just what file names and search drop.

        "C#" and "C++" do.
        """
        own_words = _words(self.title)
        its_words = _words(title)
        if _slug(title) == self.slug:
            return own_words != its_words
        only_own = {word.rstrip("+#") for word in own_words - its_words}
        only_its = {word.rstrip("+#") for word in its_words - own_words}
        return bool(only_own & only_its)


def read_lesson(
    titulo: object, insight: object, contexto: object, projeto: object, tags: object, links: object
) -> Lesson:
    """Check and clean the arguments of `vault_learn`."""
    link_names = coerce.strings("links", links or [])
    text = checking.text_from("insight", insight)
    text = re.sub(r"\r\n?", "\n", text)
    lesson = Lesson(
        title=nfc(_one_line(coerce.required("titulo", titulo))),
        insight=coerce.required("insight", _UNWANTED_INVISIBLE.sub(" ", text)),
        context=_one_line(coerce.required("contexto", contexto)),
        project=_clean_project(projeto),
        tags=_clean_tags(tags),
        links=_clean_links(link_names),
    )

    coerce.at_most("titulo", lesson.title, MAX_TITLE)
    if not lesson.slug:
        raise refused(
            "invalid_argument", "`titulo` gives no file name. Put a letter or a digit in it."
        )
    first_line = lesson.insight.partition("\n")[0]
    if first_line.strip() == "---":
        raise refused(
            "invalid_argument",
            "`insight` starts with `---`, as frontmatter does. Start with the text itself.",
        )
    return lesson


def _clean_project(value: object) -> str:
    if coerce.is_absent(value):
        return ""
    return _one_line(_without_brackets(coerce.string("projeto", value)))


def _clean_tags(value: object) -> list[str]:
    """Return the tags in a valid form, each once."""
    tags = [valid_tag(tag) for tag in tags_from(value)]
    return list(dict.fromkeys(tag for tag in tags if tag))


def _clean_links(names: list[str]) -> list[str]:
    """Return the notes' names without brackets, alias or `.md`, each once."""
    targets = []
    for name in names:
        without_alias = re.sub(r"\|.*", "", name)
        target = _one_line(_without_brackets(without_alias))
        if target:
            targets.append(re.sub(r"\.md(?=#|$)", "", target))
    return list(dict.fromkeys(targets))


def _slug(title: str) -> str:
    """Return a file name for a title: of Latin letters and digits, if the title has any."""
    plain = unaccent(title).lower()
    slug = re.sub(r"[^a-z0-9]+", "-", plain).strip("-")[:MAX_SLUG]
    if not slug:
        slug = re.sub(r"[\W_]+", "-", plain).strip("-")[:_MAX_NON_LATIN_SLUG]
    return slug.strip("-")


def _words(title: str) -> set[str]:
    return set(re.findall(r"[^\W_]+[+#]*", fold(title)))


def _without_brackets(text: str) -> str:
    return re.sub(r"[\[\]]", "", text)


def _one_line(text: str) -> str:
    return " ".join(_UNWANTED_INVISIBLE.sub(" ", text).split())
