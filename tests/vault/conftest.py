"""A client for the vault at `root`. A test file may have a `root` of its own."""

import pytest
from vaults import contents, make, opened


@pytest.fixture
def root(tmp_path):
    return make(tmp_path / "vault", {"other.md": ""})


@pytest.fixture
def client(root):
    with opened(root) as session:
        yield session


@pytest.fixture
def edited(root, client):
    def edit(text, **arguments):
        make(root, {"a.md": text})
        client.call("vault_edit_note", path="a.md", **arguments)
        return contents(root)["a.md"]

    return edit
