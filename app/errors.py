"""Mistakes that a person can put right, as opposed to faults in the program."""


class UserError(Exception):
    """Its message is shown as it is, on a page or in the terminal, with no traceback."""


class NotFound(UserError):
    """The campaign, task or link asked for does not exist."""
