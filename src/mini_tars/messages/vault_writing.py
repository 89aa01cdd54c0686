"""The vault tools that write: descriptions, answers and refusals."""

ENTRIES = {
    "instructions.learn": (
        "Record longer lessons with `vault_learn`, and show the diff.",
        "Registre aprendizados mais longos com `vault_learn` e mostre o diff.",
    ),
    "tool.vault_write_note": (
        "Create a note, or replace all of it. For a lesson use vault_learn; for a small change, vault_edit_note.",
        "Cria uma nota ou a substitui inteira. Para um aprendizado use vault_learn; para um ajuste, vault_edit_note.",
    ),
    "tool.vault_edit_note": (
        "Replace one exact passage of a note, leaving the rest as it is.",
        "Troca um trecho exato de uma nota, sem mexer no resto.",
    ),
    "tool.vault_learn": (
        "Record something reusable that was learned: a decision, a pattern, a gotcha. Do not ask where: it appends to "
        "the right note or creates one, and updates the maps and the daily note. Show the user the diff.",
        "Registra um aprendizado reutilizável: decisão, padrão, pegadinha. Não pergunte onde: ele anexa à nota certa "
        "ou cria uma, e atualiza os mapas e a nota diária. Mostre o diff ao usuário.",
    ),
    "tool.vault_move": (
        "Rename, move, archive or unarchive a note, and mend every link to it. Show the user the diff.",
        "Renomeia, move, arquiva ou desarquiva uma nota, e corrige todos os links para ela. Mostre o diff ao usuário.",
    ),
    "tool.vault_delete": (
        "Delete a note; the answer says how to undo it. Show the user the diff.",
        "Apaga uma nota; a resposta diz como desfazer. Mostre o diff ao usuário.",
    ),
    "argument.content": ("The note's Markdown.", "O Markdown da nota."),
    "argument.frontmatter": ("Properties, such as tipo, tags and status.", "Propriedades, como tipo, tags e status."),
    "argument.old_text": ("Text that occurs exactly once.", "Um texto que ocorra exatamente uma vez."),
    "argument.new_text": ("What takes its place; may be empty.", "O que entra no lugar; pode ser vazio."),
    "argument.titulo": ("A short title.", "Um título curto."),
    "argument.insight": ("What was learned, in Markdown.", "O que foi aprendido, em Markdown."),
    "argument.contexto": ("Where it came up, in one line.", "Onde surgiu, em uma linha."),
    "argument.dominio": ("The domain, or folder, that it belongs to.", "O domínio, ou a pasta, a que pertence."),
    "argument.projeto": ("The project where it came up.", "O projeto em que surgiu."),
    "argument.vault_learn.tags": ("Such as gotcha, pattern or adr.", "Como gotcha, pattern ou decisão."),
    "argument.links": ("Names of related notes.", "Nomes de notas relacionadas."),
    "argument.confirm_novo_dominio": ("Create the domain if it is new.", "Cria o domínio se ele for novo."),
    "argument.from": ("The note's path.", "O caminho da nota."),
    "argument.to": ("Its whole new path, ending in .md.", "O novo caminho completo, terminado em .md."),
    "argument.confirm": (
        "Only after the user has agreed to a refused delete.",
        "Só se o usuário concordar após uma recusa.",
    ),
    "argument.preview": ("Show the diff and write nothing.", "Mostra o diff sem gravar nada."),
    # Answers
    "vault.preview": ("[Preview: nothing was written]", "[Prévia: nada foi gravado]"),
    "vault.created": ("Note created: {path}", "Nota criada: {path}"),
    "vault.replaced": ("Note replaced: {path}", "Nota substituída: {path}"),
    "vault.edited": ("Note edited: {path}", "Nota editada: {path}"),
    "vault.moved": ("Note moved: {path}", "Nota movida: {path}"),
    "vault.deleted": ("Note deleted: {path}", "Nota apagada: {path}"),
    "vault.learned": ("Learning recorded in a NEW note: {path}", "Aprendizado registrado em nota NOVA: {path}"),
    "vault.appended": (
        "Learning APPENDED to the existing note: {path}",
        "Aprendizado ANEXADO à nota existente: {path}",
    ),
    "vault.known": ("Learning already recorded: {path}", "Aprendizado já registrado: {path}"),
    "vault.reason": ("Reason: {text}", "Motivo: {text}"),
    "vault.propagated": ("Propagated to: {paths}", "Propagado para: {paths}"),
    "vault.links_fixed": ("Links fixed in: {paths}", "Links corrigidos em: {paths}"),
    "vault.maps_updated": ("MOC/index updated: {paths}", "MOC/índice atualizados: {paths}"),
    "vault.commit": ("Commit: {done}", "Commit: {done}"),
    "vault.push": ("Push: {done}", "Push: {done}"),
    "vault.yes": ("yes", "sim"),
    "vault.no": ("no", "não"),
    "vault.nothing": ("(nothing)", "(nada)"),
    "vault.undo": ("To undo, from inside the vault: {command}", "Para desfazer, de dentro do vault: {command}"),
    "vault.diff": ("Diff:", "Diff:"),
    "vault.diff_to_show": ("Diff (show this to the user):", "Diff (mostre ao usuário):"),
    "vault.diff_cut": ("[…diff cut at {limit} characters]", "[…diff cortado em {limit} caracteres]"),
    "vault.why.known": ("that note already has this very text.", "essa nota já tem este mesmo texto."),
    "vault.why.nothing": ("no note matches.", "nenhuma nota corresponde."),
    "vault.why.elsewhere": (
        "the best match, {path}, is not a knowledge note of this domain.",
        "o melhor resultado, {path}, não é uma nota de conhecimento deste domínio.",
    ),
    "vault.why.close": (
        "the best match, {path}, is not {lead} times ahead of the next.",
        "o melhor resultado, {path}, não está {lead} vezes à frente do seguinte.",
    ),
    "vault.why.weak": ("the best match, {path}, is weak.", "o melhor resultado, {path}, é fraco."),
    "vault.why.clear": (
        "{path} matches strongly, is in this domain, and has no close rival.",
        "{path} corresponde bem, é deste domínio e não tem rival próximo.",
    ),
    # Warnings
    "vault.not_updated": ("{path} was not updated: {reason}", "{path} não foi atualizado: {reason}"),
    "vault.needs_templater": (
        "its template needs Templater; create the note in Obsidian first.",
        "o modelo dela precisa do Templater; crie antes a nota no Obsidian.",
    ),
    "vault.captured": (
        "links in {sources} led to another note of this name, and now lead to this one.",
        "links em {sources} levavam a outra nota com este nome, e agora levam a esta.",
    ),
    "vault.absent": ("it does not exist.", "ele não existe."),
    "vault.edited_meanwhile": ("another program changed it meanwhile.", "outro programa o alterou nesse meio-tempo."),
    "vault.skipped": (
        "skipped, as this vault has none configured: {roles}.",
        "ignorados, pois este vault não os configura: {roles}.",
    ),
    "vault.role.map": ("MOC", "MOC"),
    "vault.role.index": ("index", "índice"),
    "vault.role.daily": ("daily note", "nota diária"),
    "vault.title_only": (
        "only the title matched; the text went to {path}.",
        "só o título coincidiu; o texto foi para {path}.",
    ),
    "vault.diverted": (
        "{wanted} could not take the text, which went to {path}.",
        "{wanted} não pôde receber o texto, que foi para {path}.",
    ),
    "vault.scanned": (
        "only the first {limit} characters were compared with other notes; all were written.",
        "só os primeiros {limit} caracteres foram comparados com as outras notas; todos foram gravados.",
    ),
    "vault.template_unusable": (
        "{path} has an unknown token or is not a usable note, so the built-in template was used.",
        "{path} tem um marcador desconhecido ou não é uma nota utilizável; foi usado o modelo embutido.",
    ),
    "vault.frontmatter_kept": (
        "the content's own frontmatter is not plain YAML, so no key was added to it.",
        "o frontmatter do conteúdo não é YAML simples; nenhuma chave foi acrescentada.",
    ),
    "vault.links_unknown": (
        "links in files that cannot be read were not checked: {files}",
        "os links em arquivos que não podem ser lidos não foram verificados: {files}",
    ),
    "vault.links_left": ("links to it remain in: {sources}", "restam links para ela em: {sources}"),
    "vault.uncommitted_edits": (
        "there were uncommitted edits in {paths}, and undoing restores only the committed text.",
        "havia edições sem commit em {paths}, e desfazer restaura só o texto do último commit.",
    ),
    "vault.overlap": (
        "an earlier write had not finished after a minute, and this one went ahead.",
        "uma gravação anterior não terminou em um minuto, e esta seguiu adiante.",
    ),
    "vault.git.missing": ("the vault is not under git.", "o vault não está sob git."),
    "vault.git.ignored": ("git ignores {path}.", "o git ignora {path}."),
    "vault.git.unchanged": (
        "there was nothing new for this call to commit.",
        "esta chamada não tinha nada de novo para o commit.",
    ),
    "vault.git.failed": (
        "the files are written, but git did not commit them: {reason}",
        "os arquivos foram gravados, mas o git não fez o commit: {reason}",
    ),
    "vault.git.not_pushed": ("the push failed: {reason}", "o push falhou: {reason}"),
    "vault.git.silent": ("it gave no reason; a hook may have refused", "ele não deu motivo; um hook pode ter recusado"),
    "vault.git.timed_out": ("it ran out of time", "o tempo se esgotou"),
    # Refusals
    "invalid_path.suffix": (
        "{path} is not a note. End the path in .md.",
        "{path} não é uma nota. Termine o caminho em .md.",
    ),
    "invalid_path.outside": (
        "{path} is not a plain path inside the vault. Give it from the vault's root, with no `..`.",
        "{path} não é um caminho simples dentro do vault. Informe-o a partir da raiz, sem `..`.",
    ),
    "invalid_path.characters": (
        "{path} has * ? [ ] \\, an invisible character or a name over 255 bytes. Choose a plainer name.",
        "{path} tem * ? [ ] \\, um caractere invisível ou um nome de mais de 255 bytes. Escolha um nome mais simples.",
    ),
    "invalid_path.hidden": (
        "{path} is hidden, or among templates or node_modules. Choose another folder.",
        "{path} é oculto, ou está entre os modelos ou em node_modules. Escolha outra pasta.",
    ),
    "invalid_path.symlink": (
        "{path} goes through a symlink. Use a real folder of the vault.",
        "{path} passa por um symlink. Use uma pasta real do vault.",
    ),
    "invalid_path.archive": (
        "{path} is in the archive. Only vault_move puts a note in or takes one out.",
        "{path} está no arquivo morto. Só vault_move põe ou tira uma nota de lá.",
    ),
    "invalid_path.read_only": (
        "{path} is read-only. Make it writable first.",
        "{path} é somente leitura. Permita a escrita antes.",
    ),
    "invalid_path.same": (
        "The note is already at {path}. Give another path.",
        "A nota já está em {path}. Informe outro caminho.",
    ),
    "invalid_path.taken": ("{path} already exists. Choose another name.", "{path} já existe. Escolha outro nome."),
    "invalid_path.unlinkable": (
        "The link in {source} could not name {path}. Choose a name without # | ^ ` or %%.",
        "O link em {source} não poderia citar {path}. Escolha um nome sem # | ^ ` ou %%.",
    ),
    "invalid_argument.no_match": (
        "`old_text` is not in {path}. Read the note again and copy the passage exactly.",
        "`old_text` não está em {path}. Leia a nota de novo e copie o trecho exato.",
    ),
    "invalid_argument.several_matches": (
        "`old_text` occurs more than once in {path}. Include more of the text around it.",
        "`old_text` ocorre mais de uma vez em {path}. Inclua mais do texto ao redor.",
    ),
    "invalid_argument.title": (
        "`titulo` gives no file name. Put a letter or a digit in it.",
        "`titulo` não gera um nome de arquivo. Inclua uma letra ou um dígito.",
    ),
    "invalid_argument.insight": (
        "`insight` starts with `---`, as frontmatter does. Start with the text itself.",
        "`insight` começa com `---`, como um frontmatter. Comece pelo próprio texto.",
    ),
    "invalid_argument.domain": (
        '"{domain}" cannot be a `dominio`. Give a plain folder name of up to {limit} characters, such as "docker".',
        '"{domain}" não serve como `dominio`. Use um nome simples de pasta, de até {limit} caracteres, como "docker".',
    ),
    "text_too_long.note": (
        "{path} would be over 5 MiB. Split it into several notes.",
        "{path} passaria de 5 MiB. Divida-o em várias notas.",
    ),
    "needs_confirmation.domain": (
        "{domain} would be a new domain. Use one of these: {domains}; or repeat with `confirm_novo_dominio: true`.",
        "{domain} seria um domínio novo. Use um destes: {domains}; ou repita com `confirm_novo_dominio: true`.",
    ),
    "needs_confirmation.backlinks": (
        "{count} note(s) point to {path}: {sources}. Ask the user, then repeat with `confirm: true`.",
        "{count} nota(s) apontam para {path}: {sources}. Pergunte ao usuário e repita com `confirm: true`.",
    ),
    "needs_confirmation.trash": (
        "This vault has no git, so {path} would go to .trash. Ask the user, then repeat with `confirm: true`.",
        "Este vault não tem git, e {path} iria para .trash. Pergunte ao usuário e repita com `confirm: true`.",
    ),
    "protected_note.structural": (
        "{path} is a MOC, a daily note or the index, and is never deleted from here. Edit it instead.",
        "{path} é um MOC, uma nota diária ou o índice, e nunca é apagado por aqui. Edite-o.",
    ),
    "protected_note.uncommitted": (
        "{path} has no version in HEAD, so deleting it could not be undone. Commit it first, or delete it yourself.",
        "{path} não tem versão em HEAD, e apagá-la não teria volta. Faça o commit antes, ou apague-a você.",
    ),
    "vault_error.write": (
        "Cannot write {path} ({reason}). Check its permissions and the free space.",
        "Não é possível gravar {path} ({reason}). Confira as permissões e o espaço livre.",
    ),
    "vault_error.overtaken": (
        "Another program is changing {path}, so nothing was written. Read it again, then repeat.",
        "Outro programa está alterando {path}, e nada foi gravado. Leia-o de novo e repita.",
    ),
    "vault_error.no_name": (
        "No note could be written in {folder}, and the insight was not saved. Shorten it, or use another title.",
        "Nenhuma nota pôde ser gravada em {folder}, e o aprendizado não foi salvo. Encurte-o ou mude o título.",
    ),
}
