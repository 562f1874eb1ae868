"""timem-avail on the emulated arm64 machine of tools/with-pmu, where presets open. One boot serves all."""

import json

import pytest
from guest import cross_build, succeed
from harness import SANITIZED, TOOLS
from test_avail import parse

# The guest's programs are built for it, without sanitizers, so that build would only repeat this.
__test__ = not SANITIZED
pytestmark = pytest.mark.builds

PRESETS = ["PAPI_TOT_CYC", "PAPI_TOT_INS", "PAPI_L1_DCM", "PAPI_DP_OPS", "PAPI_REF_CYC"]

SCRIPT = f"""
say() {{ printf '%s\\f' $1 "$(su $2 -c "$3")"; }}
say root root '/job/timem-avail -j'
say user user '/job/timem-avail -jpe'
say record user '/job/timem -q --json - -e {",".join(PRESETS)} true'
say native user '/job/timem-avail -jn arm_ac57::inst_'
echo 3 >/proc/sys/kernel/perf_event_paranoid
say forbidden user '/job/timem-avail -jpes'
"""


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    directory = tmp_path_factory.mktemp("guest")
    cross_build(directory, "timem", "timem-probe", "timem-avail")
    fields = iter(succeed(TOOLS / "with-pmu", directory, SCRIPT).out.split("\f"))
    return {name: json.loads(text) if name == "record" else parse(text) for name, text in zip(fields, fields)}


def test_presets_as_in_timem(guest):
    counted = {name: counter is not None for name, counter in guest["record"]["counters"].items()}
    assert set(counted.values()) == {True, False}
    assert {name: guest["user"]["presets"][name]["available"] for name in PRESETS} == counted


def test_user_only(guest):
    assert [guest[who]["presets"]["PAPI_TOT_INS"]["user_only"] for who in ("root", "user")] == [False, True]


def test_the_hypervisor_is_not_blamed_where_there_is_a_pmu(guest):
    events, presets = guest["root"]["events"], guest["root"]["presets"]
    assert events["instructions"]["available"]
    assert "--native" in events["cache-misses"]["remedy"] and "--native" in presets["PAPI_DP_OPS"]["remedy"]


def test_native_events(guest):
    assert guest["native"]["native"]["arm_ac57::INST_RETIRED"]["available"]


def test_paranoid_3(guest):
    answer = guest["forbidden"]
    assert answer["settings"]["perf_event_paranoid"]["value"] == 3
    assert {item["remedy"] for item in answer["presets"].values()} == {"as root: sysctl kernel.perf_event_paranoid=2"}
    assert [name for name, item in answer["events"].items() if item["available"]] == ["context-switches"]


def test_topology(guest):
    assert guest["root"]["topology"]["hardware threads"]["count"] == 1
