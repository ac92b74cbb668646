"""The report of a run."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any


class Report(dict[str, Any]):
    """The content of `report.json`. `print(report)` shows it as the command does."""

    #: The folder of the run, if it has one.
    folder: Path | None

    def __init__(self, document: str, text: str, folder: Path | None) -> None:
        super().__init__(json.loads(document))
        self._text, self.folder = text, folder

    def __str__(self) -> str:
        return self._text

    def metric(self, name: str, vehicle: str | None = None) -> Any:
        """The value of a metric, or of a named criterion. It is `None` if it was not measured."""
        found = [it for it in self["metrics"] if vehicle in (None, it["vehicle"])]
        named = [it for it in found if it.get("criterion") == name] or [
            it for it in found if it["name"] == name
        ]
        if not named:
            raise KeyError(
                f"there is no metric {name}; choose from {', '.join(sorted({it['name'] for it in found}))}"
            )
        if len({it["vehicle"] for it in named}) > 1 or len({it["value"] for it in named}) > 1:
            raise KeyError(f"there are several values of {name}; give a vehicle, or the name of a criterion")
        return named[0]["value"]


def without_folder(save: Callable[..., Report]) -> Report:
    with tempfile.TemporaryDirectory() as folder:
        report = save(folder, html=False)
    report.folder = None
    return report
