"""Importing rule files, and sharing a project as Markdown."""

from mini_tars.messages import Message, Refusal

OPTION_RULES = Message(
    "find every rule file in the repository, or in the folder given",
    "procura todos os arquivos de regras no repositório, ou na pasta informada",
)
OPTION_FORMAT = Message(
    "json (default), or markdown for one project's current facts",
    "json (padrão), ou markdown para os fatos atuais de um projeto",
)
OPTION_EXPORT_PROJECT = Message(
    "only this project; auto for this repository, or * for facts with none",
    "só este projeto; auto para este repositório, ou * para os fatos sem projeto",
)
NO_RULE_FILES = Message(
    "No rule file was found in {path}. Files that git ignores are skipped: import one by its name.",
    "Nenhum arquivo de regras em {path}. Os que o git ignora ficam de fora: importe cada um pelo nome.",
)
NOT_AN_ITEM = Message(
    "it is not a list item. Start it with `- ` to make it a fact.",
    "não é um item de lista. Comece a linha com `- ` para que vire um fato.",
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
UNKNOWN_EXPORT_FORMAT = Refusal(
    "invalid_argument", "--format must be json or markdown.", "--format deve ser json ou markdown."
)
NEEDS_PROJECT = Refusal(
    "invalid_argument",
    "Markdown holds one project. Add --project NAME, or --project auto for this repository.",
    "O Markdown guarda um só projeto. Acrescente --project NOME, ou --project auto para este repositório.",
)
NOT_IMPORTED_YET = Refusal(
    "invalid_argument",
    "{path} has {count} new or edited item(s) that this memory has not imported. Import the file first, "
    "or replace it with --force.",
    "{path} tem {count} item(ns) novo(s) ou editado(s) que esta memória não importou. Importe o arquivo antes, "
    "ou substitua-o com --force.",
)
NOT_OURS_TO_REPLACE = Refusal(
    "invalid_argument",
    "{path} exists, and mini-tars did not write it as Markdown. Choose another name, or add --force.",
    "{path} já existe, e não é um Markdown escrito pelo mini-tars. Escolha outro nome, ou acrescente --force.",
)
NOTHING_CURRENT = Refusal(
    "invalid_project",
    'The project "{name}" has no current facts. Export it as JSON to keep its history.',
    'O projeto "{name}" não tem fatos atuais. Exporte-o em JSON para guardar o histórico.',
)
SALVAGE_IS_WHOLE = Refusal(
    "invalid_argument",
    "--salvage writes every readable fact. Leave out --project, and import the result first.",
    "--salvage grava todos os fatos legíveis. Tire --project, e importe o resultado antes.",
)
