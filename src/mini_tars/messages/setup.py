"""What `setup` and `doctor` say."""

from mini_tars.messages import Message, Refusal

HELP = Message(
    "print, write or remove the configuration for a client", "imprime, grava ou retira a configuração de um cliente"
)
SETUP_FILE = Message("Add this to {file}, then restart the client:", "Acrescente isto a {file} e reinicie o cliente:")
SETUP_COMMAND = Message(
    "If you do not use the plugin, run this; Claude Code keeps it in ~/.claude.json:",
    "Se você não usa o plugin, rode isto; o Claude Code o guarda em ~/.claude.json:",
)
DOCTOR_SETTINGS = Message("Settings", "Configuração")
DOCTOR_SET = Message("(set)", "(definido)")
DOCTOR_UNSET = Message("(none)", "(nenhum)")
DOCTOR_DATABASE = Message("Database", "Banco de dados")
DOCTOR_FACTS = Message("facts", "fatos")
DOCTOR_COUNTS = Message(
    "{active} current, {superseded} superseded, in {projects} project(s)",
    "{active} atual(is), {superseded} substituído(s), em {projects} projeto(s)",
)
DOCTOR_NO_DATABASE = Message("none; the file is created on first use", "nenhum; o arquivo é criado no primeiro uso")
DOCTOR_VERSION = Message("version", "versão")
DOCTOR_OLD = Message(
    "{version}; it will be backed up and upgraded on first use",
    "{version}; terá um backup e será atualizado no primeiro uso",
)
DOCTOR_INTEGRITY = Message("integrity", "integridade")
DOCTOR_BACKUPS = Message("backups", "backups")
DOCTOR_PERMISSIONS = Message("permissions", "permissões")
DOCTOR_SERVER = Message("Server", "Servidor")
DOCTOR_ANSWERED = Message("answered with {count} result(s)", "respondeu com {count} resultado(s)")
DOCTOR_WELL = Message("No problems found.", "Nenhum problema encontrado.")
DOCTOR_PROBLEMS = Message("{count} problem(s), marked with !", "{count} problema(s), marcado(s) com !")
OPTION_WRITE = Message(
    "put it into the client's own files, keeping a copy of each",
    "grava nos arquivos do próprio cliente, guardando uma cópia de cada um",
)
OPTION_REMOVE = Message("take it out of the client's files", "retira dos arquivos do cliente")
SETUP_OR_WRITE = Message(
    "Nothing was changed. With --write, mini-tars edits the files for you.",
    "Nada foi alterado. Com --write, o mini-tars edita os arquivos para você.",
)
SETUP_CREATED = Message("Created {file}.", "{file} foi criado.")
SETUP_CHANGED = Message(
    "Changed {file}. The old one is beside it, as {copy}.", "{file} foi alterado. O antigo está ao lado, como {copy}."
)
SETUP_UNCHANGED = Message("Nothing to change in {file}.", "Nada a alterar em {file}.")
SETUP_RESTART = Message(
    "Restart the client. `mini-tars doctor` checks the set-up.",
    "Reinicie o cliente. `mini-tars doctor` confere a instalação.",
)
SETUP_TRUST = Message(
    "Codex skips a new or changed hook until you trust it: type /hooks there.",
    "O Codex ignora um hook novo ou alterado até você confiar nele: digite /hooks lá.",
)
SETUP_DROPPED = Message(
    "The server no longer gets {names}. To keep a setting, give it again, or use `mini-tars config`.",
    "O servidor não recebe mais {names}. Para manter um valor, informe-o de novo ou use `mini-tars config`.",
)
SETUP_PINNED = Message(
    '"env" in {file} sets {names}. Delete that there if `mini-tars config` should decide.',
    '"env" em {file} define {names}. Apague isso de lá para que valha o `mini-tars config`.',
)
SETUP_REMOVE_COMMAND = Message(
    "For the server, run `claude mcp remove --scope user mini-tars`; for the plugin, `claude plugin uninstall "
    "mini-tars@mini-tars`.",
    "Para o servidor, rode `claude mcp remove --scope user mini-tars`; para o plugin, `claude plugin uninstall "
    "mini-tars@mini-tars`.",
)
SETUP_REMOVE_BY_HAND = Message(
    'Delete the server named "mini-tars", and each hook that runs mini-tars-hook.',
    'Apague o servidor chamado "mini-tars" e cada hook que roda mini-tars-hook.',
)
SETUP_FACTS_STAY = Message("Your facts stay, in {path}", "Os seus fatos ficam, em {path}")
SETUP_FACTS_STAY_UNKNOWN = Message(
    "Your facts stay, where `db` in {file} says, or else in {path}",
    "Os seus fatos ficam, onde `db` em {file} indica, ou então em {path}",
)
PLUGIN_TOO = Message(
    "The plugin is on too, so each hook runs twice. Uninstall it, or run `mini-tars setup claude-code --remove`.",
    "O plugin também está ativo, e cada hook roda duas vezes. Desinstale-o ou rode `mini-tars setup claude-code "
    "--remove`.",
)
OTHER_ZONE = Message(
    "Facts are dated in {zone}, but this machine is in {machine}. To follow it: mini-tars config tz local",
    "Os fatos são datados em {zone}, mas esta máquina está em {machine}. Para segui-la: mini-tars config tz local",
)
REPEATED_KEY = Message('"{key}" appears twice', '"{key}" aparece duas vezes')
INEXACT_NUMBER = Message("the number {number} would change", "o número {number} mudaria")
DOCTOR_CLIENTS = Message("Clients", "Clientes")
DOCTOR_HAS_SERVER = Message("server", "servidor")
DOCTOR_NOT_SET_UP = Message("not set up", "não configurado")
DOCTOR_UNREAD = Message("could not check {file}", "não foi possível conferir {file}")
DOCTOR_HOOK_RAN = Message("{program} ran well", "{program} rodou bem")
DOCTOR_SAME_FAULT = Message(
    "{program} ran, and met the problem above ({code})", "{program} rodou, e esbarrou no problema acima ({code})"
)
DOCTOR_OWN_FAULT = Message(
    "it cannot read the memory with the settings that it was given: {code}",
    "não consegue ler a memória com a configuração que recebeu: {code}",
)
DOCTOR_STATUS = Message("exit status {status}", "saiu com {status}")
DOCTOR_NO_ANSWER = Message("no answer that the client would understand", "nenhuma resposta que o cliente entenda")
DOCTOR_WARNING = Message("warning", "aviso")
DOCTOR_OLD_HOOKS = Message(
    "These hooks use `args`, which Cursor drops, blocking every prompt. Run `mini-tars setup {client} --write`.",
    "Estes hooks usam `args`, que o Cursor descarta, bloqueando todo pedido. Rode `mini-tars setup {client} --write`.",
)
DOCTOR_SHARED_NAME = Message(
    'The project "{name}" is shared by {remotes}. To part them, run `git config mini-tars.project NAME` in one.',
    'O projeto "{name}" é compartilhado por {remotes}. Para separá-los, rode `git config mini-tars.project NOME` em'
    " um deles.",
)
WRITE_OR_REMOVE = Refusal(
    "invalid_argument", "Give --write or --remove, not both.", "Use --write ou --remove, não os dois."
)
NOT_PLAIN = Refusal(
    "client_error",
    "{file} cannot be rewritten without loss: it has comments or a fault ({reason}). No file was changed. Edit it "
    "by hand.",
    "{file} não pode ser regravado sem perda: tem comentários ou um defeito ({reason}). Nenhum arquivo mudou. "
    "Edite-o à mão.",
)
WRONG_SHAPE = Refusal(
    "client_error",
    "{file} does not have the usual shape at {key}. No file was changed. Edit it by hand.",
    "{file} não tem a forma usual em {key}. Nenhum arquivo mudou. Edite-o à mão.",
)
READ_ONLY = Refusal(
    "client_error",
    "{file} is read-only. No file was changed. Make it writable, or edit it by hand.",
    "{file} é somente leitura. Nenhum arquivo mudou. Permita a escrita ou edite-o à mão.",
)
OUT_OF_REACH = Refusal(
    "client_error",
    "{file} could not be read or written ({reason}). Fix that and try again, or edit it by hand.",
    "Não foi possível ler ou gravar {file} ({reason}). Corrija isso e tente de novo, ou edite-o à mão.",
)
HOOK_FAILED = Refusal(
    "client_error",
    "{program} failed ({reason}). If mini-tars or its database has moved, run `mini-tars setup {client} --write`.",
    "{program} falhou ({reason}). Se o mini-tars ou o banco mudou de lugar, rode `mini-tars setup {client} --write`.",
)
DOCTOR_NEWEST = Message(
    "{total}; the newest good one is {name}, with {count} fact(s)",
    "{total}; o mais novo que está bom é {name}, com {count} fato(s)",
)
ONLY_IN_BACKUP = Refusal(
    "storage_error",
    "The database has no facts, but the backup {path} holds {count}. Run: mini-tars restore",
    "O banco não tem fatos, mas o backup {path} guarda {count}. Rode: mini-tars restore",
)
