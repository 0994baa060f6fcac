"""Dispatch from id3.py to the backend, and id3.py without the package."""

import inspect
import shutil
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import id3
from id3 import build_tree, prune, watermelon
from test_id3 import WATERMELON, WATERMELON_NUMERIC
from test_id3 import id3 as standalone

from .. import backend
from .samples import MARCH, ROOT, make_noisy_table, run_cli, run_python

DISPATCHABLE_NAMES = [function.__name__ for function in id3._DISPATCHABLE_FUNCTIONS]


@pytest.fixture
def run_standalone(tmp_path):
    """Run Python next to a copy of id3.py, with the package and its dependencies hidden."""
    shutil.copy(ROOT / "id3.py", tmp_path)
    hidden = ["id3_extras", "chardet", "matplotlib", "scipy", "sklearn", "tabulate"]
    (tmp_path / "sitecustomize.py").write_text(
        f"import sys; sys.modules |= dict.fromkeys({hidden})"
    )
    return lambda *arguments: run_python(*arguments, cwd=tmp_path, PYTHONPATH=tmp_path, LC_ALL="C")


@pytest.fixture
def threshold_search(monkeypatch):
    """Record the calls of the reference implementation's threshold search."""
    spy = mock.Mock(wraps=id3._find_best_threshold)
    monkeypatch.setattr(id3, "_find_best_threshold", spy)
    return spy


def test_standalone_file_passes_its_doctests(run_standalone):
    result = run_standalone("-m", "doctest", "id3.py")
    assert (result.returncode, result.stdout) == (0, b"")
    code = "from id3 import *; print(depth(build_tree(watermelon())))"
    assert run_standalone("-c", code).stdout.strip() == b"4"


def test_standalone_file_names_the_missing_package(run_standalone):
    [line] = run_standalone("-m", "id3", "table.csv").stderr.splitlines()
    assert b"id3_extras" in line and b"pip install" in line
    assert b"pip install" in run_standalone("-c", "from id3 import plot").stderr.splitlines()[-1]


def test_copy_in_another_directory_is_standalone(tmp_path):
    shutil.copy(ROOT / "id3.py", tmp_path)
    result = run_python("-c", "import id3, id3_extras; id3.to_text", cwd=tmp_path, PYTHONPATH=ROOT)
    assert b"to_text needs id3_extras" in result.stderr


def test_doctests_detect_an_edit_of_entropy_in_a_clone(tmp_path):
    shutil.copytree(ROOT / "id3_extras", tmp_path / "id3_extras")
    source = (ROOT / "id3.py").read_text("utf-8")
    (tmp_path / "id3.py").write_text(source.replace("math.log2(p)", "math.log(p)"), "utf-8")
    assert run_python("-c", "import id3; id3.to_text", cwd=tmp_path).returncode == 0
    result = run_python("-m", "doctest", "id3.py", cwd=tmp_path, PYTHONUTF8="1")
    assert b"in id3.entropy" in result.stdout and b"in id3.gain" in result.stdout


@pytest.mark.parametrize("path_entry", ["./link", "link/../" + ROOT.name])
def test_package_is_found_through_a_relative_path_and_a_symbolic_link(path_entry, tmp_path):
    (tmp_path / "link").symlink_to(ROOT, target_is_directory=True)
    code = f"import sys; sys.path.insert(0, {path_entry!r}); import id3; print(id3.to_text)"
    assert run_python("-c", code, cwd=tmp_path).stdout.startswith(b"<function to_text")


def test_script_finds_the_package_through_a_relative_path():
    result = run_python("../id3.py", "../watermelon.csv", "--max-depth", "0", cwd=ROOT / "docs")
    assert result.returncode == 0


def test_every_public_function_has_a_doctest():
    assert [name for name in id3.__all__ if ">>>" not in getattr(id3, name).__doc__] == []


def test_star_import_includes_the_extras():
    namespace = {}
    exec("from id3 import *", namespace)
    assert {"gain", "to_text", "rules", "to_json", "from_json", "plot"} <= namespace.keys()


def test_watermelon_equals_the_csv_file():
    pd.testing.assert_frame_equal(watermelon(), pd.read_csv(ROOT / "watermelon.csv", index_col=0))
    assert watermelon() is not watermelon()


@pytest.mark.parametrize("version", ["3.0a", "3.0α"])
def test_watermelon_table_4_5_has_only_numeric_attributes(version):
    assert watermelon(version).equals(WATERMELON_NUMERIC[["密度", "含糖率", "好瓜"]])


@pytest.mark.parametrize("name", DISPATCHABLE_NAMES)
def test_backend_function_has_the_parameters_of_the_public_function(name):
    def list_parameters(function):
        parameters = inspect.signature(function).parameters.values()
        return [(parameter.name, parameter.kind, parameter.default) for parameter in parameters]

    assert name in id3.__all__
    assert list_parameters(getattr(backend, name)) == list_parameters(getattr(id3, name))


@pytest.mark.parametrize("module", [id3, standalone], ids=["package", "standalone"])
def test_type_error_names_the_called_function(module):
    with pytest.raises(TypeError, match=r"gini_index\(\) missing 1 .* 'attribute'"):
        module.gini_index(WATERMELON)
    with pytest.raises(TypeError, match=r"predict\(\) takes 2 .* but 3 were given"):
        module.predict({}, [], [])
    with pytest.raises(TypeError, match=r"build_tree\(\) .* 'max_dept'"):
        module.build_tree(WATERMELON, max_dept=2)


@pytest.mark.parametrize(
    ("row_count", "attributes", "runs_reference"),
    [(40, "abcxz", True), (41, "abcxz", False), (100, "x", True), (101, "x", False)],
)
def test_build_tree_runs_reference_only_on_textbook_sized_table(
    row_count, attributes, runs_reference, threshold_search
):
    build_tree(make_noisy_table(row_count, missing_rate=0.1), attributes=list(attributes))
    assert threshold_search.called == runs_reference


@pytest.mark.parametrize(("row_count", "runs_reference"), [(33, True), (34, False)])
def test_prune_runs_reference_only_on_textbook_sized_table(row_count, runs_reference, monkeypatch):
    spy = mock.Mock(wraps=id3._get_branch_weights)
    monkeypatch.setattr(id3, "_get_branch_weights", spy)
    data = make_noisy_table(row_count, missing_rate=0.1)
    prune(build_tree(data), data)
    assert spy.called == runs_reference


@pytest.mark.parametrize("measure", [id3.gain, id3.gini_index, id3.best_threshold])
def test_measure_treats_weight_column_as_repeated_rows(measure, threshold_search):
    data = make_noisy_table(300)
    weights = np.resize([1, 3, 2], len(data))
    expected = measure(data.loc[data.index.repeat(weights)], "x")
    assert measure(data.assign(**{"<weight>": weights}), "x") == approx(expected)
    assert not threshold_search.called


@pytest.mark.parametrize("arguments", [(id3.entropy,), (id3.gain, "纹理")])
def test_measure_rejects_negative_weight_column(arguments):
    measure, *attribute = arguments
    with pytest.raises(ValueError, match=r"non-negative, got weights\[0\]=-1"):
        measure(WATERMELON.assign(**{"<weight>": -1}), *attribute, "好瓜")


def test_validation_resumes_after_a_callable_criterion_raises():
    with pytest.raises(ZeroDivisionError):
        build_tree(WATERMELON, criterion=lambda rows, attribute: 1 / 0)
    with pytest.raises(ValueError, match="non-negative"):
        id3.gain(WATERMELON.assign(**{"<weight>": -1}), "纹理", "好瓜")


def test_callable_criterion_accepts_any_column_type_except_dates():
    data = make_noisy_table(150, missing_rate=0.05).convert_dtypes()
    data["c"] = pd.cut(np.arange(150) % 7, 3)
    assert build_tree(data, criterion=id3.gain) == build_tree(data)
    with pytest.raises(ValueError, match="column 'c' needs a named criterion"):
        build_tree(data[:30].assign(c=MARCH), criterion=id3.gain)
    with pytest.raises(ValueError, match="need a named criterion"):
        build_tree(data, criterion=id3.gain, two_way=True)


def test_entropy_is_alias_of_gain_in_every_interface(save, capsys):
    small, large = id3.watermelon("3.0"), make_noisy_table(300)
    for data in (small, large):
        assert id3.build_tree(data, criterion="entropy") == id3.build_tree(data)
    assert standalone.build_tree(small, criterion="entropy") == id3.build_tree(small)
    assert id3.explain(small, criterion="entropy") == id3.explain(small)
    assert id3.check_tree(id3.build_tree(small), small, criterion="entropy").is_valid
    model = id3.ID3Classifier("entropy", two_way=False).fit(large.drop(columns="y"), large["y"])
    assert model.tree_ == id3.build_tree(large)
    path = save(large.to_csv(index=False))
    assert run_cli(capsys, path, "--criterion", "entropy") == run_cli(capsys, path)


def test_worked_solution_ignores_edits_to_entropy(tmp_path):
    source = (ROOT / "id3.py").read_text("utf-8")
    (tmp_path / "id3.py").write_text(source.replace("-p * math.log2(p)", "p * (1 - p)"), "utf-8")
    shutil.copytree(ROOT / "id3_extras", tmp_path / "id3_extras")
    code = "import id3; data = id3.watermelon(); print(id3.entropy(data), id3.explain(data))"
    output = run_python("-c", code, cwd=tmp_path, PYTHONUTF8="1").stdout.decode()
    assert output.startswith("0.498")
    assert "0.998 - (6/17 × 1.000 + 6/17 × 0.918 + 5/17 × 0.722) = 0.108" in output
