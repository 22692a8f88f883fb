"""What can go wrong. An exception of a model's own function is raised as it is."""

from typing import Any


class Error(Exception):
    """Plyground could not do what it was asked."""


class BadInput(Error, ValueError):
    """Something that was given must be changed. The message says what."""


class Unfinished(Error):
    """A run is paused, as by an outage. `plyground.resume(error.run)` goes on with it."""

    def __init__(self, message: str, json: dict[str, Any]) -> None:
        super().__init__(message, json)
        self.json = json
        """The results so far, as the command prints them."""
        self.run = int(json["run"])

    def __str__(self) -> str:
        return str(self.args[0])
