"""The errors that the harness reports without a traceback."""


class HarnessError(Exception):
    """The request or an input file is bad, so nothing can be run."""


class RunError(Exception):
    """One program failed to build or run, or gave a wrong result."""
