"""Chat logs, read as messages and removals: `with open_log(path) as log`."""

from comity.readers.logs.formats import is_log, open_log
from comity.readers.logs.log import Log

__all__ = ["Log", "is_log", "open_log"]
