"""Thresholds of numbers, dates and durations."""

import datetime
import math

import numpy as np
import pandas as pd
import pytest

import id3
from id3 import build_tree, outline, predict
from test_id3 import make_threshold_outline

from ..samples import DAYS, MARCH, predict_as_row_and_frame


@pytest.mark.parametrize(
    ("low", "high"),
    [(1, math.nextafter(1, 2)), (1e308, 1.7e308), (-math.inf, 0), (0, math.inf), (0, 5e-324)]
    + [(-math.inf, math.inf), (np.float32(0.1), np.nextafter(np.float32(0.1), np.float32(1)))],
)
def test_threshold_is_finite_and_separates_values(low, high):
    data = pd.DataFrame({"x": [low, high], "y": ["n", "y"]})
    assert math.isfinite(id3.best_threshold(data, "x"))
    assert id3.accuracy(build_tree(data), data) == 1


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize(
    ("low", "high", "midpoint"), [(0.198, 0.211, 0.2045), (-0.1, 0.1002, 0.0001), (9.1, 9.2, 9.15)]
)
def test_threshold_has_no_rounding_error(low, high, midpoint, dtype):
    data = pd.DataFrame({"x": np.array([low, high], dtype), "y": ["n", "y"]})
    assert id3.best_threshold(data, "x") == midpoint


@pytest.mark.parametrize(
    "days", [MARCH, MARCH.date, MARCH.as_unit("ns"), pd.array(MARCH.date, "date32[pyarrow]")]
)
@pytest.mark.parametrize(
    "convert",
    [pd.Timestamp, datetime.date.fromisoformat, np.datetime64, str, lambda d: f"{d}T00:00Z"],
)
def test_dates_get_threshold(days, convert):
    data = pd.DataFrame({"day": days, "y": ["a"] * 18 + ["b"] * 12})
    tree = id3.from_json(id3.to_json(build_tree(data)))
    assert outline(tree) == make_threshold_outline("day", "2026-03-18", "a", "b")
    queries = ["2025-01-01", "2026-03-18", "2026-03-19", "2027-05-05"]
    assert [predict_as_row_and_frame(tree, {"day": convert(day)}) for day in queries] == list(
        "aabb"
    )
    assert predict_as_row_and_frame(tree, {"day": pd.NaT}) == "a"
    assert len(id3.split(data, "day", id3.best_threshold(data, "day"))["<="]) == 18


def test_times_may_have_different_offsets():
    texts = ["2026-03-29T01:30+01:00", "2026-03-29T03:30+02:00"]
    data = pd.DataFrame({"t": map(datetime.datetime.fromisoformat, texts), "y": ["a", "b"]})
    assert build_tree(data)["threshold"] == "2026-03-29T02:00:00+01:00"
    assert predict(build_tree(data), pd.DataFrame({"t": texts})).tolist() == ["a", "b"]


def test_threshold_keeps_time_zone():
    times = pd.date_range("2026-03-01 09:00", periods=4, freq="h", tz="Asia/Shanghai")
    tree = build_tree(pd.DataFrame({"t": times, "y": list("aabb")}))
    assert tree["threshold"] == "2026-03-01T10:30:00+08:00"
    queries = ["2026-03-01 10:29", "2026-03-01 10:31", "2026-03-01T02:29Z", "2026-03-01T02:31Z"]
    assert [predict_as_row_and_frame(tree, {"t": time}) for time in queries] == list("abab")


def test_wall_clock_times_match_across_daylight_saving():
    days = ["01-15", "07-15", "10-25"]
    clock = pd.to_datetime(
        [f"2026-{day} {time}" for day in days for time in ("00:20", "00:40", "09:00")]
    )
    data = pd.DataFrame({"t": clock.tz_localize("Europe/Berlin"), "y": list("ababababa")})
    tree = build_tree(data)
    for times in (clock, data["t"], data["t"].dt.tz_convert("Asia/Tokyo")):
        assert [predict_as_row_and_frame(tree, {"t": time}) for time in times] == data["y"].tolist()


@pytest.mark.parametrize(
    "days",
    [
        [datetime.date(2026, 1, 1), datetime.date(9999, 12, 31)],
        [datetime.date(1, 1, 1), datetime.date(2026, 1, 1)],
        pd.to_datetime(["1890-01-01", "1890-06-01"]).tz_localize("Asia/Shanghai"),
    ],
)
def test_distant_dates_get_threshold(days):
    tree = id3.from_json(id3.to_json(build_tree(pd.DataFrame({"day": days, "y": ["a", "b"]}))))
    assert "threshold" in tree
    assert [predict_as_row_and_frame(tree, {"day": day}) for day in days] == ["a", "b"]


def test_mixed_aware_and_naive_times_raise():
    times = pd.date_range("2026-03-01", periods=2, tz="UTC")
    tree = build_tree(pd.DataFrame({"t": times, "y": ["a", "b"]}))
    with pytest.raises(ValueError, match="'t' must hold dates: got values both with and without"):
        predict(tree, pd.DataFrame({"t": ["2026-03-01T00:00Z", "2026-03-01"]}))


@pytest.mark.parametrize(
    "values",
    [DAYS, DAYS.astype(object), DAYS.as_unit("s"), pd.array(DAYS, "duration[us][pyarrow]")],
)
def test_durations_get_threshold(values):
    data = pd.DataFrame({"wait": values, "y": list("aabb")})
    tree = id3.from_json(id3.to_json(build_tree(data)))
    assert outline(tree) == make_threshold_outline("wait", "6 days", "a", "b")
    queries = [
        pd.Timedelta(days=13),
        datetime.timedelta(6),
        np.timedelta64(145, "h"),
        "0 days 08:00:00",
    ]
    assert [predict_as_row_and_frame(tree, {"wait": wait}) for wait in queries] == list("baba")
    assert len(id3.split(data, "wait", "6 days")["<="]) == 2


@pytest.mark.parametrize(
    ("hours", "threshold"), [([8, 9], "0 days 08:30:00"), ([-9, -8], "-1 days +15:30:00")]
)
def test_short_and_negative_durations_round_to_seconds(hours, threshold):
    data = pd.DataFrame({"t": pd.to_timedelta(hours, unit="h"), "y": ["a", "b"]})
    assert build_tree(data)["threshold"] == threshold
    assert id3.accuracy(build_tree(data), data) == 1


def test_durations_of_centuries_get_threshold():
    data = pd.DataFrame({"t": [datetime.timedelta(days) for days in (2, 400_000)], "y": ["a", "b"]})
    tree = id3.from_json(id3.to_json(build_tree(data)))
    assert (tree["threshold"], id3.accuracy(tree, data)) == ("200001 days", 1)


def test_periods_are_compared_by_start():
    months = pd.period_range("2026-01", periods=6, freq="M")
    tree = build_tree(pd.DataFrame({"month": months, "y": list("aaabbb")}))
    assert tree["threshold"] == "2026-03-16"
    assert [
        predict_as_row_and_frame(tree, {"month": pd.Period(m)}) for m in ("2025-07", "2027-01")
    ] == ["a", "b"]
