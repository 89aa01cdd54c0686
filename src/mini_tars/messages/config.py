"""Refusals of a bad setting, or a broken settings file."""

from mini_tars.messages import Message, Refusal

KEY_IN_FILE = Message("{key} ({path})", "{key} ({path})")
BROKEN = Refusal(
    "invalid_argument",
    "The settings file {path} cannot be read: {reason}. Correct it or delete it.",
    "O arquivo de configuração {path} não pode ser lido: {reason}. Corrija-o ou apague-o.",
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
CONFIG_UNKNOWN_ZONE = Refusal(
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

OUT_OF_RANGE = Refusal(
    "invalid_argument", "`{name}` must be from {least} to {most}.", "`{name}` deve estar entre {least} e {most}."
)
UNKNOWN_ZONE = Refusal(
    "invalid_argument",
    'MINI_TARS_TZ is "{value}", which is not a time zone. Use a name such as Europe/Lisbon.',
    'MINI_TARS_TZ é "{value}", que não é um fuso horário. Use um nome como America/Recife.',
)
