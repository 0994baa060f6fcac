"""Parsing of dates, times of day and durations in common regional formats."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, partial

import pandas as pd

from ..utils.messages import Message, Parameter, warn

MONTH_ABBREVIATIONS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
MONTH_NUMBERS = {name: number for number, name in enumerate(MONTH_ABBREVIATIONS, start=1)}
MIN_TWO_DIGIT_YEAR = 1930  # as in Excel: 30 is 1930, and 29 is 2029
FOUR_DIGIT_YEARS = {  # by their last two digits
    f"{year % 100:02}": year for year in range(MIN_TWO_DIGIT_YEAR, MIN_TWO_DIGIT_YEAR + 100)
}

MONTH_NAME = rf"(?:{'|'.join(MONTH_NUMBERS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
YEAR_FIRST_DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d{4}年\d\d?月\d\d?日"
YEAR_LAST_DATE = r"\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d"
MONTH_NAME_DATE = rf"\d\d?[- ]{MONTH_NAME}[- ]\d\d(?:\d\d)?|{MONTH_NAME} \d\d?, \d{{4}}"
TIME_OF_DAY = r"(?:[01]?\d|2[0-4]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?: ?[AP]M)?"
TIME_ZONE = r"(?-i:Z|UTC)|[-+]\d\d(?::?\d\d)?"
ELAPSED_TIME = r"\d{2,5}:[0-5]\d:[0-5]\d"  # Excel's [h]:mm:ss, whose hours may exceed 24
NUMBER_OVER_12 = r"(?:1[3-9]|[2-9]\d)"

DATETIME = re.compile(  # groups: date, time of day, time zone
    rf"(?ai)({YEAR_FIRST_DATE}|{YEAR_LAST_DATE}|{MONTH_NAME_DATE})"
    rf"(?:[ T]({TIME_OF_DAY})(?: ?({TIME_ZONE}))?)?"
)
DURATION = re.compile(  # groups: day count, time
    rf"(?ai)(?:(-?\d+) days?(?:,? \+?|$))?({TIME_OF_DAY}|{ELAPSED_TIME})?"
)
NUMERIC_DAY_AND_MONTH = re.compile(r"\d\d?[-/.]\d\d?[-/.]")  # in either order
UNAMBIGUOUS_DAY_AND_MONTH = re.compile(
    rf"(?P<leading_day>{NUMBER_OVER_12})[-/.]\d\d?[-/.]|\d\d?[-/.]{NUMBER_OVER_12}[-/.]"
)
TWO_DIGIT_YEAR_DATE = re.compile(r"\d\d?\W\w+\W\d\d\b")
TIME_WITHOUT_AM_PM = re.compile(r"\d+(?::[\d.]+)+")  # its first field may be hours or minutes
PANDAS_PERIOD = re.compile(r"[12]\d{3}(?:Q[1-4]|-0[1-9]|-1[0-2]|-\d\d-\d\d/\d{4}-\d\d-\d\d)?")


def is_temporal(text: str) -> bool:
    """Return whether ``text`` is a date, a time of day or a duration."""
    return bool(DATETIME.fullmatch(text) or DURATION.fullmatch(text))


def infer_day_first(texts: Iterable[str]) -> bool | None:
    """Return whether the day precedes the month in the first date with a day over 12, or None.

    >>> infer_day_first(["03/04/2026"]), infer_day_first(["03/04/2026", "13/04/2026"])
    (None, True)
    """
    match = next(filter(None, map(UNAMBIGUOUS_DAY_AND_MONTH.match, texts)), None)
    return bool(match["leading_day"]) if match else None


def to_iso_date(text: str, day_first: bool | None, column_name: str) -> str:
    """Convert a date to YYYY-MM-DD. Raise ValueError if it is ambiguous and ``day_first`` is None.

    >>> to_iso_date("18-Mar-26", None, "due"), to_iso_date("3/4/2026", True, "due")
    ('2026-03-18', '2026-04-03')
    """
    first, second, third = re.findall(r"\d+|[a-z]+", text.lower())
    if re.match(YEAR_FIRST_DATE, text):
        return f"{first}-{second:0>2}-{third:0>2}"
    if not NUMERIC_DAY_AND_MONTH.match(text):
        day_first = second.isalpha()
    elif day_first is None and first != second:
        raise ValueError(
            Message(
                f"{text!r} in column {column_name!r} is ambiguous (day or month first); pass ",
                Parameter("day_first", True),
                " or ",
                Parameter("day_first", False),
            )
        )
    day, month_text = (first, second) if day_first else (second, first)
    month = MONTH_NUMBERS.get(month_text[:3], month_text)
    year = FOUR_DIGIT_YEARS.get(third, third)
    return f"{year}-{month:0>2}-{day:0>2}"


def to_iso_time(text: str) -> str:
    """Convert a time to 24-hour HH:MM:SS. An empty string is midnight.

    >>> to_iso_time("1:05 PM"), to_iso_time("12:30:15 am"), to_iso_time("")
    ('13:05:00', '00:30:15', '00:00:00')
    """
    text = (text or "0:00").upper()
    fields = text.rstrip(" APM").split(":")
    hour = int(fields[0])
    minutes = fields[1]
    seconds = fields[2] if len(fields) > 2 else "00"
    if text.endswith("M") and hour <= 12:  # a later hour is already on the 24-hour clock
        hour = hour % 12 + (12 if text.endswith("PM") else 0)
    return f"{hour:02}:{minutes}:{seconds}"


def to_period_start(text: str) -> str:
    """Convert a pandas year, quarter, month or week to its first day. Leave other text unchanged.

    >>> [to_period_start(text) for text in ("2026Q2", "2026-02", "18/03/2026")]
    ['2026-04-01', '2026-02-01', '18/03/2026']
    """
    return str(pd.Period(text).start_time.date()) if PANDAS_PERIOD.fullmatch(text) else text


def extract_groups(
    column_name: str, texts: Sequence[str], pattern: re.Pattern[str], type_name: str
) -> list[tuple[str, ...]]:
    """Return the groups of ``pattern`` in each text. Raise ValueError if a text does not match."""
    groups = [match.groups("") for match in map(pattern.fullmatch, texts) if match]
    if len(groups) < len(texts):
        invalid_text = next(text for text in texts if not pattern.fullmatch(text))
        raise ValueError(f"expected {type_name} in column {column_name!r}, got {invalid_text!r}")
    return groups


def parse_dates(column_name: str, texts: Sequence[str], day_first: bool | None) -> pd.DatetimeIndex:
    """Parse ``texts`` as dates. ``day_first`` applies only if they do not determine the order."""
    inferred_day_first = infer_day_first(texts)
    if inferred_day_first is not None:
        day_first = inferred_day_first
    groups = extract_groups(column_name, texts, DATETIME, "dates")
    iso_zones = {zone: zone.replace("UTC", "Z") for _, _, zone in groups}
    has_mixed_zones = len(iso_zones) > 1
    if has_mixed_zones and "" in iso_zones:
        raise ValueError(f"column {column_name!r} mixes times with and without a time zone")

    convert_date = cache(partial(to_iso_date, day_first=day_first, column_name=column_name))
    convert_time = cache(to_iso_time)
    iso_texts = [
        f"{convert_date(date)}T{convert_time(time)}{iso_zones[zone]}" for date, time, zone in groups
    ]
    dates = pd.to_datetime(iso_texts, format="ISO8601", errors="coerce", utc=has_mixed_zones)
    if dates.hasnans:
        invalid_index = int(dates.isna().argmax())
        raise ValueError(
            f"{texts[invalid_index]!r} in column {column_name!r} is not a valid date "
            f"(parsed as {iso_texts[invalid_index]})"
        )
    if match := next(filter(None, map(TWO_DIGIT_YEAR_DATE.match, texts)), None):
        warn(
            f"read {match[0]!r} in column {column_name!r} as {convert_date(match[0])}; "
            "use four-digit years"
        )
    return dates


def find_ambiguous_times(texts: Iterable[str]) -> tuple[str, str] | None:
    """Return a time with two fields and one with three, if ``texts`` has both.

    >>> find_ambiguous_times(["1:03:20", "48:10"])
    ('48:10', '1:03:20')
    """
    times = filter(TIME_WITHOUT_AM_PM.fullmatch, texts)
    time_by_colon_count = {time.count(":"): time for time in times}
    if 1 in time_by_colon_count and 2 in time_by_colon_count:
        return time_by_colon_count[1], time_by_colon_count[2]
    return None


def parse_durations(column_name: str, texts: Sequence[str]) -> pd.TimedeltaIndex:
    """Parse ``texts`` as durations. A time of day becomes the time since midnight.

    >>> parse_durations("wait", ["8:10 PM", "2 days", "145:10:00"]).astype(str).tolist()
    ['0 days 20:10:00', '2 days 00:00:00', '6 days 01:10:00']
    """
    if ambiguous_times := find_ambiguous_times(texts):
        short_time, long_time = ambiguous_times
        raise ValueError(
            f"{short_time!r} in column {column_name!r} is ambiguous (hours or minutes first), as "
            f"the column also contains {long_time!r}; write each time as hours:minutes:seconds"
        )
    groups = extract_groups(column_name, texts, DURATION, "times or durations")
    days = pd.to_timedelta([int(day_count or 0) for day_count, _ in groups], unit="D")
    return days + pd.to_timedelta([to_iso_time(time) for _, time in groups])
