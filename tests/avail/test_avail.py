"""timem-avail says what timem really measures, and agrees with other tools about the machine."""

import json
import os
import platform
import re
import shutil
import signal
from pathlib import Path

import pytest
from devices import PRIVATE_MOUNTS, AmdRun, Nvidia, after
from harness import (BUILD, FIXTURES, NO_LEAK_CHECK, SANITIZED, SOURCE, built_with, measure, need, need_to_work, run,
                     skip_if_refused, timem)
from skips import not_applicable

AVAIL = BUILD / "timem-avail"
SECTIONS = {"--metrics": ["metrics"], "--presets": ["presets"], "--events": ["events"], "--native": ["native"],
            "--gpus": ["gpus", "gpu_figures"], "--topology": ["topology"], "--limits": ["limits"],
            "--settings": ["settings", "build"]}
USUAL = [key for flag, keys in SECTIONS.items() for key in keys if flag != "--native"]
ONLY_AMD = {"CUDA_VISIBLE_DEVICES": "", "ROCM_PATH": ""}


def needs(*libraries):
    return pytest.mark.skipif(not all(map(built_with, libraries)), reason=f"built without {' or '.join(libraries)}")


def avail(*arguments, under=(), env=None, program=AVAIL, **options):
    result = run(*under, program, *arguments, env={"COLUMNS": "", **(env or {})}, **options)
    skip_if_refused(result)
    return result


def parse(text):
    """Each section's items by name. Whatever is missing must have its reason and its remedy."""
    sections = {key: items for key, items in json.loads(text).items() if isinstance(items, list)}
    for items in sections.values():
        for item in items:
            assert item["available"] is not False or (item["reason"] and item["remedy"]), item
    return {key: {item["name"]: item for item in items} for key, items in sections.items()}


def ask(*arguments, may_crash=False, **options):
    result = avail("--json", *arguments, **options)
    assert (result.status, result.err) == (0, "")
    # A section's stderr is discarded, so this is all that shows of a sanitizer's finding.
    assert may_crash or "the process that was to list them" not in result.out
    return parse(result.out)


def flat(text):
    return " ".join(text.split())


def cpu_list(text):
    ranges = [part.split("-") for part in text.split(",")]
    return {cpu for ends in ranges for cpu in range(int(ends[0]), int(ends[-1]) + 1)}


@pytest.fixture(params=["caller", "user"])
def who(request):
    return request.getfixturevalue("as_user") if request.param == "user" else []


# The command line and the layout


def test_usual_sections():
    assert list(ask()) == USUAL


@pytest.mark.parametrize("flag", SECTIONS)
def test_a_flag_chooses_its_sections(flag):
    assert list(ask(flag)) == SECTIONS[flag]


def test_text_has_all_that_json_has():
    env = {"TIMEM_SAMPLE_FREQ": "often"}
    text = avail("--all", env=env).out
    rows = re.findall(r"^  (yes|no) +(\S+)", text, re.M)
    items = [item for section in ask(env=env).values() for item in section.values()]
    for item in items:
        assert item["name"] in text and flat(item["description"] or "") in flat(text)
        # This one can change between two runs.
        if item["name"] != "cgroup_peak_memory_bytes":
            assert all(flat(item[key] or "") in flat(text) for key in ("note", "reason", "remedy"))
            assert item["available"] is None or (["no", "yes"][item["available"]], item["name"].split()[0]) in rows


@pytest.mark.parametrize("columns, width", [("", 80), ("100", 100), ("70", 70)])
def test_lines_fit(columns, width):
    lines = avail("--all", "-mpes", env={"COLUMNS": columns, "ROCM_PATH": ""}).out.splitlines()
    assert width - 10 < max(map(len, lines)) <= width
    assert [line for line in lines if line != line.rstrip() or "\x1b" in line] == []


@needs("PAPI", "PFM")
def test_presets_that_lack_for_one_reason_are_grouped():
    env = {"LIBPFM_FORCE_PMU": "snb"}
    missing = [item for item in ask("-p", env=env)["presets"].values() if not item["available"]]
    text = avail("-p", env=env).out
    assert text.count(" reason ") == len({(item["reason"], item["remedy"]) for item in missing})
    named = [item for item in missing if re.search(rf"{item['name']}\b", text)]
    assert len(named) < len(missing) == len(named) + sum(map(int, re.findall(r"and (\d+) more", flat(text))))


def test_words_filter_names_and_descriptions_in_any_case():
    everything = ask("-me")
    for words in (["FAULT"], ["Storage"], ["page", "STORAGE"]):
        expected = {key: [name for name, item in items.items()
                          if all(word.lower() in f"{name} {item['description']}".lower() for word in words)]
                    for key, items in everything.items()}
        assert all(expected.values())
        assert {key: list(items) for key, items in ask("-me", *words).items()} == expected


def test_a_sections_name_gives_all_of_it():
    assert ask("Limit")["limits"] == ask("--limits")["limits"]


def test_no_match():
    result = avail("-ms", "zebra")
    assert (result.status, result.out) == (1, "") and "nothing matches 'zebra'" in result.err
    result = avail("-mj", "zebra")
    assert (result.status, parse(result.out)) == (1, {"metrics": {}})


@pytest.mark.parametrize("flag, shown", [("--frob", "'--frob'"), ("-z", "'z'"), ("--json=x", "takes no value"),
                                         ("--\x1b[2J", "\\x1b[2J")])
def test_bad_flag(flag, shown):
    result = avail(flag)
    assert (result.status, result.out) == (125, "")
    assert shown in result.err and "--help" in result.err


def test_version():
    assert avail("--version").out.split() == ["timem-avail", timem("--version").out.split()[1]]


def test_failed_writes():
    with open("/dev/full", "w") as full:
        result = avail("-l", stdout=full)
    assert result.status == 125 and "No space left" in result.err
    assert avail("--help", under=["sh", "-c", 'exec "$@" >&-', "sh"]).status == 125
    reader, writer = os.pipe()
    os.close(reader)
    assert avail("-l", stdout=writer).returncode == -signal.SIGPIPE
    result = avail("-l", under=after("trap '' PIPE"), stdout=writer)
    os.close(writer)
    assert result.status == 125 and "Broken pipe" in result.err


def test_closed_input_and_ignored_children():
    assert ask("-l", under=["sh", "-c", 'trap "" CHLD; exec "$@" <&- 2>&-', "sh"]) == ask("-l")


def manual(page="timem-avail.1"):
    result = run(need("man"), "--warnings", "-l", BUILD / "man" / page, env={"MANWIDTH": "200", "LC_ALL": "C"})
    assert result.err == ""
    return dict(re.findall(r"^([A-Z][A-Z ]+)\n(.*?)(?=^\S)", result.out, re.S | re.M))


def test_manual_agrees_with_help():
    pattern = r"^ +(-\w), (--[\w-]+)"
    options = re.findall(pattern, avail("--help").out, re.M)
    assert options == re.findall(pattern, manual()["OPTIONS"], re.M)
    assert set(SECTIONS) < {name for _, name in options}


def test_manual_has_every_member():
    document = json.loads(avail("--json", *SECTIONS).out)
    members = {*document, *(key for items in document.values() if isinstance(items, list)
                            for item in items for key in item)}
    assert members - set(re.findall(r"\w+", manual()["JSON"])) == set()


# Metrics and events


def assert_metrics_as_in_timem(**options):
    listed = ask("--metrics", **options)["metrics"]
    result = measure("--network-stats", "--processes", "--gpu", "sleep", "0.2", **options)
    assert list(listed) == list(result.metrics)
    # This one depends on who else is in the cgroup at the moment.
    del listed["cgroup_peak_memory_bytes"]
    for name, item in listed.items():
        assert item["available"] == (result.metrics[name] is not None), item
        assert item["available"] or item["reason"] in result.notes[name]
    return listed


def test_metrics(who):
    listed = assert_metrics_as_in_timem(under=who)
    for suffix, unit in {"_s": "s", "_bytes": "bytes", "_j": "J", "_faults": "count"}.items():
        assert {item["unit"] for name, item in listed.items() if name.endswith(suffix)} == {unit}


def test_metrics_without_proc():
    if SANITIZED:
        not_applicable("the sanitizers need /proc")
    under = [*PRIVATE_MOUNTS, *after("mount -t tmpfs none /proc")]
    need_to_work(*under, "true")
    listed = assert_metrics_as_in_timem(under=under)
    assert listed["wall_s"]["available"] and "mount" in listed["peak_threads"]["remedy"]


def test_unreadable_energy_counter():
    zone = "/sys/class/powercap/intel-rapl:0"
    script = (f"mount -t tmpfs none /sys/class; mkdir -p {zone}; echo package-0 >{zone}/name\n"
              f"echo 1 >{zone}/energy_uj; chmod 0 {zone}/energy_uj")
    under = [*PRIVATE_MOUNTS, *after(script), "setpriv", "--bounding-set=-all", "--inh-caps=-all"]
    need_to_work(*under, "true")
    item = ask("-m", under=under)["metrics"]["cpu_energy_j"]
    if item["available"]:
        not_applicable("perf's power events are open to all here")
    assert item["reason"].endswith("Permission denied") and "energy_uj readable" in item["remedy"]


@pytest.mark.parametrize("key, words", [("events", []), ("presets", []), ("native", ["perf::PERF_COUNT_SW"])])
def test_events_as_in_timem(who, key, words):
    listed = ask(f"--{key}", *words, under=who)[key]
    listed = {name: item for name, item in listed.items() if "*" not in name}
    if key == "native" and not built_with("PFM"):
        pytest.skip("built without libpfm4")
    assert listed
    result = measure("-e", ",".join(listed), "true", under=who)
    for name, item in listed.items():
        counter = result.record["counters"][name]
        # With so many at once, an event that opens may never get its turn.
        assert item["available"] == (counter is not None or result.notes[name].startswith("not counted")), item
        assert item["available"] or item["reason"].startswith(result.notes[name])
        assert not counter or item["user_only"] == counter["user_only"]


@pytest.mark.parametrize("error, remedy", [
    ("ENOENT", "hypervisor expose the PMU"), ("EPERM", "allow perf_event_open"), ("EMFILE", "raise ulimit -n"),
    ("EBUSY", "other profiler"), ("EINVAL", "perf stat -a")])
def test_each_refusal_of_the_kernel_has_its_remedy(error, remedy):
    under = ["strace", "-fo", "trace", "-e", "trace=perf_event_open", "-e", f"inject=perf_event_open:error={error}"]
    need_to_work(*under, "true")
    assert remedy in ask("-e", "cycles", under=under, env=NO_LEAK_CHECK)["events"]["cycles"]["remedy"]


def test_aliases_are_found():
    assert ask("-e", "cpu-cycles")["events"]["cycles"]["alias"] == "cpu-cycles"


@needs("PAPI", "PFM")
def test_presets_agree_with_papi():
    env = {"LIBPFM_FORCE_PMU": "snb"}
    rows = re.findall(r"^(PAPI_\w+) +0x\w+ +(Yes|No)", run(need("papi_avail"), env=env).out, re.M)
    listed = ask("--presets", env=env)["presets"]
    assert list(listed) == [name for name, _ in rows]
    undefined = {name for name, item in listed.items() if "PAPI" in (item["reason"] or "")}
    assert undefined and undefined <= {name for name, defined in rows if defined == "No"}


@needs("PFM")
def test_native_events():
    if platform.machine() != "x86_64":
        not_applicable("libpfm4 has no x86 tables here")
    listed = ask("--native", "inst_retired", env={"LIBPFM_FORCE_PMU": "snb"})["native"]
    assert "snb::INST_RETIRED:ANY_P" in listed
    assert all("inst_retired" in f"{name} {item['description']}".lower() for name, item in listed.items())


def test_what_the_build_lacks_is_said():
    answer = ask(*SECTIONS)
    for library, name, key, stand_in in [("PAPI", "PAPI", "presets", "PAPI_*"), ("PFM", "libpfm4", "native", "cpu::*"),
                                         ("HWLOC", "hwloc", "topology", "topology"),
                                         ("ROCM_SMI", "rocm-smi", "build", "rocm-smi")]:
        assert answer["build"][name]["available"] == built_with(library)
        if not built_with(library):
            item = answer[key][stand_in]
            assert f"without {name}" in item["reason"] and "--with-" in item["remedy"]
    assert answer["build"]["timem-probe"]["available"] and "PAPI_TOT_CYC" in answer["presets"]


@needs("PAPI")
def test_presets_need_the_probe():
    program = Path(shutil.copy(AVAIL, ".")).resolve()
    Path("timem-probe").write_text("#!/bin/sh\nexit 3\n")
    Path("timem-probe").chmod(0o755)
    answer = ask("-ps", program=program)
    assert "status 3" in answer["build"]["timem-probe"]["reason"]
    assert "status 3" in answer["presets"]["PAPI_L2_DCM"]["reason"]


@pytest.mark.parametrize("script, remedy", [
    ("#!/nowhere", "install timem again"), ("#!/bin/sh\nexit 3", "papi_avail"),
    ("#!/bin/sh\nhead -c 8 /dev/zero >&3; cat <&3", "install timem again")])
def test_each_failure_of_the_probe_has_its_remedy(script, remedy):
    program = Path(shutil.copy(AVAIL, ".")).resolve()
    Path("timem-probe").write_text(script + "\n")
    Path("timem-probe").chmod(0o755)
    assert remedy in ask("-s", program=program)["build"]["timem-probe"]["remedy"]


@pytest.mark.parametrize("library, function, key, how, said", [
    ("PAPI", "PAPI_library_init", "presets", "abort", "SIGABRT"),
    ("PAPI", "PAPI_library_init", "presets", "fail", "PAPI does not start"),
    ("HWLOC", "hwloc_topology_load", "topology", "exit", "exited with status 0"),
    ("HWLOC", "hwloc_topology_load", "topology", "hang", "did not finish"),
])
def test_an_unruly_library_costs_only_its_section(library, function, key, how, said):
    if not built_with(library):
        pytest.skip(f"built without {library}")
    need_to_work("cc", "-shared", "-fPIC", f"-DFUNCTION={function}", SOURCE / "tests/programs/libs/unruly.c", "-o", "unruly.so")
    answer = ask(may_crash=True, env={"LD_PRELOAD": Path("unruly.so").resolve(), "UNRULY": how,
                                      "ASAN_OPTIONS": "verify_asan_link_order=0"})
    assert any(said in (item["reason"] or "") for item in answer[key].values())
    usual = ask()
    assert all(list(answer[other]) == list(usual[other]) for other in USUAL if other != key)


# GPUs


def test_amd_gpus():
    under = AmdRun.prefix(3, "gpu 2 without temp; for n in 0 1 2; do gpu $n without vram; done")
    env = {**ONLY_AMD, "ROCR_VISIBLE_DEVICES": "2,0"}
    answer = ask("-mg", under=under, env=env)
    assert [(name, gpu["description"], gpu["pci"]) for name, gpu in answer["gpus"].items() if gpu["available"]] == [
        ("gpu 0", "Fake AMD GPU 2", "0000:12:00.0"), ("gpu 1", "Fake AMD GPU 0", "0000:10:00.0")]
    assert answer["metrics"]["gpu_energy_j"]["available"]
    figures = answer["gpu_figures"]
    gpus = measure("--gpu", "sleep", "0.1", under=under, env=env).record["gpus"]
    assert {name: item["gpus"] for name, item in figures.items()} == {
        name: sum(gpu[name] is not None for gpu in gpus) for name in list(gpus[0])[3:]}
    assert figures["peak_temperature_c"]["note"].startswith("gpu 0:")
    assert not figures["peak_memory_bytes"]["available"]


def test_hidden_gpus():
    item = ask("-g", under=AmdRun.prefix(), env={**ONLY_AMD, "ROCR_VISIBLE_DEVICES": ""})["gpus"]["GPUs"]
    assert "ROCR_VISIBLE_DEVICES" in item["reason"] and "unset" in item["remedy"]


def test_the_words_of_a_note_do_not_choose_its_remedy():
    env = {**ONLY_AMD, "ROCR_VISIBLE_DEVICES": "built without PAPI; install it"}
    item = ask("-g", under=AmdRun.prefix(), env=env)["gpus"]["GPUs"]
    assert "install it leaves the job no" in item["reason"] and "unset" in item["remedy"]


def test_a_remedy_comes_through_from_the_probe():
    nvidia = Nvidia()
    nvidia.set(0, handle="status 4")
    assert "ask the scheduler" in ask("-g", under=nvidia.under, env=nvidia.env)["gpus"]["GPUs"]["remedy"]
    Path("lib/libnvidia-ml.so.1").unlink()
    Path("lib/libnvidia-ml.so.1").write_text("not a library")
    answer = ask("-mg", under=nvidia.under, env=nvidia.env)
    assert "LD_LIBRARY_PATH" in answer["gpus"]["GPUs"]["remedy"] == answer["metrics"]["gpu_energy_j"]["remedy"]


def test_a_later_gpu_can_give_the_remedy():
    under = AmdRun.prefix(2, "gpu 1 power 0; gpu 1 energy 0")
    item = ask("-g", under=under, env=ONLY_AMD)["gpu_figures"]["energy_j"]
    assert item["note"].startswith("gpu 0: ") and "first die" in item["remedy"]


@pytest.mark.parametrize("damage", [AmdRun.WITHOUT_LIBRARY, AmdRun.WITHOUT_LIBRARY + "echo junk >lib/librocm_smi64.so.7"], ids=["missing", "broken"])
def test_rocm_smi_needs_no_remedy_and_does_not_get_that_of_nvml(damage):
    nvidia = Nvidia()
    Path("lib/libnvidia-ml.so.1").unlink()
    Path("lib/libnvidia-ml.so.1").write_text("not a library")
    gpus = ask("-g", under=[*AmdRun.prefix(1, damage), *nvidia.under], env={"LD_LIBRARY_PATH": nvidia.directory})["gpus"]
    assert gpus["gpu 0"]["vendor"] == "amd" and "rocm" in gpus["source"]["description"] and not gpus["source"].get("remedy")
    assert "rocm" not in gpus["note"]["description"] and "libnvidia-ml" in gpus["note"]["remedy"]


def test_a_gpus_name_is_harmless():
    nvidia = Nvidia()
    nvidia.set(0, name='Evil\x1b[2J "GPU"')
    gpu = ask("-g", under=nvidia.under, env=nvidia.env)["gpus"]["gpu 0"]
    assert (gpu["vendor"], gpu["description"], gpu["total_memory_bytes"]) == ("nvidia", 'Evil\x1b[2J "GPU"', 80 << 30)
    assert 'Evil\\x1b[2J "GPU"' in avail("-g", under=nvidia.under, env=nvidia.env).out


# Topology and limits


@needs("HWLOC")
def test_topology_agrees_with_lscpu():
    topology = ask("-t")["topology"]
    lines = run(need("lscpu"), "--parse=CPU,CORE,SOCKET,NODE").out.splitlines()
    rows = [line.split(",") for line in lines if not line.startswith("#")]
    for column, name in enumerate(["hardware threads", "cores", "sockets"]):
        assert topology[name]["count"] == len({row[column] for row in rows})
    for node in {row[3] for row in rows}:
        assert cpu_list(topology[f"NUMA node {node or 0}"]["cpus"]) == {int(row[0]) for row in rows if row[3] == node}
    caches = json.loads(avail("-tj", "cache").out)["topology"]
    sizes = run("lscpu", "--bytes", "--caches=NAME,ALL-SIZE").out.splitlines()[1:]
    assert sizes or not Path("/sys/devices/system/cpu/cpu0/cache/index0/size").exists()
    for line in sizes:
        name, size = line.split()
        assert sum(item["count"] * item["size_bytes"] for item in caches if item["name"] == f"{name} cache") == int(size)


@needs("HWLOC")
def test_synthetic_topology():
    shape = f"pack:2 numa:2(memory={8 << 30}) l3:1(size={16 << 20}) l2:3 core:1 pu:2"
    topology = ask("-t", env={"HWLOC_SYNTHETIC": shape})["topology"]
    assert {name: item["count"] for name, item in topology.items() if "count" in item} == {
        "sockets": 2, "cores": 12, "hardware threads": 24, "L2 cache": 12, "L3 cache": 4}
    assert topology["L3 cache"]["size_bytes"] == 16 << 20
    assert (topology["NUMA node 3"]["cpus"], topology["NUMA node 3"]["memory_bytes"]) == ("18-23", 8 << 30)
    assert "another machine" in topology["CPU binding"]["reason"]


@needs("HWLOC")
def test_binding():
    cpu = max(os.sched_getaffinity(0))
    answer = ask("-tl", under=[need("taskset"), "-c", cpu])
    binding, threads = answer["topology"]["CPU binding"], answer["topology"]["hardware threads"]["count"]
    assert (binding["cpus"], binding["threads"], binding["cores"]) == (str(cpu), 1, 1)
    assert binding["unbound"] == (threads == 1) and threads == os.cpu_count()
    assert answer["limits"]["cpus"]["value"] <= 1
    assert cpu_list(ask("-t")["topology"]["CPU binding"]["cpus"]) == os.sched_getaffinity(0)


@needs("HWLOC")
def test_memory_binding():
    under = ["hwloc-bind", "--membind", "node:0", "--mempolicy", "interleave", "--"]
    need_to_work(*under, "true")
    assert ask("-t", under=under)["topology"]["memory binding"]["policy"] == "interleave"


@needs("HWLOC")
def test_numa_nodes_of_gpus():
    env = {**ONLY_AMD, "HWLOC_XMLFILE": FIXTURES / "two-sockets.xml"}
    topology = ask("-t", under=AmdRun.prefix(3), env=env)["topology"]
    assert [topology[f"gpu {n}"]["nodes"] for n in range(3)] == ["2", "0", None]
    assert topology["gpu 2"]["available"] is False
    # The file allows only the first.
    assert topology["sockets"]["count"] == 2


def test_limits_as_in_timem():
    env = {"SLURM_JOB_ID": 1, "SLURM_MEM_PER_NODE": 100, "SLURM_CPUS_PER_TASK": 1, "SLURM_CPUS_ON_NODE": 1}
    limits, expected = ask("-l", env=env)["limits"], measure("true", env=env).record["limits"]
    assert {name: item["value"] for name, item in limits.items()} == {name: expected[name] for name in limits}
    assert (limits["memory_bytes"]["value"], limits["memory_bytes"]["source"]) == (100 << 20, "slurm")


# Settings


def test_every_variable_of_the_manual_is_listed():
    variables = set(re.findall(r"\b(?:TIMEM_[A-Z_]+|TIME|NO_COLOR)\b", manual("timem.1")["ENVIRONMENT"]))
    settings = ask("-s")["settings"]
    assert variables and variables - set(settings) == set()
    assert {settings[name]["value"] for name in variables} == {None}
    assert settings["perf_event_paranoid"]["value"] == int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())


def test_values_that_timem_refuses():
    env = {"TIMEM_SAMPLE_FREQ": "often", "TIMEM_MEMORY_UNITS": "bushels", "TIMEM_SAMPLE_DELAY": "1s", "TIMEM_DEBUG": ""}
    settings = ask("-s", env=env)["settings"]
    for name, value in env.items():
        result = timem("true", env={name: value})
        assert settings[name]["value"] == value
        assert (settings[name]["available"] is False) == (result.status == 125)
        assert result.status == 0 or settings[name]["reason"] in result.err


def test_a_mistyped_variable():
    assert "TIMEM_SAMPLE_FREQ?" in ask("-s", env={"TIMEM_SAMPLE_FRQ": 5})["settings"]["TIMEM_SAMPLE_FRQ"]["remedy"]


def test_a_variables_value_is_harmless():
    env = {"TIME": "%e\n\x1b[31m\udcff", "TIMEM_SAMPLE_FREQ": "\x1b[2J", "TIMEM_\x1b": "x"}
    text = avail("-s", env=env).out
    assert "%e\\n\\x1b[31m\\xff" in text and text.isascii() and "\x1b" not in text
    assert ask("-s", env=env)["settings"]["TIME"]["value"] == "%e\n\x1b[31m\\xff"
