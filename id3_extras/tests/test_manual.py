"""Tests of the examples and links in README.md and docs/."""

import doctest
import re
import shutil

import duckdb
import pandas as pd
import pytest

from .samples import ROOT, WATERMELON_CSV, make_noisy_table, run_cli

PAGE_PATHS = {path.name: path for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
PAGES = {name: path.read_text("utf-8") for name, path in PAGE_PATHS.items()}


@pytest.mark.parametrize("page", sorted(page for page in PAGES if ">>>" in PAGES[page]))
def test_python_examples_print_documented_output(page, tmp_path, monkeypatch):
    if "import graphviz" in PAGES[page] and not shutil.which("dot"):
        pytest.skip("needs Graphviz")
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(
        PAGES[page], {"__name__": "__main__"}, page, page, 0
    )
    assert doctest.DocTestRunner(verbose=False).run(examples).failed == 0


@pytest.mark.parametrize("page", sorted(page for page in PAGES if "$ python" in PAGES[page]))
def test_cli_examples_print_documented_output(page, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "watermelon.csv").write_bytes(WATERMELON_CSV.encode())
    examples = re.findall(r"\$ python -m id3 (.*)\n([^$`]*)", PAGES[page])
    assert examples
    for arguments, expected_output in examples:
        assert run_cli(capsys, *arguments.split())[:2] == (0, expected_output)


def test_readme_real_data_commands_write_plot_and_predictions(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_noisy_table(600, seed=0).to_excel("train.xlsx", index=False)
    make_noisy_table(50, seed=1).to_excel("new.xlsx", index=False)
    commands = re.findall("python -m id3 (train.xlsx .*)", PAGES["README.md"])
    (_, report, _), _ = [run_cli(capsys, *command.split()) for command in commands]
    assert "cross-validated over 5 folds" in report
    assert (tmp_path / "tree.png").read_bytes().startswith(b"\x89PNG")
    assert pd.read_excel("scored.xlsx")["predicted"].count() == 50


def test_real_data_guide_query_matches_scored_file(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_noisy_table(600, seed=0).to_excel("loans.xlsx", index=False)
    applications = make_noisy_table(50, seed=1)
    applications.to_excel("applications.xlsx", index=False)
    commands = re.findall("python -m id3 (.*)", PAGES["real-data.md"])
    assert [run_cli(capsys, *command.split())[0] for command in commands] == [0, 0, 0]
    assert (tmp_path / "slide.png").read_bytes().startswith(b"\x89PNG")
    with duckdb.connect() as database:
        database.register("applications", applications)
        result = database.sql((tmp_path / "query.sql").read_text("utf-8")).df()
    assert result["predicted"].tolist() == pd.read_excel("scored.xlsx")["predicted"].tolist()


def read_without_code_blocks(path):
    """Return the text of a Markdown file without its fenced code blocks."""
    return re.sub(r"```.*?```", "", path.read_text("utf-8"), flags=re.DOTALL)


def list_anchors(path):
    """Return the anchors that GitHub generates for the headings of a Markdown file."""
    headings = re.findall(r"^#+ (.+)", read_without_code_blocks(path), flags=re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def list_relative_links(path):
    """Return the targets of the links and images in a Markdown file that have no URL scheme."""
    links = re.findall(r'(?:\]\(|src=")([^)"]+)', read_without_code_blocks(path))
    return [link for link in links if not re.match(r"\w+:", link)]


def is_valid_link(source_path, link):
    """Return whether the file and the optional #anchor of ``link`` exist."""
    relative_path, _, anchor = link.partition("#")
    target_path = source_path.parent / relative_path if relative_path else source_path
    return target_path.exists() and (not anchor or anchor in list_anchors(target_path))


@pytest.mark.parametrize("page", sorted(PAGES))
def test_relative_links_and_anchors_resolve(page):
    path = PAGE_PATHS[page]
    broken_links = [link for link in list_relative_links(path) if not is_valid_link(path, link)]
    assert broken_links == []
