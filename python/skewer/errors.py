"""The package's exceptions."""


class Error(Exception):
    """The base of all that Skewer raises."""


class CompileError(Error):
    """The source or an option is wrong, or a saved module, a library or a plugin could not be loaded."""


class ArgumentError(Error, TypeError, ValueError):
    """The arguments do not fit the function, which was not called."""


class Trap(Error):
    """The compiled code trapped. The module is still usable."""

    code: str
    """`assertion`, `division_by_zero`, `overflow`, `out_of_bounds` or `out_of_memory`."""
    function: str
    place: tuple[str, int, int] | None
    """The file, the line and the column."""

    def __init__(self, message: str, code: str, function: str, place: tuple[str, int, int] | None) -> None:
        super().__init__(message, code, function, place)
        self.code, self.function, self.place = code, function, place

    def __str__(self) -> str:
        return str(self.args[0])
