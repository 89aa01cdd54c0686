"""Changing a part of a note: its sections, its properties and passages of its text."""

from mini_tars.messages import Refusal

UNKNOWN_HEADING = Refusal(
    "invalid_argument",
    "{path} has no heading {heading}. Use one of these: {headings}",
    "{path} não tem o título {heading}. Use um destes: {headings}",
)
NO_HEADINGS = Refusal(
    "invalid_argument",
    "{path} has no headings. Leave `heading` out.",
    "{path} não tem títulos. Omita `heading`.",
)
AMBIGUOUS_HEADING = Refusal(
    "invalid_argument",
    "{heading} names several headings in {path}: {headings}. Name one as `Parent > Child`, or leave `heading` out.",
    "{heading} designa vários títulos em {path}: {headings}. Indique um como `Pai > Filho`, ou omita `heading`.",
)
