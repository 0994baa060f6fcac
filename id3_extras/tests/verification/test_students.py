"""check_tree against independent programs. Set SUBMISSION_COUNT for a longer run."""

import os
import random
from collections import Counter

import pandas as pd

import id3

from . import student_programs as students

SUBMISSION_COUNT = int(os.environ.get("SUBMISSION_COUNT", 200))


def make_rows(rng, row_count, classes):
    """Return random rows in which every category occurs."""
    columns = {"x": rng.choices([0.5, 1.3, 2.6, 4.5], k=row_count)}
    for name, values in (students.CATEGORIES | {"y": classes}).items():
        cells = [*values, *rng.choices(values, k=row_count - len(values))]
        columns[name] = rng.sample(cells, row_count)
    return pd.DataFrame(columns).to_dict("records")


def grade_random_submission(seed):
    """Return the program, the expected verdict and the result of check_tree."""
    rng = random.Random(seed)
    criterion = rng.choice(["gain", "gain_ratio", "li_hang", "gini", "gini"])
    subsets = rng.choice([None, "all", "one_versus_rest"]) if criterion == "gini" else None
    pruning = rng.choice([None, "pre", "post"])
    bugs = students.SPLIT_BUGS + (2 * students.PRUNING_BUGS if pruning else [])
    program = students.Program(criterion, subsets, pruning, rng.choice([None, rng.choice(bugs)]))
    while True:
        classes = "AB" if subsets else rng.choice(["AB", "ABC"])
        rows, validation = make_rows(rng, rng.randint(7, 13), classes), make_rows(rng, 7, classes)
        tree = students.run_program(rows, validation, program, rng)
        try:
            expected = not program.bug or students.is_correct(tree, rows, validation, program)
            break
        except OverflowError:
            continue
    result = id3.check_tree(
        students.write_tree(tree, program, rng),
        pd.DataFrame(rows),
        attributes=students.ATTRIBUTES,
        criterion=id3.gain_ratio if criterion == "li_hang" else criterion,
        two_way=subsets is not None,
        validation=pd.DataFrame(validation) if pruning else None,
        pruning=pruning or "post",
    )
    return program, expected, result


def test_no_verdict_is_wrong():
    invalid_counts = Counter()
    for seed in range(SUBMISSION_COUNT):
        program, expected, result = grade_random_submission(seed)
        assert result.is_valid == expected, (seed, program, result)
        assert "cannot be graded" not in str(result)
        invalid_counts[program.bug] += not expected
    assert invalid_counts.total() > SUBMISSION_COUNT / 8
    assert all(invalid_counts[bug] for bug in students.PRUNING_BUGS)
