"""The column formats that a tree stores, and the units of its thresholds."""

import datetime
import itertools

import pandas as pd
import pytest

import id3

from ..samples import predict_as_row_and_frame, run_cli

# The values of class a, and those of class b.
COLUMNS = {
    "plain": (["5", "6"], ["50", "60"]),
    "fraction": (["0.05", "0.06"], ["0.5", "0.6"]),
    "percent": (["5%", "13.67%"], ["13.99%", "60%"]),
    "dollar": (["$10.50", "$1,100"], ["$1,300", "$2,000.25"]),
    "yen": (["¥15", "¥150"], ["¥1500", "¥15000"]),
    "euro": (["0,50 €", "1,00 €"], ["2,00 €", "1.200,00 €"]),
    "thousands": (["7", "1,200.5"], ["3,000", "9,000.5"]),
    "ambiguous number": (["1,500", "2,500"], ["3,500", "4,500"]),
    "day first": (["13/01/2026", "14/01/2026"], ["13/03/2026", "14/03/2026"]),
    "ambiguous date": (["02/01/2026", "03/01/2026"], ["02/03/2026", "03/03/2026"]),
    "time": (["08:00", "13:00"], ["13:01", "18:30"]),
}


def format_table(name, delimiter=","):
    low, high = COLUMNS[name]
    return pd.DataFrame({"x": low + high, "y": list("aabb")}).to_csv(index=False, sep=delimiter)


@pytest.fixture
def train(save, capsys, tmp_path):
    def run(name, *options):
        tree_path = tmp_path / "tree.json"
        run_cli(capsys, save(format_table(name)), "-o", tree_path, *options)
        return tree_path

    return run


@pytest.mark.parametrize("delimiter", [",", ";"])
@pytest.mark.parametrize("training_name", COLUMNS)
def test_saved_tree_predicts_like_one_command(training_name, delimiter, save, capsys, tmp_path):
    training_path = save(format_table(training_name))
    _, _, training_errors = run_cli(capsys, training_path, "-o", tmp_path / "tree.json")
    for name, option in zip(COLUMNS, itertools.cycle(["--predict", "--test", "--prune"])):
        arguments = option, save(format_table(name, delimiter), "new.csv")
        status, output, errors = run_cli(capsys, tmp_path / "tree.json", *arguments)
        expected = run_cli(capsys, training_path, *arguments)
        assert (status, output) == expected[:2]
        assert {*errors.splitlines(), *training_errors.splitlines()} == {*expected[2].splitlines()}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("percent", "x\n13.99\n", "13.99 could mean 13.99% or 1399%"),
        ("plain", "x\n13.99%\n", "percent signs in only one"),
        ("dollar", "x\n¥1500\n", "currency of the training table, '[$]', got '¥'"),
        ("thousands", "x;z\n1,500;k\n", "1500 in the training table's format, and 1.5 with"),
    ],
)
def test_other_unit_is_error(name, content, message, train, save):
    tree = id3.from_json(train(name).read_bytes())
    with pytest.raises(ValueError, match=message):
        id3.read_table(save(content.encode("utf-8-sig"), "new.csv"), like=tree)


def test_typed_table_is_checked_for_percentages(train, save, capsys):
    path = save(pd.DataFrame({"x": [13.99]}).to_parquet(), "new.parquet")
    assert "could mean 13.99%" in run_cli(capsys, train("percent"), "--predict", path)[2]


@pytest.mark.parametrize(
    ("name", "value", "label"),
    [
        ("day first", "02/03/2026", "b"),  # 2 March; 3 February would be a
        ("percent", "0.1399", "b"),
        ("thousands", '"1,500"', "a"),
        ("dollar", "1250", "b"),
    ],
)
def test_saved_tree_reads_value_as_in_training(name, value, label, train, save, capsys):
    _, output, _ = run_cli(capsys, train(name), "--predict", save(f"x\n{value}\n", "new.csv"))
    assert output == f"{label}\n"


def test_parquet_text_is_read_with_stored_decimal_separator(save, capsys):
    training_path = save("x;y\n950;a\n990;a\n1.200,5;b\n5.000;b\n")
    path = save(pd.DataFrame({"x": ["950", "5.000"]}).to_parquet(), "new.parquet")
    assert run_cli(capsys, training_path, "--predict", path)[1] == "a\nb\n"


def test_saved_tree_keeps_missing_values(train, save):
    tree = id3.from_json(train("plain", "--missing", "-999").read_bytes())
    assert id3.read_table(save("x\n-999\n7\n"), like=tree)["x"].isna().tolist() == [True, False]


@pytest.mark.parametrize(
    ("name", "text"),
    [("percent", "13.83%"), ("dollar", "$1,200"), ("euro", "1,50 €"), ("time", "13:00")],
)
def test_threshold_is_shown_in_units_of_column(name, text, train, save):
    tree = id3.from_json(train(name).read_bytes())
    assert id3.rules(tree)["condition"].tolist() == [f"x <= {text}", f"x > {text}"]
    assert f'"<= {text}"' in id3.to_dot(tree) and f"x > {text} -> b" in id3.to_text(tree)
    rows = id3.read_table(save(f'x\n"{text}"\n'.encode("utf-8-sig")), like=tree)
    assert id3.decision_path(tree, rows.iloc[0]) == [f"x <= {text}"]
    expected = pd.Timedelta(tree["threshold"]) if name == "time" else tree["threshold"]
    assert rows["x"].item() == expected


@pytest.mark.parametrize(
    "change", [('"percent": true', '"percent": []'), ('"percent"', '"other"'), ('"."', '"x"')]
)
def test_from_json_rejects_corrupt_format(change, train):
    with pytest.raises(ValueError, match="corrupt at node 0"):
        id3.from_json(train("percent").read_text("utf-8").replace(*change))


@pytest.mark.parametrize("value", ["18:30", "18:30:00", datetime.time(18, 30)])
def test_time_of_day_is_accepted_in_python(value, train):
    times = [datetime.time(8), datetime.time(13), datetime.time(14), datetime.time(19)]
    frame_tree = id3.build_tree(pd.DataFrame({"x": times, "y": list("aabb")}))
    assert frame_tree["threshold"] == "0 days 13:30:00"
    for tree in (frame_tree, id3.from_json(train("time").read_bytes())):
        assert predict_as_row_and_frame(tree, {"x": value}) == "b"
