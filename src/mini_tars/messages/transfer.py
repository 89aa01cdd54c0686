"""Why a file or an item was not imported."""

from mini_tars.messages import Message, Refusal

# Commands
SKIP_INDEX = Message("it is only the index of the other files.", "é só o índice dos outros arquivos.")
SKIP_NOT_MARKDOWN = Message("it is not a Markdown file.", "não é um arquivo Markdown.")

# Rule files and Markdown
NOT_AN_ITEM = Message(
    "it is not a list item. Start it with `- ` to make it a fact.",
    "não é um item de lista. Comece a linha com `- ` para que vire um fato.",
)
SKIP_LINK = Message(
    "it holds only a path, as a link does when checked out as text. Import the file that it names.",
    "contém só um caminho, como um link que o git gravou como texto. Importe o arquivo que ele indica.",
)
SCOPE_WIDENED = Message(
    "they are too many to cite, so the rules cite their folders, or else no file. Use globs to shorten the list.",
    "são caminhos demais, e as regras citam as pastas deles, ou então nenhum arquivo. Use globs para encurtar a lista.",
)
NOT_A_FOLDER = Refusal(
    "invalid_argument",
    "{path} is not a folder. Give --rules a folder, or import a file without it.",
    "{path} não é uma pasta. Informe uma pasta a --rules, ou importe um arquivo sem ele.",
)
INCLUDE_OUTSIDE = Refusal(
    "invalid_path",
    "It lies outside the repository, so it was not followed. Import it by its name if you want it.",
    "Fica fora do repositório, e não foi seguido. Importe-o pelo nome, se quiser.",
)
INCLUDE_TOO_DEEP = Refusal(
    "invalid_path",
    "Includes are followed {limit} deep. Import it by its name if you want it.",
    "As inclusões são seguidas até {limit} níveis. Importe-o pelo nome, se quiser.",
)
INCLUDE_UNREADABLE = Refusal(
    "invalid_export_file",
    "The included @{name} cannot be read. {problem}",
    "Não é possível ler o @{name} incluído. {problem}",
)
CONFLICT_MARKERS = Refusal(
    "invalid_export_file",
    "{path} has git's conflict markers at line {line}. Resolve the conflict, then try again.",
    "{path} tem marcadores de conflito do git na linha {line}. Resolva o conflito e tente de novo.",
)
STRAY_DETAILS = Refusal(
    "invalid_export_file",
    "an item starts with `- `, and may end with one comment of details on a line of its own. Mend it, and try again.",
    "um item começa com `- `, e pode terminar com um só comentário de detalhes, em linha própria. Corrija-o.",
)
BAD_ITEM = Refusal(
    "invalid_export_file", "{path}, the item at line {line}: {problem}", "{path}, item da linha {line}: {problem}"
)
UNKNOWN_FORMAT = Refusal(
    "invalid_export_file",
    "This is no format that mini-tars imports. It takes its own exports, rule files (CLAUDE.md, AGENTS.md, GEMINI.md, "
    ".mdc, .cursorrules, Copilot's and Cline's), other Markdown files, server-memory's JSON and mindflow's database.",
    "Este formato o mini-tars não importa. Ele aceita suas exportações, arquivos de regras (CLAUDE.md, AGENTS.md, "
    "GEMINI.md, .mdc, .cursorrules, os do Copilot e do Cline), outros Markdown, o JSON do server-memory e o banco do "
    "mindflow.",
)

# Refusals
EMPTY_ITEM = Refusal("empty_text", "It has no text.", "Não tem texto.")
UNKNOWN_ARGUMENT = Refusal(
    "invalid_argument", "There is no `{name}`. Use only: {known}.", "Não existe `{name}`. Use apenas: {known}."
)
UNKNOWN_EXPORT_VERSION = Refusal(
    "unknown_export_version",
    "The export has version {found}, and this mini-tars reads 1 to {known}. Upgrade mini-tars.",
    "A exportação tem a versão {found}, e este mini-tars lê de 1 a {known}. Atualize o mini-tars.",
)
NOT_AN_EXPORT = Refusal(
    "invalid_export_file",
    "This is not an export: `schema_version` and a list of `facts` are expected. Check the file.",
    "Isto não é uma exportação: esperam-se `schema_version` e uma lista `facts`. Confira o arquivo.",
)
FILE_UNREADABLE = Refusal(
    "invalid_export_file",
    "Cannot read {path} ({reason}). Check the path.",
    "Não é possível ler {path} ({reason}). Confira o caminho.",
)
FILE_TOO_LARGE = Refusal(
    "invalid_export_file",
    "The file is larger than the limit of {megabytes} MiB. Check that it is the right one.",
    "O arquivo passa do limite de {megabytes} MiB. Veja se é o arquivo certo.",
)
FILE_ENCODING = Refusal(
    "invalid_export_file",
    "The file is not UTF-8 or UTF-16 text, or is cut short. Save it again as UTF-8.",
    "O arquivo não é texto em UTF-8 ou UTF-16, ou está cortado. Salve-o de novo em UTF-8.",
)
FILE_JSON = Refusal(
    "invalid_export_file",
    "The JSON is broken or cut short at line {line}, column {column}. Mend it there, or export again.",
    "O JSON está quebrado ou cortado na linha {line}, coluna {column}. Corrija-o ou exporte de novo.",
)
FILE_DATABASE = Refusal(
    "invalid_export_file",
    "{path} is not a readable mindflow database. For a mini-tars one, export it and import that file.",
    "{path} não é um banco legível do mindflow. Se for do mini-tars, exporte-o e importe o arquivo.",
)
FILE_PIPED_DATABASE = Refusal(
    "invalid_export_file",
    "A database cannot be read from a pipe. Give its path.",
    "Um banco de dados não pode ser lido de um pipe. Informe o caminho dele.",
)
FILE_FOLDER = Refusal(
    "invalid_export_file",
    "{path} has no Markdown files. Give a memory folder, such as ~/.claude/projects/NAME/memory.",
    "{path} não tem arquivos Markdown. Informe uma pasta de memória, como ~/.claude/projects/NOME/memory.",
)
FILE_GRAPH_LINE = Refusal(
    "invalid_export_file",
    "It is not an entity or a relation in valid JSON. Mend the line and import again.",
    "Não é uma entidade nem uma relação em JSON válido. Corrija a linha e importe de novo.",
)
FILE_EMPTY = Refusal(
    "invalid_export_file", "The file is empty. Export it again.", "O arquivo está vazio. Exporte-o de novo."
)
FILE_NUMBER = Refusal(
    "invalid_export_file",
    "The file holds NaN, Infinity or a number too large for JSON. Replace it with null.",
    "O arquivo tem NaN, Infinity ou um número grande demais para JSON. Troque-o por null.",
)
FILE_REPEATED_KEY = Refusal(
    "invalid_export_file",
    "One record has `{key}` twice. Remove one, or separate the two records.",
    "Um registro tem `{key}` duas vezes. Remova uma ou separe os dois registros.",
)
FILE_FACT = Refusal(
    "invalid_export_file", "Item {position} of `facts`: {problem}", "Item {position} de `facts`: {problem}"
)
FILE_FIELD = Refusal("invalid_export_file", "In the export: {problem}", "Na exportação: {problem}")
FILE_REPEATED_ID = Refusal(
    "invalid_export_file",
    "Two facts have the id {id}. Give one of them an unused id.",
    "Dois fatos têm o id {id}. Dê a um deles um id livre.",
)
FILE_MISSING_LINK = Refusal(
    "invalid_export_file",
    "Fact {id} is superseded by {missing}, which is not in the file. Add it, or set the link to null.",
    "O fato {id} é substituído pelo {missing}, que não está no arquivo. Inclua-o ou troque por null.",
)
FILE_LOOP = Refusal(
    "invalid_export_file",
    "The `superseded_by` links of fact {id} form a loop. Set the current fact's link to null.",
    "Os vínculos `superseded_by` do fato {id} formam um ciclo. Ponha null no vínculo do fato atual.",
)
FILE_TOO_MANY = Refusal(
    "invalid_export_file",
    "The file has more than {limit} facts. Export a project at a time.",
    "O arquivo tem mais de {limit} fatos. Exporte um projeto de cada vez.",
)
IN_A_CODE_FENCE = Refusal(
    "invalid_export_file",
    "The file is wrapped in a Markdown code fence. Delete its first and last lines (```), and import it again.",
    "O arquivo está dentro de um bloco de código Markdown. Apague a primeira e a última linha (```) e importe-o "
    "de novo.",
)
TEAM_FILE_TOO_LARGE = Refusal(
    "invalid_argument",
    "It has more than {limit} bytes. Shorten it, or split it into two facts.",
    "Tem mais de {limit} bytes. Encurte-o, ou divida-o em dois fatos.",
)
TEAM_FILE_CONFLICT = Refusal(
    "invalid_argument",
    "It has git's conflict markers, from line {line}. Keep one side, and delete the markers.",
    "Tem marcas de conflito do git, a partir da linha {line}. Fique com um dos lados e apague as marcas.",
)
TEAM_FILE_NOT_TOML = Refusal(
    "invalid_argument",
    "It is not valid TOML ({reason}). Correct it.",
    "Não é um TOML válido ({reason}). Corrija-o.",
)
TEAM_FILE_FORMAT = Refusal(
    "invalid_argument",
    "Its `format` is not {known}, the one that this mini-tars reads. Upgrade mini-tars.",
    "Seu `format` não é {known}, o que este mini-tars lê. Atualize o mini-tars.",
)
TEAM_FILE_NOT_REGULAR = Refusal(
    "invalid_path",
    "It is a link or a special file, which is never followed. Put the real one in its place.",
    "É um link ou um arquivo especial, que nunca é seguido. Ponha o verdadeiro no lugar.",
)
TOO_MANY_TEAM_FILES = Message(
    "It has more than {limit} files, and the others were not read. Remove some.",
    "Tem mais de {limit} arquivos, e os demais não foram lidos. Remova alguns.",
)
INCLUDE_IGNORED = Message(
    "git ignores it. To import it, name it.",
    "o git o ignora. Para importá-lo, cite-o.",
)
SKIP_BY_HAND = Message(
    "it is meant to be called up by hand. To import it, name it.",
    "é para ser chamado à mão. Para importá-lo, cite-o.",
)
MARKDOWN_EXPORT_AMONG_OTHERS = Refusal(
    "invalid_argument",
    "It is a Markdown export. Import it by its own name.",
    "É uma exportação em Markdown. Importe-a pelo próprio nome.",
)
