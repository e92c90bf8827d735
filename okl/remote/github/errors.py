"""How GitHub says no. A 404 or 410 is the usual `NotFound`, and a 5xx or a dead connection `Unavailable`."""

from collections.abc import Mapping

import msgspec

from okl.base.errors import Forbidden, NotFound, OklError, Unavailable
from okl.base.times import MINUTE, moment
from okl.platform.jobs.registry import Later

# GitHub asks for at least a minute's pause after a secondary limit that names no time.
SECONDARY_LIMIT_PAUSE = MINUTE
# Where our clock is ahead of GitHub's, the reset seems to have passed already.
_SHORTEST_PAUSE = 5
# Ends every refusal of the credentials, and so tells a stored one from an outage.
CONNECT_AGAIN = "Connect again with `okl github connect`."


class RateLimited(Unavailable, Later):
    """A job that lets this through is run again once the limit is lifted."""

    def __str__(self) -> str:
        return f"GitHub's rate limit is used up until {moment(self.at):%H:%M:%S} UTC."


class CredentialsRefused(Unavailable):
    """The token or the App's key was revoked, or has expired."""


class TimedOut(Unavailable):
    """GitHub gave up on working out its answer."""


class Rejected(OklError):
    """GitHub understood the request, and will never accept it as it is."""

    status = 422


class _Complaint(msgspec.Struct):
    message: str = ""


def error_for(request: str, status: int, headers: Mapping[str, str], body: str, now: float) -> OklError:
    try:
        message = msgspec.json.decode(body, type=_Complaint).message
    except msgspec.DecodeError:
        message = ""
    if status in (403, 422) and "submitted too quickly" in body:
        return RateLimited(now + SECONDARY_LIMIT_PAUSE)
    if status == 422 and "one pending review" in body:
        return Unavailable(f"GitHub refuses {request} until the token's owner submits their pending review.")
    if status in (403, 429) and (at := _resume_time(status, headers, message, now)):
        return RateLimited(at)
    text = f"GitHub answered {status} to {request}" + (f": {message}" if message else "")
    if status == 401:
        return CredentialsRefused(f"{text}. {CONNECT_AGAIN}")
    if status in (404, 410):
        return NotFound(text)
    if status in (403, 451):
        return Forbidden(text)
    if status in (502, 504):
        return TimedOut(text)
    return Rejected(text) if 400 <= status < 500 else Unavailable(text)


def _resume_time(status: int, headers: Mapping[str, str], message: str, now: float) -> float | None:
    if headers.get("retry-after", "").isdecimal():
        return now + int(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and "x-ratelimit-reset" in headers:
        return max(float(headers["x-ratelimit-reset"]), now + _SHORTEST_PAUSE)
    if status == 429 or "rate limit" in message.lower():
        return now + SECONDARY_LIMIT_PAUSE
    return None
