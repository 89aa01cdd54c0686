"""The settings file, and `mini-tars config`."""

from mini_tars.messages import Message, Refusal

OPTION_KEY = Message("the setting; without it, all are shown", "a configuração; sem ela, todas são mostradas")
OPTION_VALUE = Message("the value to store in the settings file", "o valor a gravar no arquivo de configuração")
OPTION_UNSET = Message("remove KEY from the settings file", "remove KEY do arquivo de configuração")

DEFAULT = Message("default", "padrão")
FILE = Message("Settings file: {path}", "Arquivo de configuração: {path}")
KEY_IN_FILE = Message("{key} ({path})", "{key} ({path})")
STORED = Message(
    "Set {key} to {value} in {path}. Restart your assistant to apply it.",
    "{key} agora é {value} em {path}. Reinicie o assistente para aplicar.",
)
REMOVED = Message("Removed {key} from {path}.", "{key} foi removido de {path}.")
NOT_THERE = Message("{key} is not in {path}; nothing changed.", "{key} não está em {path}; nada mudou.")
OVERRIDDEN = Message("{origin} is set here, and beats the file.", "{origin} está definido aqui, e vence o arquivo.")

BROKEN = Refusal(
    "invalid_argument",
    "The settings file {path} cannot be read: {reason}. Correct it or delete it.",
    "O arquivo de configuração {path} não pode ser lido: {reason}. Corrija-o ou apague-o.",
)
NOT_WRITTEN = Refusal(
    "invalid_argument",
    "The settings file {path} cannot be written: {reason}. Check its folder's permissions and free space.",
    "O arquivo de configuração {path} não pode ser gravado: {reason}. Confira as permissões e o espaço da pasta.",
)
UNKNOWN_KEY = Refusal(
    "invalid_argument",
    "`{key}` is not a setting that {path} can hold. Use one of: {keys}.",
    "`{key}` não é uma configuração que {path} aceite. Use uma destas: {keys}.",
)
UNKNOWN_KEY_IN_FILE = Refusal(
    "invalid_argument",
    "{path} has the unknown key `{key}`. Remove it with `mini-tars config --unset KEY`; the keys are {keys}.",
    "{path} tem a chave desconhecida `{key}`. Remova-a com `mini-tars config --unset KEY`; as chaves são {keys}.",
)
NOT_TEXT = Refusal(
    "invalid_argument",
    "`{key}` in {path} must be text in quotes, with no control characters. Set it with `mini-tars config {key} VALUE`.",
    "`{key}` em {path} deve ser texto entre aspas, sem caracteres de controle. Use `mini-tars config {key} VALOR`.",
)
UNKNOWN_ZONE = Refusal(
    "invalid_argument",
    '`{name}` is "{value}", which is not a time zone. Use `local`, or a name such as Europe/Lisbon.',
    '`{name}` é "{value}", que não é um fuso horário. Use `local`, ou um nome como America/Recife.',
)
NO_LOCAL_ZONE = Refusal(
    "invalid_argument",
    "`{name}` is `local`, but this machine's time zone cannot be found. Use a name such as Europe/Lisbon.",
    "`{name}` é `local`, mas o fuso desta máquina não foi encontrado. Use um nome como America/Recife.",
)
UNKNOWN_LANGUAGE = Refusal(
    "invalid_argument", '`{name}` is "{value}". Use `en` or `pt`.', '`{name}` é "{value}". Use `en` ou `pt`.'
)
NOT_A_FOLDER = Refusal(
    "invalid_argument",
    "`{name}` cannot be {value}, which is not a folder. Give the folder that holds the notes.",
    "`{name}` não pode ser {value}, que não é uma pasta. Indique a pasta que contém as notas.",
)
NOT_A_FILE = Refusal(
    "invalid_argument",
    "`{name}` cannot be {value}, which is a folder. Give a file's name, such as memory.db inside it.",
    "`{name}` não pode ser {value}, que é uma pasta. Indique um arquivo, como memory.db dentro dela.",
)
EMPTY = Refusal(
    "invalid_argument",
    "The value is empty. To remove the setting, run `mini-tars config --unset {key}`.",
    "O valor está vazio. Para remover a configuração, rode `mini-tars config --unset {key}`.",
)
UNSET_USAGE = Refusal(
    "invalid_argument",
    "`--unset` takes a key and no value: `mini-tars config --unset KEY`.",
    "`--unset` recebe uma chave e nenhum valor: `mini-tars config --unset KEY`.",
)
