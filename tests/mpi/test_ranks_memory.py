"""The ranks of a node are measured as one tree."""

from harness import MIB, assert_mib, work
from ranks import TIMEM_MPI, by_hand, compile_program, mpirun, needs_timem_mpi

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


def test_ranks_that_peak_together_are_added():
    assert_mib(peak_of_the_node(by_hand([work("counter arrivals hold 100 meet 4 sleep 300")] * 4)), 403)
