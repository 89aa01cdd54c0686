"""Refusals and log lines about the database file, its backups and a restore."""

from mini_tars.messages import Message, Refusal

LOG_BACKUP = Message(
    "upgrading the database; the old version is kept in {path}", "atualizando o banco; a versão antiga fica em {path}"
)

UNKNOWN_ID = Refusal(
    "unknown_id",
    "There is no fact {id}. Search or list the facts to find the right id.",
    "Não existe o fato {id}. Busque ou liste os fatos para achar o id certo.",
)
STORAGE_LOCKED = Refusal(
    "storage_error",
    "{path} is locked by another program. Close that program, or try again shortly.",
    "{path} está bloqueado por outro programa. Feche esse programa ou tente de novo em instantes.",
)
STORAGE_FULL = Refusal(
    "storage_error",
    "The disk holding {path} is full or failing. Free some space, then try again.",
    "O disco de {path} está cheio ou com falha. Libere espaço e tente de novo.",
)
STORAGE_READ_ONLY = Refusal(
    "storage_error",
    "{path} is read-only. Make the file and its folder writable, or choose another with --db.",
    "{path} é somente leitura. Permita a escrita no arquivo e na pasta, ou escolha outro com --db.",
)
STORAGE_CANNOT_OPEN = Refusal(
    "storage_error",
    "{path} cannot be opened. Check that it is a file and that you may use it and its folder.",
    "Não é possível abrir {path}. Veja se é um arquivo e se você tem acesso a ele e à pasta.",
)
STORAGE_FOREIGN = Refusal(
    "storage_error",
    "{path} is not a mini-tars database, and was left untouched. Check --db or MINI_TARS_DB.",
    "{path} não é um banco do mini-tars e não foi alterado. Confira --db ou MINI_TARS_DB.",
)
STORAGE_DAMAGED = Refusal(
    "storage_error",
    "{path} is damaged, and takes no writes. Run `mini-tars restore`, or get the readable facts out with "
    "`mini-tars export FILE --salvage`.",
    "{path} está danificado e não aceita gravações. Rode `mini-tars restore`, ou recupere os fatos legíveis com "
    "`mini-tars export ARQUIVO --salvage`.",
)
STORAGE_CLOSED = Refusal(
    "storage_error", "The store of {path} was closed. Open a new one.", "O banco {path} foi fechado. Abra-o de novo."
)
STORAGE_SYSTEM = Refusal(
    "storage_error",
    "Cannot use {path} ({reason}). Check the path, its permissions and the free space.",
    "Não é possível usar {path} ({reason}). Confira o caminho, as permissões e o espaço livre.",
)
SCHEMA_TOO_NEW = Refusal(
    "schema_too_new",
    "{path} has version {found}, and this mini-tars reads up to {known}. Upgrade it, then restart.",
    "{path} tem a versão {found}, e este mini-tars lê até a {known}. Atualize-o e reinicie.",
)
NOTHING_TO_BACK_UP = Refusal(
    "storage_error",
    "{path} has no facts, so no backup was taken. Check --db; if facts are missing, see `mini-tars backup --list`.",
    "{path} não tem fatos, e não foi feito backup. Confira --db; se faltam fatos, veja `mini-tars backup --list`.",
)

RESTORE_NO_BACKUP = Refusal(
    "storage_error",
    "There is no good backup beside {path}. Name one, or save what is readable with: mini-tars export FILE --salvage",
    "Não há backup bom ao lado de {path}. Indique um, ou salve o que é legível com: mini-tars export ARQUIVO --salvage",
)
RESTORE_NO_FILE = Refusal(
    "invalid_argument",
    "There is no file at {path}. See the backups with: mini-tars backup --list",
    "Não há arquivo em {path}. Veja os backups com: mini-tars backup --list",
)
RESTORE_BAD_FILE = Refusal(
    "invalid_argument",
    "{path} is not a healthy, readable mini-tars database. Choose from `mini-tars backup --list`; "
    "for an export, use `mini-tars import`.",
    "{path} não é um banco do mini-tars íntegro e legível. Escolha em `mini-tars backup --list`; "
    "para uma exportação, use `mini-tars import`.",
)
RESTORE_SAME_FILE = Refusal(
    "invalid_argument",
    "{path} is the database itself. Name a backup, or no file for the newest.",
    "{path} é o próprio banco. Indique um backup, ou nenhum arquivo para usar o mais novo.",
)
RESTORE_IN_USE = Refusal(
    "storage_error",
    "{path} cannot be replaced while another program has it open. Close your assistants, then try again.",
    "{path} não pode ser substituído enquanto outro programa o mantém aberto. Feche os assistentes e tente de novo.",
)
