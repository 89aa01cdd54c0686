"""The vault tools' descriptions, as a model reads them."""

from mini_tars.messages import Message

TOOL_VAULT_SEARCH = Message(
    "Search the user's notes; always give `keywords`. Use it before answering about past decisions, patterns or "
    "projects, and cite `path:line`.",
    "Busca nas notas do usuário; passe sempre `keywords`. Use antes de responder sobre decisões, padrões ou "
    "projetos passados, e cite `caminho:linha`.",
)
TOOL_VAULT_GET_NOTE = Message(
    "Read a note: frontmatter, links and exact body, 20,000 characters at a time.",
    "Lê uma nota: frontmatter, links e o corpo exato, 20.000 caracteres por vez.",
)
TOOL_VAULT_LIST = Message(
    "List notes: by property, recently changed, or holding a text. Start with `overview` in an unknown vault.",
    "Lista notas: por propriedade, recentes ou com um texto. Comece por `overview` em um vault desconhecido.",
)
TOOL_VAULT_BACKLINKS = Message("List the notes that link to a note.", "Lista as notas que apontam para uma nota.")
ARGUMENT_VAULT_SEARCH_QUERY = Message("A question or a few words.", "Uma pergunta ou algumas palavras.")
ARGUMENT_VAULT_SEARCH_LIMIT = Message("1 to 50. Default: 6.", "De 1 a 50. Padrão: 6.")
ARGUMENT_VAULT_LIST_LIMIT = Message("1 to 1000. Default: 200.", "De 1 a 1000. Padrão: 200.")
ARGUMENT_TAGS = Message("Only notes with all these tags.", "Só notas com todas estas tags.")
ARGUMENT_TIPO = Message("Only notes with this `tipo` or `type`.", "Só notas com este `tipo` ou `type`.")
ARGUMENT_STATUS = Message("Only notes with this `status`.", "Só notas com este `status`.")
ARGUMENT_FOLDER = Message("Only under this folder.", "Só dentro desta pasta.")
ARGUMENT_INCLUDE_RAW = Message("Also search unvetted captures.", "Busca também nas capturas não revisadas.")
ARGUMENT_PATH = Message("From the vault's root, ending in .md.", "A partir da raiz do vault, terminado em .md.")
ARGUMENT_NAME = Message("A path, name or alias; today; yesterday.", "Caminho, nome ou alias; today; yesterday.")
ARGUMENT_SORT = Message("path (default), or modified: newest first.", "path (padrão) ou modified: recentes primeiro.")
ARGUMENT_SINCE = Message("Modified from this day: YYYY-MM-DD.", "Alteradas desde este dia: AAAA-MM-DD.")
ARGUMENT_WHERE = Message("Property values to have.", "Valores de propriedades exigidos.")
ARGUMENT_CONTAINS = Message(
    "Literal text; its lines are cited. `- [ ]` lists open tasks.",
    "Texto literal; cita as linhas. `- [ ]` lista tarefas.",
)
ARGUMENT_OVERVIEW = Message("Count folders, tags and properties.", "Conta pastas, tags e propriedades.")
ARGUMENT_OFFSET = Message("Where to continue. Default: 0.", "De onde continuar. Padrão: 0.")
TOOL_VAULT_WRITE_NOTE = Message(
    "Create a note, or replace all of it. For a lesson use vault_learn; for a small change, vault_edit_note.",
    "Cria uma nota ou a substitui inteira. Para um aprendizado use vault_learn; para um ajuste, vault_edit_note.",
)
TOOL_VAULT_EDIT_NOTE = Message(
    "Change part of a note: replace `old_text`, `append` (to `today`, it starts the daily note), or set `properties`.",
    "Altera parte de uma nota: troca `old_text`, acrescenta `append` (em `today`, cria a nota do dia) ou define "
    "`properties`.",
)
TOOL_VAULT_LEARN = Message(
    "Record something reusable that was learned: a decision, a pattern, a gotcha. Do not ask where: it appends to "
    "the right note or creates one, and updates the maps and the daily note. Show the user the diff.",
    "Registra um aprendizado reutilizável: decisão, padrão, pegadinha. Não pergunte onde: ele anexa à nota certa "
    "ou cria uma, e atualiza os mapas e a nota diária. Mostre o diff ao usuário.",
)
TOOL_VAULT_MOVE = Message(
    "Rename, move, archive or unarchive a note, and mend every link to it. Show the user the diff.",
    "Renomeia, move, arquiva ou desarquiva uma nota, e corrige todos os links para ela. Mostre o diff ao usuário.",
)
TOOL_VAULT_DELETE = Message(
    "Delete a note; the answer says how to undo it. Show the user the diff.",
    "Apaga uma nota; a resposta diz como desfazer. Mostre o diff ao usuário.",
)
ARGUMENT_CONTENT = Message("The note's Markdown.", "O Markdown da nota.")
ARGUMENT_FRONTMATTER = Message("Properties, such as tipo, tags and status.", "Propriedades, como tipo, tags e status.")
ARGUMENT_OLD_TEXT = Message("Text that occurs exactly once.", "Um texto que ocorra exatamente uma vez.")
ARGUMENT_NEW_TEXT = Message("What takes its place; may be empty.", "O que entra no lugar; pode ser vazio.")
ARGUMENT_APPEND = Message("Text to add at the end.", "Texto a acrescentar no fim.")
ARGUMENT_HEADING = Message("Only this section.", "Só esta seção.")
ARGUMENT_PROPERTIES = Message("Properties to set; null removes one.", "Propriedades a definir; null remove uma.")
ARGUMENT_FORCE_NEW = Message("Never append to an existing note.", "Nunca anexa a uma nota existente.")
ARGUMENT_TITULO = Message("A short title.", "Um título curto.")
ARGUMENT_INSIGHT = Message("What was learned, in Markdown.", "O que foi aprendido, em Markdown.")
ARGUMENT_CONTEXTO = Message("Where it came up, in one line.", "Onde surgiu, em uma linha.")
ARGUMENT_DOMINIO = Message("The domain, or folder, that it belongs to.", "O domínio, ou a pasta, a que pertence.")
ARGUMENT_PROJETO = Message("The project where it came up.", "O projeto em que surgiu.")
ARGUMENT_VAULT_LEARN_TAGS = Message("Such as gotcha, pattern or adr.", "Como gotcha, pattern ou decisão.")
ARGUMENT_LINKS = Message("Names of related notes.", "Nomes de notas relacionadas.")
ARGUMENT_CONFIRM_NOVO_DOMINIO = Message("Create the domain if it is new.", "Cria o domínio se ele for novo.")
ARGUMENT_FROM = Message("The note's path.", "O caminho da nota.")
ARGUMENT_TO = Message("Its whole new path, ending in .md.", "O novo caminho completo, terminado em .md.")
ARGUMENT_CONFIRM = Message(
    "Only after the user has agreed to a refused delete.", "Só se o usuário concordar após uma recusa."
)
ARGUMENT_PREVIEW = Message("Show the diff and write nothing.", "Mostra o diff sem gravar nada.")
