"""What Parley's scripts share."""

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

    @property
    def message(self) -> str:
        """The problem and its remedy, for a caller that names the place itself."""
        return f"{self.problem}; {self.remedy}" if self.remedy else self.problem
