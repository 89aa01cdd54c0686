"""What a person reads at the shell."""

from mini_tars.messages import Message

HELP = Message(
    "A local memory for coding assistants. Start with: mini-tars demo",
    "Uma memória local para assistentes de programação. Comece com: mini-tars demo",
)
HELP_MORE = Message(
    "A command's flags: mini-tars COMMAND --help. The version: mini-tars --version",
    "As opções de um comando: mini-tars COMMAND --help. A versão: mini-tars --version",
)
GROUP_START = Message("Get started:", "Começar:")
GROUP_USE = Message("Save and find:", "Guardar e achar:")
GROUP_TIDY = Message("Keep it true:", "Manter em dia:")
GROUP_DATA = Message("Move and protect your data:", "Levar e proteger os seus dados:")
GROUP_CLIENTS = Message("Run by your assistant:", "Chamados pelo seu assistente:")
HELP_CONFIG = Message("show the settings, or change one", "mostra as configurações, ou altera uma")
HELP_REVIEW = Message(
    "list the facts that need a look, and how to settle each",
    "lista os fatos que pedem atenção, e como resolver cada um",
)
HELP_SERVE = Message("run the MCP server, on stdio unless --http", "roda o servidor MCP, em stdio salvo com --http")
HELP_EXPORT = Message("write the facts to a JSON or Markdown file", "grava os fatos em um arquivo JSON ou Markdown")
HELP_IMPORT = Message(
    "bring in rule files, an export, or another program's memories",
    "traz arquivos de regras, exportações ou memórias de outro programa",
)
HELP_REMEMBER = Message("store a fact", "guarda um fato")
HELP_SEARCH = Message("find facts", "busca fatos")
HELP_LIST = Message(
    "show current facts by day, newest first", "mostra os fatos atuais por dia, do mais novo ao mais antigo"
)
HELP_SHOW = Message("show a fact, its metadata and its history", "mostra um fato, seus metadados e seu histórico")
HELP_FORGET = Message("erase facts for good", "apaga fatos para sempre")
HELP_PROJECTS = Message("list projects and their counts", "lista os projetos e suas contagens")
HELP_RENAME = Message("rename a project, or join it to another", "renomeia um projeto ou o junta a outro")
HELP_BRIEF = Message(
    "show what an assistant is told when a session starts", "mostra o que o assistente recebe ao iniciar"
)
HELP_HOOK = Message(
    "print a hook's facts as plain text; always exits 0",
    "imprime os fatos de um hook em texto simples; sempre sai com 0",
)
HELP_SESSION_START = Message("print the project's brief", "imprime o resumo do projeto")
HELP_PROMPT = Message("print the facts that a prompt is about", "imprime os fatos de que um pedido trata")
HELP_DOCTOR = Message(
    "check the settings, the database and the server", "verifica a configuração, o banco e o servidor"
)
HELP_DEMO = Message("watch it work on a temporary database", "mostra o funcionamento em um banco temporário")
OPTION_DB = Message(
    "the database (MINI_TARS_DB; default: in your data folder)",
    "o banco de dados (MINI_TARS_DB; padrão: na sua pasta de dados)",
)
OPTION_DEMO_DB = Message("ignored: the demo never opens your database", "ignorado: a demo nunca abre o seu banco")
OPTION_HTTP = Message("serve HTTP at /mcp", "atende por HTTP em /mcp")
OPTION_HOST = Message(
    "the interface for --http (MINI_TARS_HOST; default: 127.0.0.1)",
    "a interface para --http (MINI_TARS_HOST; padrão: 127.0.0.1)",
)
OPTION_PORT = Message(
    "the port for --http (MINI_TARS_PORT; default: 8765)", "a porta para --http (MINI_TARS_PORT; padrão: 8765)"
)
OPTION_EXPORT_FILE = Message("the file, or - for standard output", "o arquivo, ou - para a saída padrão")
OPTION_IMPORT_FILE = Message(
    "a file, a folder, or - for standard input", "um arquivo, uma pasta ou - para a entrada padrão"
)
OPTION_IMPORT_PROJECT = Message(
    "the project for rules or another program's memories", "o projeto das regras ou das memórias de outro programa"
)
OPTION_CLIENT = Message("the program that will use the memory", "o programa que vai usar a memória")
OPTION_MERGE = Message("add an export to a database in use", "junta uma exportação a um banco em uso")
OPTION_DRY_RUN = Message("show what would happen, and change nothing", "mostra o que aconteceria, sem alterar nada")
OPTION_TEXT = Message("one statement, or - for standard input", "uma afirmação, ou - para a entrada padrão")
OPTION_QUERY = Message("a question or key words", "uma pergunta ou palavras-chave")
OPTION_ID = Message("the fact's id", "o id do fato")
OPTION_OLD = Message("the project's name now", "o nome atual do projeto")
OPTION_NEW = Message("its new name", "o novo nome")
OPTION_JSON = Message("print the exact reply as JSON", "imprime a resposta exata em JSON")
OPTION_PROJECT = Message(
    "the project: a name, auto for this repository, or * for all (MINI_TARS_PROJECT)",
    "o projeto: um nome, auto para este repositório ou * para todos (MINI_TARS_PROJECT)",
)
OPTION_LIST_LIMIT = Message("how many (default: 10)", "quantos (padrão: 10)")
LOG_BACKUP = Message(
    "upgrading the database; the old version is kept in {path}", "atualizando o banco; a versão antiga fica em {path}"
)
SERVE_LISTENING = Message("mini-tars: listening on {url}", "mini-tars: escutando em {url}")
EXPORT_DONE = Message("Exported {count} fact(s) to {path}.", "{count} fato(s) exportado(s) para {path}.")
IMPORT_DONE = Message(
    "Imported {added} fact(s), skipped {skipped}; {corrected} already here became superseded.",
    "{added} fato(s) importado(s), {skipped} ignorado(s); {corrected} dos que já havia foram substituídos.",
)
IMPORT_REHEARSED = Message(
    "Dry run, nothing changed. Would import {added} fact(s) and skip {skipped}; {corrected} already here would "
    "become superseded.",
    "Simulação, nada mudou. Importaria {added} fato(s) e ignoraria {skipped}; {corrected} dos que já há seriam "
    "substituídos.",
)
IMPORT_PROGRESS = Message("Importing {done} of {total}", "Importando {done} de {total}")
IMPORT_SKIPPED = Message("Skipped {origin}: {reason}", "Ignorado {origin}: {reason}")
IMPORT_CONFLICT = Message(
    "Both sides corrected one fact, and both corrections stay: #{one} and #{other}. Supersede the wrong one.",
    "Os dois lados corrigiram um fato, e as duas correções ficam: #{one} e #{other}. Substitua a errada.",
)
IMPORT_REPEAT = Message(
    "#{one} and #{other} now say the same, and both are current. To keep the first: mini-tars retire {other}",
    "#{one} e #{other} agora dizem o mesmo, e os dois valem. Para ficar com o primeiro: mini-tars retire {other}",
)
IMPORT_CONTRARY = Message(
    "There #{new} replaces #{old}, but here it is the other way round. It stays as it is here.",
    "Lá o #{new} substitui o #{old}, mas aqui é o contrário. Fica como está aqui.",
)
SKIP_REPEAT = Message("already here as #{id}.", "já existe como #{id}.")
SKIP_INDEX = Message("it is only the index of the other files.", "é só o índice dos outros arquivos.")
SKIP_NOT_MARKDOWN = Message("it is not a Markdown file.", "não é um arquivo Markdown.")
LIST_MORE = Message("There are more: raise --limit.", "Há mais: aumente --limit.")
SHOW_CHAIN = Message("History, oldest first:", "Histórico, do mais antigo ao atual:")
PROJECTS_NONE = Message("(no project)", "(sem projeto)")
PROJECTS_SUPERSEDED = Message("and {count} superseded", "e {count} substituído(s)")
PROJECTS_RENAMED = Message("Moved {count} fact(s) to {name}.", "{count} fato(s) movido(s) para {name}.")
SEARCH_SUGGESTIONS = Message("Near spellings: {words}", "Grafias parecidas: {words}")
SEARCH_SUPERSEDED = Message(
    "Superseded facts match: add --include-superseded.",
    "Há fatos substituídos que correspondem: acrescente --include-superseded.",
)
FACT_DUPLICATE = Message("Already stored as #{id}.", "Já guardado como #{id}.")
FACT_UPDATED = Message("Its keywords or labels were updated.", "As palavras-chave ou os rótulos foram atualizados.")
FACT_SUPERSEDES = Message("It supersedes #{id}.", "Ele substitui o #{id}.")
FACT_SIMILAR = Message(
    "If it replaces one of these, run the same command again with --supersedes ID:",
    "Se ele substitui um destes, repita o comando com --supersedes ID:",
)
FACT_FORGOTTEN = Message("Forgotten:", "Esquecido:")
FACT_RESTORED = Message(
    "Current again (forget it too if it no longer holds):", "Voltou a valer (esqueça-o também se não valer mais):"
)
FACT_IMPORTANCE = Message("importance {importance}", "importância {importance}")
FACT_TO_COME = Message("still to come", "ainda por vir")
FACT_CURRENT = Message("current", "atual")
FACT_STORED = Message("Stored as #{id}.", "Guardado como #{id}.")
FACT_SUPERSEDED = Message("superseded by #{id}", "substituído por #{id}")
FACT_STALE = {
    "missing": Message("stale: missing", "desatualizado: o arquivo sumiu"),
    "changed": Message("stale: changed", "desatualizado: o arquivo mudou"),
}
FACT_WEAK = Message("weak match", "correspondência fraca")
SEARCH_NOTHING = Message("Nothing found.", "Nada encontrado.")
DEMO_CONNECTED = Message(
    "Started a server on a temporary database. Its tools: {tools}",
    "Servidor iniciado em um banco temporário. Ferramentas: {tools}",
)
DEMO_REMEMBER = Message("1. Remember three facts.", "1. Guardar três fatos.")
DEMO_CORRECT = Message("2. Correct the first one.", "2. Corrigir o primeiro.")
DEMO_SEARCH = Message("3. Ask: only the current fact comes back.", "3. Perguntar: só o fato atual volta.")
DEMO_HISTORY = Message("4. The history is there when you want it.", "4. O histórico fica à disposição.")
DEMO_UNKNOWN = Message("5. Ask something it was never told.", "5. Perguntar algo que nunca foi dito.")
DEMO_END = Message(
    "Done. The temporary database is gone, and yours was not touched.",
    "Pronto. O banco temporário foi apagado, e o seu não foi tocado.",
)
DEMO_FACT_DEPLOY = Message("We deploy to production on Fridays.", "Publicamos em produção às sextas.")
DEMO_FACT_DATABASE = Message(
    "Invoices are kept in PostgreSQL, for its transactions.",
    "As faturas ficam no PostgreSQL, por causa das transações.",
)
DEMO_FACT_COMMITS = Message("Prefers short commit subjects.", "Prefere títulos de commit curtos.")
DEMO_FACT_CORRECTION = Message(
    "Production deploys moved to Tuesdays.", "A publicação em produção passou para as terças."
)
DEMO_QUERY_DEPLOY = Message("when do we deploy to production?", "quando publicamos em producao?")
DEMO_QUERY_UNKNOWN = Message("who designed the logo?", "quem desenhou o logotipo?")
SEARCH_NO_PROJECT = Message(
    'There is no project "{name}". `mini-tars projects` lists them.',
    'Não existe o projeto "{name}". `mini-tars projects` lista os que há.',
)
SEARCH_NEAR_PROJECTS = Message(
    'There is no project "{name}". Did you mean {near}?', 'Não existe o projeto "{name}". Você quis dizer {near}?'
)
HELP_EDIT = Message(
    "change a fact in place; the value none clears a field", "altera um fato no lugar; o valor none limpa um campo"
)
HELP_RETIRE = Message("end facts now, and keep them as history", "encerra fatos agora e os mantém no histórico")
OPTION_IDS = Message("the facts' ids; all or nothing", "os ids dos fatos; tudo ou nada")
OPTION_SAVED_SINCE = Message(
    "only what was saved from this date, or in the last days: 7d",
    "só o que foi guardado a partir desta data, ou nos últimos dias: 7d",
)
OPTION_SOURCE = Message("only what this client, or cli, saved", "só o que este cliente, ou cli, guardou")
FACT_SOURCE = Message("saved by {source}", "guardado por {source}")
FACT_EDITED = Message("Edited:", "Alterado:")
FACTS_RETIRED = Message("Retired, and kept as history:", "Encerrado, e mantido no histórico:")
FACT_RETIRED = Message("retired on {day}", "encerrado em {day}")
FACT_EXPIRES = Message("holds until {day}", "vale até {day}")
FACT_EXPIRED = Message("expired after {day}", "venceu depois de {day}")
DEMO_OTHER_WORDS = Message("6. Ask in other words, in Portuguese.", "6. Perguntar com outras palavras, em inglês.")
DEMO_QUERY_DATABASE = Message("qual banco de dados usamos?", "which database do we use?")
DEMO_STALE = Message(
    "7. A fact cites a file. When the file changes, the fact says so.",
    "7. Um fato cita um arquivo. Quando o arquivo muda, o fato avisa.",
)
DEMO_FACT_NODE = Message("Node 20 is pinned in .nvmrc.", "O Node 20 está fixado no .nvmrc.")
DEMO_QUERY_NODE = Message("which Node version?", "qual versão do Node?")
FACT_IN_PROJECT = Message('It is in the project "{name}".', 'Ele está no projeto "{name}".')
FACT_EVERYWHERE = Message("It has no project, so it holds in all of them.", "Ele não tem projeto, e vale em todos.")
FACT_HOW_HERE = Message(
    "For this repository alone, add --project auto, or move it: mini-tars edit {id} --project auto",
    "Para valer só neste repositório, use --project auto, ou mova-o: mini-tars edit {id} --project auto",
)
IMPORT_ADDED = Message("Added:", "Acrescentados:")
IMPORT_CHANGED = Message("Changed:", "Alterados:")
IMPORT_AND_MORE = Message("…and {count} more.", "…e mais {count}.")
IMPORT_RENAMED = Message('The project "{old}" is now "{new}".', 'O projeto "{old}" agora é "{new}".')
IMPORT_LEFT_OUT = Message(
    "{count} fact(s) that were forgotten here stay out.", "{count} fato(s) esquecido(s) aqui continua(m) de fora."
)
IMPORT_FORGOTTEN_THERE = Message(
    "#{id} {text} was forgotten there, and is still here. To erase it: mini-tars forget {id}{flags}",
    "O #{id} {text} foi esquecido lá, e continua aqui. Para apagá-lo: mini-tars forget {id}{flags}",
)
IMPORT_WOULD_RETURN = Message("  That makes {ids} current again.", "  Com isso, {ids} volta a valer.")
HELP_BACKUP = Message("take a backup now, or list them", "faz um backup agora, ou lista os que há")
HELP_RESTORE = Message("put a backup in the database's place", "põe um backup no lugar do banco")
OPTION_LIST = Message("list the backups, and take none", "lista os backups, sem fazer outro")
OPTION_RESTORE_FILE = Message(
    "the backup (default: the newest good one)", "o backup (padrão: o mais novo que estiver bom)"
)
OPTION_SALVAGE = Message(
    "write every readable fact of a damaged database", "grava todos os fatos legíveis de um banco danificado"
)
OPTION_FORCE = Message(
    "replace an export that holds facts which this one lacks",
    "substitui uma exportação que tem fatos que faltam nesta",
)
BACKUP_DONE = Message("Backed up {count} fact(s) to {path}.", "Backup de {count} fato(s) feito em {path}.")
BACKUP_COUNT = Message("{count} fact(s)", "{count} fato(s)")
BACKUP_DAMAGED = Message("damaged", "danificado")
BACKUP_NONE = Message(
    "There is no backup yet. `mini-tars backup` takes one.", "Ainda não há backup. `mini-tars backup` faz um."
)

NEAR_CHOICE = Message(
    "invalid choice: {typed}. Did you mean {near}?", "escolha inválida: {typed}. Você quis dizer {near}?"
)
# argparse's own phrases, by the English that it asks gettext for.
USAGE = Message("usage: ", "uso: ")
USAGE_ERROR = Message("error: ", "erro: ")
USAGE_POSITIONALS = Message("positional arguments", "argumentos posicionais")
USAGE_ACTIONS = Message("actions", "ações")
USAGE_OPTIONS = Message("options", "opções")
USAGE_HELP = Message("show this help message and exit", "mostra esta ajuda e sai")
# Phrases of argparse's own errors, each as it writes it.
ARGPARSE = {
    english: Message(english, portuguese)
    for english, portuguese in {
        "the following arguments are required:": "faltam estes argumentos:",
        "unrecognized arguments:": "argumentos desconhecidos:",
        "expected one argument": "falta o valor",
        "ignored explicit argument": "não aceita um valor, e recebeu",
        "invalid choice:": "escolha inválida:",
        "(choose from": "(opções:",
        "argument ": "argumento ",
    }.items()
}
