"""Training, pruning and cross-validation, as the options specify them."""

import warnings
from argparse import Namespace
from collections.abc import Hashable
from functools import partial

import pandas as pd

from ..training.fitting import fit_tree, prepare_fit
from ..tree.nodes import balance_classes, is_distilled_tree
from ..utils.core import Tree, build_tree, leaf_count, pre_prune, prune
from ..utils.messages import warn
from .arguments import BUILD_TREE_OPTIONS, PRUNE_OPTIONS, get_specified_options
from .inputs import LabeledTable
from .metrics import cross_validate
from .reports import format_cross_validation_report
from .writers import track_progress

MAX_READABLE_LEAF_COUNT = 100  # a larger tree gives an overfitting warning


def train_tree(
    data: pd.DataFrame, target: Hashable, groups: pd.Series | None, args: Namespace
) -> Tree:
    """Grow a tree. Growth of a binary tree stops early if --max-leaves is the only pruning."""
    options = get_specified_options(args, BUILD_TREE_OPTIONS)
    has_other_pruning = bool(get_specified_options(args, ["prune", "pre_prune", "alpha"]))
    if args.distill:
        from ..estimator.distillation import distill_tree  # imports scikit-learn

        dataset, params = prepare_fit(data, target, max_leaves=args.max_leaves, **options)
        track_folds = partial(track_progress, description="distilling")
        tree, reason = distill_tree(dataset, params, groups, track_folds)
        warn(f"chose the {'distilled' if is_distilled_tree(tree) else 'plain'} tree: {reason}")
    elif args.max_leaves and args.two_way and not has_other_pruning:
        tree = fit_tree(*prepare_fit(data, target, max_leaves=args.max_leaves, **options))
    else:
        tree = build_tree(data, target, **options)
    return balance_classes(tree) if args.balanced else tree


def prune_tree(tree: Tree, validation: LabeledTable | None, args: Namespace) -> Tree:
    """Apply --pre-prune or --prune, then --alpha, then --max-leaves."""
    if validation is not None:
        prune_by_validation = pre_prune if args.pre_prune else prune
        tree = prune_by_validation(tree, validation.data, validation.target)
    elif args.prune:
        tree = prune(tree)
    options = get_specified_options(args, PRUNE_OPTIONS)
    return prune(tree, **options) if options else tree


def warn_if_oversized(tree: Tree) -> None:
    """Suggest --real-data if a tree that was grown without MDL pruning is too large to read."""
    if leaf_count(tree) > MAX_READABLE_LEAF_COUNT and tree.get("criterion") != "mdl":
        warn(
            f"the tree has {leaf_count(tree):,} leaves and may be overfitted; "
            "for a readable tree, train with --real-data --max-leaves 15"
        )


def run_cross_validation(
    tree: Tree,
    data: pd.DataFrame,
    groups: pd.Series | None,
    validation: LabeledTable | None,
    args: Namespace,
) -> str:
    """Cross-validate the options in ``args``, which gave ``tree``, and return the report."""
    target: Hashable = tree["target"]

    def train_fold(training_rows: pd.DataFrame) -> Tree:
        """Grow and prune the tree for one fold."""
        return prune_tree(train_tree(training_rows, target, groups, args), validation, args)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # already issued for the full table
        metrics = cross_validate(train_fold, data, target, args.folds, groups)
    return format_cross_validation_report(tree, metrics, args.folds, data[target])
