"""What the server says about a request that reaches no tool."""

from mini_tars.messages import Message, Refusal

UNKNOWN_TOOL = Refusal(
    "invalid_argument",
    "There is no tool `{name}`. The tools are: {known}.",
    "Não existe a ferramenta `{name}`. As ferramentas são: {known}.",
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

REVIEW_UNKNOWN_PROMPT = Refusal(
    "invalid_argument",
    "There is no prompt `{name}`. The prompts are: {known}.",
    "Não existe o prompt `{name}`. Os prompts são: {known}.",
)

MESSAGE_TOO_LARGE = Refusal(
    "text_too_long",
    "The message is over the limit of {megabytes} MiB. Send its content in smaller parts.",
    "A mensagem passa do limite de {megabytes} MiB. Envie o conteúdo em partes menores.",
)
HTTP_ACCOUNT = Message(
    "This server answers only the account that runs it. For any other client, set MINI_TARS_TOKEN and send that token.",
    "Este servidor só atende a conta que o executa. Para outro cliente, defina MINI_TARS_TOKEN e envie esse token.",
)
