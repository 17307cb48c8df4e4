"""What can go wrong between the caller and the daemon."""

from typing import Any


class SearchlightError(Exception):
    """The base of this package's errors."""


class Unreachable(SearchlightError):
    """No whole reply came from the daemon."""


class Problem(SearchlightError):
    """The daemon refused a request, or one of its items. `request_id` finds the line in its log."""

    def __init__(self, status: int, detail: str, request_id: str | None = None) -> None:
        super().__init__(status, detail, request_id)
        self.status, self.detail, self.request_id = status, detail, request_id

    def __str__(self) -> str:
        return f"{self.detail} (status {self.status})"


def read_problem(body: dict[str, Any], request_id: str | None = None) -> Problem:
    return Problem(body["status"], body["detail"], request_id)
