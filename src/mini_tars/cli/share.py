"""The command `share`, which alone writes in a repository's team folder. It commits nothing."""

from argparse import Namespace
from pathlib import Path

from mini_tars import fields
from mini_tars.cli.context import opened_here
from mini_tars.cli.output import remark
from mini_tars.common import files, git
from mini_tars.common.text import escape, to_json
from mini_tars.config import Settings
from mini_tars.facts.sharing import Share, Sharing
from mini_tars.messages import Message, phrases, refused, say
from mini_tars.models import TEAM_FOLDER
from mini_tars.tools.facts import on_wire
from mini_tars.transfer import team_files, team_writing

_WOULD_UNSHARE = Message("Would delete {file}:")
_UNSHARED = Message("Deleted {file}:")


def share(arguments: Namespace, settings: Settings) -> None:
    """Write or delete the facts' files. Every fact is checked before any file is touched."""
    ids = fields.fact_ids(arguments.id)
    with (
        opened_here(settings, "copy" if arguments.dry_run else "write") as service,
        service.writes.sharing() as sharing,
    ):
        root = sharing.root
        _refuse_a_link(root)
        shares = list(map(sharing.to_remove if arguments.remove else sharing.to_write, ids))
        contents = (
            {}
            if arguments.remove
            else {each.name: _recorded(each, sharing, settings) for each in shares}
        )
        if not arguments.dry_run:
            _carry_out(root, shares, contents)
    if arguments.json:
        listed = [{"fact": on_wire(each.fact), "data": {"file": each.name}} for each in shares]
        outcome = "removed" if arguments.remove else "shared"
        print(to_json({outcome: listed, "dry_run": arguments.dry_run, "notice": phrases.NOTICE()}))
    else:
        _print(root, shares, contents, is_a_rehearsal=arguments.dry_run)


def _refuse_a_link(root: Path) -> None:
    folder = root / TEAM_FOLDER
    if (folder.is_symlink() or folder.exists()) and not team_files.is_a_real_folder(root):
        raise refused(
            "invalid_path",
            "Nothing was written in {path}. {cause}",
            path=folder,
            cause=phrases.TEAM_FILE_NOT_REGULAR().message,
        )


def _recorded(share: Share, sharing: Sharing, settings: Settings) -> bytes:
    """Return a file's content, having read it back as a teammate would, and recorded it as this
    fact's.
    """
    content = team_writing.dump(share.fact, share.revision)
    sharing.note_written(
        share, team_files.parse(content, share.name, sharing.project, settings.zone)
    )
    return content


def _carry_out(root: Path, shares: list[Share], contents: dict[str, bytes]) -> None:
    try:
        for each in shares:
            if each.name in contents:
                (root / TEAM_FOLDER).mkdir(exist_ok=True)
                files.write_private(root / each.name, contents[each.name])
            else:
                (root / each.name).unlink(missing_ok=True)
            for twin in each.twins:
                (root / twin).unlink(missing_ok=True)
    except OSError as error:
        raise phrases.STORAGE_SYSTEM(path=root / TEAM_FOLDER, reason=error.strerror) from error


def _print(
    root: Path, shares: list[Share], contents: dict[str, bytes], *, is_a_rehearsal: bool
) -> None:
    for each in shares:
        if contents:
            print(
                (Message("Would write {file}:") if is_a_rehearsal else Message("Wrote {file}:"))(
                    file=each.name
                )
            )
            print(
                *(f"    {escape(line)}" for line in contents[each.name].decode().splitlines()),
                sep="\n",
            )
        else:
            print(
                (_WOULD_UNSHARE if is_a_rehearsal else _UNSHARED)(file=each.name),
                escape(each.fact.text),
            )
        for twin in each.twins:
            print(
                (_WOULD_UNSHARE if is_a_rehearsal else _UNSHARED)(file=twin),
                say("(it said the same)"),
            )
    if not is_a_rehearsal:
        remark(
            say("Nothing was committed. Your team has this once you commit and push it.")
            if contents
            else say(
                "Nothing was committed. Once it is, the fact ends in every checkout that has that "
                "commit, yours too; `mini-tars revive ID` then keeps it for you."
            )
        )
    if contents and git.run(root, "check-ignore", "--quiet", "--", shares[0].name).status == 0:
        remark(
            say(
                "git ignores {folder}, so a commit would leave it out. Take it out of .gitignore.",
                folder=TEAM_FOLDER,
            )
        )
