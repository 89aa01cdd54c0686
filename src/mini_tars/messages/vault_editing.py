"""Changing a part of a note: its sections, its properties and passages of its text."""

from mini_tars.messages import Message, Refusal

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
NO_EDIT = Refusal(
    "invalid_argument",
    "An edit is required. Give `old_text` and `new_text`, or `append`, or `properties`.",
    "Falta a edição. Informe `old_text` e `new_text`, ou `append`, ou `properties`.",
)
MIXED_EDITS = Refusal(
    "invalid_argument",
    "`old_text` and `new_text` do not go with `append` or `properties`. Make two calls.",
    "`old_text` e `new_text` não combinam com `append` nem com `properties`. Faça duas chamadas.",
)
HEADING_ALONE = Refusal(
    "invalid_argument",
    "`heading` only says where `append` goes. Add `append`, or leave `heading` out.",
    "`heading` só diz onde `append` entra. Informe `append`, ou omita `heading`.",
)
PARTIAL_PAGE = Refusal(
    "invalid_argument",
    "`{name}` has the line that marks a part of a longer note, so the rest would be lost. "
    "Change only the passage, with vault_edit_note and without that line.",
    "`{name}` tem a linha que marca parte de uma nota mais longa, e o resto se perderia. "
    "Altere só o trecho, com vault_edit_note e sem essa linha.",
)
NAMELESS_PROPERTY = Refusal(
    "invalid_argument",
    "`{name}` has a key that is blank or is not one line of text. Name each property.",
    "`{name}` tem uma chave em branco ou que não é uma linha de texto. Dê nome a cada propriedade.",
)
PROPERTIES_BROKEN = Refusal(
    "invalid_argument",
    "The frontmatter of {path} is not valid YAML ({reason}). Mend it first, with `old_text` and `new_text`.",
    "O frontmatter de {path} não é YAML válido ({reason}). Corrija-o antes, com `old_text` e `new_text`.",
)
PROPERTY_UNSAFE = Refusal(
    "invalid_argument",
    "{key} cannot be set in {path} without harming the rest of the frontmatter. Use `old_text` and `new_text`.",
    "Não dá para definir {key} em {path} sem afetar o resto do frontmatter. Use `old_text` e `new_text`.",
)
NO_DAILY_NOTES = Refusal(
    "unknown_note",
    "This vault keeps no daily notes. Name another note, or turn on Daily notes in Obsidian.",
    "Este vault não tem notas diárias. Indique outra nota, ou ative as Notas diárias no Obsidian.",
)
DAILY_NEEDS_TEMPLATER = Refusal(
    "unknown_note",
    "{path} does not exist, and its template needs Templater. Open today's note in Obsidian, then repeat.",
    "{path} não existe, e o modelo dela precisa do Templater. Abra a nota de hoje no Obsidian e repita.",
)
BROKEN_YAML = Message(
    "the frontmatter is not valid YAML, so the note has no properties until it is mended: {reason}",
    "o frontmatter não é YAML válido, e a nota fica sem propriedades até ser corrigido: {reason}",
)
YAML_AT_LINE = Message("{problem}, at line {line}", "{problem}, na linha {line}")
YAML_NOT_PROPERTIES = Message(
    "it is too large, or is not made of `key: value` lines", "é grande demais, ou não é feito de linhas `chave: valor`"
)
HEADING_LINKED = Message(
    "the heading {heading} is gone, and links to it remain in: {sources}",
    "o título {heading} deixou de existir, e restam links para ele em: {sources}",
)
HEADING_ADDED = Message(
    "the note had no heading {heading}, so it was added.", "a nota não tinha o título {heading}, que foi acrescentado."
)
