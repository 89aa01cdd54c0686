"""`mini-tars restore`."""

from mini_tars.messages import Message, Refusal

RESTORED = Message(
    "Restored from {path}. Facts in the database: {count}.", "Restaurado de {path}. Fatos no banco: {count}."
)
WOULD_RESTORE = Message(
    "Nothing was changed. Restoring from {path} would give this. Facts in the database: {count}.",
    "Nada foi alterado. Restaurar de {path} daria isto. Fatos no banco: {count}.",
)
DAMAGED = Message(
    "The old file is damaged. A fact that cannot be read there is as the backup has it.",
    "O arquivo antigo está danificado. Um fato ilegível nele fica como está no backup.",
)
BROUGHT_BACK = Message("Brought back: {count} ({ids})", "Recuperados: {count} ({ids})")
CARRIED_OVER = Message(
    "Newer than the backup, and kept: {count} ({ids})", "Mais novos que o backup, e mantidos: {count} ({ids})"
)
ROLLED_BACK = Message(
    "Saved or changed since the backup, and undone: {count} ({ids})",
    "Guardados ou alterados depois do backup, e desfeitos: {count} ({ids})",
)
UNREAD = Message(
    "Unreadable and not in the backup, so lost unless you had forgotten them: {count} ({ids})",
    "Ilegíveis e fora do backup, logo perdidos, a menos que você os tenha esquecido: {count} ({ids})",
)
LEFT_FORGOTTEN = Message("Forgotten since, and left out: {count}", "Esquecidos depois, e deixados de fora: {count}")
SET_ASIDE = Message(
    "The old file is now {path}. Delete it when you no longer need it.",
    "O arquivo antigo agora é {path}. Apague-o quando não precisar mais dele.",
)

NO_BACKUP = Refusal(
    "storage_error",
    "There is no good backup beside {path}. Name one, or save what is readable with: mini-tars export FILE --salvage",
    "Não há backup bom ao lado de {path}. Indique um, ou salve o que é legível com: mini-tars export ARQUIVO --salvage",
)
NO_FILE = Refusal(
    "invalid_argument",
    "There is no file at {path}. See the backups with: mini-tars backup --list",
    "Não há arquivo em {path}. Veja os backups com: mini-tars backup --list",
)
BAD_FILE = Refusal(
    "invalid_argument",
    "{path} is not a healthy, readable mini-tars database. Choose from `mini-tars backup --list`; "
    "for an export, use `mini-tars import`.",
    "{path} não é um banco do mini-tars íntegro e legível. Escolha em `mini-tars backup --list`; "
    "para uma exportação, use `mini-tars import`.",
)
SAME_FILE = Refusal(
    "invalid_argument",
    "{path} is the database itself. Name a backup, or no file for the newest.",
    "{path} é o próprio banco. Indique um backup, ou nenhum arquivo para usar o mais novo.",
)
IN_USE = Refusal(
    "storage_error",
    "{path} cannot be replaced while another program has it open. Close your assistants, then try again.",
    "{path} não pode ser substituído enquanto outro programa o mantém aberto. Feche os assistentes e tente de novo.",
)
