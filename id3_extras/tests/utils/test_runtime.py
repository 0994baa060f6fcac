"""Threads and the garbage collector."""

import gc
import threading

import pytest

import id3
from id3 import build_tree
from test_id3 import make_alternating_table

from ..samples import make_noisy_table


@pytest.mark.parametrize("set_state", [gc.disable, gc.enable])
@pytest.mark.filterwarnings("error")
def test_garbage_collector_state_is_restored(set_state):
    set_state()
    with pytest.raises(UserWarning, match="depth.* 200"):
        build_tree(make_alternating_table(202))
    assert gc.isenabled() == (set_state is gc.enable)


def test_concurrent_callers_leave_garbage_collector_enabled(monkeypatch):
    """The race: this caller finds the collector disabled, and then another caller enables it."""

    def report_disabled():
        gc.enable()
        return False

    monkeypatch.setattr(gc, "isenabled", report_disabled)
    build_tree(make_noisy_table(200))
    monkeypatch.undo()
    assert gc.isenabled()


def test_training_works_without_threads(monkeypatch):
    data = make_noisy_table(120_000)
    expected = build_tree(data, max_depth=2)

    def fail_to_start(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", fail_to_start)
    assert build_tree(data, max_depth=2) == expected
    assert id3.accuracy(expected, data) > 0.8
