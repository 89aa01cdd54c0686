"""The vault tools that write: descriptions, answers and refusals."""

from mini_tars.messages import Message, Refusal

INSTRUCTIONS_LEARN = Message(
    "Record longer lessons with `vault_learn`, and show the diff.",
    "Registre aprendizados mais longos com `vault_learn` e mostre o diff.",
)
CREATED = Message("Note created: {path}", "Nota criada: {path}")
REPLACED = Message("Note replaced: {path}", "Nota substituída: {path}")
EDITED = Message("Note edited: {path}", "Nota editada: {path}")
DELETED = Message("Note deleted: {path}", "Nota apagada: {path}")
MAPS_UPDATED = Message("MOC/index updated: {paths}", "MOC/índice atualizados: {paths}")
NOT_UPDATED = Message("{path} was not updated: {reason}", "{path} não foi atualizado: {reason}")
CAPTURED = Message(
    "links in {sources} led to another note of this name, and now lead to this one.",
    "links em {sources} levavam a outra nota com este nome, e agora levam a esta.",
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
NAME_NOT_PORTABLE = Message(
    "other systems, such as Windows, cannot hold the name {name}. Rename it if this vault is synced.",
    "outros sistemas, como o Windows, não aceitam o nome {name}. Renomeie se este vault for sincronizado.",
)
NAME_HAS_TWIN = Message(
    "{path} already exists and differs only in case. macOS and Windows take the two for one.",
    "{path} já existe e só difere em maiúsculas. O macOS e o Windows tratam os dois como um só.",
)
PATH_SUFFIX = Refusal(
    "invalid_path",
    "{path} is not a note's path. Give it from the vault's root, ending in .md.",
    "{path} não é o caminho de uma nota. Informe-o a partir da raiz, terminado em .md.",
)
PATH_NOT_NAME = Refusal(
    "invalid_path",
    "{name} is a name, and replacing, moving and deleting need a path. The note of that name is {path}",
    "{name} é um nome, e substituir, mover e apagar exigem o caminho. A nota com esse nome é {path}",
)
NOT_AT_PATH = Refusal(
    "unknown_note",
    "There is no note at {name}, and moving and deleting need the exact path. The note of that name is {path}",
    "Não há nota em {name}, e mover e apagar exigem o caminho exato. A nota com esse nome é {path}",
)
PATH_TOO_DEEP = Refusal(
    "invalid_path",
    "{path} is more than {limit} folders deep. Use fewer folders.",
    "{path} tem mais de {limit} níveis de pastas. Use menos pastas.",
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
