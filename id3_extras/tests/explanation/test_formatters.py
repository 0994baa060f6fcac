"""The languages and output formats of the worked solution."""

import html
import pickle
import re
import shutil
import subprocess

import pandas as pd
import pytest

import id3
from test_id3 import (
    SPECIAL_CHARACTER_NAMES,
    VALIDATION_SET,
    WATERMELON,
    WATERMELON_MISSING,
    WATERMELON_NUMERIC,
    WEATHER,
)

NOTATION = {"D", "Dv", "a", "k", "p", "t", "v", "log", "Ent", "Gain", "Gini", "IV", "MDL"}
SUFFIXES = {"ratio", "index", "gain"}  # of Gain_ratio and the like
MARKUP = ["a|b", "*s* _u_", "<b>b</b>", r"\(x\)", "{a} 5%", "`c`", "[l](u)", "a --- b...", "@x ~y~"]

needs_pandoc = pytest.mark.skipif(not shutil.which("pandoc"), reason="needs pandoc")


def convert_to_html(solution):
    command = ["pandoc", "--mathml", "--wrap=none", "--fail-if-warnings"]
    markdown = solution._repr_markdown_()
    return subprocess.check_output(command, input=markdown, encoding="utf-8")


@pytest.mark.parametrize("criterion", ["gain", "gain_ratio", "gini", "mdl"])
@pytest.mark.parametrize("two_way", [False, True])
def test_chinese_solution_has_no_english(criterion, two_way):
    data = WATERMELON_MISSING.assign(
        存放=pd.to_timedelta(WATERMELON_NUMERIC["密度"] * 100, unit="D").dt.round("D")
    )
    options = {"criterion": criterion, "two_way": two_way, "min_rows": 1, "max_depth": 2}
    text = id3.explain(
        data, "好瓜", validation=data.loc[VALIDATION_SET.index], language="zh", **options
    )
    assert set(re.findall("[A-Za-z]+", text)) <= NOTATION | SUFFIXES | {"K"}
    assert "预剪枝" in text and "后剪枝" in text and " 天" in text
    assert text.encode("gbk").decode("gbk") == text


def test_chinese_text_for_ties_and_pruning():
    assert "“触感”和“密度”的信息增益并列最大" in id3.explain(WATERMELON_NUMERIC, language="zh")
    training = WATERMELON.drop(index=VALIDATION_SET.index)
    text = id3.explain(training, validation=VALIDATION_SET, criterion="gini", language="zh")
    assert "“根蒂”、“脐部”和“触感”的基尼指数并列最小" in text
    assert "分支“色泽 = 青绿”共有 4 个样例（是：2，否：2），样本数最多的类别不止一个" in text
    assert "分类正确的验证样例" in text


def test_english_solution_fits_cp1252():
    text = id3.explain(WEATHER.mask(WEATHER == "mild"), criterion="mdl", two_way=True)
    assert text.encode("cp1252").decode("cp1252") == text


def test_unknown_language_or_option_raises():
    with pytest.raises(ValueError, match="'en', 'zh', got 'cn'"):
        id3.explain(WATERMELON, language="cn")
    with pytest.raises(TypeError, match="depth"):
        id3.explain(WATERMELON, depth=1)


def test_brief_has_root_calculation_comparisons_and_final_tree():
    text = id3.explain(WATERMELON, brief=True)
    assert text.count("Gain(D, ") == 6  # one for each attribute at the root
    assert text.count("\n  gain  ") == 4  # internal nodes with several candidates
    assert text.endswith("纹理 = 模糊 -> 否")


def test_table_columns_are_aligned():
    text = id3.explain(WATERMELON_NUMERIC)
    lines = text[text.rindex("\n", 0, text.index("conditional entropy")) + 1 :].splitlines()[:9]
    assert len({len(line.encode("gbk")) for line in lines}) == 1  # two bytes a wide character


def test_solution_is_str_and_keeps_markdown_after_pickling():
    solution = pickle.loads(pickle.dumps(id3.explain(WATERMELON)))
    assert isinstance(solution, str)
    assert "| 纹理 | 0.617 | 0.381 |" in solution._repr_markdown_()
    assert (
        r"(D, \text{纹理}) = 0.998 - \left(\frac{9}{17} \times 0.764" in solution._repr_markdown_()
    )


@needs_pandoc
@pytest.mark.parametrize("criterion", ["gain_ratio", "gini", "mdl"])
def test_pandoc_parses_tables_and_formulas(criterion):
    page = convert_to_html(
        id3.explain(
            WATERMELON_MISSING, validation=VALIDATION_SET, criterion=criterion, two_way=True
        )
    )
    assert "<table" in page and "<mfrac>" in page
    assert not set("$|\\") & set(re.sub("<math.*?</math>", "", page, flags=re.S))


@needs_pandoc
@pytest.mark.parametrize("value", [*SPECIAL_CHARACTER_NAMES, *MARKUP])
def test_markdown_escapes_user_values(value):
    def extract_texts(name):
        data = pd.DataFrame({name: [name, "q", "r"], "y": [name, "m", "m"]}, [name, "s", "t"])
        page = convert_to_html(id3.explain(data, validation=data, two_way=True))
        page = re.sub(
            r'<math.*?</math>|</?span>|<colgroup>.*?</colgroup>\n| (id|style)=".*?"',
            "",
            page,
            flags=re.S,
        )
        return [html.unescape(text) for text in re.split("<.*?>", page)]

    visible = value.replace("\n", r"\n")
    assert extract_texts(value) == [
        text.replace("VALUE", visible) for text in extract_texts("VALUE")
    ]


def test_markdown_hides_user_values_from_mathjax():
    data = pd.DataFrame({"a": ["$1", r"\(2"], "y": ["k", "m"]})
    markdown = id3.explain(data, brief=True)._repr_markdown_()
    assert "a = <span>&#36;</span>1" in markdown and "a = <span>&#92;</span>&#40;2" in markdown
