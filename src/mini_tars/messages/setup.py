"""What `setup` and `doctor` say."""

from mini_tars.messages import Message

SETUP_FILE = Message("Add this to {file}, then restart the client:", "Acrescente isto a {file} e reinicie o cliente:")
SETUP_COMMAND = Message(
    "If you do not use the plugin, run this; Claude Code keeps it in ~/.claude.json:",
    "Se você não usa o plugin, rode isto; o Claude Code o guarda em ~/.claude.json:",
)
SETUP_HOOKS = Message(
    "For facts to arrive on their own, add this to ~/.claude/settings.json:",
    "Para que os fatos cheguem sozinhos, acrescente isto a ~/.claude/settings.json:",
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
