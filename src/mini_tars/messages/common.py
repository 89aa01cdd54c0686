"""Refusals of a bad argument, date or path, for every package."""

from mini_tars.messages import Refusal

PATH_OUTSIDE = Refusal(
    "invalid_path",
    "{path} is not inside the repository. Give a path relative to its root, such as src/app.py.",
    "{path} não fica dentro do repositório. Informe um caminho relativo à raiz dele, como src/app.py.",
)
PATH_GIT_FOLDER = Refusal(
    "invalid_path",
    "{path} belongs to git itself. Cite a file of the project instead.",
    "{path} pertence ao próprio git. Cite um arquivo do projeto.",
)
NOT_A_PATH = Refusal(
    "invalid_path",
    "'{path}' names no file, or has a control character. Give a path such as src/app.py.",
    "'{path}' não indica um arquivo, ou tem um caractere de controle. Informe um caminho como src/app.py.",
)
PATH_TOO_LONG = Refusal(
    "invalid_path",
    "A path has {length} characters, and the limit is {limit}. Cite its folder or a glob instead.",
    "Um caminho tem {length} caracteres, e o limite é {limit}. Cite a pasta dele ou um glob.",
)
GLOB_TOO_COMPLEX = Refusal(
    "invalid_path",
    "A glob is too complex: the limits are braces {depth} deep, {expansions} alternatives and {wildcards} wildcards. "
    "Write it as several simpler ones.",
    "Um glob é complexo demais: os limites são {depth} níveis de chaves, {expansions} alternativas e {wildcards} "
    "curingas. Divida-o em outros mais simples.",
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
NOT_UNICODE = Refusal(
    "invalid_argument",
    "`{name}` is not valid Unicode. Send it as UTF-8.",
    "`{name}` não é Unicode válido. Envie-o em UTF-8.",
)
MISSING = Refusal("invalid_argument", "`{name}` is required. Add it.", "`{name}` é obrigatório. Informe-o.")
INTERNAL_ERROR = Refusal(
    "internal_error",
    "mini-tars has a bug ({kind} at {place}). Please report this line.",
    "O mini-tars tem um defeito ({kind} em {place}). Por favor, relate esta linha.",
)
LEAKED_MARKUP = Refusal(
    "invalid_argument",
    "`{name}` ends in the markup of a tool call, so the arguments after it were lost. Make the call again.",
    "`{name}` termina com a marcação de uma chamada de ferramenta, e os argumentos seguintes se perderam. "
    "Repita a chamada.",
)
GIT_DISTRUSTS = Refusal(
    "repository_refused",
    "git refuses the repository in {root}, which another account owns, so its project cannot be told. If you "
    "trust it, run: git config --global --add safe.directory {folder}",
    "O git recusa o repositório em {root}, que é de outra conta, e não há como saber seu projeto. Se você confia "
    "nele, rode: git config --global --add safe.directory {folder}",
)
NOT_UTF_8 = Refusal(
    "invalid_argument",
    "{path} is not saved as UTF-8, but in another encoding, such as Windows-1252 or UTF-16. Save it as UTF-8 in "
    "your editor.",
    "{path} não está salvo em UTF-8, mas em outra codificação, como Windows-1252 ou UTF-16. Salve-o em UTF-8 no "
    "seu editor.",
)
