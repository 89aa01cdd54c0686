"""Refusals of the paths that a fact cites."""

from mini_tars.messages import Refusal

OUTSIDE = Refusal(
    "invalid_path",
    "{path} is not inside the repository. Give a path relative to its root, such as src/app.py.",
    "{path} não fica dentro do repositório. Informe um caminho relativo à raiz dele, como src/app.py.",
)
GIT_FOLDER = Refusal(
    "invalid_path",
    "{path} belongs to git itself. Cite a file of the project instead.",
    "{path} pertence ao próprio git. Cite um arquivo do projeto.",
)
NOT_A_PATH = Refusal(
    "invalid_path",
    "'{path}' names no file, or has a control character. Give a path such as src/app.py.",
    "'{path}' não indica um arquivo, ou tem um caractere de controle. Informe um caminho como src/app.py.",
)
TOO_LONG = Refusal(
    "invalid_path",
    "A path has {length} characters, and the limit is {limit}. Cite its folder or a glob instead.",
    "Um caminho tem {length} caracteres, e o limite é {limit}. Cite a pasta dele ou um glob.",
)
