"""Reads from an error's text how long to wait, or until when."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

_READ_CHARS = 4000
_LONGEST_S = 400 * 86400
# Times are printed without seconds, and clocks differ, so one that has just passed is not tomorrow's.
_JUST_PASSED = timedelta(minutes=10)
_SHORTLY = timedelta(minutes=1)
_UNIT_S = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_SPELLED = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "five": 5, "ten": 10, "thirty": 30}

_NUMBER = r"\d{1,9}(?:,\d{3}){0,2}(?:\.\d{1,12})?"
_UNIT = r"(?:ms|milli(?:second|sec)s?|seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d|weeks?)"
_PART = re.compile(rf"({_NUMBER}|\b(?:{'|'.join(_SPELLED)})(?= )) ?({_UNIT})(?![a-z])(?:\(s\))?")
_WAIT = re.compile(
    r"(?:(?:again|retry|retrying|resets?|refresh(?:es)?|renews?|available|back|resumes?|cool ?down)"
    r"(?: (?:the|your|this) request)? (?:in|after)|wait(?: for)?|retry[ _-]?(?:after|delay)|resetdelay)"
    r"""[\\"':= ]{1,6}(?:(?:about|around|approximately|roughly|at least|another|up to) |~ ?)?"""
    rf"(?P<parts>(?:{_PART.pattern}(?:,? and |,? )?){{1,5}})"
)
_CLOCK_WAIT = re.compile(r"(?:again|retry|resets?) in (\d{1,3}):(\d\d):(\d\d)")
_BARE_WAIT = re.compile(
    r"(?:retry[ _-]?(?:after|delay)|resets?(?:[_-](?:in|after)|(?=_sec)))(?:[ _-]?(ms|seconds|secs?|s))?"
    r"""[\\"':= ]{1,6}(?:\{ ?seconds: )?(\d{1,9}(?:\.\d{1,12})?)(?![\d:/-]|\.\d| ?[ap]m)"""
)
_RETRY_HEADER = re.compile(
    r"""retry[_-]after(?:-ms)?[\\"':= ]{1,6}(?:[a-z]{3,9}, [\w :-]{15,30}gmt|[\d.]{1,20})""", re.IGNORECASE
)

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?:{'|'.join(_MONTHS)})"
_UNIX_RESET = re.compile(
    r"""(?:resets?(?:[ _-]?(?:at|time))?[\\"':= ]{1,6}|limit reached\|)(\d{10})(?:\d{3})?\b""", re.IGNORECASE
)
_RESET_CUE = re.compile(r"reset|regain|again|retry|until|renew|refresh|available|resume", re.IGNORECASE)
_MOMENT = re.compile(
    r"\b(?:(?:(?P<iso>\d{4}-\d\d-\d\d)"
    rf"|(?P<date>{_MONTH}[a-z]{{0,6}}\.? \d\d?(?:st|nd|rd|th)?|\d\d? {_MONTH}[a-z]{{0,6}})"
    r"(?:,? (?P<year>\d{4}))?"
    r"|(?P<weekday>mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}|(?P<tomorrow>tomorrow))(?:t|,? (?:at )?))?"
    r"(?:(?P<hour>\d\d?)(?=:| ?[ap]m)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d{1,9})?)?)?|midnight)"
    r" ?(?P<half>[ap]m)? ?\(?(?:(?P<name>[a-z]{3,12}(?:/[\w+-]{1,30}){1,2})"
    r"|(?:utc|gmt)?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?|(?:utc|gmt|z)\b"
    # A host prints "5:12 PM" for the person, in their zone. A server's bare "17:12" could be in any.
    r"|(?P<local>(?<=[ap]m))(?! ?\(| (?-i:[A-Z]{2,5})\b))",
    re.IGNORECASE | re.ASCII,
)
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


def readable(message: str) -> str:
    """Both ends of the message, on one line: the cause opens it, or closes a long trace."""
    if len(message) > 2 * _READ_CHARS:
        message = f"{message[:_READ_CHARS]} {message[-_READ_CHARS:]}"
    return " ".join(message.replace("’", "'").split())


def retry_header(message: str) -> str:
    found = _RETRY_HEADER.search(readable(message))
    return found[0] if found else ""


def without_retry_header(message: str) -> str:
    return _RETRY_HEADER.sub("", message)


def stated_wait(message: str) -> float | None:
    """The seconds that the message says to wait, which may be zero."""
    text = readable(message).lower()
    if match := _WAIT.search(text):
        seconds = sum(_seconds(amount, unit) for amount, unit in _PART.findall(match["parts"]))
    elif match := _CLOCK_WAIT.search(text):
        seconds = int(match[1]) * 3600.0 + int(match[2]) * 60 + int(match[3])
    elif match := _BARE_WAIT.search(text):
        seconds = _seconds(match[2], match[1] or "s")
    else:
        return None
    return round(seconds, 9) if seconds <= _LONGEST_S else None


def _seconds(amount: str, unit: str) -> float:
    number = _SPELLED.get(amount) or float(amount.replace(",", ""))
    return number * float(_UNIT_S.get(unit[:3]) or _UNIT_S[unit[0]])


def reset_at(message: str, now: float, local: tzinfo | None = None) -> float | None:
    """The Unix time at which the message says a limit ends. None if it is past, or its zone is unknown."""
    text = readable(message)
    cue = _RESET_CUE.search(text)
    if match := _UNIX_RESET.search(text):
        moment = float(match[1])
    elif cue and (match := _MOMENT.search(text, cue.end(), cue.end() + 300)):
        try:
            zone = _zone(match) if match["local"] is None else local
            if zone is None:
                return None
            moment = _next_moment(match, datetime.fromtimestamp(now, zone)).timestamp()
        except (ValueError, KeyError, OSError, OverflowError):  # No such date, or no such zone.
            return None
    else:
        return None
    return moment if 0 < moment - now <= _LONGEST_S else None


def _zone(match: re.Match[str]) -> tzinfo:
    if match["name"]:
        return ZoneInfo(match["name"])
    if match["sign"]:
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        return timezone(-offset if match["sign"] == "-" else offset)
    return UTC


def _next_moment(match: re.Match[str], now: datetime) -> datetime:
    hour = int(match["hour"] or 0)
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].lower() == "pm")
    minute, second = int(match["minute"] or 0), int(match["second"] or 0)
    moment = now.replace(hour=hour, minute=minute, second=second, microsecond=0)
    if match["iso"]:
        return datetime.combine(datetime.fromisoformat(match["iso"]), moment.timetz())
    if match["date"]:
        date = match["date"].lower()
        month = next(number for number, name in enumerate(_MONTHS, 1) if name in date)
        day = int(re.sub(r"\D", "", date))
        year = int(match["year"] or now.year + (month < now.month - 1))
        return moment.replace(year=year, month=month, day=day)
    if match["weekday"]:
        moment += timedelta(days=(_WEEKDAYS.index(match["weekday"].lower()) - now.weekday()) % 7)
        return moment if moment > now else moment + timedelta(weeks=1)
    if not match["tomorrow"] and (now - moment) % timedelta(days=1) < _JUST_PASSED:
        return now + _SHORTLY
    return moment + timedelta(days=1) if match["tomorrow"] or moment <= now else moment
