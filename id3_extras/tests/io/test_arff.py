"""Weka's ARFF format."""

import pandas as pd
import pytest

from id3 import read_table

from ..samples import run_cli, to_row_lists


def make_arff(declarations, data_section):
    """Return the text of an ARFF file with one @attribute line per declaration."""
    header = "".join(f"@attribute {declaration}\n" for declaration in declarations)
    return f"@relation r\n{header}@data\n{data_section}\n"


@pytest.mark.parametrize("file_name", ["picnic.arff", "picnic.arff.txt"])
def test_read_table_recognizes_arff_suffixes(file_name, save):
    text = "% note\n@relation r\n@attribute 天 {晴, 'light rain'}\n@attribute wind numeric\n"
    text += "@attribute code {1,2}\n@attribute day date 'yyyy-MM-dd'\n@attribute go {yes, no}\n"
    text += "@data\n晴,5,1,2026-03-01,yes\n'light rain',?,2,?,no\n"
    data = read_table(save(text, file_name))
    assert to_row_lists(data) == [
        ["晴", 5, 1, pd.Timestamp("2026-03-01"), "yes"],
        ["light rain", None, 2, None, "no"],
    ]
    assert data["code"].dtype == "category"


@pytest.mark.parametrize(
    ("declaration", "data_section", "name", "values"),
    [
        ("'due date' {1,2,3}", "1\n3", "due date", [1, 3]),
        ("n integer", "1.2\n3", "n", [1.2, 3]),
        ("n INTEGER [0,9]", "1\n?", "n", [1, None]),
        ("a {1,2,NA,-}", "1\nNA\n-", "a", ["1", "NA", "-"]),
        ("a {3.1,3.10}", "3.1\n3.10", "a", ["3.1", "3.10"]),
        ("a {(1),(2)}", "(1)\n(2)", "a", ["(1)", "(2)"]),
        ("a {'5%','10%'}", "'5%'\n'10%'", "a", ["5%", "10%"]),
        ("a {-1,0.5}", "-1\n0.5", "a", [-1, 0.5]),
        ("d date dd/MM/yy", "01/02/25", "d", [pd.Timestamp(2025, 2, 1)]),
        ("a{x,y} % note", "x % note\ny,", "a", ["x", "y"]),
        ("s string", "'?'\n' 5%'\n'it\\'s\\n'\n007", "s", ["?", " 5%", "it's\n", "007"]),
        ('d date "yyyy-dd-MM"', "2026-03-04", "d", [pd.Timestamp(2026, 4, 3)]),
        ("d date", "2026-03-04T10:30:00", "d", [pd.Timestamp(2026, 3, 4, 10, 30)]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_read_table_uses_declared_name_and_type(declaration, data_section, name, values, save):
    table = read_table(save(make_arff([declaration], data_section), "t.arff"))
    assert (list(table), to_row_lists(table)) == ([name], [[value] for value in values])


def test_read_table_parses_sparse_and_tab_separated_rows(save):
    path = save(make_arff(["n real", "a {x,y}"], "1\ty\n{1 y}\n{0 7}\n{}"), "t.arff")
    assert to_row_lists(read_table(path)) == [[1, "y"], [0, "y"], [7, "x"], [0, "x"]]


@pytest.mark.parametrize(
    ("declarations", "data_section", "message"),
    [
        (["n real", "a {x}"], "1,x,{5}", "line 5: instance weights.*not supported"),
        (["bag relational"], "1", "line 2: the type of attribute 'bag' .* got 'relational'"),
        (["a {x}"], "z", "line 4: attribute 'a' must be one of 'x', got 'z'"),
        (["n real"], "x", "line 4: .*'x'"),
        (["n real"], "1,2", r"line 4: expected one value per attribute \(1\), got 2"),
        (["n real"], "{3 1}", r"line 4: expected one value per attribute \(1\), got 2"),
        (["s string"], "'open", "line 4: unclosed quote"),
        (["n real", "n real"], "1,2", "line 3: duplicate column name 'n'"),
        (["n real"], "", "no data rows"),
        (['d date "yyyy-mm-dd HH:mm:ss"'], "'2026-03-04 10:30:00'", "line 2: .*months are MM"),
    ],
)
def test_read_table_error_names_line_and_cause(declarations, data_section, message, save):
    with pytest.raises(ValueError, match=message):
        read_table(save(make_arff(declarations, data_section), "t.arff"))


def test_cli_tests_tree_on_its_arff_training_file(save, capsys):
    path = save(
        make_arff(
            ["a {1,2}", "s {' x',NA}", "n real", "y {0,1}"],
            "1,NA,1.125,0\n1,NA,2.250,1\n2,NA,1.125,1\n2,' x',1.125,0\n?,NA,9,1",
        ),
        "t.arff",
    )
    assert run_cli(capsys, path, "--test", path)[1].startswith("accuracy 100.00%")


def test_cli_predicts_from_single_nominal_column(save, capsys):
    training_path = save(make_arff(["a {1,2}", "y {n,y}"], "1,n\n2,y"), "training.arff")
    prediction_path = save(make_arff(["a {1,2}"], "2\n1"), "new.arff")
    _, stdout, _ = run_cli(capsys, training_path, "--predict", prediction_path)
    assert stdout == "y\nn\n"


def test_read_table_maps_two_digit_year_to_at_most_20_years_ahead(save):
    year = pd.Timestamp.now().year
    data_section = f"01/02/{(year + 19) % 100:02}\n01/02/{(year + 23) % 100:02}"
    dates = read_table(save(make_arff(["d date dd/MM/yy"], data_section), "t.arff"))["d"]
    assert dates.dt.year.tolist() == [year + 19, year - 77]


def test_read_table_parses_row_on_same_line_as_data_keyword(save):
    text = "@relation r\n@attribute n real\n@attribute a {p,q}\n@data 1,p\n2,q\n"
    assert to_row_lists(read_table(save(text, "t.arff"))) == [[1, "p"], [2, "q"]]
