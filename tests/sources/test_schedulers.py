"""The job, its limits, its tags and its context, with the variables that each scheduler sets."""

import csv
import os
import re
import signal
import socket
import time
from pathlib import Path

import pytest
from harness import MIB, TIMEM, Process, load_record, measure, timem, work
from markup import Page

NO_ARRAY = {"step": None, "name": None, "array_id": None, "array_index": None}
HERE = socket.gethostname().split(".")[0]

# The variables, the record's job, and the name that "%j %A %a" gives.
JOBS = {
    "slurm": ({"SLURM_JOB_ID": 12, "SLURM_STEP_ID": 3, "SLURM_JOB_NAME": "x", "SLURM_ARRAY_JOB_ID": 9, "SLURM_ARRAY_TASK_ID": 0, "PBS_JOBID": 12},
              {"scheduler": "slurm", "id": "12", "step": "3", "name": "x", "array_id": "9", "array_index": 0}, "12 9 0"),
    "slurm-batch-step": ({"SLURM_JOB_ID": 12, "SLURM_STEP_ID": -5}, {"scheduler": "slurm", "id": "12", **NO_ARRAY}, "12 12 0"),
    "pbs": ({"PBS_JOBID": "12[4].head", "PBS_JOBNAME": "x", "PBS_ARRAY_ID": "12[].head", "PBS_ARRAY_INDEX": 4},
            {"scheduler": "pbs", "id": "12[4].head", "step": None, "name": "x", "array_id": "12[].head", "array_index": 4}, "12_4 12 4"),
    "torque": ({"PBS_JOBID": "12[4].head", "PBS_ARRAYID": 4},
               {"scheduler": "pbs", "id": "12[4].head", **NO_ARRAY, "array_id": "12[].head", "array_index": 4}, "12_4 12 4"),
    "lsf": ({"LSB_JOBID": 12, "LSB_JOBINDEX": 4}, {"scheduler": "lsf", "id": "12", **NO_ARRAY, "array_id": "12", "array_index": 4}, "12 12 4"),
    "lsf-single": ({"LSB_JOBID": 12, "LSB_JOBINDEX": 0}, {"scheduler": "lsf", "id": "12", **NO_ARRAY}, "12 12 0"),
    "sge": ({"JOB_ID": 12, "SGE_TASK_ID": 4}, {"scheduler": "sge", "id": "12", **NO_ARRAY, "array_id": "12", "array_index": 4}, "12 12 4"),
    "sge-single": ({"JOB_ID": 12, "SGE_TASK_ID": "undefined"}, {"scheduler": "sge", "id": "12", **NO_ARRAY}, "12 12 0"),
    "flux": ({"FLUX_JOB_ID": "ƒ2a", "FLUX_JOB_CC": 4}, {"scheduler": "flux", "id": "ƒ2a", **NO_ARRAY, "array_index": 4}, "ƒ2a ƒ2a 4"),
    "flux-batch": ({"FLUX_ENCLOSING_ID": "ƒ1", "FLUX_JOB_ID": "ƒ2"}, {"scheduler": "flux", "id": "ƒ1", **NO_ARRAY, "step": "ƒ2"}, "ƒ1 ƒ1 0"),
    "none": ({"JOB_ID": 12}, None, "0 0 0"),
    "a-path": ({"PBS_JOBID": "/a/../b"}, {"scheduler": "pbs", "id": "/a/../b", **NO_ARRAY}, "a a 0"),
}


@pytest.mark.parametrize("name", JOBS)
def test_job(name):
    env, job, file = JOBS[name]
    assert timem("-q", "--json", "%j %A %a", "true", env=env).err == ""
    assert os.listdir() == [file] and load_record(file)["job"] == job


def test_text_of_each_task_of_an_array():
    timem("-o", "log.%A_%a", "true", env=JOBS["lsf"][0])
    timem("-f", "%e", "-o", "gnu.%a", "true", env=JOBS["lsf"][0])
    assert sorted(os.listdir()) == ["gnu.%a", "log.12_4"] and Path("log.12_4").read_text().startswith("timem: true")


def test_unknown_placeholder_in_the_name_of_the_text():
    assert "%3a is not a placeholder" in timem("-o", "log.%3a", "true").err
    assert timem("-f", "%e", "-o", "log.%3a", "true").err == "" and os.listdir() == ["log.%3a"]


@pytest.mark.parametrize("name, unknown", [("r.%x.json", "%x"), ("%3a", "%3a"), ("%%x 100%.json", None), ("5%", None)])
def test_unknown_placeholder(name, unknown):
    result = timem("-q", "--json", name, "true")
    assert (result.status, os.listdir()) == (0, [name.replace("%%", "%")])
    assert f"{unknown} is not a placeholder" in result.err if unknown else result.err == ""


@pytest.mark.parametrize("env, expected", [
    ({"PBS_JOBID": 1, "NCPUS": 4}, (None, 4, 1, None)),
    ({"PBS_JOBID": 1, "NCPUS": 1, "PBS_NODEFILE": "nodes"}, (None, 3, 2, None)),
    ({"PBS_JOBID": 1, "PBS_NUM_PPN": 4, "PBS_NUM_NODES": 2, "PBS_WALLTIME": 3600}, (None, 4, 2, 3600)),
    ({"LSB_JOBID": 1, "LSB_DJOB_NUMPROC": 4, "LSB_CG_MEMLIMIT": "0x6400000"}, (100 * MIB, 4, 1, None)),
    ({"LSB_JOBID": 1, "LSB_DJOB_NUMPROC": 11, "LSB_MCPU_HOSTS": f"{HERE}x 8 {HERE} 3 "}, (None, 3, 2, None)),
    ({"JOB_ID": 1, "NSLOTS": 4, "NHOSTS": 1, "SGE_HGR_m_mem_free": "1.500G"}, (1536 * MIB, 4, 1, None)),
    ({"JOB_ID": 1, "NSLOTS": 4, "NHOSTS": 2}, (None, None, 2, None)),
    ({"SLURM_JOB_ID": 1, "SLURM_MEM_PER_GPU": 100, "SLURM_GPUS_ON_NODE": 2, "SLURM_JOB_START_TIME": 4_000_000_000,
      "SLURM_JOB_END_TIME": 4_000_000_600}, (200 * MIB, None, 1, 600)),
])
def test_request(env, expected):
    Path("nodes").write_text("a\na\na\nab\n")
    record = measure("true", env=env).record
    assert (*(record["request"][name] for name in ("memory_bytes", "cpus", "nodes")), record["limits"]["time_s"]) == expected
    if expected[0]:
        assert (record["limits"]["memory_bytes"], record["limits"]["memory_source"]) == (expected[0], record["job"]["scheduler"])
    assert (record["advice"] is None) == (expected[2] > 1)


def slurm_with_time(limit_s, left_s):
    end = int(time.time()) + left_s
    return {"SLURM_JOB_ID": 1, "SLURM_JOB_START_TIME": end - limit_s, "SLURM_JOB_END_TIME": end}


@pytest.mark.parametrize("env, options, time_option", [
    ({"PBS_JOBID": 1, "NCPUS": 8}, "-l select=1:ncpus=1:mem=150mb", "-l walltime=0:05:00"),
    ({"PBS_JOBID": 1, "NCPUS": 4, "PBS_NODEFILE": "nodes"}, "-l select=...:mem=150mb", "-l walltime=0:05:00"),
    ({"PBS_JOBID": 1, "NCPUS": 4, "CUDA_VISIBLE_DEVICES": 0}, "-l select=...:mem=150mb", "-l walltime=0:05:00"),
    ({"PBS_JOBID": 1, "PBS_NUM_PPN": 2, "PBS_NODEFILE": "nodes"}, "-l nodes=1:ppn=1 -l mem=150mb", "-l walltime=0:05:00"),
    ({"LSB_JOBID": 1, "LSB_DJOB_NUMPROC": 8}, "-n 1 -M 150MB -R 'rusage[mem=150MB]'", "-W 0:05"),
    ({"JOB_ID": 1, "NSLOTS": 8}, "-pe smp 1 -l mem_free=150M,h_vmem=400M", "-l h_rt=0:05:00"),
    (slurm_with_time(86400, 80000), "--mem=150M", "--time=0:05:00"),
], ids=["pbs", "pbs-ranks", "pbs-gpu", "torque", "lsf", "sge", "slurm"])
def test_advice_in_the_schedulers_options(env, options, time_option):
    Path("nodes").write_text("a\na\n")
    result = measure(*work("hold 100 map private 200 sleep 1100"), env=env)
    assert f"  advice    {options} would have fitted this command alone, with {time_option}\n" in result.err
    assert (result.record["advice"]["memory_bytes"], result.record["advice"]["time_s"]) == (150 * MIB, 300)


@pytest.mark.parametrize("left_s, steps, finding, advice", [
    (60, "raise 15", r"the job was stopped \S+ s before the time limit of 1h00m00s", "the job ran out of time; try --time=2:00:00"),
    (-5, "raise 10", "the job was stopped at the time limit", "the job ran out of time; try --time=2:00:00"),
    (3000, "raise 15", None, None),
    (60, "exit 1", "the command ended .* before the time limit", None),
])
def test_time_limit(left_s, steps, finding, advice):
    result = measure(*work(steps), env=slurm_with_time(3600, left_s))
    said = [entry["text"] for entry in result.record["findings"] if entry["code"] == "near_limit"]
    assert re.match(finding, said[0]) if finding else said == []
    assert re.findall("  advice +(.*)", result.err) == ([advice] if advice else [])


def test_flux_takes_only_a_time():
    assert "  advice    -t 5m would have fitted this command alone\n" in timem("true", env={"FLUX_JOB_ID": "f1"}).err


@pytest.mark.parametrize("options, script", [([], "sleep 60 >/dev/null 2>&1 &"), (["-d", 60], "sleep 1.1")], ids=["survivor", "unsampled"])
def test_no_advice_after_seeing_a_part(options, script):
    record = measure(*options, "sh", "-c", script, env={"SLURM_JOB_ID": 1, "SLURM_MEM_PER_NODE": 4000}).record
    assert record["advice"] is None and record["request"]["memory_bytes"] == 4000 * MIB


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1])
def test_no_advice_for_a_command_that_was_told_to_stop(number):
    command = [TIMEM, "--json", "record.json", "sh", "-c", "trap 'exit 0' TERM USR1; echo ready; while :; do sleep 0.05; done"]
    with Process(command, env={"SLURM_JOB_ID": 1, "SLURM_MEM_PER_NODE": 4000}) as process:
        process.read_line()
        process.send_signal(number)
        assert process.finish().returncode == 0
    assert load_record("record.json")["advice"] is None


def test_context():
    context = measure("true", env={"OMP_NUM_THREADS": "4,2", "SECRET": "hidden"}).record["context"]
    assert (context["directory"], context["omp_num_threads"]) == (os.getcwd(), "4,2") and context["load"] >= 0
    model = re.search("model name\t: (.*)", Path("/proc/cpuinfo").read_text())
    assert context["cpu_model"] and (not model or context["cpu_model"] == model[1].strip())
    assert "hidden" not in Path("record.json").read_text()


@pytest.mark.parametrize("repeat", [[], ["--repeat", 2]], ids=["once", "series"])
def test_tags_stay_text(repeat):
    odd = '=<b>"a",\n'
    result = measure(*repeat, "--tag", "n=1", "--tag", "n=-2", "--tag", f"<i>,={odd}", "--tag=empty=", "--csv", "runs.csv", "--html", "page.html",
                     "true", env={"TIMEM_TAGS": "n=3, host=a=b,", **JOBS["slurm"][0]})
    assert result.record["tags"] == {"n": "-2", "<i>,": odd, "empty": "", "host": "a=b"}
    row = list(csv.DictReader(open("runs.csv", newline="")))[-1]
    assert (row["tag_n"], row["tag_<i>,"], row["tag_host"], row["job_id"], row["array_index"]) == ("-2", '\'=<b>"a",\\n', "a=b", "12", "0")
    shown = Page(Path("page.html")).table("name")
    assert (shown["tag_<i>,"]["value"], shown["job_id"]["value"], shown["directory"]["value"]) == ('=<b>"a",\\n', "12", os.getcwd())


@pytest.mark.parametrize("arguments, env, said", [
    (["--tag", "fast"], {}, "'fast' is not KEY=VALUE"), (["--tag", "=1"], {}, "is not KEY=VALUE"),
    (["--tag", "k" * 49 + "=1"], {}, "1 to 48 bytes"), ([], {"TIMEM_TAGS": "a=1,b"}, "TIMEM_TAGS: 'b' is not"),
    (["--tag", "n =1"], {}, "not end in a space"), (["--tag", "n\033=1"], {}, "must be printable"),
    ([f"--tag={n}=1" for n in range(65)], {}, "more than 64 tags"),
])
def test_bad_tags(arguments, env, said):
    result = timem(*arguments, "touch", "ran", env=env)
    assert result.status == 125 and said in result.err and os.listdir() == []
