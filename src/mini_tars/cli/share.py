"""The command `share`, which alone writes in a repository's team folder. It commits nothing."""

from argparse import Namespace
from pathlib import Path

from mini_tars import fields
from mini_tars.cli.context import opened_here, write_access
from mini_tars.cli.output import remark
from mini_tars.common import files, git
from mini_tars.common.text import escape, to_json
from mini_tars.config import Settings
from mini_tars.facts.sharing import Share, Sharing
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.models import TEAM_FOLDER
from mini_tars.tools.facts import fact_as_reply
from mini_tars.tools.tool import Reply
from mini_tars.transfer import team_files, team_writing

_COMMIT_TO_SHARE = Message("Nothing was committed. Your team has this once you commit and push it.")
_COMMIT_TO_END = Message(
    "Nothing was committed. Once it is, the fact ends in every checkout that has that commit, "
    "yours too; `mini-tars revive ID` then keeps it for you."
)
_IGNORED = Message(
    "git ignores {folder}, so a commit would leave it out. Take it out of .gitignore."
)


def share(arguments: Namespace, settings: Settings) -> None:
    """Write or delete the facts' files. Every fact is checked before any file is touched."""
    ids = fields.fact_ids(arguments.id)
    with (
        opened_here(settings, write_access(arguments)) as service,
        service.writes.sharing() as sharing,
    ):
        root = sharing.root
        _refuse_a_link(root)
        if arguments.remove:
            shares = [sharing.to_remove(fact_id) for fact_id in ids]
            contents = {}
        else:
            shares = [sharing.to_write(fact_id) for fact_id in ids]
            contents = {share.name: _recorded(share, sharing, settings) for share in shares}
        if not arguments.dry_run:
            _carry_out(root, shares, contents)

    if arguments.json:
        print(to_json(_as_reply(shares, arguments)))
    elif arguments.remove:
        _print_removed(shares, dry_run=arguments.dry_run)
    else:
        _print_written(root, shares, contents, dry_run=arguments.dry_run)


def _refuse_a_link(root: Path) -> None:
    folder = root / TEAM_FOLDER
    is_there = folder.is_symlink() or folder.exists()
    if is_there and not team_files.is_a_real_folder(root):
        raise refused(
            "invalid_path",
            "Nothing was written in {path}. {cause}",
            path=folder,
            cause=phrases.TEAM_FILE_NOT_REGULAR().message,
        )


def _recorded(share: Share, sharing: Sharing, settings: Settings) -> bytes:
    """Return a file's content, and record it as this fact's, as a teammate would read it."""
    content = team_writing.dump(share.fact, share.revision)
    read_back = team_files.parse(content, share.name, sharing.project, settings.zone)
    sharing.note_written(share, read_back)
    return content


def _carry_out(root: Path, shares: list[Share], contents: dict[str, bytes]) -> None:
    """Write each file that has a content, and delete the others and every twin."""
    try:
        for share in shares:
            if share.name in contents:
                (root / TEAM_FOLDER).mkdir(exist_ok=True)
                files.write_private(root / share.name, contents[share.name])
            else:
                (root / share.name).unlink(missing_ok=True)
            for twin in share.twins:
                (root / twin).unlink(missing_ok=True)
    except OSError as error:
        raise phrases.STORAGE_SYSTEM(path=root / TEAM_FOLDER, reason=error.strerror) from error


def _as_reply(shares: list[Share], arguments: Namespace) -> Reply:
    items = [{"fact": fact_as_reply(share.fact), "data": {"file": share.name}} for share in shares]
    outcome = "removed" if arguments.remove else "shared"
    return {outcome: items, "dry_run": arguments.dry_run, "notice": phrases.NOTICE()}


def _print_written(
    root: Path, shares: list[Share], contents: dict[str, bytes], *, dry_run: bool
) -> None:
    for share in shares:
        if dry_run:
            print(say("Would write {file}:", file=share.name))
        else:
            print(say("Wrote {file}:", file=share.name))
        for line in contents[share.name].decode().splitlines():
            print(f"    {escape(line)}")
        _print_twins(share, dry_run=dry_run)
    if not dry_run:
        remark(_COMMIT_TO_SHARE())
    is_ignored = git.run(root, "check-ignore", "--quiet", "--", shares[0].name).status == 0
    if is_ignored:
        remark(_IGNORED(folder=TEAM_FOLDER))


def _print_removed(shares: list[Share], *, dry_run: bool) -> None:
    for share in shares:
        _print_deleted(share.name, escape(share.fact.text), dry_run=dry_run)
        _print_twins(share, dry_run=dry_run)
    if not dry_run:
        remark(_COMMIT_TO_END())


def _print_twins(share: Share, *, dry_run: bool) -> None:
    for twin in share.twins:
        _print_deleted(twin, say("(it said the same)"), dry_run=dry_run)


def _print_deleted(file: str, what_it_said: str, *, dry_run: bool) -> None:
    if dry_run:
        print(say("Would delete {file}:", file=file), what_it_said)
    else:
        print(say("Deleted {file}:", file=file), what_it_said)
