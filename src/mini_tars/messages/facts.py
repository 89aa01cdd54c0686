"""Refusals of a fact, a project or a secret."""

from mini_tars.messages import Message, Refusal

EMPTY_TEXT = Refusal(
    "empty_text",
    "The text is empty. Give the fact as one statement.",
    "O texto está vazio. Informe o fato em uma frase.",
)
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
NOT_OBJECT = Refusal("invalid_argument", "`{name}` must be a JSON object.", "`{name}` deve ser um objeto JSON.")
NOT_TIMESTAMP = Refusal(
    "invalid_argument",
    "`{name}` must be a timestamp such as 2026-03-04T12:00:00Z.",
    "`{name}` deve ser um instante como 2026-03-04T12:00:00Z.",
)
DATABASE_NOT_EMPTY = Refusal(
    "database_not_empty",
    "{path} already has facts. Add to them with --merge, or choose a new database with --db.",
    "{path} já tem fatos. Junte a eles com --merge ou escolha um banco novo com --db.",
)
FILE_UID = Refusal(
    "invalid_export_file",
    "`uid` is not one that mini-tars wrote. Remove it, and the fact gets a new one.",
    "`uid` não foi gerado pelo mini-tars. Remova-o, e o fato ganha um novo.",
)
EXPIRES_TOO_EARLY = Refusal(
    "invalid_date",
    "The fact would expire on {expires}, before its date, {date}. Change one of the two.",
    "O fato venceria em {expires}, antes da sua data, {date}. Mude uma das duas.",
)
REVIVAL_WOULD_REPEAT = Refusal(
    "invalid_argument",
    "Fact {id} would repeat fact {twin}, which is current. Keep that one, or first run: mini-tars retire {twin}",
    "O fato {id} repetiria o fato {twin}, que é atual. Fique com ele, ou antes rode: mini-tars retire {twin}",
)
WOULD_REPEAT = Refusal(
    "invalid_argument",
    "Fact {id} would then repeat fact {twin}. Retire it instead: mini-tars retire {id}",
    "O fato {id} passaria a repetir o fato {twin}. Encerre-o, em vez disso: mini-tars retire {id}",
)
NO_LITERAL_WORD = Refusal(
    "invalid_argument",
    '"{pattern}" in `avoid` has no literal word, so it would stop every command. Give the words that mark the command, '
    "such as `npm install`.",
    '"{pattern}" em `avoid` não tem palavra literal, e barraria todo comando. Dê as palavras que marcam o comando, '
    "como `npm install`.",
)
REPLACES_ITSELF = Refusal(
    "invalid_argument",
    "#{id} cannot replace itself. To reword it, give the new text with `supersedes`.",
    "O #{id} não pode substituir a si mesmo. Para reescrevê-lo, dê o novo texto com `supersedes`.",
)

# What a checkout says of a fact
FILE_GONE = Message("{path} is gone", "{path} sumiu")
FILE_LOST = Message("{path} no longer has {words}", "{path} não tem mais {words}")
FILE_MOVED = Message("moved to {path}", "movido para {path}")
SINCE_COMMIT = Message(", since commit {commit}", ", desde o commit {commit}")
CORRECTS = Message(", where it corrects {ids}", ", onde corrige {ids}")
ANOTHER_PROJECTS = Refusal(
    "other_project",
    'Fact {id} belongs to another project, "{name}", and nothing was changed. Check the id. If that fact is the '
    "one meant, name its project in `project`.",
    'O fato {id} é de outro projeto, "{name}", e nada foi alterado. Confira o id. Se for mesmo esse fato, cite o '
    "projeto dele em `project`.",
)
SECRET_VALUE = Refusal(
    "looks_like_secret",
    "The text gives the value of a password, secret, token or key. Store where it is kept, or write a name such "
    "as $PASSWORD in its place.",
    "O texto traz o valor de uma senha, segredo, token ou chave. Guarde onde ele fica, ou escreva no lugar um "
    "nome como $SENHA.",
)
SHARE_NEEDS_A_REPOSITORY = Refusal(
    "invalid_argument",
    "Facts are shared through a git repository. Run this in the repository that the team works in.",
    "Os fatos são compartilhados por um repositório git. Rode isto no repositório em que a equipe trabalha.",
)
SHARE_ENDED = Refusal(
    "invalid_argument",
    "Fact {id} does not hold in this checkout. Share the fact that has taken its place; `mini-tars list` shows it.",
    "O fato {id} não vale neste checkout. Compartilhe o fato que tomou o lugar dele; `mini-tars list` o mostra.",
)
NOT_SHARED = Refusal(
    "invalid_argument",
    "Fact {id} has no team file in this checkout, so there is nothing to remove.",
    "O fato {id} não tem arquivo de equipe neste checkout, e não há o que remover.",
)
NOT_IN_THIS_CHECKOUT = Message(
    "its file does not have it in this checkout",
    "o arquivo dele não o tem neste checkout",
)
NOT_FOLLOWED = Refusal(
    "invalid_argument",
    "No imported file is followed at {path}. Name the file as it was imported.",
    "Nenhum arquivo importado é acompanhado em {path}. Cite o arquivo como ele foi importado.",
)
SHARE_OVERTAKEN = Refusal(
    "invalid_argument",
    "The team file of fact {id} now says something else, which is fact {newer}. Correct or remove that one.",
    "O arquivo de equipe do fato {id} agora diz outra coisa, que é o fato {newer}. Corrija ou remova esse.",
)
SHARE_TOO_EARLY = Refusal(
    "invalid_argument",
    "Fact {id} starts on {day}, and sharing it now would end the fact that holds until then. Share it from that day.",
    "O fato {id} começa em {day}, e compartilhá-lo agora encerraria o fato que vale até lá. Compartilhe-o a "
    "partir desse dia.",
)
NOTHING_TO_DISMISS = Refusal(
    "invalid_argument",
    "The review lists nothing about fact {id}. `mini-tars review` shows the ids.",
    "A revisão não lista nada sobre o fato {id}. `mini-tars review` mostra os ids.",
)
