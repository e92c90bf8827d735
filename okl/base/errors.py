"""Expected failures. Each message names the cause; the API and the CLI show it as it is."""


class OklError(Exception):
    status = 400


class Invalid(OklError):
    status = 400


class Unauthenticated(OklError):
    status = 401


class Forbidden(OklError):
    status = 403


class NotFound(OklError):
    status = 404


class Conflict(OklError):
    status = 409


class TooLarge(OklError):
    status = 413


class Unavailable(OklError):
    """The server, or something that it needs, could not be reached."""

    status = 503
