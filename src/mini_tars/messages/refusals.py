"""Refusals. Each names the cause and the next step."""

from mini_tars.messages import Message, Refusal

EMPTY_TEXT = Refusal(
    "empty_text",
    "The text is empty. Give the fact as one statement.",
    "O texto está vazio. Informe o fato em uma frase.",
)
EMPTY_ITEM = Refusal("empty_text", "It has no text.", "Não tem texto.")
TEXT_TOO_LONG = Refusal(
    "text_too_long",
    "The text has {length} characters and the limit is {limit}. Split it into separate facts.",
    "O texto tem {length} caracteres e o limite é {limit}. Divida-o em fatos separados.",
)
QUERY_TOO_LONG = Refusal(
    "text_too_long",
    "The query has {length} characters and the limit is {limit}. Search with its key words.",
    "A consulta tem {length} caracteres e o limite é {limit}. Busque pelas palavras principais.",
)
UNKNOWN_ID = Refusal(
    "unknown_id",
    "There is no fact {id}. Search or list the facts to find the right id.",
    "Não existe o fato {id}. Busque ou liste os fatos para achar o id certo.",
)
INVALID_DATE = Refusal(
    "invalid_date",
    '"{value}" is not a date. Write it as YYYY-MM-DD.',
    '"{value}" não é uma data. Escreva-a como AAAA-MM-DD.',
)
AMBIGUOUS_DATE = Refusal(
    "invalid_date",
    '"{value}" could be day/month or month/day. Write it as YYYY-MM-DD.',
    '"{value}" pode ser dia/mês ou mês/dia. Escreva a data como AAAA-MM-DD.',
)
PROJECT_TOO_LONG = Refusal(
    "invalid_project",
    "`{name}` has {length} characters and the limit is {limit}. Use a shorter one.",
    "`{name}` tem {length} caracteres e o limite é {limit}. Use um mais curto.",
)
NO_PROJECT_NAME = Refusal(
    "invalid_project",
    "The new name is not a project name. Give one.",
    "O novo nome não é um nome de projeto. Informe um.",
)
UNKNOWN_PROJECT = Refusal(
    "invalid_project",
    'There is no project "{name}". `mini-tars projects` lists them.',
    'Não existe o projeto "{name}". `mini-tars projects` lista os que há.',
)
SECRET_KEY = Refusal(
    "looks_like_secret",
    "The text holds a private key. Store where the key is kept, not the key.",
    "O texto contém uma chave privada. Guarde onde a chave fica, não a chave.",
)
SECRET_TOKEN = Refusal(
    "looks_like_secret",
    "The text holds what looks like an access token. Store the name of its variable or vault entry instead.",
    "O texto contém o que parece um token de acesso. Guarde o nome da variável ou do cofre onde ele fica.",
)
SECRET_URL = Refusal(
    "looks_like_secret",
    "The text holds a URL with a password. Replace the password with a name such as $PASSWORD.",
    "O texto contém uma URL com senha. Troque a senha por um nome como $SENHA.",
)
ALREADY_SUPERSEDED = Refusal(
    "already_superseded",
    "Fact {id} was already superseded; the current one is {current}. Supersede {current} instead.",
    "O fato {id} já foi substituído; o atual é o {current}. Substitua o {current}.",
)
NOT_TEXT = Refusal("invalid_argument", "`{name}` must be text.", "`{name}` deve ser um texto.")
NOT_INTEGER = Refusal("invalid_argument", "`{name}` must be a whole number.", "`{name}` deve ser um número inteiro.")
NOT_BOOLEAN = Refusal(
    "invalid_argument", "`{name}` must be true or false (1 or 0).", "`{name}` deve ser true ou false (1 ou 0)."
)
NOT_LIST = Refusal("invalid_argument", "`{name}` must be a list of texts.", "`{name}` deve ser uma lista de textos.")
TOO_LONG = Refusal(
    "invalid_argument",
    "`{name}` takes at most {limit} characters. Shorten it.",
    "`{name}` aceita no máximo {limit} caracteres. Encurte o valor.",
)
TOO_MANY = Refusal(
    "invalid_argument",
    "`{name}` takes at most {limit} items. Keep the main ones.",
    "`{name}` aceita no máximo {limit} itens. Mantenha os principais.",
)
EXPORT_PROJECT = Refusal(
    "invalid_argument",
    "An export keeps its own projects. Leave out --project, and use `projects rename` afterwards.",
    "Uma exportação mantém seus próprios projetos. Tire --project e use `projects rename` depois.",
)
NOT_OBJECT = Refusal("invalid_argument", "`{name}` must be a JSON object.", "`{name}` deve ser um objeto JSON.")
NOT_TIMESTAMP = Refusal(
    "invalid_argument",
    "`{name}` must be a timestamp such as 2026-03-04T12:00:00Z.",
    "`{name}` deve ser um instante como 2026-03-04T12:00:00Z.",
)
OUT_OF_RANGE = Refusal(
    "invalid_argument", "`{name}` must be from {least} to {most}.", "`{name}` deve estar entre {least} e {most}."
)
NOT_UNICODE = Refusal(
    "invalid_argument",
    "`{name}` is not valid Unicode. Send it as UTF-8.",
    "`{name}` não é Unicode válido. Envie-o em UTF-8.",
)
MISSING = Refusal("invalid_argument", "`{name}` is required. Add it.", "`{name}` é obrigatório. Informe-o.")
MISSPELLED = Refusal(
    "invalid_argument",
    "There is no `{name}`. Did you mean `{likely}`?",
    "Não existe `{name}`. Você quis dizer `{likely}`?",
)
UNKNOWN_ARGUMENT = Refusal(
    "invalid_argument", "There is no `{name}`. Use only: {known}.", "Não existe `{name}`. Use apenas: {known}."
)
GIVEN_TWICE = Refusal(
    "invalid_argument",
    "`{name}` and `{other}` are the same argument. Give only one.",
    "`{name}` e `{other}` são o mesmo argumento. Informe só um.",
)
UNKNOWN_TOOL = Refusal(
    "invalid_argument",
    "There is no tool `{name}`. The tools are: {known}.",
    "Não existe a ferramenta `{name}`. As ferramentas são: {known}.",
)
UNKNOWN_ZONE = Refusal(
    "invalid_argument",
    'MINI_TARS_TZ is "{value}", which is not a time zone. Use a name such as Europe/Lisbon.',
    'MINI_TARS_TZ é "{value}", que não é um fuso horário. Use um nome como America/Recife.',
)
OPEN_HOST = Refusal(
    "invalid_argument",
    "Host {host} is reachable from other machines. Set MINI_TARS_TOKEN, or use --host 127.0.0.1.",
    "O host {host} é acessível de outras máquinas. Defina MINI_TARS_TOKEN ou use --host 127.0.0.1.",
)
CANNOT_LISTEN = Refusal(
    "invalid_argument",
    "Cannot listen on {host}, port {port} ({reason}). Stop what uses it, or change --host or --port.",
    "Não é possível escutar em {host}, porta {port} ({reason}). Libere-a ou mude --host ou --port.",
)
EXPORT_TARGET = Refusal(
    "invalid_argument",
    "{path} is a database or one of its backups. Export to another name, such as facts.json.",
    "{path} é um banco de dados ou um de seus backups. Exporte para outro nome, como fatos.json.",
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
STORAGE_MISSING = Refusal(
    "storage_error",
    "There is no database at {path}. Check --db or MINI_TARS_DB, or remember a fact first.",
    "Não há banco de dados em {path}. Confira --db ou MINI_TARS_DB, ou guarde um fato antes.",
)
STORAGE_SHARED = Refusal(
    "storage_error",
    "Other users can read your facts. Run: chmod 600 {files}",
    "Outros usuários podem ler seus fatos. Rode: chmod 600 {files}",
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
UNKNOWN_EXPORT_VERSION = Refusal(
    "unknown_export_version",
    "The export has version {found}, and this mini-tars reads 1 to {known}. Upgrade mini-tars.",
    "A exportação tem a versão {found}, e este mini-tars lê de 1 a {known}. Atualize o mini-tars.",
)
NOT_AN_EXPORT = Refusal(
    "invalid_export_file",
    "This is not an export: `schema_version` and a list of `facts` are expected. Check the file.",
    "Isto não é uma exportação: esperam-se `schema_version` e uma lista `facts`. Confira o arquivo.",
)
FILE_UNREADABLE = Refusal(
    "invalid_export_file",
    "Cannot read {path} ({reason}). Check the path.",
    "Não é possível ler {path} ({reason}). Confira o caminho.",
)
FILE_TOO_LARGE = Refusal(
    "invalid_export_file",
    "The file is larger than the limit of {megabytes} MiB. Check that it is the right one.",
    "O arquivo passa do limite de {megabytes} MiB. Veja se é o arquivo certo.",
)
FILE_ENCODING = Refusal(
    "invalid_export_file",
    "The file is not UTF-8 or UTF-16 text, or is cut short. Save it again as UTF-8.",
    "O arquivo não é texto em UTF-8 ou UTF-16, ou está cortado. Salve-o de novo em UTF-8.",
)
FILE_JSON = Refusal(
    "invalid_export_file",
    "The JSON is broken or cut short at line {line}, column {column}. Mend it there, or export again.",
    "O JSON está quebrado ou cortado na linha {line}, coluna {column}. Corrija-o ou exporte de novo.",
)
FILE_DATABASE = Refusal(
    "invalid_export_file",
    "{path} is not a readable mindflow database. For a mini-tars one, export it and import that file.",
    "{path} não é um banco legível do mindflow. Se for do mini-tars, exporte-o e importe o arquivo.",
)
FILE_PIPED_DATABASE = Refusal(
    "invalid_export_file",
    "A database cannot be read from a pipe. Give its path.",
    "Um banco de dados não pode ser lido de um pipe. Informe o caminho dele.",
)
FILE_FOLDER = Refusal(
    "invalid_export_file",
    "{path} has no Markdown files. Give a memory folder, such as ~/.claude/projects/NAME/memory.",
    "{path} não tem arquivos Markdown. Informe uma pasta de memória, como ~/.claude/projects/NOME/memory.",
)
FILE_GRAPH_LINE = Refusal(
    "invalid_export_file",
    "It is not an entity or a relation in valid JSON. Mend the line and import again.",
    "Não é uma entidade nem uma relação em JSON válido. Corrija a linha e importe de novo.",
)
FILE_EMPTY = Refusal(
    "invalid_export_file", "The file is empty. Export it again.", "O arquivo está vazio. Exporte-o de novo."
)
FILE_NUMBER = Refusal(
    "invalid_export_file",
    "The file holds NaN, Infinity or a number too large for JSON. Replace it with null.",
    "O arquivo tem NaN, Infinity ou um número grande demais para JSON. Troque-o por null.",
)
FILE_REPEATED_KEY = Refusal(
    "invalid_export_file",
    "One record has `{key}` twice. Remove one, or separate the two records.",
    "Um registro tem `{key}` duas vezes. Remova uma ou separe os dois registros.",
)
FILE_FACT = Refusal(
    "invalid_export_file", "Item {position} of `facts`: {problem}", "Item {position} de `facts`: {problem}"
)
FILE_FIELD = Refusal("invalid_export_file", "In the export: {problem}", "Na exportação: {problem}")
FILE_REPEATED_ID = Refusal(
    "invalid_export_file",
    "Two facts have the id {id}. Give one of them an unused id.",
    "Dois fatos têm o id {id}. Dê a um deles um id livre.",
)
FILE_MISSING_LINK = Refusal(
    "invalid_export_file",
    "Fact {id} is superseded by {missing}, which is not in the file. Add it, or set the link to null.",
    "O fato {id} é substituído pelo {missing}, que não está no arquivo. Inclua-o ou troque por null.",
)
FILE_LOOP = Refusal(
    "invalid_export_file",
    "The `superseded_by` links of fact {id} form a loop. Set the current fact's link to null.",
    "Os vínculos `superseded_by` do fato {id} formam um ciclo. Ponha null no vínculo do fato atual.",
)
DATABASE_NOT_EMPTY = Refusal(
    "database_not_empty",
    "{path} already has facts. Add to them with --merge, or choose a new database with --db.",
    "{path} já tem fatos. Junte a eles com --merge ou escolha um banco novo com --db.",
)
INTERNAL_ERROR = Refusal(
    "internal_error",
    "mini-tars has a bug ({kind} at {place}). Please report this line.",
    "O mini-tars tem um defeito ({kind} em {place}). Por favor, relate esta linha.",
)
SERVER_SILENT = Refusal(
    "internal_error",
    "The server did not answer ({reason}). Run `mini-tars serve` to see why, or install mini-tars again.",
    "O servidor não respondeu ({reason}). Rode `mini-tars serve` para ver o motivo, ou reinstale o mini-tars.",
)
HTTP_TOKEN = Message(
    "Send the server's token as `Authorization: Bearer TOKEN`.",
    "Envie o token do servidor como `Authorization: Bearer TOKEN`.",
)
HTTP_HOST = Message(
    "Foreign Host. Call this server as 127.0.0.1 or localhost.",
    "Host estranho. Chame este servidor como 127.0.0.1 ou localhost.",
)
HTTP_ORIGIN = Message(
    "Foreign Origin. Web pages may not call this server; use an MCP client.",
    "Origin estranha. Páginas da web não podem chamar este servidor; use um cliente MCP.",
)
LEAKED_MARKUP = Refusal(
    "invalid_argument",
    "`{name}` ends in the markup of a tool call, so the arguments after it were lost. Make the call again.",
    "`{name}` termina com a marcação de uma chamada de ferramenta, e os argumentos seguintes se perderam. "
    "Repita a chamada.",
)
FILE_UID = Refusal(
    "invalid_export_file",
    "`uid` is not one that mini-tars wrote. Remove it, and the fact gets a new one.",
    "`uid` não foi gerado pelo mini-tars. Remova-o, e o fato ganha um novo.",
)
NOT_PLAIN_TEXT = Refusal(
    "invalid_argument",
    "Standard input is not UTF-8 text. Send the fact as plain text, in UTF-8.",
    "A entrada padrão não é texto em UTF-8. Envie o fato como texto simples, em UTF-8.",
)
EXPIRES_TOO_EARLY = Refusal(
    "invalid_date",
    "The fact would expire on {expires}, before its date, {date}. Change one of the two.",
    "O fato venceria em {expires}, antes da sua data, {date}. Mude uma das duas.",
)
WOULD_REPEAT = Refusal(
    "invalid_argument",
    "Fact {id} would then repeat fact {twin}. Retire it instead: mini-tars retire {id}",
    "O fato {id} passaria a repetir o fato {twin}. Encerre-o, em vez disso: mini-tars retire {id}",
)
NOTHING_TO_EDIT = Refusal(
    "invalid_argument",
    "Nothing to change was given. Add one of: {flags}.",
    "Nada a mudar foi informado. Acrescente uma destas opções: {flags}.",
)
NOTHING_TO_BACK_UP = Refusal(
    "storage_error",
    "{path} has no facts, so no backup was taken. Check --db; if facts are missing, see `mini-tars backup --list`.",
    "{path} não tem fatos, e não foi feito backup. Confira --db; se faltam fatos, veja `mini-tars backup --list`.",
)
FILE_TOO_MANY = Refusal(
    "invalid_export_file",
    "The file has more than {limit} facts. Export a project at a time.",
    "O arquivo tem mais de {limit} fatos. Exporte um projeto de cada vez.",
)
