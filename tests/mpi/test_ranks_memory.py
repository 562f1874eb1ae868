"""The ranks of a node are measured as one tree."""

from devices import PRIVATE_PIDS
from harness import MIB, again_if, assert_mib, load_record, memory_was_in_doubt, need_to_work, work
from ranks import TIMEM_MPI, Job, by_hand, compile_program, mpirun, needs_timem_mpi

pytestmark = needs_timem_mpi


def peak_of_the_node(result):
    node, = result.record["nodes"]
    assert result.status == 0 and node["metrics"]["peak_memory_bytes"] == result.metrics["peak_memory_bytes"]
    assert result.metrics["peak_memory_upper_bytes"] >= result.metrics["peak_memory_bytes"]
    return result.metrics["peak_memory_bytes"]


def test_shared_window_counts_once():
    result = mpirun("openmpi", "-n", "4", TIMEM_MPI, "--json", "record.json", compile_program("window", "openmpi"))
    # The MPI library takes some for each rank.
    assert 400 <= peak_of_the_node(result) / MIB <= 400 + 4 * 25


def test_ranks_that_take_turns_are_not_added():
    turns = [work(f"counter arrivals meet {4 + rank} hold 200 sleep 300 free meet 8") for rank in range(4)]
    assert_mib(peak_of_the_node(by_hand(turns)), 203)


@again_if(memory_was_in_doubt)
def test_scripts_that_end_with_their_programs_leave_no_doubt():
    scripts = [["sh", "-c", '"$@"; :', "sh", *work(f"counter arrivals meet {4 + rank} hold 80 sleep 300 free meet 8")] for rank in range(4)]
    assert "peak_memory_bytes" not in by_hand(scripts).record["warnings"]


def test_ranks_that_peak_together_are_added():
    assert_mib(peak_of_the_node(by_hand([work("counter arrivals hold 100 meet 4 sleep 300")] * 4)), 403)


def test_watch_passes_on_when_the_first_rank_ends():
    late = work("counter arrivals meet 3 sleep 500 hold 100 meet 5 sleep 300")
    with Job(3) as launch:
        first = launch.start(0, "--json", "record.json", *work("counter arrivals say ready meet 3"))
        first.read_line()
        ranks = [first, *(launch.start(rank, "--json", "record.json", *late) for rank in (1, 2))]
        assert [rank.finish().returncode for rank in ranks] == [0] * 3
    record = load_record("record.json")
    assert_mib(record["metrics"]["peak_memory_bytes"], 202)
    assert record["ranks"][0]["node_memory"]["peak_memory_bytes"] < 20 * MIB


def test_orphans_of_a_rank_count():
    orphan = "counter arrivals fork 1 [ fork 1 [ hold 100 meet 4 sleep 300 meet 8 ] ] wait meet 4 meet 8"
    assert_mib(peak_of_the_node(by_hand([work(orphan)] * 2)), 203)


def test_ranks_in_separate_pid_namespaces_are_summed_with_a_warning():
    need_to_work(*PRIVATE_PIDS, "true")
    result = by_hand([work("hold 100 sleep 300")] * 2, under=lambda rank: PRIVATE_PIDS)
    assert_mib(peak_of_the_node(result), 203)
    assert "could not be watched together" in result.err
