"""Bad input."""

import json
from typing import Any


class InputError(ValueError):
    """Something is wrong with a mission, a file or an argument. The text is that of the command."""

    def __init__(self, message: str, errors: str | None = None) -> None:
        super().__init__(message)
        #: Each error with its `message` and `help`, and with its `file` and `line` if it has them.
        self.errors: list[dict[str, Any]] = (
            json.loads(errors) if errors else [{"message": message, "help": None}]
        )
