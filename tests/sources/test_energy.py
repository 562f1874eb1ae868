"""The CPU's energy, from simulated RAPL counters in a mount namespace."""

import os
from pathlib import Path

import pytest
from devices import PRIVATE_MOUNTS, Nvidia, Run, after, await_opens, put
from harness import need, need_to_work

JOULE = 1_000_000
RANGE = 262_143_328_850
MOUNTS = after("mount --bind class /sys/class; mount --bind pmus /sys/bus/event_source/devices")


class Machine:
    def __init__(self, namespaces=PRIVATE_MOUNTS):
        Path("class").mkdir()
        Path("pmus").mkdir()
        self.under = [*namespaces, *MOUNTS]
        need_to_work(*self.under, "true")

    def add(self, zone, name, count=1000 * JOULE, limit=RANGE):
        put(self.counter(zone).with_name("name"), f"{name}\n")
        put(self.counter(zone).with_name("max_energy_range_uj"), f"{limit}\n")
        self.set(zone, count)

    def counter(self, zone):
        return Path(f"class/powercap/intel-rapl{zone}/energy_uj")

    def set(self, zone, count):
        put(self.counter(zone), f"{count}\n")

    def run(self, *options, under=(), env=None):
        return Run(*options, under=[*self.under, *under], env=env)


def test_the_packages_are_summed_and_nothing_else():
    machine = Machine()
    zones = {":0": "package-0", ":2": "package-1", ":0:0": "core", ":0:1": "dram", ":1": "psys",
             "-mmio:0": "package-0"}
    for zone, name in zones.items():
        machine.add(zone, name)
    with machine.run() as run:
        for n, zone in enumerate(zones):
            machine.set(zone, (1000 + 10 * 2**n) * JOULE)
        result = run.end()
    assert result.metrics["cpu_energy_j"] == 30
    assert "whole CPU sockets" in result.notes["cpu_energy_j"]
    assert "  energy    30 J" in result.err and "note" not in result.err


@pytest.mark.parametrize("dies_share, expected", [(True, 200), (False, 1600)], ids=["AMD", "Intel"])
def test_each_counter_of_a_socket_with_several_dies_counts_once(dies_share, expected):
    machine = Machine()
    counts = {f":{n:x}": 1000 * JOULE * (1 + (n // 8 if dies_share else n)) for n in range(16)}
    for n, (zone, count) in enumerate(counts.items()):
        machine.add(zone, f"package-{n // 8}-die-{n % 8}", count)
    with machine.run() as run:
        for zone, count in counts.items():
            machine.set(zone, count + 100 * JOULE)
        assert run.end().metrics["cpu_energy_j"] == expected


def test_energy_adds_up_across_wraps():
    machine = Machine()
    machine.add(":0", "package-0", RANGE - 5 * JOULE)
    with machine.run("--sample-freq", "50") as run:
        for count in (7 * JOULE, RANGE - JOULE, 2 * JOULE):
            machine.set(":0", count)
            await_opens(machine.counter(":0"), 1)
        assert run.end().metrics["cpu_energy_j"] == pytest.approx(RANGE / JOULE + 7, abs=1e-3)


def test_without_samples_one_wrap_is_seen_and_more_are_warned_of():
    machine = Machine()
    machine.add(":0", "package-0", 900, limit=1000)
    with machine.run("--disable-sampling") as run:
        machine.set(":0", 200)
        result = run.end()
    assert result.metrics["cpu_energy_j"] == 300 / JOULE and "wrap unseen" in result.err


def test_the_wait_for_a_gpu_is_not_counted():
    machine, nvidia = Machine(), Nvidia()
    machine.add(":0", "package-0")
    nvidia.set(".", init="gate")
    run = machine.run("--gpu", under=Nvidia.DRIVER, env=nvidia.env)
    try:
        await_opens(nvidia.root / "init", 10)
        machine.set(":0", 1500 * JOULE)
    finally:
        nvidia.set(".", init=0)
    with run:
        machine.set(":0", 1504 * JOULE)
        assert run.end().metrics["cpu_energy_j"] == 4


@pytest.mark.parametrize("count, limit, reason", [
    (1000 * JOULE, RANGE, "did not move"), ("junk", RANGE, "cannot read"), (5, "", "range")])
def test_a_counter_that_makes_no_sense_is_null(count, limit, reason):
    machine = Machine()
    machine.add(":0", "package-0", limit=limit)
    with machine.run() as run:
        machine.set(":0", count)
        result = run.end()
    assert result.metrics["cpu_energy_j"] is None and reason in result.notes["cpu_energy_j"]
    assert "energy" not in result.err


def test_a_machine_without_rapl_says_so():
    with Machine().run() as run:
        assert "no RAPL" in run.end().notes["cpu_energy_j"]


def test_one_closed_socket_gives_the_remedy_and_no_partial_sum():
    machine = Machine()
    machine.add(":0", "package-0")
    machine.add(":1", "package-1")
    machine.counter(":1").chmod(0)
    with machine.run(under=[need("setpriv"), "--bounding-set=-all", "--inh-caps=-all"]) as run:
        machine.set(":0", 2000 * JOULE)
        result = run.end()
    assert result.metrics["cpu_energy_j"] is None
    assert "Permission denied; an administrator" in result.notes["cpu_energy_j"]


@pytest.mark.parametrize("vendor, second_package, counted", [("AuthenticAMD", 1, 2), ("AuthenticAMD", 0, 1), ("GenuineIntel", 0, 2)])
def test_perf_events_stand_in_for_the_files(vendor, second_package, counted):
    """The software clock plays a socket, or a die of Intel's, that draws 100 W."""
    machine = Machine(["unshare", "--mount"])
    need_to_work(need("perf"), "stat", "-a", "-e", "cpu-clock", "true")
    cpus = sorted(os.sched_getaffinity(0))[:2]
    for name, text in {"type": 1, "cpumask": ",".join(map(str, cpus)),
                       "events/energy-pkg": "event=0x00", "events/energy-pkg.scale": 1e-7}.items():
        put(Path("pmus/power") / name, f"{text}\n")
    put(Path("cpuinfo"), f"vendor_id\t: {vendor}\n")
    mounts = "mount --bind cpuinfo /proc/cpuinfo"
    for die, cpu in enumerate(cpus):
        put(Path(f"{cpu}/physical_package_id"), die and second_package)
        put(Path(f"{cpu}/die_id"), die)
        mounts += f"; mount --bind {cpu} /sys/devices/system/cpu/cpu{cpu}/topology"
    began = os.times().elapsed
    with machine.run(under=after(mounts)) as run:
        run.do("sleep 0.3")
        result = run.end()
    seconds = result.metrics["cpu_energy_j"] / (100 * min(len(cpus), counted))
    assert 0.3 <= seconds <= os.times().elapsed - began + 0.01
