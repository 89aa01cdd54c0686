"""The vault tools that write: descriptions, answers and refusals."""

from mini_tars.messages import Message, Refusal

INSTRUCTIONS_LEARN = Message(
    "Record longer lessons with `vault_learn`, and show the diff.",
    "Registre aprendizados mais longos com `vault_learn` e mostre o diff.",
)
TOOL_VAULT_WRITE_NOTE = Message(
    "Create a note, or replace all of it. For a lesson use vault_learn; for a small change, vault_edit_note.",
    "Cria uma nota ou a substitui inteira. Para um aprendizado use vault_learn; para um ajuste, vault_edit_note.",
)
TOOL_VAULT_EDIT_NOTE = Message(
    "Replace one exact passage of a note, leaving the rest as it is.",
    "Troca um trecho exato de uma nota, sem mexer no resto.",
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
PREVIEW = Message("[Preview: nothing was written]", "[Prévia: nada foi gravado]")
CREATED = Message("Note created: {path}", "Nota criada: {path}")
REPLACED = Message("Note replaced: {path}", "Nota substituída: {path}")
EDITED = Message("Note edited: {path}", "Nota editada: {path}")
MOVED = Message("Note moved: {path}", "Nota movida: {path}")
DELETED = Message("Note deleted: {path}", "Nota apagada: {path}")
LEARNED = Message("Learning recorded in a NEW note: {path}", "Aprendizado registrado em nota NOVA: {path}")
APPENDED = Message("Learning APPENDED to the existing note: {path}", "Aprendizado ANEXADO à nota existente: {path}")
KNOWN = Message("Learning already recorded: {path}", "Aprendizado já registrado: {path}")
REASON = Message("Reason: {text}", "Motivo: {text}")
PROPAGATED = Message("Propagated to: {paths}", "Propagado para: {paths}")
LINKS_FIXED = Message("Links fixed in: {paths}", "Links corrigidos em: {paths}")
MAPS_UPDATED = Message("MOC/index updated: {paths}", "MOC/índice atualizados: {paths}")
COMMIT = Message("Commit: {done}", "Commit: {done}")
PUSH = Message("Push: {done}", "Push: {done}")
YES = Message("yes", "sim")
NO = Message("no", "não")
NOTHING = Message("(nothing)", "(nada)")
UNDO = Message("To undo, from inside the vault: {command}", "Para desfazer, de dentro do vault: {command}")
DIFF = Message("Diff:", "Diff:")
DIFF_TO_SHOW = Message("Diff (show this to the user):", "Diff (mostre ao usuário):")
DIFF_CUT = Message("[…diff cut at {limit} characters]", "[…diff cortado em {limit} caracteres]")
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
NOT_UPDATED = Message("{path} was not updated: {reason}", "{path} não foi atualizado: {reason}")
NEEDS_TEMPLATER = Message(
    "its template needs Templater; create the note in Obsidian first.",
    "o modelo dela precisa do Templater; crie antes a nota no Obsidian.",
)
CAPTURED = Message(
    "links in {sources} led to another note of this name, and now lead to this one.",
    "links em {sources} levavam a outra nota com este nome, e agora levam a esta.",
)
ABSENT = Message("it does not exist.", "ele não existe.")
EDITED_MEANWHILE = Message("another program changed it meanwhile.", "outro programa o alterou nesse meio-tempo.")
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
FRONTMATTER_KEPT = Message(
    "the content's own frontmatter is not plain YAML, so no key was added to it.",
    "o frontmatter do conteúdo não é YAML simples; nenhuma chave foi acrescentada.",
)
LINKS_UNKNOWN = Message(
    "links in files that cannot be read were not checked: {files}",
    "os links em arquivos que não podem ser lidos não foram verificados: {files}",
)
LINKS_LEFT = Message("links to it remain in: {sources}", "restam links para ela em: {sources}")
UNCOMMITTED_EDITS = Message(
    "there were uncommitted edits in {paths}, and undoing restores only the committed text.",
    "havia edições sem commit em {paths}, e desfazer restaura só o texto do último commit.",
)
NOT_LOCKED = Message(
    "no lock could be made in your cache folder ({reason}), so two writes may overlap. Make that folder writable.",
    "não foi possível criar a trava na sua pasta de cache ({reason}), e duas gravações podem se sobrepor. "
    "Dê permissão de escrita a essa pasta.",
)
OVERLAP = Message(
    "an earlier write had not finished after a minute, and this one went ahead.",
    "uma gravação anterior não terminou em um minuto, e esta seguiu adiante.",
)
GIT_MISSING = Message("the vault is not under git.", "o vault não está sob git.")
GIT_IGNORED = Message("git ignores {path}.", "o git ignora {path}.")
GIT_UNCHANGED = Message(
    "there was nothing new for this call to commit.", "esta chamada não tinha nada de novo para o commit."
)
GIT_FAILED = Message(
    "the files are written, but git did not commit them: {reason}",
    "os arquivos foram gravados, mas o git não fez o commit: {reason}",
)
GIT_NOT_PUSHED = Message("the push failed: {reason}", "o push falhou: {reason}")
GIT_SILENT = Message("it gave no reason; a hook may have refused", "ele não deu motivo; um hook pode ter recusado")
GIT_TIMED_OUT = Message("it ran out of time", "o tempo se esgotou")
PATH_SUFFIX = Refusal(
    "invalid_path", "{path} is not a note. End the path in .md.", "{path} não é uma nota. Termine o caminho em .md."
)
PATH_OUTSIDE = Refusal(
    "invalid_path",
    "{path} is not a plain path inside the vault. Give it from the vault's root, with no `..`.",
    "{path} não é um caminho simples dentro do vault. Informe-o a partir da raiz, sem `..`.",
)
PATH_CHARACTERS = Refusal(
    "invalid_path",
    "{path} has * ? [ ] \\, an invisible character or a name over 255 bytes. Choose a plainer name.",
    "{path} tem * ? [ ] \\, um caractere invisível ou um nome de mais de 255 bytes. Escolha um nome mais simples.",
)
PATH_HIDDEN = Refusal(
    "invalid_path",
    "{path} is hidden, or among templates or node_modules. Choose another folder.",
    "{path} é oculto, ou está entre os modelos ou em node_modules. Escolha outra pasta.",
)
PATH_SYMLINK = Refusal(
    "invalid_path",
    "{path} goes through a symlink. Use a real folder of the vault.",
    "{path} passa por um symlink. Use uma pasta real do vault.",
)
PATH_ARCHIVE = Refusal(
    "invalid_path",
    "{path} is in the archive. Only vault_move puts a note in or takes one out.",
    "{path} está no arquivo morto. Só vault_move põe ou tira uma nota de lá.",
)
PATH_READ_ONLY = Refusal(
    "invalid_path", "{path} is read-only. Make it writable first.", "{path} é somente leitura. Permita a escrita antes."
)
PATH_SAME = Refusal(
    "invalid_path",
    "The note is already at {path}. Give another path.",
    "A nota já está em {path}. Informe outro caminho.",
)
PATH_TAKEN = Refusal(
    "invalid_path", "{path} already exists. Choose another name.", "{path} já existe. Escolha outro nome."
)
PATH_UNLINKABLE = Refusal(
    "invalid_path",
    "The link in {source} could not name {path}. Choose a name without # | ^ ` or %%.",
    "O link em {source} não poderia citar {path}. Escolha um nome sem # | ^ ` ou %%.",
)
NO_MATCH = Refusal(
    "invalid_argument",
    "`old_text` is not in {path}. Read the note again and copy the passage exactly.",
    "`old_text` não está em {path}. Leia a nota de novo e copie o trecho exato.",
)
SEVERAL_MATCHES = Refusal(
    "invalid_argument",
    "`old_text` occurs more than once in {path}. Include more of the text around it.",
    "`old_text` ocorre mais de uma vez em {path}. Inclua mais do texto ao redor.",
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
NOTE_TOO_LONG = Refusal(
    "text_too_long",
    "{path} would be over 5 MiB. Split it into several notes.",
    "{path} passaria de 5 MiB. Divida-o em várias notas.",
)
CONFIRM_DOMAIN = Refusal(
    "needs_confirmation",
    "{domain} would be a new domain. Use one of these: {domains}; or repeat with `confirm_novo_dominio: true`.",
    "{domain} seria um domínio novo. Use um destes: {domains}; ou repita com `confirm_novo_dominio: true`.",
)
CONFIRM_BACKLINKS = Refusal(
    "needs_confirmation",
    "{count} note(s) point to {path}: {sources}. Ask the user, then repeat with `confirm: true`.",
    "{count} nota(s) apontam para {path}: {sources}. Pergunte ao usuário e repita com `confirm: true`.",
)
CONFIRM_TRASH = Refusal(
    "needs_confirmation",
    "This vault has no git, so {path} would go to .trash. Ask the user, then repeat with `confirm: true`.",
    "Este vault não tem git, e {path} iria para .trash. Pergunte ao usuário e repita com `confirm: true`.",
)
PROTECTED_STRUCTURAL = Refusal(
    "protected_note",
    "{path} is a MOC, a daily note or the index, and is never deleted from here. Edit it instead.",
    "{path} é um MOC, uma nota diária ou o índice, e nunca é apagado por aqui. Edite-o.",
)
PROTECTED_UNCOMMITTED = Refusal(
    "protected_note",
    "{path} has no version in HEAD, so deleting it could not be undone. Commit it first, or delete it yourself.",
    "{path} não tem versão em HEAD, e apagá-la não teria volta. Faça o commit antes, ou apague-a você.",
)
ERROR_WRITE = Refusal(
    "vault_error",
    "Cannot write {path} ({reason}). Check its permissions and the free space.",
    "Não é possível gravar {path} ({reason}). Confira as permissões e o espaço livre.",
)
ERROR_OVERTAKEN = Refusal(
    "vault_error",
    "Another program is changing {path}, so nothing was written. Read it again, then repeat.",
    "Outro programa está alterando {path}, e nada foi gravado. Leia-o de novo e repita.",
)
ERROR_NO_NAME = Refusal(
    "vault_error",
    "No note could be written in {folder}, and the insight was not saved. Shorten it, or use another title.",
    "Nenhuma nota pôde ser gravada em {folder}, e o aprendizado não foi salvo. Encurte-o ou mude o título.",
)
