"""The review, at the shell and as a prompt."""

from mini_tars.messages import Message, Refusal

STALE = Message("A cited file is missing or has changed:", "Um arquivo citado sumiu ou mudou:")
ABSENT_PATH = Message("A path in the text is not in the repository:", "Um caminho do texto não está no repositório:")
PAIR = Message(
    "These may repeat or contradict each other (the older first):",
    "Estes podem se repetir ou se contradizer (o mais antigo primeiro):",
)
TIME_BOUND = Message("Worded for a while, with no last day:", "Valem por um tempo, mas não têm último dia:")
NOT_THERE = Message("not there: {paths}", "não existe: {paths}")
MORE_PAIRS = Message(
    "Only the likeliest {count} pairs are listed. Settle them, and review again.",
    "Só os {count} pares mais prováveis estão listados. Resolva-os e revise de novo.",
)
WITHOUT_KEYWORDS = Message(
    "Facts with no keywords: {count}. An assistant can add them through the `review` prompt, or:",
    "Fatos sem palavras-chave: {count}. Um assistente pode incluí-las pelo prompt `review`, ou:",
)
NOTHING = Message("Nothing needs a look.", "Nada pede atenção.")

PROMPT = Message(
    "Tidy the memory together: stale, repeated, contradictory and time-bound facts.",
    "Arrume a memória em conjunto: fatos desatualizados, repetidos, contraditórios ou com prazo.",
)
ARGUMENT_PROJECT = Message(
    "The project to review; * for all. By default, the server's.",
    "O projeto a revisar; * para todos. Por padrão, o do servidor.",
)
ARGUMENT_OFFSET = Message("How many items to skip.", "Quantos itens pular.")
PROMPT_TASK = Message(
    "Help me tidy my mini-tars memory. Take the `items` below one at a time: check what you can, propose what to do, "
    "and change nothing until I agree. By `reason`:\n"
    "- stale: a cited file is missing or has changed. Look at it, then correct, retire or repeat the fact.\n"
    "- absent_path: the text names a path that is not there. Correct or retire the fact.\n"
    "- pair: two facts, the older first, may repeat or contradict each other. Retire the one that no longer holds, or "
    "leave both. A fact with no project serves every project.\n"
    "- time_bound: it holds only for a while, counted from its date. Repeat it with `expires`, or retire it.\n"
    "Then offer to repeat each fact in `needing_keywords` with `keywords`: other words that it may be asked for by.\n"
    "To correct, call `remember` with the new text and `supersedes`. To retire, call `forget` with "
    "`keep_history: true`; without that, it erases for good. To repeat, call `remember` with the same text and project "
    "(* for none): that confirms the fact, adds `keywords` or sets `expires`. `search` and `list_recent` give context.",
    "Ajude-me a arrumar minha memória do mini-tars. Veja os `items` abaixo um a um: confira o que puder, proponha o "
    "que fazer e não altere nada até eu concordar. Conforme o `reason`:\n"
    "- stale: um arquivo citado sumiu ou mudou. Confira-o e então corrija, encerre ou repita o fato.\n"
    "- absent_path: o texto cita um caminho que não existe. Corrija ou encerre o fato.\n"
    "- pair: dois fatos, o mais antigo primeiro, podem se repetir ou se contradizer. Encerre o que não vale mais, ou "
    "deixe os dois. Um fato sem projeto serve a todos os projetos.\n"
    "- time_bound: só vale por um tempo, contado da sua data. Repita-o com `expires`, ou encerre-o.\n"
    "Depois ofereça repetir cada fato de `needing_keywords` com `keywords`: outras palavras pelas quais buscá-lo.\n"
    "Para corrigir, chame `remember` com o novo texto e `supersedes`. Para encerrar, chame `forget` com "
    "`keep_history: true`; sem isso, ele apaga de vez. Para repetir, chame `remember` com o mesmo texto e projeto "
    "(* para nenhum): isso confirma o fato, inclui `keywords` ou define `expires`. `search` e `list_recent` dão "
    "contexto.",
)
PROMPT_MORE = Message(
    "More items follow: {count}. What we settle leaves the list, so at the end tell me to run this prompt again with "
    "`offset` set to {offset} plus the number of items that we left as they were.",
    "Há mais itens: {count}. O que resolvermos sai da lista; no fim, diga-me para rodar este prompt de novo com "
    "`offset` igual a {offset} mais o número de itens que deixamos como estavam.",
)
UNKNOWN_PROMPT = Refusal(
    "invalid_argument",
    "There is no prompt `{name}`. The prompts are: {known}.",
    "Não existe o prompt `{name}`. Os prompts são: {known}.",
)
NEGATIVE_OFFSET = Refusal(
    "invalid_argument", "`offset` is negative. Use 0 or more.", "`offset` é negativo. Use 0 ou mais."
)
CHANGED_FILES = Message(
    "These files have changed since they were imported:", "Estes arquivos mudaram desde que foram importados:"
)
