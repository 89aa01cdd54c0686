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
from mini_tars.messages import cli as say
from mini_tars.messages import storage as say_storage
from mini_tars.messages import tools as say_tools
from mini_tars.messages import transfer as say_transfer
from mini_tars.models import TEAM_FOLDER
from mini_tars.tools.facts import on_wire
from mini_tars.transfer import team_files, team_writing


def share(arguments: Namespace, settings: Settings) -> None:
    """Write or delete the facts' files. Every fact is checked before any file is touched."""
    ids = fields.fact_ids(arguments.id)
    with opened_here(settings, "copy" if arguments.dry_run else "write") as service, service.sharing() as sharing:
        root = sharing.root
        _refuse_a_link(root)
        shares = list(map(sharing.to_remove if arguments.remove else sharing.to_write, ids))
        contents = {} if arguments.remove else {each.name: _recorded(each, sharing, settings) for each in shares}
        if not arguments.dry_run:
            _carry_out(root, shares, contents)
    if arguments.json:
        listed = [{"fact": on_wire(each.fact), "data": {"file": each.name}} for each in shares]
        outcome = "removed" if arguments.remove else "shared"
        print(to_json({outcome: listed, "dry_run": arguments.dry_run, "notice": say_tools.NOTICE()}))
    else:
        _print(root, shares, contents, is_a_rehearsal=arguments.dry_run)


def _refuse_a_link(root: Path) -> None:
    folder = root / TEAM_FOLDER
    if (folder.is_symlink() or folder.exists()) and not team_files.is_a_real_folder(root):
        raise say.SHARE_FOLDER(path=folder, cause=say_transfer.TEAM_FILE_NOT_REGULAR().message)


def _recorded(share: Share, sharing: Sharing, settings: Settings) -> bytes:
    """Return a file's content, having read it back as a teammate would, and recorded it as this fact's."""
    content = team_writing.dump(share.fact, share.revision)
    sharing.note_written(share, team_files.parse(content, share.name, sharing.project, settings.zone))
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
        raise say_storage.STORAGE_SYSTEM(path=root / TEAM_FOLDER, reason=error.strerror) from error


def _print(root: Path, shares: list[Share], contents: dict[str, bytes], *, is_a_rehearsal: bool) -> None:
    for each in shares:
        if contents:
            print((say.WOULD_SHARE if is_a_rehearsal else say.SHARED)(file=each.name))
            print(*(f"    {escape(line)}" for line in contents[each.name].decode().splitlines()), sep="\n")
        else:
            print((say.WOULD_UNSHARE if is_a_rehearsal else say.UNSHARED)(file=each.name), escape(each.fact.text))
        for twin in each.twins:
            print((say.WOULD_UNSHARE if is_a_rehearsal else say.UNSHARED)(file=twin), say.SAID_THE_SAME())
    if not is_a_rehearsal:
        remark(say.SHARE_COMMIT() if contents else say.UNSHARE_COMMIT())
    if contents and git.run(root, "check-ignore", "--quiet", "--", shares[0].name).status == 0:
        remark(say.SHARE_IGNORED(folder=TEAM_FOLDER))
