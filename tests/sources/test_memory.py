"""Peak memory of the whole tree, on workloads that hold known amounts."""

from pathlib import Path

import pytest
from devices import PRIVATE_PIDS
from harness import (BUILD, MIB, NO_LEAK_CHECK, again_if, assert_injected, assert_mib, assert_right_or_warned, failing,
                     measure, measure_until, memory_was_in_doubt, need_to_work, shell_words, work)
from memory_jobs import neighbour


def peak_while_held(command, expected, *options, **keywords):
    """For workloads with a plateau, which they hold until the timeline has shown it."""
    return measure_until(lambda row: row["memory_bytes"] >= 0.99 * expected * MIB,
                         *options, *command, **keywords)


def assert_doubtful_peak(result, truth_mib):
    """The report warns of the peak, and the truth is within the upper bound."""
    assert "peak_memory_bytes" in result.record["warnings"] and result.notes["peak_memory_bytes"] in result.err
    assert result.metrics["peak_memory_upper_bytes"] >= max(result.metrics["peak_memory_bytes"], truth_mib * MIB)


PLATEAUS = {
    "four at once": ("fork 4 [ hold 200 await ] wait", 800),
    "shared by forks": ("hold 400 fork 4 [ await ] wait", 400),
    "shared and private": ("hold 200 fork 3 [ hold 100 await ] wait", 500),
    "copied on write": ("hold 100 fork 3 [ rewrite 100 await ] wait", 400),
    "shared mapping": ("share 200 fork 3 [ rewrite 200 await ] wait", 200),
    "separate shared mappings": ("fork 3 [ share 100 await ] wait", 300),
    "left to the children": ("fork 2 [ hold 100 fork 2 [ await ] ] outlive", 200),
    "orphans in sessions of their own": ("fork 2 [ fork 1 [ become leader hold 100 await ] ] outlive", 200),
    "forked from threads": ("thread 2 [ fork 1 [ hold 100 await ] await ] join wait", 200),
    "vfork": ("fork 2 [ hold 100 clone vfork [ await ] ] wait", 200),
    "clones of one address space": ("fork 2 [ hold 100 clone vm [ await ] clone vm [ await ] wait ] wait", 200),
    "clones whose maker has gone": ("fork 2 [ hold 100 clone vm [ await ] clone vm [ await ] ] outlive", 200),
    "no exit signal": ("clone silent [ hold 100 await ] clone silent [ hold 100 await ] wait", 200),
    "sibling of the command": ("clone sibling [ hold 100 await ] hold 100 outlive", 200),
    "main thread gone": ("fork 2 [ thread 1 [ sleep 30 hold 100 await exit 0 ] become headless ] wait", 200),
    "adopted by an inner reaper": ("become reaper fork 2 [ fork 1 [ hold 100 await ] ] wait", 200),
    "maps that may not be read": ("become private fork 2 [ hold 100 await ] wait", 200),
}


@pytest.mark.parametrize("name", PLATEAUS)
def test_plateau(name, as_user):
    steps, expected = PLATEAUS[name]
    metrics = peak_while_held(work(steps), expected, under=as_user).metrics
    assert_mib(metrics["peak_memory_bytes"], expected)
    assert metrics["peak_memory_upper_bytes"] >= metrics["peak_memory_bytes"] >= metrics["max_rss_bytes"]


BRIEF = {
    "four at once": ("fork 4 [ hold 200 meet 4 sleep 200 ] wait", 800, 200),
    "shared by five": ("hold 400 fork 4 [ meet 4 sleep 200 ] wait", 400, 400),
    "four in turn": ("each 4 [ hold 200 ]", 200, 200),
    "sharers that leave one by one": ("hold 200 fork 30 [ meet 30 ] each 40 [ sleep 3 ] wait", 200, 200),
    "handed back and forth": ("fork 1 [ hold 200 free meet 2 meet 4 ] meet 2 hold 200 free meet 4 wait", 200, 200),
}


@pytest.mark.parametrize("name", BRIEF)
@again_if(memory_was_in_doubt)
def test_brief_job(name):
    steps, expected, largest = BRIEF[name]
    metrics = measure(*work(steps)).metrics
    assert_mib(metrics["peak_memory_bytes"], expected)
    assert_mib(metrics["max_rss_bytes"], largest)
    assert metrics["peak_memory_upper_bytes"] >= metrics["peak_memory_bytes"] >= metrics["mean_memory_bytes"]


def test_spike_that_no_sample_sees():
    result = measure("--sample-delay", "1h", *work("hold 500 free"))
    assert_mib(result.metrics["peak_memory_bytes"], 500)
    assert_mib(max(row["memory_bytes"] for row in result.record["timeline"]), 500)


def test_spike_between_samples_adds_to_what_others_hold():
    steps = "fork 1 [ hold 100 meet 2 await ] fork 1 [ meet 2 sleep 1100 hold 200 free await ] wait"
    result = peak_while_held(work(steps), 300, "--sample-freq", "1")
    assert_mib(result.metrics["peak_memory_bytes"], 300)


def test_programs_that_exec():
    hold = shell_words(work("hold 100 await"))
    result = peak_while_held(["sh", "-c", f"exec 3<&0; {hold} <&3 & {hold} <&3 & wait"], 200)
    assert_mib(result.metrics["peak_memory_bytes"], 200)
    assert "peak of 3 processes; the largest 10" in result.err


def test_pid_namespace_below_timem():
    need_to_work(*PRIVATE_PIDS, "true")
    result = peak_while_held([*PRIVATE_PIDS, *work("fork 2 [ hold 100 await ] wait")], 200)
    assert_mib(result.metrics["peak_memory_bytes"], 200)


def test_vfork_without_kcmp():
    result = peak_while_held(work(PLATEAUS["vfork"][0]), 200, under=failing("kcmp", "EPERM"),
                             env=NO_LEAK_CHECK)
    assert_mib(result.metrics["peak_memory_bytes"], 200)
    assert_injected()


def test_kernel_without_children_files():
    """timem asks once, by access(), and then goes by every process's parent instead."""
    need_to_work(*PRIVATE_PIDS, "true")
    result = peak_while_held(work(PLATEAUS["forked from threads"][0]), 200,
                             under=[*PRIVATE_PIDS, *failing("?access,faccessat", "ENOENT", watch="openat")],
                             env=NO_LEAK_CHECK)
    assert_mib(result.metrics["peak_memory_bytes"], 200)
    assert '"/proc/1/stat"' in Path("trace").read_text()


def test_private_memory_needs_no_maps(as_user):
    result = peak_while_held(work("become private hold 100 fork 2 [ hold 50 await ] wait"), 200, under=as_user)
    assert_mib(result.metrics["peak_memory_bytes"], 200)


def test_copies_that_nothing_can_show_are_warned_of(as_user):
    """The maps are closed to timem, and the neighbour spoils the machine's count."""
    with neighbour(BUILD):
        result = measure(*work("become private hold 400 fork 1 [ meet 2 ] sleep 500 rewrite 400 sleep 400 meet 2 wait"),
                         under=as_user)
    assert_right_or_warned(result, 800)


def test_without_sampling_the_tree_is_unmeasured():
    result = measure("--disable-sampling", *work("hold 100"))
    assert result.metrics["peak_memory_bytes"] is None
    assert result.notes["peak_memory_bytes"] == "sampling is turned off"
    assert_mib(result.metrics["max_rss_bytes"], 100)
    assert "peak of the largest process" in result.err


def test_virtual_size():
    result = measure_until(lambda row: row["virtual_bytes"] > 200 * MIB, *work("hold 100 fork 1 [ await ] wait"))
    assert 200 * MIB < result.metrics["peak_virtual_bytes"] < 220 * MIB


def test_peak_that_no_sample_saw_is_owned_up_to():
    result = measure("--sample-delay", "1h", *work("fork 2 [ hold 100 meet 2 ] wait"))
    assert_doubtful_peak(result, 200)
    assert "perhaps up to" in result.err


def test_forks_that_rewrite_are_still_recounted_without_kcmp():
    result = peak_while_held(work("hold 100 fork 2 [ rewrite 100 await ] wait"), 300, under=failing("kcmp", "EPERM"),
                             env=NO_LEAK_CHECK)
    assert_mib(result.metrics["peak_memory_bytes"], 300)
    assert_injected()
