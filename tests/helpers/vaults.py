"""Fictional vaults, and a client for them."""

import os
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import pytest
from support import connected, copy_of

from evals.sets import SHARED
from mini_tars.mcp_server import build_server
from mini_tars.tools.vault import VaultTools

NOW = datetime(2026, 3, 4, 23, 30)

INDEX = "00-index/index-knowledge.md"
MAP = "02-wiki/cozinha/cozinha-moc.md"
SOUP = "02-wiki/cozinha/sopa.md"
NUMBERED = {
    INDEX: "---\ntipo: moc\ncriado: 2026-01-01\n---\n\n# Índice\n\n## Domínios\n\n"
    "- [[../02-wiki/cozinha/cozinha-moc|cozinha]] — Receitas.\n",
    "01-raw/captura.md": "Abóbora assada, ainda sem testar.\n",
    MAP: "---\ntipo: moc\ntags: [cozinha]\ncriado: 2026-01-01\natualizado: 2026-01-02\n---\n\n# Cozinha\n\n## Notas\n\n"
    "- [[sopa]] — Sopa de abóbora.\n- [[pao]] — Pão de forma.\n\n## Relacionados\n",
    SOUP: "---\ntipo: wiki\ntags: [receita, inverno]\nstatus: pronta\ncriado: 2026-01-01\n---\n\n# Sopa de abóbora\n\n"
    "## Preparo\n\n### Caldo\n\nCozinhe a abóbora com gengibre por vinte minutos.\n\n"
    "```sh\n## timer\nsleep 1200\n```\n\n"
    "## Servir\n\nVai bem com [[pao]].\n",
    "02-wiki/cozinha/pao.md": "---\ntipo: wiki\ntags: [receita]\n---\n\n# Pão\n\nFarinha, fermento e sal.\n",
    "02-wiki/horta/horta-moc.md": "---\ntipo: moc\ncriado: 2026-01-01\n---\n\n# Horta\n\n"
    "## Notas\n\n_Nada ainda._\n\n## Relacionados\n",
    "04-daily/2026-01-01.md": "---\ntipo: daily\n---\n\n## Capturas\n\n- 09:00 [[sopa|sopa]] (aprendizado)\n",
    "99-archive/velha.md": "# Velha\n\nCozinhe a abóbora com gengibre por vinte minutos.\n",
    "_templates/wiki.md": '---\ntipo: wiki\ntags: []\ncriado: <% tp.date.now("YYYY-MM-DD") %>\n---\n\n'
    "# <% tp.file.title %>\n\n## Contexto\n\n## Solução\n\n## Exemplo\n",
}
ORDINARY = {
    "Home Lab/Router setup.md": "\ufeff---\r\naliases: [Gateway]\r\ntype: guide # kept\r\nwhen: 2026-01-01\r\n---\r\n"
    "The router reboots on Sundays. #net/wifi\r\n\r\n## Ports\r\n\r\nForward 8443 to the [[Manutenção]] box.\r\n",
    "Home Lab/Manutenc\u0327a\u0303o.md": "Trocar o filtro do servidor.\n",
    "People/Ada Example.md": '---\nrole: locksmith\nsee: "[[Router setup]]"\n---\n',
    "Journal/2026-01-01.md": "Rebooted the router.\n",
    "Stencils/Day.md": "---\ncreated: {{date}}\n---\n# {{title}} router\n",
    "Old/Scrap.md": "An ignored router.\n",
    ".obsidian/daily-notes.json": '{"folder": "Journal", "format": "YYYY/MMM/YYYY-MM-DD", "template": "Stencils/Day"}',
    ".obsidian/templates.json": '{"folder": "Stencils"}',
    ".obsidian/app.json": '{"userIgnoreFilters": ["/^old/"]}',
    ".trash/Gone.md": "A deleted router.\n",
}


def make(root, files):
    root.mkdir(exist_ok=True)
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def contents(root):
    found = {}
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name != ".git"]
        inside = Path(folder).relative_to(root)
        for name in names:
            if name != ".git" and (path := Path(folder, name)).is_file():
                found[(inside / name).as_posix()] = path.read_bytes().decode("utf-8", "surrogateescape")
    return found


def real_vault(name, folder):
    if not (SHARED / "vaults" / name).exists():
        pytest.skip("the public vaults are not beside this clone")
    copy_of(SHARED / "vaults" / name, folder / name)
    for path in (folder / name, *(folder / name).rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
    return folder / name


@contextmanager
def opened(root, files=None, *, auto_push=False):
    tools = VaultTools(make(root, files or {}), lambda: NOW, read_only=False, auto_push=auto_push)
    with connected(build_server(tools.all(), "")) as client:
        yield client
