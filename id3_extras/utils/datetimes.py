"""Comparison of values with thresholds, which may be numbers, dates or durations.

A threshold split compares floats: a duration becomes microseconds, and a date microseconds since
1970. Two dates are compared in UTC if both are time-zone aware, and otherwise by wall-clock time.
A tree stores such a threshold as text: "2026-03-18", "2026-07-01T10:30:00+02:00" or "6 days".
"""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from datetime import time as time_of_day
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from .type_aliases import FloatArray, Scalar, Threshold

Time: TypeAlias = datetime | timedelta
EPOCH = datetime(1970, 1, 1)
UTC_EPOCH = EPOCH.replace(tzinfo=timezone.utc)
MICROSECOND = timedelta(microseconds=1)
SECOND = 1_000_000  # microseconds
MINUTE = 60 * SECOND
DAY = 86_400 * SECOND
DURATION_SEPARATOR = " days"  # occurs in str() of every pandas Timedelta
TIME_OF_DAY = re.compile(r"([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?")
ISO_DATE = re.compile(r"\d{4}(-\d\d-\d\d|/\d\d?/\d\d?)([T ]\d\d?:\d\d.*)?")


class NumericColumn(NamedTuple):
    """A column as floats that can be compared with thresholds."""

    values: FloatArray  # (row_count,) NaN for a missing value
    is_utc: bool  # the values are dates in UTC, not wall-clock times


def to_time(value: object) -> Time:
    """Convert any type of date or duration to datetime or timedelta.

    A period becomes its start, and a time of day the duration since midnight.

    >>> to_time("2026-03-18") == to_time(date(2026, 3, 18)) == to_time(pd.Period("2026-03-18"))
    True
    """
    if isinstance(value, pd.Timestamp):  # the standard types have no nanoseconds, and are faster
        return value.to_pydatetime(warn=False)
    if isinstance(value, pd.Timedelta):
        return timedelta(value.days, value.seconds, value.microseconds)
    if isinstance(value, (datetime, timedelta)):
        return value
    if isinstance(value, str):
        return parse_time(value)
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day)
    if isinstance(value, time_of_day):
        return datetime.combine(EPOCH, value, tzinfo=None) - EPOCH
    if isinstance(value, pd.Period):
        return to_time(value.start_time)
    if isinstance(value, np.datetime64):
        return to_time(pd.Timestamp(value))
    if isinstance(value, np.timedelta64):
        return to_time(pd.Timedelta(value))
    raise ValueError(f"{value!r} is not a date or a duration")


@lru_cache(maxsize=4096)
def parse_time(text: str) -> Time:
    """Parse a duration in pandas' format, a time of day, or a date that starts with the year."""
    if match := TIME_OF_DAY.fullmatch(text):
        return to_time(pd.Timedelta(text if match[2] else f"{text}:00"))
    days, separator, clock_time = text.partition(DURATION_SEPARATOR)
    if separator:  # pd.Timedelta(text) is limited to 292 years
        remainder = pd.Timedelta(clock_time.strip() or 0)
        return timedelta(float(days)) + to_time(remainder)
    with suppress(ValueError):  # Python accepts any year and offset; pandas accepts more formats
        return datetime.fromisoformat(text)
    time = pd.to_datetime(text, format="ISO8601", errors="coerce")
    if pd.isna(time):
        raise ValueError(f"{text!r} is not a date or a duration")
    return to_time(time)


def is_time_text(text: str) -> bool:
    """Return whether parse_time accepts ``text``."""
    try:
        parse_time(text)
    except (ValueError, OverflowError):
        return False
    return True


def is_iso_date(value: object) -> bool:
    """Return whether ``value`` is text such as 2026-03-18 or 2026/3/18, with an optional time."""
    return isinstance(value, str) and ISO_DATE.fullmatch(value) is not None


def is_tz_aware(time: Time) -> bool:
    """Return whether ``time`` is a date with a time zone."""
    return isinstance(time, datetime) and time.tzinfo is not None


def drop_time_zone(time: Time) -> Time:
    """Return the wall-clock time of a date. A duration is returned unchanged."""
    return time.replace(tzinfo=None) if isinstance(time, datetime) and time.tzinfo else time


def to_microseconds(time: Time, is_utc: bool) -> float:
    """Return a duration in microseconds, or a date in microseconds since 1970."""
    if isinstance(time, timedelta):
        return time // MICROSECOND
    if is_utc:
        return (time - UTC_EPOCH) // MICROSECOND
    return (time.replace(tzinfo=None) - EPOCH) // MICROSECOND


def from_microseconds(microseconds: int, reference_time: Time) -> Time:
    """Convert ``microseconds`` to the type and time zone of ``reference_time``."""
    duration = microseconds * MICROSECOND
    if isinstance(reference_time, timedelta):
        return duration
    if reference_time.tzinfo:
        return (UTC_EPOCH + duration).astimezone(reference_time.tzinfo)
    return EPOCH + duration


def get_threshold_type(threshold: object) -> str:
    """Return what a threshold splits: "numbers", "dates", "durations" or, if None, "categories"."""
    if threshold is None:
        return "categories"
    if isinstance(threshold, (Real, Decimal)) and not isinstance(threshold, np.timedelta64):
        return "numbers"
    return "durations" if isinstance(to_time(threshold), timedelta) else "dates"


def threshold_to_float(threshold: Any, is_utc: bool) -> float:
    """Return ``threshold`` in the units of a NumericColumn."""
    if type(threshold) is float or get_threshold_type(threshold) in ("numbers", "categories"):
        return float(threshold)
    return float(to_microseconds(to_time(threshold), is_utc))


def to_numeric_column(column: pd.Series, threshold: object = 0.0) -> NumericColumn:
    """Convert ``column`` for comparison with ``threshold``. Raise ValueError on a type mismatch."""
    threshold_type = get_threshold_type(threshold)
    try:
        if threshold_type != "numbers":
            return convert_temporal_column(column, to_time(threshold))
        if column.dtype.kind in "mM" and column.count():
            raise ValueError(f"got dtype {column.dtype}")
        return NumericColumn(column.to_numpy(float, na_value=np.nan), is_utc=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"column {column.name!r} must hold {threshold_type}: {error}") from None


def convert_temporal_column(column: pd.Series, threshold: Time) -> NumericColumn:
    """Convert a column of dates or durations to microseconds."""
    is_known = column.notna().to_numpy()
    values = np.full(len(column), np.nan)
    if not is_known.any():
        return NumericColumn(values, is_utc=False)
    times = column[is_known]
    is_utc = should_compare_in_utc(to_time(times.iloc[0]), threshold)
    if isinstance(times.dtype, pd.PeriodDtype):
        times = times.dt.start_time
    if isinstance(times.dtype, pd.DatetimeTZDtype):
        times = times.dt.tz_convert(None) if is_utc else times.dt.tz_localize(None)
    if isinstance(times.dtype, np.dtype) and times.dtype.kind in "mM":
        values[is_known] = times.dt.as_unit("us").astype(np.int64)
    else:
        codes, uniques = pd.factorize(times)
        microseconds = [convert_temporal_value(value, threshold, is_utc) for value in uniques]
        values[is_known] = np.take(microseconds, codes)
    return NumericColumn(values, is_utc)


def convert_temporal_value(value: object, threshold: Time, is_utc: bool) -> float:
    """Convert one value of an object column to microseconds."""
    time = to_time(value)
    if should_compare_in_utc(time, threshold) != is_utc:
        raise ValueError("got values both with and without a time zone")
    return to_microseconds(time, is_utc)


def should_compare_in_utc(time: Time, threshold: Time) -> bool:
    """Return whether both are time-zone aware. Raise ValueError for a date and a duration."""
    if isinstance(time, timedelta) != isinstance(threshold, timedelta):
        raise ValueError(f"got {time}")
    return is_tz_aware(time) and is_tz_aware(threshold)


def compare_with_threshold(value: Any, threshold: Any, attribute: Scalar) -> str | None:
    """Return the branch key of ``value``: "<=", ">", or None if it is missing."""
    if type(value) is not float or type(threshold) is not float:
        if pd.isna(value) is True:
            return None
        value, threshold = to_common_type(value, threshold, attribute)
    if value <= threshold:
        return "<="
    return ">" if value > threshold else None  # both comparisons are False for NaN


def to_common_type(value: Any, threshold: Threshold, attribute: Scalar) -> tuple[object, object]:
    """Return ``value`` and ``threshold`` as two floats, two datetimes or two timedeltas."""
    try:
        if not isinstance(threshold, str):
            return float(value), float(threshold)
        time = to_time(value)
        threshold_time = parse_time(threshold)
        if should_compare_in_utc(time, threshold_time):
            return time, threshold_time
        return drop_time_zone(time), drop_time_zone(threshold_time)
    except (TypeError, ValueError):
        threshold_type = get_threshold_type(threshold)
        raise ValueError(
            f"column {attribute!r} must hold {threshold_type}: got {value!r}"
        ) from None


def compute_time_midpoint(low: int, high: int, reference_time: Time) -> str:
    """Return the midpoint of two times in microseconds as text.

    It is rounded down to a day or a second if it then still separates ``low`` from ``high``.
    Between whole minutes, it is a whole minute.

    >>> compute_time_midpoint(2 * DAY, 11 * DAY, reference_time=timedelta())
    '6 days'
    >>> compute_time_midpoint(2 * SECOND, 11 * SECOND, reference_time=EPOCH)
    '1970-01-01T00:00:06'
    """
    midpoint = (low + high) // 2
    wall_clock = int(to_microseconds(from_microseconds(midpoint, reference_time), is_utc=False))
    are_whole_minutes = low % MINUTE == high % MINUTE == 0
    units = (DAY, MINUTE if are_whole_minutes else SECOND, 1)
    candidates = (midpoint - wall_clock % unit for unit in units)
    rounded = next(candidate for candidate in candidates if candidate >= low)
    time = from_microseconds(rounded, reference_time)
    if isinstance(time, timedelta):
        return re.sub(r" \+?00:00:00$", "", str(pd.Timedelta(time)))
    return time.isoformat().removesuffix("T00:00:00")
