"""The arguments of `vault_learn`, cleaned, and the texts made from them."""

import re
from dataclasses import dataclass

from mini_tars.common import coerce
from mini_tars.common.text import fold, nfc, unaccent
from mini_tars.messages import refused
from mini_tars.vault.notes.note import tags_from, valid_tag
from mini_tars.vault.writing.paths import INVISIBLE

MAX_SLUG = 80
MAX_TITLE = 1_000
_MAX_SUMMARY = 120
_KINDS = {
    "gotcha": {"gotcha"},
    "pattern": {"pattern", "padrao"},
    "decisão": {"decisao", "adr"},
    "estado": {"estado", "status"},
}
# Joiners are kept between other non-ASCII characters, where they are part of an emoji or of the
# spelling.
_TO_SPACE = re.compile(rf"(?![\n\t]|(?<=[^\x00-\x7f])[\u200c\u200d][^\x00-\x7f])[{INVISIBLE}]")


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

    def only_looks_like(self, title: str) -> bool:
        """Tell whether the titles differ in just what file names and search drop, as "C#" and "C++"
        do.
        """
        own, other = _words(self.title), _words(title)
        if _slug(title) == self.slug:
            return own != other
        return bool(
            {word.rstrip("+#") for word in own - other}
            & {word.rstrip("+#") for word in other - own}
        )

    @property
    def summary(self) -> str:
        line = _one_line(re.sub(r"[\[\]]", "", self.insight))
        sentence = re.split(r"(?<=[.!?]) ", line, maxsplit=1)[0]
        return sentence if len(sentence) <= _MAX_SUMMARY else sentence[:_MAX_SUMMARY] + "…"

    @property
    def kind(self) -> str:
        tags = set(map(fold, self.tags))
        return next((kind for kind, names in _KINDS.items() if names & tags), "aprendizado")

    def body(self, context_label: str, links_heading: str) -> str:
        links = "".join(f"- [[{name}]]\n" for name in self.links)
        return f"{self.insight}\n\n**{context_label}:** {self.context}\n" + (
            links and f"\n## {links_heading}\n\n{links}"
        )


def read_lesson(
    titulo: object, insight: object, contexto: object, projeto: object, tags: object, links: object
) -> Lesson:
    cleaned = (
        _one_line(re.sub(r"[\[\]]|\|.*", "", name)) for name in coerce.strings("links", links or [])
    )
    text = coerce.whole("insight", coerce.string("insight", insight))
    lesson = Lesson(
        title=nfc(_one_line(coerce.required("titulo", titulo))),
        insight=coerce.required("insight", _TO_SPACE.sub(" ", re.sub(r"\r\n?", "\n", text))),
        context=_one_line(coerce.required("contexto", contexto)),
        project=_one_line(
            re.sub(
                r"[\[\]]", "", "" if coerce.absent(projeto) else coerce.string("projeto", projeto)
            )
        ),
        tags=list(dict.fromkeys(filter(None, map(valid_tag, tags_from(tags))))),
        links=list(dict.fromkeys(re.sub(r"\.md(?=#|$)", "", name) for name in cleaned if name)),
    )
    coerce.at_most("titulo", lesson.title, MAX_TITLE)
    if not lesson.slug:
        raise refused(
            "invalid_argument", "`titulo` gives no file name. Put a letter or a digit in it."
        )
    if lesson.insight.partition("\n")[0].strip() == "---":
        raise refused(
            "invalid_argument",
            "`insight` starts with `---`, as frontmatter does. Start with the text itself.",
        )
    return lesson


def _slug(title: str) -> str:
    plain = unaccent(title).lower()
    latin = re.sub(r"[^a-z0-9]+", "-", plain).strip("-")[:MAX_SLUG]
    return (latin or re.sub(r"[\W_]+", "-", plain).strip("-")[: MAX_SLUG * 2 // 3]).strip("-")


def _words(title: str) -> set[str]:
    return set(re.findall(r"[^\W_]+[+#]*", fold(title)))


def _one_line(text: str) -> str:
    return " ".join(_TO_SPACE.sub(" ", text).split())
