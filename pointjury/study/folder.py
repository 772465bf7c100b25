"""Where the parts of a study lie in its folder."""

from os import PathLike
from pathlib import Path

from pointjury.errors import PointjuryError
from pointjury.files import safe_name


class StudyFolder:
    def __init__(self, root: str | PathLike[str]) -> None:
        self.root = Path(root).expanduser().resolve()
        self.config = self.root / "study.toml"
        self.stimuli = self.root / "stimuli.csv"
        self.answers = self.root / "answers.db"
        self.report = self.root / "report"
        self.build = self.root / "build"
        self.manifest = self.build / "manifest.json"
        self.metrics = self.build / "metrics.csv"
        self.archived_metrics = self.build / "extra-metrics"  # Only in an archive.
        self.media = self.build / "media"  # The only public files, under opaque names.
        self.pictures = self.build / "pictures"  # GIFs and views under their real names, for the researcher.
        self.serve_lock = self.root / ".serve.lock"

    def pictures_of(self, source: str, condition: str) -> Path:
        return self.pictures / safe_name(source) / safe_name(condition)

    def extra_metrics(self, typed: str) -> Path:
        """The user's own metrics. An archive reads the copy that was set aside with its answers."""
        path = self.root / Path(typed.replace("\\", "/")).expanduser()
        return copy if (copy := self.archived_metrics / path.name).is_file() else path

    def __fspath__(self) -> str:
        return str(self.root)


def find_study(root: str | PathLike[str]) -> StudyFolder:
    folder = StudyFolder(root)
    if not folder.config.is_file():
        raise PointjuryError(
            f"{folder.root} has no study.toml. Start a study with: pointjury init DIR --from FOLDER"
        )
    return folder
