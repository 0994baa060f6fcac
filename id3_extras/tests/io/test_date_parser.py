"""Dates, times of day, durations and periods."""

import datetime

import pandas as pd
import pytest

from id3 import build_tree, predict, read_table

from ..samples import to_row_lists


@pytest.mark.parametrize(
    "date_format",
    ["%Y-%m-%d", "%Y/%m/%d %H:%M", "%Y年%m月%d日", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%Y"],
)
@pytest.mark.filterwarnings("error")
def test_read_table_parses_date_formats(date_format, save):
    dates = [datetime.datetime(2026, 3, 4), datetime.datetime(2026, 3, 18)]
    text = "day,y\n" + "".join(f"{date.strftime(date_format)},k\n" for date in dates) + "NA,k\n"
    assert to_row_lists(read_table(save(text))) == [[dates[0], "k"], [dates[1], "k"], [None, "k"]]


@pytest.mark.parametrize(
    ("two_digit_year", "expected_year"), [("30", 1930), ("99", 1999), ("00", 2000), ("29", 2029)]
)
def test_read_table_maps_two_digit_years_to_1930_through_2029(two_digit_year, expected_year, save):
    with pytest.warns(UserWarning, match="use four-digit years"):
        data = read_table(save(f"day,y\n15/03/{two_digit_year},k\n"))
    assert data["day"].tolist() == [pd.Timestamp(expected_year, 3, 15)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("day,y\n03/04/2026,k\n", "'03/04/2026' in column 'day' is ambiguous .day or month"),
        ("day,y\n15/03/55,k\n", "read '15/03/55' in column 'day' as 1955-03-15"),
        ("day,y\n20-Jun-26,k\n", "as 2026-06-20"),
        ("day,y\n2026-01-01,k\n2026-01-02,k\nTBD,m\n", "expected dates in column 'day', got 'TBD'"),
        ("t,y\n2026-03-01 10:00Z,k\n2026-03-01 11:00,m\n", "with and without a time zone"),
        ("day,y\n2026-02-30,k\n", "'2026-02-30' in column 'day' is not a valid date"),
    ],
)
def test_read_table_warns_on_ambiguous_or_invalid_date(text, message, save):
    with pytest.warns(UserWarning, match=message):
        read_table(save(text))


@pytest.mark.parametrize(
    "zones", [("+08:00", "+08:00"), ("+01", "+02"), (" UTC", " UTC"), ("Z", "Z")]
)
def test_read_table_preserves_time_zones(zones, save):
    texts = [f"2026-03-01 16:00:00{zone}" for zone in zones]
    times = read_table(save("t,y\n" + "".join(f"{text},k\n" for text in texts)))["t"]
    assert times.tolist() == list(map(pd.Timestamp, texts))
    if zones[0] == zones[1]:  # mixed time zones are converted to UTC
        assert times[0].hour == 16


@pytest.mark.filterwarnings("error")
def test_read_table_parses_dates_with_and_without_time(save):
    data = read_table(save("t,y\n3/17/2026,k\n3/18/2026 1:05 PM,m\n3/19/2026 12:05 AM,m\n"))
    assert data["t"].tolist() == [
        datetime.datetime(2026, 3, 17, 0, 0),
        datetime.datetime(2026, 3, 18, 13, 5),
        datetime.datetime(2026, 3, 19, 0, 5),
    ]


@pytest.mark.parametrize(("day_first", "expected_month"), [(True, 4), (False, 3)])
@pytest.mark.filterwarnings("error")
def test_read_table_resolves_ambiguous_date_with_day_first(day_first, expected_month, save):
    data = read_table(save("t,y\n03/04/2026,k\n"), day_first=day_first)
    assert data["t"][0].month == expected_month


@pytest.mark.filterwarnings("error")
def test_read_table_parses_times_of_day_and_durations(save):
    data = read_table(save("at,wait,y\n08:10,6 days,k\n1:05:30 PM,0 days 08:30:00,m\n"))
    assert data["at"].dt.total_seconds().tolist() == [29_400, 47_130]
    assert data["wait"].dt.total_seconds().tolist() == [518_400, 30_600]


def test_read_table_keeps_ambiguous_durations_as_text(save):
    with pytest.warns(UserWarning, match="'19:05' .* .hours or minutes first.* '1:02:03'"):
        data = read_table(save("t,y\n12:30,k\n19:05,k\n1:02:03,m\n"))
    assert data["t"].tolist() == ["12:30", "19:05", "1:02:03"]


@pytest.mark.parametrize("frequency", ["Y", "Q", "M", "W", "D", "h"])
def test_read_table_like_tree_parses_pandas_periods(frequency, save):
    periods = pd.period_range("2026-01-05", periods=6, freq=frequency)
    training = pd.DataFrame({"when": periods, "y": list("aaabbb")})
    tree = build_tree(training)
    data = read_table(save(training.to_csv(index=False)), like=tree)
    assert data["when"].tolist() == periods.start_time.tolist()
    assert predict(tree, data).tolist() == list("aaabbb")
