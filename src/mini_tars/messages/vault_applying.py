"""What is said as a change to a vault is applied, committed and shown."""

from mini_tars.messages import Message, Refusal

PREVIEW = Message("[Preview: nothing was written]", "[Prévia: nada foi gravado]")
MOVED = Message("Note moved: {path}", "Nota movida: {path}")
REASON = Message("Reason: {text}", "Motivo: {text}")
LINKS_FIXED = Message("Links fixed in: {paths}", "Links corrigidos em: {paths}")
COPIED = Message(
    "Copy of {path} as it was, with text that git does not hold: {copy}",
    "Cópia de {path} como estava, com texto que o git não guarda: {copy}",
)
COMMIT = Message("Commit: {done}", "Commit: {done}")
PUSH = Message("Push: {done}", "Push: {done}")
YES = Message("yes", "sim")
NO = Message("no", "não")
NOTHING = Message("(nothing)", "(nada)")
UNDO = Message("To undo, from inside the vault: {command}", "Para desfazer, de dentro do vault: {command}")
DIFF = Message("Diff:", "Diff:")
DIFF_TO_SHOW = Message("Diff (show this to the user):", "Diff (mostre ao usuário):")
DIFF_CUT = Message("[…diff cut at {limit} characters]", "[…diff cortado em {limit} caracteres]")
EDITED_MEANWHILE = Message("another program changed it meanwhile.", "outro programa o alterou nesse meio-tempo.")
UNCOMMITTED_EDITS = Message(
    "there were uncommitted edits in {paths}, and undoing restores only the committed text.",
    "havia edições sem commit em {paths}, e desfazer restaura só o texto do último commit.",
)
NOT_LOCKED = Message(
    "no lock could be made in your cache folder ({reason}), so two writes may overlap. Make that folder writable.",
    "não foi possível criar a trava na sua pasta de cache ({reason}), e duas gravações podem se sobrepor. "
    "Dê permissão de escrita a essa pasta.",
)
OVERLAP = Message(
    "an earlier write had not finished after a minute, and this one went ahead.",
    "uma gravação anterior não terminou em um minuto, e esta seguiu adiante.",
)
FINISHED_FIRST = Message(
    "an earlier change to {path} had been interrupted, and was finished first.",
    "uma alteração anterior em {path} tinha sido interrompida, e foi concluída antes.",
)
GIT_STOPPED = Message(
    "a git {command} is in progress, so the files are written but not committed. Finish it, then commit them: "
    "aborting it can discard this change.",
    "há um git {command} em andamento, e os arquivos foram gravados sem commit. Conclua-o e faça o commit: "
    "abortá-lo pode descartar esta alteração.",
)
GIT_DETACHED = Message(
    "git is on no branch (detached HEAD), so the files are written but not committed. "
    "Switch to a branch, then commit them.",
    "o git não está em nenhum branch (detached HEAD), e os arquivos foram gravados sem commit. "
    "Mude para um branch e faça o commit.",
)
GIT_NESTED = Message(
    "written but not committed, being in a submodule or another repository: {paths}. Commit there.",
    "gravado sem commit, por estar em um submódulo ou outro repositório: {paths}. Faça o commit lá.",
)
GIT_SECRET = Message(
    "there seems to be a token, key or password in {paths}, so the files are written but not committed. "
    "Take it out, or commit them yourself.",
    "parece haver um token, uma chave ou uma senha em {paths}, e os arquivos foram gravados sem commit. "
    "Retire esse trecho, ou faça você o commit.",
)
GIT_MISSING = Message("the vault is not under git.", "o vault não está sob git.")
GIT_IGNORED = Message("git ignores {path}.", "o git ignora {path}.")
GIT_UNCHANGED = Message(
    "there was nothing new for this call to commit.", "esta chamada não tinha nada de novo para o commit."
)
GIT_FAILED = Message(
    "the files are written, but git did not commit them: {reason}",
    "os arquivos foram gravados, mas o git não fez o commit: {reason}",
)
GIT_NOT_PUSHED = Message("the push failed: {reason}", "o push falhou: {reason}")
GIT_SILENT = Message("it gave no reason; a hook may have refused", "ele não deu motivo; um hook pode ter recusado")
GIT_TIMED_OUT = Message("it ran out of time", "o tempo se esgotou")
PATH_READ_ONLY = Refusal(
    "invalid_path", "{path} is read-only. Make it writable first.", "{path} é somente leitura. Permita a escrita antes."
)
PATH_SAME = Refusal(
    "invalid_path",
    "The note is already at {path}. Give another path.",
    "A nota já está em {path}. Informe outro caminho.",
)
PATH_TAKEN = Refusal(
    "invalid_path", "{path} already exists. Choose another name.", "{path} já existe. Escolha outro nome."
)
PATH_UNLINKABLE = Refusal(
    "invalid_path",
    "The link in {source} could not name {path}. Choose a name without # | ^ ` or %%.",
    "O link em {source} não poderia citar {path}. Escolha um nome sem # | ^ ` ou %%.",
)
NOTE_TOO_LONG = Refusal(
    "text_too_long",
    "{path} would be over 5 MiB. Split it into several notes.",
    "{path} passaria de 5 MiB. Divida-o em várias notas.",
)
ERROR_WRITE = Refusal(
    "vault_error",
    "Cannot write {path} ({reason}). Check its permissions and the free space.",
    "Não é possível gravar {path} ({reason}). Confira as permissões e o espaço livre.",
)
ERROR_OVERTAKEN = Refusal(
    "vault_error",
    "Another program is changing {path}, so nothing was written. Read it again, then repeat.",
    "Outro programa está alterando {path}, e nada foi gravado. Leia-o de novo e repita.",
)
