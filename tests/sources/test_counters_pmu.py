"""Hardware counters on the emulated arm64 machine of tools/with-pmu. One boot serves every test."""

import shutil

import pytest
from guest import COMPILER, boot, cross_build, succeed
from harness import FIXTURES, SANITIZED, SOURCE

# The guest's programs are built for it, without sanitizers, so that build would only repeat this.
__test__ = not SANITIZED
pytestmark = pytest.mark.builds

ROUNDS = {"brief": 1, "loop": 10**6, "long": 10**8}
# The guest takes two cycles for an instruction.
INSTRUCTIONS = {name: 2 * rounds + 4 for name, rounds in ROUNDS.items()}
LOOP = INSTRUCTIONS["loop"]

SPELLINGS = ["PAPI_TOT_INS:u", "inst_retired:u", "arm_ac57::INST_RETIRED:u=1", "Instructions:U", "r8:u",
             "armv8_pmuv3/event=0x8/u", "armv8_pmuv3/inst_retired/u"]
DERIVED = "PAPI_TOT_CYC,PAPI_L1_DCM,PAPI_L2_DCM,PAPI_L3_DCM,PAPI_DP_OPS,PAPI_SP_OPS,PAPI_FP_OPS,PAPI_FP_INS"
PRIVILEGED = {"setuid": "set-user-ID", "setgid": "set-group-ID", "unreadable": "not readable"}


def rivals(count):
    """So many events that all count instructions, and differ in a field that the PMU ignores."""
    return ",".join(f"armv8_pmuv3/event=8,config2={n}/" for n in range(count))


SCRIPT = f"""
paranoid() {{ echo $1 >/proc/sys/kernel/perf_event_paranoid; }}
for name in setuid setgid unreadable; do cp loop $name; done
cp long setuid-long
chmod 4755 setuid setuid-long; chmod 2755 setgid; chmod 711 unreadable

try user user ./loop
try root root ./loop
try spellings root -e {",".join(SPELLINGS)} ./loop
try modes root -e instructions,instructions:u,instructions:k ./loop
for name in brief loop; do try tree-$name user "sh -c './$name; ./$name & (./$name &) | cat; wait'"; done
try lacking user -e cache-misses,PAPI_DP_OPS,instructions ./loop
try multiplexed user -e {rivals(9)} ./long
try starved user -e {rivals(30)} ./loop
for name in {" ".join(PRIVILEGED)}; do try $name user $name; done
try own-setuid root -e instructions:u ./setuid
try setuid-child user "sh -c './setuid-long; true'"
PAPI_CSV_EVENT_FILE=/job/presets.csv try derived user -e {DERIVED},faults ./loop
LIBPFM_DISABLED_PMUS=arm_ac57 try unknown-cpu user -e PAPI_TOT_INS,inst_retired,PAPI_L2_DCM ./loop
paranoid 1; try paranoid-1 user ./loop
paranoid 3; try paranoid-3 user ./loop
try paranoid-3-root root -e PAPI_TOT_INS:u,INST_RETIRED:u,PAPI_L2_DCM ./loop
paranoid 2
mount --bind big-little /sys/bus/event_source/devices; try old-hybrid user ./loop
"""


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    directory = tmp_path_factory.mktemp("guest")
    cross_build(directory, "timem", "timem-probe")
    for name, rounds in ROUNDS.items():
        succeed(COMPILER, "-nostdlib", "-static", f"-DROUNDS={rounds}",
                SOURCE / "tests" / "workloads" / "loop.S", "-o", directory / name)
    shutil.copy(FIXTURES / "presets.csv", directory)
    shutil.copytree(FIXTURES / "pmus" / "big-little", directory / "big-little")
    results = boot(directory, SCRIPT)
    assert {name: result.err for name, result in results.items() if result.status != 0} == {}
    return results


def values(result):
    return {name: counter and counter["value"] for name, counter in result.record["counters"].items()}


def test_the_defaults_are_exact(guest):
    assert guest["user"].record["counters"] == {
        "PAPI_TOT_CYC": {"value": 2 * LOOP, "coverage": 1, "user_only": True},
        "PAPI_TOT_INS": {"value": LOOP, "coverage": 1, "user_only": True},
    }
    assert "counters  2.00 M instructions, 4.00 M cycles; 0.50 per cycle; user-only" in guest["user"].err


@pytest.mark.parametrize("case", ["root", "paranoid-1"])
def test_the_kernel_is_counted_where_permitted(guest, case):
    counter = guest[case].record["counters"]["PAPI_TOT_INS"]
    assert counter["value"] > LOOP and not counter["user_only"]
    assert "user-only" not in guest[case].err


def test_the_modes_add_up(guest):
    both, user, kernel = values(guest["modes"]).values()
    assert user == LOOP and both == pytest.approx(user + kernel, rel=0.001)


def test_every_spelling_counts_the_same(guest):
    assert values(guest["spellings"]) == dict.fromkeys(SPELLINGS, LOOP)


def test_children_and_orphans_are_counted(guest):
    more = values(guest["tree-loop"])["PAPI_TOT_INS"] - values(guest["tree-brief"])["PAPI_TOT_INS"]
    assert more == pytest.approx(3 * (LOOP - INSTRUCTIONS["brief"]), rel=0.001)


def test_what_the_pmu_lacks_costs_nothing_else(guest):
    result = guest["lacking"]
    assert values(result) == {"cache-misses": None, "PAPI_DP_OPS": None, "instructions": LOOP}
    assert "cache-misses: this CPU or virtual machine does not offer the event" in result.err
    assert "PAPI_DP_OPS: PAPI does not define it for this CPU" in result.err


def test_nine_events_share_six_counters(guest):
    counters = guest["multiplexed"].record["counters"].values()
    assert [counter["value"] for counter in counters] == pytest.approx([INSTRUCTIONS["long"]] * 9, rel=0.01)
    assert [counter["coverage"] for counter in counters] == pytest.approx([6 / 9] * 9, abs=0.05)
    assert guest["multiplexed"].err.count("% coverage") == 9


def test_an_event_that_never_had_a_counter_is_null(guest):
    result = guest["starved"]
    starved = [name for name, value in values(result).items() if value is None]
    assert 0 < len(starved) < 30
    assert all("other events held" in result.notes[name] for name in starved)


@pytest.mark.parametrize("case", PRIVILEGED)
def test_a_privileged_command_is_not_counted(guest, case):
    assert values(guest[case]) == {"PAPI_TOT_CYC": None, "PAPI_TOT_INS": None}
    note = guest[case].notes["PAPI_TOT_INS"]
    assert note.startswith("not counted") and PRIVILEGED[case] in note


def test_roots_own_setuid_command_is_counted(guest):
    assert values(guest["own-setuid"]) == {"instructions:u": LOOP}


def test_a_privileged_descendant_is_pointed_out(guest):
    assert values(guest["setuid-child"])["PAPI_TOT_INS"] < INSTRUCTIONS["long"]
    assert "the kernel leaves out set-user-ID" in guest["setuid-child"].err


def test_derived_presets_go_through_papi(guest):
    counted, cycles = values(guest["derived"]), 2 * LOOP
    faults = counted.pop("faults")
    assert counted == {
        "PAPI_TOT_CYC": faults,
        "PAPI_L1_DCM": LOOP + cycles,
        "PAPI_L2_DCM": cycles - LOOP - faults,
        "PAPI_L3_DCM": 0,
        "PAPI_DP_OPS": LOOP + 4 * cycles,
        "PAPI_SP_OPS": (LOOP + cycles) / 2,
        "PAPI_FP_OPS": LOOP + cycles + faults,
        "PAPI_FP_INS": None,
    }
    assert "divides by zero" in guest["derived"].notes["PAPI_FP_INS"]


def test_a_cpu_that_the_libraries_do_not_know(guest):
    result = guest["unknown-cpu"]
    assert values(result) == {"PAPI_TOT_INS": LOOP, "inst_retired": LOOP, "PAPI_L2_DCM": None}
    assert "PAPI has no presets here" in result.notes["PAPI_L2_DCM"]


def test_paranoid_3_stops_a_user_and_papi_but_not_root(guest):
    assert values(guest["paranoid-3"]) == {"PAPI_TOT_CYC": None, "PAPI_TOT_INS": None}
    assert "perf_event_paranoid is 3 (needs 2 or less" in guest["paranoid-3"].notes["PAPI_TOT_INS"]
    root = guest["paranoid-3-root"]
    assert values(root) == {"PAPI_TOT_INS:u": LOOP, "INST_RETIRED:u": LOOP, "PAPI_L2_DCM": None}
    assert "paranoid" in root.notes["PAPI_L2_DCM"]


def test_a_kernel_that_cannot_choose_the_kind_of_core(guest):
    assert values(guest["old-hybrid"])["PAPI_TOT_INS"] == LOOP
    assert "some kinds of core only" in guest["old-hybrid"].err
