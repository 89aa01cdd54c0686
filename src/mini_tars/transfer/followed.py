"""Reading the files that are followed: a team's, and imported ones."""

from datetime import tzinfo
from pathlib import Path

from mini_tars.facts.imported_files import ImportedFile, TeamFolder
from mini_tars.models import ImportRecord
from mini_tars.transfer import team_files
from mini_tars.transfer.collector import Collector


class Reader:
    """Reads followed files with a user's settings."""

    def __init__(self, zone: tzinfo, folders: team_files.Folders, *, allow_secrets: bool) -> None:
        self._zone = zone
        self._folders = folders
        self._allow_secrets = allow_secrets

    def team_folder(self, root: Path) -> TeamFolder:
        return self._folders.at(root)

    def team_file(self, root: Path, name: str, project: str) -> ImportedFile:
        return team_files.read(root, name, project, self._zone)

    def imported(self, record: ImportRecord, file: Path) -> ImportedFile | None:
        """Read an imported file that has changed, as `documents.read_again` does."""
        from mini_tars.transfer import documents  # here, since it loads YAML and is seldom needed

        collector = Collector(self._zone, None, self._allow_secrets)
        return documents.read_again(record, file, collector)
