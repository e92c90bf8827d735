"""okl keeps time as seconds since the epoch, and shows it in UTC."""

from datetime import UTC, datetime

MINUTE, HOUR, DAY = 60, 3600, 86_400


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(round(seconds), UTC)


def seconds(when: datetime | None) -> float:
    return when.replace(tzinfo=when.tzinfo or UTC).timestamp() if when else 0
