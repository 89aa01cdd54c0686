"""`mini-tars export`: salvaging, and keeping an earlier export from being lost."""

from mini_tars.messages import Message, Refusal

DAMAGED = Message(
    "{path} is damaged; {count} fact(s) could be read.", "{path} está danificado; {count} fato(s) puderam ser lidos."
)
SOUND = Message("No damage was found in {path}: {count} fact(s).", "Nenhum dano encontrado em {path}: {count} fato(s).")
UNREAD = Message(
    "At least {count} fact(s) could not be read: {ids}. A backup may hold them: see `mini-tars restore --dry-run`.",
    "Ao menos {count} fato(s) não puderam ser lidos: {ids}. Um backup pode tê-los: veja `mini-tars restore --dry-run`.",
)
MENDED = Message(
    "Check the text of {ids}: \ufffd stands for what could not be read.",
    "Confira o texto de {ids}: \ufffd marca o que não pôde ser lido.",
)
NOTHING_READABLE = Refusal(
    "storage_error",
    "No fact could be read in {path}, so nothing was written. Check --db, or run `mini-tars restore`.",
    "Nenhum fato pôde ser lido em {path}, e nada foi gravado. Confira --db, ou rode `mini-tars restore`.",
)
WOULD_EMPTY = Refusal(
    "invalid_argument",
    "{path} holds {count} fact(s), and the database has none. Import it, export to another name, "
    "or replace it with --force.",
    "{path} tem {count} fato(s), e o banco não tem nenhum. Importe-o, exporte para outro nome "
    "ou substitua-o com --force.",
)
CANNOT_COMPARE = Refusal(
    "invalid_argument",
    "{path} is an export that this release cannot read, so facts in it could be lost. Export to another name, "
    "or replace it with --force.",
    "{path} é uma exportação que esta versão não consegue ler, e fatos dela poderiam se perder. Exporte com outro "
    "nome, ou substitua-a com --force.",
)
WOULD_LOSE = Refusal(
    "invalid_argument",
    "{path} holds {count} fact(s) that the database has neither kept nor forgotten. Import it first, "
    "export to another name, or replace it with --force.",
    "{path} tem {count} fato(s) que o banco não guarda nem esqueceu. Importe-o antes, "
    "exporte para outro nome ou substitua-o com --force.",
)
