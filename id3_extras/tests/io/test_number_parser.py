"""Decimal separators, thousands separators and monetary amounts."""

import pandas as pd
import pytest

from id3 import read_table

from ..samples import to_row_lists


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;y\n900;k\n1.200;m\n", "'1.200' in column 'a' is ambiguous"),
        ('x,y\n"1,125",k\n', "'1,125' in column 'x' is ambiguous"),
        ('x,y\n"1,234",k\n999,m\n', "'1,234' in column 'x' .* was read as 1234"),
        ("x\ty\n980\tk\n1.250\tm\n12.000\tm\n", "'1.250' in column 'x' is ambiguous"),
        ("x;y\n$950;k\n$1,200;m\n", "'1,200' in column 'x' .* was read as thousands"),
        pytest.param(
            "x;y\n" + "".join(f"{number};k\n" for number in range(700, 999)) + "1.200;m\n",
            "'1.200' in column 'x'",
            id="beyond sample",
        ),
    ],
)
def test_read_table_warns_on_ambiguous_number(text, message, save):
    with pytest.warns(UserWarning, match=message):
        read_table(save(text))


@pytest.mark.parametrize("delimiter", ";\t")
def test_read_table_warns_on_ambiguous_integral_number_beyond_sample(delimiter, save):
    integer_rows = [(str(number), "k") for number in range(700, 999)]
    rows = [("x", "y"), *integer_rows, ("", "k"), ("1.000", "m")]
    with pytest.warns(UserWarning, match="'1.000' in column 'x' is ambiguous"):
        read_table(save("\n".join(map(delimiter.join, rows))))


@pytest.mark.filterwarnings("error")
def test_read_table_parses_decimal_commas_beside_zero_padded_text(save):
    text = "x;n;at;y\n" + "".join(f"{number},25;{number};gate 07;k\n" for number in range(300))
    expected = [[number + 0.25, number, "gate 07", "k"] for number in range(300)]
    assert to_row_lists(read_table(save(text))) == expected


def test_read_table_parses_tiny_floats_exactly(save):
    texts = [f"0.00000000000000000{digits}" for digits in range(1017, 1417)]
    data = read_table(save("x,y\n" + "".join(f"{text},k\n" for text in texts)))
    assert data["x"].tolist() == list(map(float, texts))


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "amounts",
    [("$950", "$1,200", "$15,000"), ("950 €", "1.200 €", "15.000 €")],
    ids=["dollar", "euro"],
)
@pytest.mark.filterwarnings("ignore:the amount .* was read as thousands")
def test_read_table_assumes_thousands_separator_in_amounts(amounts, delimiter, save):
    text = pd.DataFrame({"x": amounts, "y": "k"}).to_csv(sep=delimiter, index=False)
    assert read_table(save(text))["x"].tolist() == [950, 1200, 15000]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('x,y\n"$1,200",k\n', 1200),
        ("x;y\n1.200 €;k\n", 1200),
        ("x\tz\n¥1,200\t0.5\n", 1200),
        ("x,y\n$3.499,k\n$3.5990,k\n", 3.499),
        ("x;y\n1,659 €;k\n0,999 €;k\n", 1.659),
    ],
)
@pytest.mark.filterwarnings("error")
def test_read_table_resolves_ambiguous_amount_from_column_or_dialect(text, expected, save):
    assert read_table(save(text))["x"][0] == expected


@pytest.mark.parametrize(
    "text", ["x;y\n$1,200;k\n", "x,y\n1.200 €,k\n", "x,z\n1.200 €,0.5\n", "x\ty\n$3.499\tk\n"]
)
def test_read_table_rejects_column_of_only_ambiguous_amounts(text, save):
    with pytest.raises(ValueError, match="in column 'x' is ambiguous .decimal or thousands"):
        read_table(save(text))
