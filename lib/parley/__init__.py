"""What Parley's scripts share."""

from __future__ import annotations

import errno

__version__ = "0.1.0"


class Refusal(Exception):
    """An expected failure. It prints as one line, `path:line: problem; remedy`, without the parts that it lacks."""

    def __init__(self, problem: str, remedy: str = "", *, path: object = "", line: int = 0) -> None:
        self.problem = problem
        self.remedy = remedy
        self.path = str(path)
        self.line = line
        place = f"{path}:{line}" if line else self.path
        super().__init__(f"{place}: {self.message}" if self.path else self.message)

    @staticmethod
    def of(error: OSError, path: object = "") -> Refusal:
        """What the system said about a file, with the remedy that fits."""
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = "make room and try again" if is_full else "check the path and its permissions"
        path = path or error.filename or ""
        return Refusal(error.strerror or str(error), remedy, path=path) if path else Refusal(str(error))

    @property
    def message(self) -> str:
        """The problem and its remedy, for a caller that names the place itself."""
        return f"{self.problem}; {self.remedy}" if self.remedy else self.problem
