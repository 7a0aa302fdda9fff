"""Every error that Comity raises on purpose. Each message names the cause and, where there is one, the fix.

ComityError
    InputError          a text, file or option that cannot be used
        TextTooLong
        NotFound        a stored thing that is not there
        Conflict        a change that someone else's has overtaken
    StoreError          a database that cannot be used
    ModelError          a model folder that cannot be loaded
"""


class ComityError(Exception):
    """The base of the family."""


class InputError(ComityError, ValueError):
    """A text, file or option that cannot be used."""


class TextTooLong(InputError):
    """A text over the size limit."""


class NotFound(InputError):
    """A stored thing that is not there."""


class Conflict(InputError):
    """A change that someone else's has overtaken."""


class StoreError(ComityError):
    """A database that cannot be used."""


class ModelError(ComityError):
    """A model folder that cannot be loaded."""
