"""AMD GPUs under fake-amdgpu: the driver's files, two real releases of rocm-smi, and a simulated one for partitions."""

import os
import shlex
import struct
import subprocess
from pathlib import Path

import pytest
from devices import GIB, PRIVATE_MOUNTS, PRIVATE_PIDS, TICK_J, AmdRun, SimulatedLibrary, after, near, need_host_pids, need_rocm_smi
from harness import TIMEM, Process, load_record, need, words, work

WRAP = 1 << 32
every_way = pytest.mark.parametrize("way", ["files", "rocm-smi 5", "rocm-smi 7"])


def glance(**options):
    with AmdRun("--gpu", **options) as run:
        return run.end()


def buses(result):
    return [int(gpu["pci"].split(":")[1], 16) - 0x10 for gpu in result.gpus]


def move_node(node, location):
    return f'sed -i "s/^location_id .*/location_id {location}/" $NODES/{node}/properties\n'


@every_way
def test_set_values_come_back(way):
    before = "gpu 1 power 212000000; gpu 1 busy 87; gpu 1 temp 71500; gpu 1 vram 12133282611"
    with AmdRun("--gpu", count=2, before=before, way=way) as run:
        run.do("gpu 0 energy 2000000; gpu 1 energy 173000000")
        result = run.end()
    assert result.gpus[1] | {"job_peak_memory_bytes": 0} == {
        "vendor": "amd", "name": "Fake AMD GPU 1", "pci": "0000:11:00.0",
        "mean_power_w": near(212), "peak_power_w": 212, "energy_j": near(172e6 * TICK_J),
        "peak_memory_bytes": 12133282611, "total_memory_bytes": 64 * GIB,
        "job_peak_memory_bytes": 0, "mean_busy_percent": near(87), "peak_temperature_c": 71.5}
    assert result.metrics["gpu_energy_j"] == near(173e6 * TICK_J)
    assert (result.metrics["gpu_peak_memory_bytes"], result.metrics["gpu_busy_percent"]) == (12133282611, near(43.5))
    assert not {"gpus", "gpu_energy_j", "gpu_peak_memory_bytes", "gpu_busy_percent"} & set(result.notes)
    assert ("gpus.source" in result.notes) == (way == "files") and "note" not in result.err
    assert "  gpu 1     212 W mean, 212 W peak, 2.63 kJ; 11.3 of 64 GiB; 87% busy\n" in result.err


@pytest.mark.parametrize("way", ["files", "rocm-smi 7"])
def test_the_sensors_of_an_mi300(way):
    before = "gpu 0 socket 550000000; gpu 0 temp 66000; rm $G/gpu0/product_name $G/gpu0/hwmon/hwmon0/temp1_*"
    gpu = glance(before=before, way=way).gpus[0]
    assert (gpu["peak_power_w"], gpu["peak_temperature_c"]) == (550, 66)
    assert gpu["name"] == "AMD GPU 0x740f" or way != "files"


def metrics_table(version, ticks):
    """As the kernel's kgd_pp_interface.h lays it out, up to the energy."""
    def attribute(number, kind, *values):
        return struct.pack(f"=Q{len(values)}{kind}", "BbHhIiQq".index(kind) << 20 | number << 10 | len(values), *values)

    if version == 9:
        body = struct.pack("i", 3) + attribute(0, "H", 40) + attribute(41, "I", 1, 2, 3) + attribute(7, "Q", ticks)
        return struct.pack("HBB", 4 + len(body), 1, 9) + body
    before, size = {0: ("Q10H", 80), 1: ("10H", 96), 2: ("10H", 104), 3: ("10H", 120), 4: ("10H", 288), 5: ("42H", 360),
                    6: ("6H", 1664), 7: ("6HQ", 2208), 8: ("6HQ", 3872)}[version]
    table = bytearray(b"\x01" * size)
    struct.pack_into("HBB", table, 0, size, 1, version)
    struct.pack_into("Q" if version else "I", table, struct.calcsize(f"HBB{before}"), ticks)
    return bytes(table)


@pytest.mark.parametrize("way, versions", [("files", range(10)), ("rocm-smi 7", range(1, 9))])
def test_each_version_of_the_table_of_metrics(way, versions):
    """Each GPU has another. What the library reads shows that the tables are laid out as the driver's are."""
    for n, version in enumerate(versions):
        Path(f"first.{n}").write_bytes(metrics_table(version, 1_000_000))
        Path(f"last.{n}").write_bytes(metrics_table(version, 1_000_000 * (n + 2)))
    install = "for file in {}.*; do cp $file $G/table; mv $G/table $G/gpu${{file#*.}}/gpu_metrics; done".format
    with AmdRun("--gpu", count=len(versions), before=install("first"), way=way) as run:
        run.do(install("last"))
        result = run.end()
    assert [gpu["energy_j"] for gpu in result.gpus] == [near(15.3 * (n + 1)) for n in range(len(versions))]
    assert ("gpus.source" in result.notes) == (way == "files")


def test_a_table_without_a_known_counter_is_not_read():
    Path("apu").write_bytes(struct.pack("HBB", 128, 2, 1) + bytes(range(124)))
    Path("cut").write_bytes(metrics_table(5, 1)[:90])
    result = glance(count=2, before="cp apu $G/gpu0/gpu_metrics; cp cut $G/gpu1/gpu_metrics", way="files")
    assert "gpu_metrics 2.1" in result.notes["gpus.energy_j"] and "gpu_metrics 1.5" in result.notes["gpus.energy_j"]


def test_gpus_are_read_without_being_asked_for():
    with AmdRun() as run:
        run.show("gpu 0 power 75000000")
        assert run.end().gpus[0]["peak_power_w"] == 75


@pytest.mark.parametrize("options", [[], ["--disable-sampling"], ["--sample-freq", "0.01"]])
def test_a_peak_in_the_middle_is_seen_however_timem_samples(options):
    with AmdRun("--gpu", *options) as run:
        run.show(f"gpu 0 power 300000000; gpu 0 vram {8 * GIB}; gpu 0 temp 90000; gpu 0 busy 100")
        run.show("gpu 0 power 50000000; gpu 0 vram 4096; gpu 0 temp 40000; gpu 0 busy 0")
        result = run.end()
    gpu = result.gpus[0]
    assert (gpu["peak_power_w"], gpu["peak_memory_bytes"]) == (300, 8 * GIB)
    assert gpu["peak_temperature_c"] == 90
    assert 50 < gpu["mean_power_w"] < 300 and 0 < gpu["mean_busy_percent"] < 100
    if options != ["--disable-sampling"]:
        for column, peak in (("power_w", 300), ("memory_bytes", 8 * GIB), ("busy_percent", 100)):
            assert max(row[f"gpu_{column}"] or 0 for row in result.record["timeline"]) == peak
        assert max(point["memory_bytes"] for point in result.histories[0]) == 8 * GIB


def test_energy_adds_up_across_wraps():
    with AmdRun("--gpu", before=f"gpu 0 energy {WRAP - 1000}") as run:
        for ticks in (5000, WRAP - 5000, 9000):
            run.show(f"gpu 0 energy {ticks}")
        assert run.end().gpus[0]["energy_j"] == pytest.approx((WRAP + 10000) * TICK_J)


@pytest.mark.parametrize("first", [9 * WRAP, 5000])
def test_a_reset_is_not_a_wrap(first):
    with AmdRun("--gpu", before=f"gpu 0 energy {first}") as run:
        for ticks in (first + 1_000_000, 10, 1_000_010):
            run.show(f"gpu 0 energy {ticks}")
        result = run.end()
    assert result.gpus[0]["energy_j"] == near(2e6 * TICK_J)
    assert "reset" in result.notes["gpus.energy_j"]


@pytest.mark.parametrize("state", ["energy 0", f"energy {WRAP - 1}", f"energy {WRAP**2 - 1}",
                                   "without energy"])
def test_without_a_counter_power_is_integrated(state):
    with AmdRun("--gpu", before=f"gpu 0 {state}") as run:
        run.show("")
        result = run.end()
    assert result.gpus[0]["energy_j"] == near(50 * result.metrics["wall_s"])
    assert "integrated from power" in result.notes["gpus.energy_j"]


@pytest.mark.parametrize("sensor, figures", [
    ("power", {"peak_power_w"}), ("busy", {"mean_busy_percent"}),
    ("vram", {"peak_memory_bytes"}), ("temp", {"peak_temperature_c"})])
@pytest.mark.parametrize("way", [None, "files"])
def test_a_missing_sensor_is_null_and_not_zero(sensor, figures, way):
    with AmdRun("--gpu", before=f"gpu 0 without {sensor}", way=way) as run:
        run.do("gpu 0 energy 2000000")
        gpu = run.end().gpus[0]
    assert {name for name in gpu if gpu[name] is None} - {"job_peak_memory_bytes"} == figures


def test_the_second_die_of_an_mi250_has_no_power_of_its_own():
    with AmdRun("--gpu", count=2, before="gpu 1 power 0; gpu 1 energy 0") as run:
        run.do("gpu 0 energy 2000000")
        result = run.end()
    second = result.gpus[1]
    assert (second["mean_power_w"], second["peak_power_w"], second["energy_j"]) == (None,) * 3
    assert second["peak_memory_bytes"] > 0 and "second die" in result.notes["gpus.energy_j"]
    assert result.metrics["gpu_energy_j"] == near(15.3) and "gpu_energy_j" not in result.notes


def test_a_gpu_without_hwmon_costs_only_those_figures():
    """Debian's library aborts, with its lock held."""
    with AmdRun("--gpu", count=2, before="rm -r $G/gpu0/hwmon") as run:
        run.do("gpu 0 energy 2000000")
        assert "rocm_smi" not in run.do("ls /dev/shm")
        result = run.end()
    assert result.status == 0 and result.out == "" and "ssert" not in result.err
    assert [gpu["peak_power_w"] for gpu in result.gpus] == [None, 50]
    assert result.gpus[0]["energy_j"] == near(15.3) and result.gpus[0]["peak_memory_bytes"] > 0
    assert not list(Path().glob("core*"))


def test_the_files_take_over_from_a_library_that_crashes():
    """Debian's library aborts on an MI300's table, of version 1.5."""
    Path("first").write_bytes(metrics_table(5, 1_000_000))
    Path("last").write_bytes(metrics_table(5, 2_000_000))
    with AmdRun("--gpu", before="cp first $G/gpu0/gpu_metrics") as run:
        run.do("cp last $G/table; mv $G/table $G/gpu0/gpu_metrics")
        result = run.end()
    assert (result.gpus[0]["energy_j"], result.gpus[0]["peak_power_w"]) == (near(15.3), 50)
    assert "gpus" not in result.notes and "gpus.energy_j" not in result.notes


def test_the_lock_that_all_users_share_is_not_needed():
    result = glance(under=[*PRIVATE_MOUNTS, *after("mount -o remount,bind,ro /dev/shm || exit 77")])
    assert result.gpus[0]["peak_power_w"] == 50


@pytest.mark.parametrize("env, expected", [
    ({}, [0, 1, 2]),
    ({"ROCR_VISIBLE_DEVICES": "2,0"}, [2, 0]),
    ({"ROCR_VISIBLE_DEVICES": "GPU-7a6e000000000001"}, [1]),
    ({"ROCR_VISIBLE_DEVICES": "1,2", "HIP_VISIBLE_DEVICES": "1"}, [2]),
    ({"HIP_VISIBLE_DEVICES": "0", "CUDA_VISIBLE_DEVICES": "1"}, [0]),
    ({"HIP_VISIBLE_DEVICES": "", "CUDA_VISIBLE_DEVICES": "1,7,2"}, [1]),
    ({"ROCR_VISIBLE_DEVICES": ""}, []),
    ({"HIP_VISIBLE_DEVICES": "-1"}, [])])
def test_only_visible_gpus_are_shown(env, expected):
    result = glance(count=3, env=env)
    assert buses(result) == expected
    assert [gpu["name"] for gpu in result.gpus] == [f"Fake AMD GPU {n}" for n in expected]
    assert expected or "_VISIBLE_DEVICES" in result.notes["gpu_energy_j"]


def test_numbers_follow_the_drivers_order_and_not_the_librarys():
    swap = "mv $NODES/1 $NODES/x; mv $NODES/2 $NODES/1; mv $NODES/x $NODES/2; gpu 1 power 7000000"
    result = glance(count=2, before=swap, env={"ROCR_VISIBLE_DEVICES": "0"})
    assert buses(result) == [1] and result.gpus[0]["peak_power_w"] == 7


def test_a_gpu_that_a_cgroup_hides_is_not_numbered():
    without_privilege = [need("setpriv"), "--bounding-set=-all", "--inh-caps=-all"]
    result = glance(count=3, before="chmod 0 $NODES/1/gpu_id $NODES/1/properties",
                    under=without_privilege, env={"ROCR_VISIBLE_DEVICES": "0"})
    assert buses(result) == [1]


def test_a_gpu_without_a_render_node_in_the_container_is_not_numbered():
    devices = """mkdir -p $G/dev/dri $G/dev/shm; touch $G/dev/null $G/dev/dri/renderD129 $G/dev/dri/renderD130
                 mount --bind /dev/null $G/dev/null; mount --rbind /dev/shm $G/dev/shm; mount --rbind $G/dev /dev"""
    assert buses(glance(count=4, before=devices)) == [1, 2]
    assert buses(glance(count=4, before=devices, env={"ROCR_VISIBLE_DEVICES": "0"})) == [1]


def test_a_gpu_that_the_library_misses_is_read_from_the_files():
    result = glance(before="rm /sys/class/drm/card0", way="rocm-smi 5")
    assert result.gpus[0]["peak_power_w"] == 50 and "0000:10:00.0" in result.notes["gpus.source"]


@pytest.mark.parametrize("answer, said", [("abort", "SIGABRT"), ("status 8", "does not list")])
def test_a_library_that_does_not_start_costs_nothing(answer, said):
    rocm = mi300()
    rocm.set(".", count=answer)
    result = glance(env=rocm.env)
    assert result.gpus[0]["peak_power_w"] == 50 and said in result.notes["gpus.source"] and "note" not in result.err


def test_idle_gpus_get_a_finding():
    with AmdRun("--gpu", "--csv", "row.csv", "--budget", "gpu_peak_memory=1GiB", count=4,
                before=f"gpu 2 busy 96; gpu 2 vram {2 * GIB}") as run:
        run.do("sleep 1")
        result = run.end()
    assert "  finding   3 of 4 GPUs were idle (gpu 0, 1, 3); spread the work over them all, or give the job only 1\n" in result.err
    row = dict(zip(*(line.split(",") for line in Path("row.csv").read_text().splitlines())))
    assert (float(row["gpu_busy_percent"]), int(row["gpu_peak_memory_bytes"]), result.status) == (24, 2 * GIB, 123)


def test_gpus_that_only_others_use_are_not_the_jobs():
    need_host_pids()
    result = glance(before=f"gpu 0 proc {os.getpid()} {GIB}")
    assert result.record["reasons"]["gpu_busy_percent"] == "not_job_alone"


def test_job_memory_is_that_of_the_jobs_processes_at_once():
    need_host_pids()
    with Process(work("await"), stdin=subprocess.PIPE) as other, \
            AmdRun("--gpu", count=2, before="sleep 1000 >&- 2>&- & echo $! >inherited") as run:
        orphan = run.do("(sleep 1000 >&- 2>&- & echo $!)")
        run.show(f"gpu 0 proc {other.pid} {32 * GIB}; gpu 0 proc $(cat inherited) {16 * GIB};"
                 f"gpu 0 proc $$ {GIB}; gpu 0 proc {orphan} {2 * GIB}; gpu 1 proc $$ 4096")
        run.show(f"gpu 0 without proc {orphan}; gpu 0 proc $$ {2 * GIB}")
        assert [gpu["job_peak_memory_bytes"] for gpu in run.end().gpus] == [3 * GIB, 4096]


def test_job_memory_is_null_in_a_pid_namespace():
    with AmdRun("--gpu", before=f"{' '.join(PRIVATE_PIDS)} true || exit 77", under=PRIVATE_PIDS) as run:
        run.do("gpu 0 proc $$ 4096")
        result = run.end()
    assert result.gpus[0]["job_peak_memory_bytes"] is None and result.gpus[0]["peak_power_w"] == 50
    assert "pid namespace" in result.notes["gpus.job_peak_memory_bytes"]


def test_an_attached_process_brings_its_own_gpus_and_memory():
    need_host_pids()
    os.mkfifo("said")
    target = shlex.join(words(work("fork 1 [ say child sleep 999999 ] wait")))
    with AmdRun("--disable-gpu", count=2, env={"ROCR_VISIBLE_DEVICES": "0"}) as run:
        run.do(f"ROCR_VISIBLE_DEVICES=1 {target} >said 2>&- & read -r _ child <said\n"
               f"gpu 1 proc $! 4096; gpu 1 proc $child 8192; gpu 1 proc $$ {GIB}\n"
               f"{TIMEM} -q --gpu --json attached.json --pid $! --timeout 50ms || :")
    gpus = load_record("attached.json")["gpus"]
    assert [(gpu["pci"], gpu["job_peak_memory_bytes"]) for gpu in gpus] == [("0000:11:00.0", 12288)]


def mi300(soname="librocm_smi64.so.7", directory="lib", partitions=1):
    need_rocm_smi()
    rocm = SimulatedLibrary("rocm.so", soname, directory)
    rocm.set(".", count=partitions)
    for n in range(partitions):
        rocm.set(n, pci=n << 28 | 0x1000, socket=550_000_000, energy=9 * WRAP, junction=66000,
                  used=(n + 1) * GIB, total=48 * GIB)
    return rocm


@pytest.mark.parametrize("suffix", [".7", ".6", ".5", ".1"])
def test_each_soname_is_found(suffix):
    gpu = glance(env=mi300(f"librocm_smi64.so{suffix}").env).gpus[0]
    assert (gpu["name"], gpu["peak_power_w"]) == ("AMD GPU 0x74a1", 550)
    assert gpu["peak_temperature_c"] == 66


def test_rocm_path_comes_before_the_distributions_library():
    rocm = mi300("librocm_smi64.so.1", "rocm/lib")
    result = glance(env={"GPU_ANSWERS": rocm.root, "ROCM_PATH": rocm.directory.parent})
    assert result.gpus[0]["peak_power_w"] == 550


@pytest.mark.parametrize("visible, memory", [("0,1,2", [1, 2, 3]), ("2,1", [3, 2])])
def test_the_partitions_of_an_mi300_count_power_once(visible, memory):
    rocm = mi300(partitions=3)
    with AmdRun("--gpu", count=3, before=move_node(2, 0x1001) + move_node(3, 0x1002),
                env={**rocm.env, "ROCR_VISIBLE_DEVICES": visible}) as run:
        for n in range(3):
            rocm.set(n, energy=9 * WRAP + 1_000_000)
        result = run.end()
    assert [gpu["peak_memory_bytes"] / GIB for gpu in result.gpus] == memory
    assert [gpu["peak_power_w"] for gpu in result.gpus] == [550] + [None] * (len(memory) - 1)
    assert result.metrics["gpu_energy_j"] == near(15.3)
    assert result.record["timeline"][-1]["gpu_power_w"] == 550


def test_a_failed_read_that_passes_for_zero_is_null():
    rocm = mi300()
    rocm.set(0, used="status 3")
    assert glance(env=rocm.env, before="gpu 0 without vram").gpus[0]["peak_memory_bytes"] is None
