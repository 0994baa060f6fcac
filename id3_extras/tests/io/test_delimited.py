"""Encoding detection, delimiter detection and splitting into rows."""

import pandas as pd
import pytest

from id3 import read_table

from ..samples import run_cli, to_row_lists


def test_read_table_uses_explicit_encoding(save):
    path = save("a,y\n是,k\n".encode("gbk"))
    assert read_table(path, encoding="gbk")["a"].tolist() == ["是"]
    with pytest.raises(ValueError, match="utf-8.*pass the correct encoding"):
        read_table(path, encoding="utf-8")


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-16", "utf-16-le"])
@pytest.mark.filterwarnings("error", "ignore:detected the encoding GB18030.*是")
def test_read_table_detects_encoding_from_two_chinese_words(encoding, save):
    text = "age,y\n" + "20,\n" * 30_000 + "21,是\n22,否\n" * 20
    assert read_table(save(text.encode(encoding)))["y"].dropna().unique().tolist() == ["是", "否"]


def test_read_table_warns_on_encoding_detected_from_little_text(save):
    with pytest.warns(UserWarning, match="such as '£5'.*encoding="):
        assert read_table(save("price,y\n£5,k\n".encode("cp1252")))["price"][0] == 5


@pytest.mark.parametrize("symbol", "£¥€")
@pytest.mark.parametrize("row_count", [2, 50, 3000])
@pytest.mark.filterwarnings("ignore:detected the encoding Windows-1252")
def test_read_table_decodes_isolated_symbol_as_cp1252(symbol, row_count, save, capsys, tmp_path):
    lines = [f"{symbol}{index + 10}.50,{'m' if index else 'k'}\n" for index in range(row_count)]
    path = save(("price,y\n" + "".join(lines)).encode("cp1252"))
    assert read_table(path)["price"].tolist() == [index + 10.5 for index in range(row_count)]
    run_cli(capsys, path, "--predict", path, "-o", tmp_path / "scored.csv")
    assert f"\n{symbol}10.50,k,k," in (tmp_path / "scored.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "expected_last_row"),
    [
        (
            "shop,tags,y\n" + '"North, upper",tea;cake,yes\n' * 12,
            ["North, upper", "tea;cake", "yes"],
        ),
        ("genre,y\n" + "drama|crime,yes\nfamily|music,no\n" * 6, ["family|music", "no"]),
        ('n,note,y\n1,slow; fine,no\n2,"Good.\nBack soon",yes\n', [2, "Good.\nBack soon", "yes"]),
        ("Picnic log\nsky type,y\nlight rain,no\nfull sun,yes\n", ["full sun", "yes"]),
        ("sep=^\na^y\nu,v^k\n", ["u,v", "k"]),
        ("a;y\n0,5;k\n1,5;m\n", [1.5, "m"]),
        ("plan,y\nTV+Internet,yes\n+Internet,no\n", ["+Internet", "no"]),
        ("rate,y\n0.5,k\n#VALUE!,k\n#DIV/0!,m\n", [None, "m"]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_read_table_detects_delimiter_despite_punctuation_in_cells(text, expected_last_row, save):
    assert to_row_lists(read_table(save(text)))[-1] == expected_last_row


def test_read_table_uses_explicit_separator(save):
    assert to_row_lists(read_table(save("a,b:y\nu,v:k\n"), separator=":")) == [["u,v", "k"]]


def test_read_table_detects_delimiter_of_wide_table_with_decimal_commas(save):
    data = pd.DataFrame({f"x{index}": [index + 0.5, 0.25, index * 100.5] for index in range(900)})
    path = save(data.to_csv(sep=";", decimal=",", index=False))
    pd.testing.assert_frame_equal(read_table(path), data)


def test_read_table_warns_when_quote_merges_complete_rows(save):
    with pytest.warns(UserWarning, match="lines 2-4 as one row"):
        read_table(save('a,y\n"nice,k\npoor,m\nfine",k\n'))


@pytest.mark.parametrize(
    ("text", "expected_warning"),
    [
        ("a\tb\ty\np\t\tu\tno\nq\tv\tyes\n", None),
        ("a\t\tb\ty\np\tu\t\tno\nq\tv\tyes\n", None),
        ("a\tb\ty\ndiscrete\td\td\n\t\tclass\np\tu\tno\nq\tv\tyes\n", "Orange"),
        ("a\tb\ty\ndiscrete\tdiscrete\tdiscrete\n\np\tu\tno\nq\tv\tyes\n", "Orange"),
    ],
)
def test_read_table_reads_tab_aligned_and_orange_files(text, expected_warning, save, recwarn):
    data = read_table(save(text))
    assert list(data) == ["a", "b", "y"]
    assert to_row_lists(data) == [["p", "u", "no"], ["q", "v", "yes"]]
    assert len(recwarn) == (1 if expected_warning else 0)
    assert all(expected_warning in str(warning.message) for warning in recwarn)


def test_read_table_reads_consecutive_tabs_in_full_length_row_as_missing(save):
    assert to_row_lists(read_table(save("a\tb\ty\np\t\tno\nq\tv\tyes\n")))[0] == ["p", None, "no"]


@pytest.mark.parametrize("row_count", [199, 300])
def test_read_table_reads_tab_aligned_rows_beyond_header_sample(row_count, save):
    data = read_table(save("a\tb\ty\n" + "p\t\tu\tno\n" * row_count))
    assert to_row_lists(data) == [["p", "u", "no"]] * row_count


@pytest.mark.parametrize("header", ["", "age,sight,astigmatic,tears,lenses\n"])
def test_read_table_rejects_prose_above_table(header, save):
    prose = "Lenses\nage: young, middle, old\nsight: near, far\nastigmatic: no, yes\n"
    prose += "tears: few, normal\nlenses: hard, soft, none\n\n"
    with pytest.raises(ValueError, match="the table starts on line 8"):
        read_table(save(prose + header + "1,1,2,1,3\n2,1,1,2,2\n" * 6))
