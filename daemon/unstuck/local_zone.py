"""This machine's time zone. The core reads none, so its drivers hand it this one."""

from datetime import UTC, datetime, timedelta, tzinfo


class _LocalZone(tzinfo):
    """Unlike a fixed offset, it follows a change of the clocks during a long night."""

    def utcoffset(self, moment: datetime | None) -> timedelta | None:
        return moment.replace(tzinfo=None).astimezone().utcoffset() if moment else None

    def fromutc(self, moment: datetime) -> datetime:
        return moment.replace(tzinfo=UTC).astimezone().replace(tzinfo=self)

    def dst(self, moment: datetime | None) -> None:
        return None

    def tzname(self, moment: datetime | None) -> None:
        return None


LOCAL_ZONE: tzinfo = _LocalZone()
