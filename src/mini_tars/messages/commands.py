"""What a person reads at the shell."""

ENTRIES = {
    "help": (
        "A local memory for coding assistants. Start with: mini-tars demo",
        "Uma memória local para assistentes de programação. Comece com: mini-tars demo",
    ),
    "help.serve": (
        "run the MCP server, on stdio unless --http",
        "roda o servidor MCP, em stdio salvo com --http",
    ),
    "help.export": ("write every fact to a JSON file", "grava todos os fatos em um arquivo JSON"),
    "help.import": ("restore an export into an empty database", "restaura uma exportação em um banco vazio"),
    "help.demo": ("watch it work on a temporary database", "mostra o funcionamento em um banco temporário"),
    "option.db": (
        "the database (MINI_TARS_DB; default: in your data folder)",
        "o banco de dados (MINI_TARS_DB; padrão: na sua pasta de dados)",
    ),
    "option.demo.db": (
        "ignored: the demo never opens your database",
        "ignorado: a demo nunca abre o seu banco",
    ),
    "option.http": ("serve HTTP at /mcp", "atende por HTTP em /mcp"),
    "option.host": (
        "the interface for --http (MINI_TARS_HOST; default: 127.0.0.1)",
        "a interface para --http (MINI_TARS_HOST; padrão: 127.0.0.1)",
    ),
    "option.port": (
        "the port for --http (MINI_TARS_PORT; default: 8765)",
        "a porta para --http (MINI_TARS_PORT; padrão: 8765)",
    ),
    "option.export.file": ("the file, or - for standard output", "o arquivo, ou - para a saída padrão"),
    "option.import.file": ("the file, or - for standard input", "o arquivo, ou - para a entrada padrão"),
    "log.backup": (
        "upgrading the database; the old version is kept in {path}",
        "atualizando o banco; a versão antiga fica em {path}",
    ),
    "serve.listening": ("mini-tars: listening on {url}", "mini-tars: escutando em {url}"),
    "export.done": ("Exported {count} fact(s) to {path}.", "{count} fato(s) exportado(s) para {path}."),
    "import.done": ("Imported {count} fact(s).", "{count} fato(s) importado(s)."),
    "fact.stored": ("Stored as #{id}.", "Guardado como #{id}."),
    "fact.superseded": ("superseded by #{id}", "substituído por #{id}"),
    "fact.weak": ("weak match", "correspondência fraca"),
    "search.nothing": ("Nothing found.", "Nada encontrado."),
    "demo.connected": (
        "Started a server on a temporary database. Its tools: {tools}",
        "Servidor iniciado em um banco temporário. Ferramentas: {tools}",
    ),
    "demo.remember": ("1. Remember three facts.", "1. Guardar três fatos."),
    "demo.correct": ("2. Correct the first one.", "2. Corrigir o primeiro."),
    "demo.search": ("3. Ask: only the current fact comes back.", "3. Perguntar: só o fato atual volta."),
    "demo.history": ("4. The history is there when you want it.", "4. O histórico fica à disposição."),
    "demo.unknown": ("5. Ask something it was never told.", "5. Perguntar algo que nunca foi dito."),
    "demo.end": (
        "Done. The temporary database is gone, and yours was not touched.",
        "Pronto. O banco temporário foi apagado, e o seu não foi tocado.",
    ),
    "demo.fact.deploy": ("We deploy to production on Fridays.", "Publicamos em produção às sextas."),
    "demo.fact.database": (
        "Invoices are kept in PostgreSQL, for its transactions.",
        "As faturas ficam no PostgreSQL, por causa das transações.",
    ),
    "demo.fact.commits": ("Prefers short commit subjects.", "Prefere títulos de commit curtos."),
    "demo.fact.correction": (
        "Production deploys moved to Tuesdays.",
        "A publicação em produção passou para as terças.",
    ),
    "demo.query.deploy": ("when do we deploy to production?", "quando publicamos em producao?"),
    "demo.query.unknown": ("who designed the logo?", "quem desenhou o logotipo?"),
}
