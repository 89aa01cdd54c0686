"""What `vault_learn` says, and writes into maps and daily notes."""

from mini_tars.messages import Message, Refusal

LEARNED = Message("Learning recorded in a NEW note: {path}", "Aprendizado registrado em nota NOVA: {path}")
APPENDED = Message("Learning APPENDED to the existing note: {path}", "Aprendizado ANEXADO à nota existente: {path}")
KNOWN = Message("Learning already recorded: {path}", "Aprendizado já registrado: {path}")
PROPAGATED = Message("Propagated to: {paths}", "Propagado para: {paths}")
WHY_KNOWN = Message("that note already has this very text.", "essa nota já tem este mesmo texto.")
WHY_NOTHING = Message("no note matches.", "nenhuma nota corresponde.")
WHY_ELSEWHERE = Message(
    "the best match, {path}, is not a knowledge note of this domain.",
    "o melhor resultado, {path}, não é uma nota de conhecimento deste domínio.",
)
WHY_CLOSE = Message(
    "the best match, {path}, is not {lead} times ahead of the next.",
    "o melhor resultado, {path}, não está {lead} vezes à frente do seguinte.",
)
WHY_WEAK = Message("the best match, {path}, is weak.", "o melhor resultado, {path}, é fraco.")
WHY_CLEAR = Message(
    "{path} matches strongly, is in this domain, and has no close rival.",
    "{path} corresponde bem, é deste domínio e não tem rival próximo.",
)
WHY_FORCED = Message("`force_new` was given.", "`force_new` foi informado.")
WHY_CLIPPED = Message(
    "the best match, {path}, is a clipped article.", "o melhor resultado, {path}, é um artigo capturado da web."
)
WHY_OTHER_SUBJECT = Message(
    "the best match, {path}, has a similar title for another subject.",
    "o melhor resultado, {path}, tem um título parecido, mas de outro assunto.",
)
SECTIONS = {
    "notes": Message("Notes", "Notas"),
    "domains": Message("Domains", "Domínios"),
    "captures": Message("Captures", "Capturas"),
    "links": Message("Links", "Links"),
    "related": Message("Related", "Relacionados"),
    "context": Message("Context", "Contexto"),
}
SOLUTION = Message("Solution", "Solução")
EXAMPLE = Message("Example", "Exemplo")
MAP_TITLE = Message("Map of Content", "Mapa de Conteúdo")
INDEX_TITLE = Message("Knowledge Index", "Índice de Conhecimento")
NEEDS_TEMPLATER = Message(
    "its template needs Templater; create the note in Obsidian first.",
    "o modelo dela precisa do Templater; crie antes a nota no Obsidian.",
)
ABSENT = Message("it does not exist.", "ele não existe.")
SKIPPED = Message(
    "skipped, as this vault has none configured: {roles}.", "ignorados, pois este vault não os configura: {roles}."
)
ROLE_MAP = Message("MOC", "MOC")
ROLE_INDEX = Message("index", "índice")
ROLE_DAILY = Message("daily note", "nota diária")
TITLE_ONLY = Message(
    "only the title matched; the text went to {path}.", "só o título coincidiu; o texto foi para {path}."
)
DIVERTED = Message(
    "{wanted} could not take the text, which went to {path}.", "{wanted} não pôde receber o texto, que foi para {path}."
)
SCANNED = Message(
    "only the first {limit} characters were compared with other notes; all were written.",
    "só os primeiros {limit} caracteres foram comparados com as outras notas; todos foram gravados.",
)
TEMPLATE_UNUSABLE = Message(
    "{path} has an unknown token or is not a usable note, so the built-in template was used.",
    "{path} tem um marcador desconhecido ou não é uma nota utilizável; foi usado o modelo embutido.",
)
BAD_TITLE = Refusal(
    "invalid_argument",
    "`titulo` gives no file name. Put a letter or a digit in it.",
    "`titulo` não gera um nome de arquivo. Inclua uma letra ou um dígito.",
)
BAD_INSIGHT = Refusal(
    "invalid_argument",
    "`insight` starts with `---`, as frontmatter does. Start with the text itself.",
    "`insight` começa com `---`, como um frontmatter. Comece pelo próprio texto.",
)
BAD_DOMAIN = Refusal(
    "invalid_argument",
    '"{domain}" cannot be a `dominio`. Give a plain folder name of up to {limit} characters, such as "docker".',
    '"{domain}" não serve como `dominio`. Use um nome simples de pasta, de até {limit} caracteres, como "docker".',
)
ERROR_NO_NAME = Refusal(
    "vault_error",
    "No note could be written in {folder}, and the insight was not saved. Shorten it, or use another title.",
    "Nenhuma nota pôde ser gravada em {folder}, e o aprendizado não foi salvo. Encurte-o ou mude o título.",
)
