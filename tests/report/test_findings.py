"""Findings follow from the record, and are the same in every output."""

import html
import json

import pytest
from harness import MIB, TIMEM
from pseudo_terminal import Terminal
from saved import TIMEM_REPORT, log, needs_timem_report, record, text_of

pytestmark = needs_timem_report


def run_of(limits={}, members={}, **metrics):
    made = record(members=members, **{"wall_s": 100, "cpu_s": 100, "cpu_percent": 100, "cpu_wait_s": 0, "peak_threads": 1, **metrics})
    made["limits"].update({"cpus": 2, "cpus_source": "affinity", "memory_bytes": None, "slurm_cpus": None, **limits})
    return made


def gpus(*busy, held=0, **members):
    return {"gpus": [{"mean_busy_percent": percent, "job_peak_memory_bytes": held} for percent in busy], **members}


CASES = {
    "three idle GPUs": (run_of(members=gpus(0, 95, 0, 1)), ["idle_gpu"]),
    "busy GPUs": (run_of(members=gpus(95, 30)), []),
    "a GPU without a reading": (run_of(members=gpus(95, None)), []),
    "a workstation's GPUs": (run_of(members=gpus(0, 5)), []),
    "a GPU that holds the job's memory": (run_of(members=gpus(0, held=MIB)), ["idle_gpu"]),
    "a scheduler's GPUs": (run_of(members=gpus(0, 0, job={"scheduler": "slurm", "id": "1"})), ["idle_gpu"]),
    "another user's busy GPU": (run_of(members=gpus(0, 95, notes={"gpu_busy_percent": "x"}, reasons={"gpu_busy_percent": "not_job_alone"})), []),
    "waits for its GPU": (run_of({"cpus": 16}, gpus(95, waits={"lock": 30}), idle_s=30), []),
    "starves its GPU": (run_of({"cpus": 16}, gpus(40, waits={"lock": 30}), idle_s=30), ["waiting", "serial"]),
    "healthy": (run_of(), []),
    "overloaded": (run_of(wall_s=117, cpu_s=60, cpu_percent=51, cpu_wait_s=283), ["overloaded"]),
    "waits for itself": (run_of(cpu_s=120, cpu_wait_s=283, peak_threads=16, others_cpu_s=1), []),
    "all cores busy": (run_of(cpu_s=198, cpu_wait_s=600, peak_threads=8), []),
    "throttled": (run_of({"cpus": 0.1, "cpus_source": "cgroup"}, cpu_s=10, cpu_wait_s=90, throttled_s=89), ["throttled"]),
    "serial": (run_of({"cpus": 16, "cpus_source": "slurm"}), ["serial"]),
    "brief on a large machine": (run_of({"cpus": 16}, wall_s=3, cpu_s=3), []),
    "near the limit": (run_of({"memory_bytes": 100 * MIB}, peak_needed_bytes=95 * MIB), ["near_limit"]),
    "four": (run_of({"cpus": 16, "memory_bytes": MIB}, {"waits": {"lock": 30}}, idle_s=30, cpu_wait_s=90, peak_needed_bytes=MIB),
             ["overloaded", "waiting", "near_limit", "serial"]),
}


@pytest.mark.parametrize("case", CASES)
def test_every_output_agrees(case):
    made, codes = CASES[case]
    path = log("run.json", made)
    findings = json.loads(text_of("--json", "-", path))["findings"]
    texts = [finding["text"] for finding in findings]
    assert [finding["code"] for finding in findings] == codes
    assert [line.split(None, 1)[1] for line in text_of(path).splitlines() if line.startswith("  finding ")] == texts[:3]
    page = html.unescape(text_of("--html", "-", path))
    assert page.count(">Finding<") == len(texts) and all(0 < page.find(text) < page.find('class="tiles"') for text in texts)


def test_throttling_is_not_passed_off_as_a_busy_machine():
    text = text_of(log("run.json", CASES["throttled"][0]))
    assert "throttled for" in text and "for a core" not in text


def screen_of(*command):
    with Terminal(["sh", "-c", '"$@"; echo the end', "sh", *command]) as terminal:
        terminal.expect("the end")
        return terminal.screen


def test_minor_rows_fold_on_a_terminal_alone():
    series = [TIMEM, "--json", "series.json", "--repeat", 2, "true"]
    assert "minor faults" not in (brief := screen_of(*series)) and "more with --all" in brief and "wall time varied by" in brief
    assert "minor faults" in screen_of(TIMEM, "--all", *series[1:]) and "minor faults" in text_of("series.json")
    compare = ["--compare", "series.json", "series.json"]
    assert "minor faults" not in screen_of(TIMEM_REPORT, *compare) and "minor faults" in screen_of(TIMEM_REPORT, "--all", *compare)
    assert "  result    no clear change of wall time; " in text_of(*compare)


@pytest.mark.parametrize("line, expected", [
    ("srun ./app -n 1", "srun timem-mpi ./app -n 1"),
    ("/usr/bin/srun -N2 -n 4 --mem 4G --exact --time=5 -l app x", "/usr/bin/srun -N2 -n 4 --mem 4G --exact --time=5 -l timem-mpi app x"),
    ("srun -n1 a b : -n 2 c", "srun -n1 timem-mpi a b : -n 2 timem-mpi c"),
    ("srun --new-flag app", "srun --new-flag timem-mpi app"),
    ("srun --new-flag -n 4 --bcast app x", "srun --new-flag -n 4 --bcast timem-mpi app x"),
    ("flux run -n 4 app $x", "flux run -n 4 timem-mpi app '$x'"),
    ("mpiexec -np 4 -genv A 1 --oversubscribe app", "mpiexec -np 4 -genv A 1 --oversubscribe timem-mpi app"),
])
def test_line_to_type_for_a_launcher(line, expected):
    made = record(line, wall_s=10, peak_processes=1)
    assert f"; to measure them, run: {expected}\n" in text_of(log("log", made))


@pytest.mark.parametrize("line", ["srun --version", "srun -n4 --multi-prog tasks.conf"])
def test_launcher_whose_line_names_no_program(line):
    assert "as in: srun timem-mpi ./app\n" in text_of(log("log", record(line)))


@pytest.mark.parametrize("line, programs, is_launcher_only", [
    ("./job.sh", ["job.sh", "srun"], True), ("mpirun app", ["mpirun", "ssh", "app"], True), ("srun timem-mpi app", ["srun"], True),
    ("mpirun app", ["mpirun", "app"], False), ("rsync a b:", ["rsync", "ssh"], False), ("srun.sh", ["srun.sh"], False), ("flux jobs", ["flux"], False),
])
def test_launcher_among_the_programs(line, programs, is_launcher_only):
    text = text_of(log("log", record(line, members={"programs": [{"name": name} for name in programs]}, peak_processes=2)))
    assert ("only the launcher was measured" in text) == is_launcher_only and "timem-mpi timem-mpi" not in text
