import os
import shutil

import pytest
from hypothesis import HealthCheck, settings
from support import FIXTURES, in_process

from mini_tars.messages import use_language
from mini_tars.service import Service
from mini_tars.store import Store

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of a thousand processes compiles the package again

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_environment(tmp_path, monkeypatch):
    """No test, and no process that it starts, can see the real user's settings or memory."""
    for name in list(os.environ):
        if name.startswith(
            (
                "MINI_TARS_",
                "VAULT_",
                "CLAUDE_",
                "XDG_",
                "GIT_",
                "CODEX_",
                "GEMINI_",
                "COPILOT_",
                "APPDATA",
                "LOCALAPPDATA",
            )
        ):
            monkeypatch.delenv(name)
    # `setup` runs the `claude` that it finds.
    monkeypatch.setenv(
        "PATH", os.pathsep.join(each for each in os.get_exec_path() if not shutil.which("claude", path=each))
    )
    (tmp_path / "home").mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path / "home" / "AppData" / "Local"))
    monkeypatch.chdir(tmp_path / "home")  # which is no project's folder
    monkeypatch.setenv("TZ", "UTC")
    use_language(None)
    monkeypatch.setenv("MINI_TARS_LANG", "en")
    monkeypatch.setenv("MINI_TARS_DB", str(tmp_path / "data" / "memory.db"))


@pytest.fixture
def db(tmp_path):
    """The path that MINI_TARS_DB names. Nothing is there yet."""
    (tmp_path / "data").mkdir()
    return tmp_path / "data" / "memory.db"


@pytest.fixture
def old_db(db):
    shutil.copyfile(FIXTURES / "database-v1.db", db)
    return db


@pytest.fixture
def service(db):
    with Store(db) as store:
        yield Service(store)


@pytest.fixture
def client(service):
    with in_process(service) as session:
        yield session
