"""Simulated devices, and a run of timem that a test can steer while it lasts."""

import ctypes
import os
import platform
import select
import struct
import subprocess
import time
from pathlib import Path

import pytest
from harness import (BUILD, PATIENCE_S, TIMEM, TOOLS, Process, built_with, from_conda, load_record,
                     need_to_work, skip_if_refused)
from skips import not_applicable

GIB = 1 << 30
TICK_J = 15.3e-6
IN_OPEN = 0x20
PRIVATE_MOUNTS = ["unshare", "--user", "--map-root-user", "--mount"]
# Where timem's look at every process is not slowed by those of other tests.
PRIVATE_PIDS = [*PRIVATE_MOUNTS, "--pid", "--fork", "--mount-proc"]
INITIAL_PID_NAMESPACE = 4026531836


def need_host_pids():
    if os.stat("/proc/self/ns/pid").st_ino != INITIAL_PID_NAMESPACE:
        not_applicable("not in the initial pid namespace")


def need_rocm_smi():
    if not built_with("ROCM_SMI"):
        pytest.skip("built without rocm-smi")


def cuda_file(path):
    """Such as include/nvml.h, from conda-forge's packages of CUDA."""
    return from_conda("cuda", path, f"targets/{platform.machine().replace('aarch64', 'sbsa')}-linux")


def near(value):
    return pytest.approx(value, rel=0.01)


def after(script):
    """A prefix that runs a script, and then the command in the same process."""
    return ["sh", "-ec", f'{script}\nexec "$@"', "sh"]


def put(path, value):
    """Replaces a file in one step."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Path("staged").write_text(str(value))
    Path("staged").rename(path)


def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return result


def await_opens(path, times):
    """Returns once someone has opened the file so many more times."""
    libc = ctypes.CDLL(None)
    with open(libc.inotify_init1(os.O_CLOEXEC), "rb", buffering=0) as events:
        assert libc.inotify_add_watch(events.fileno(), bytes(path.parent), IN_OPEN) >= 0
        while times > 0:
            assert select.select([events], [], [], PATIENCE_S)[0], f"nobody reads {path}"
            data = events.read(4096)
            while data:
                end = 16 + struct.unpack_from("iIII", data)[3]
                times -= data[16:end].rstrip(b"\0") == path.name.encode()
                data = data[end:]


def stat_of(pid):
    """The name, state and parent of a process, or None."""
    try:
        head, _, tail = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")
    except OSError:
        return None
    return head.partition("(")[2], tail.split()[0], int(tail.split()[1])


def has_ended(pid):
    stat = stat_of(pid)
    return not stat or stat[1] == "Z"


def probes_under(parent):
    stats = {int(pid): stat_of(pid) for pid in os.listdir("/proc") if pid.isdigit()}
    return [pid for pid, stat in stats.items()
            if stat and stat[0] == "timem-probe" and stat[2] == parent]


def check_gaps(record):
    """Every figure that a GPU lacks has a reason."""
    for gpu in record["gpus"]:
        for name, value in gpu.items():
            assert value is not None or record["notes"].get(f"gpus.{name}"), f"{name} has no reason"


class Run(Process):
    """timem on a shell that takes its commands from the test."""

    def __init__(self, *options, under, env=None):
        super().__init__([*under, TIMEM, "--json", "record.json", *options, "sh"], env,
                         stdin=subprocess.PIPE)

    def __enter__(self):
        try:
            self.shell = int(self.do("echo $$"))
        except (BrokenPipeError, ValueError):
            result = self.finish()
            skip_if_refused(result)
            pytest.fail(result.err)
        return self

    def do(self, script=""):
        """Runs a script to its end, and gives the one line that it may print."""
        self.stdin.write(f"{{ :\n{script}\n}} >answer || exit 9\necho $(cat answer)\n")
        self.stdin.flush()
        line = self.stdout.readline()
        if not line:
            raise BrokenPipeError(script)
        return line.strip()

    def end(self):
        result = self.finish()
        result.record = load_record("record.json")
        result.gpus = result.record["gpus"]
        result.histories = [gpu.pop("history", None) for gpu in result.gpus]
        check_gaps(result.record)
        return result


class AmdRun(Run):
    """Under fake-amdgpu. In scripts, `gpu` is its `set`, and $G and $NODES are its directories."""

    PRELUDE = ('G=$FAKE_AMDGPU NODES=/sys/class/kfd/kfd/topology/nodes\n'
               'gpu() { "$G/set" "$@"; }\n')

    # It removes librocm_smi64 from the loader's directories.
    WITHOUT_LIBRARY = """
        for file in $(PATH=$PATH:/sbin ldconfig -p | sed -n 's/.*librocm_smi64.* => //p'); do
            [ -e "$file" ] || continue
            directory=$(realpath "${file%/*}") layers=$(mktemp -dp "$G")
            mkdir "$layers/upper" "$layers/work"
            mount -t overlay -o "lowerdir=$directory,upperdir=$layers/upper,workdir=$layers/work" none "$directory" || exit 77
            rm "$directory"/librocm_smi64*
        done
        """

    def __init__(self, *options, count=1, before="", env=None, under=(), way=None):
        """`way` is "files", "rocm-smi 5" or "rocm-smi 7"; by default, whichever the machine has."""
        if way == "files":
            before = self.WITHOUT_LIBRARY + before
        elif way:
            need_rocm_smi()
        if way == "rocm-smi 7":
            env = {"ROCM_PATH": from_conda("rocm-smi", "librocm_smi64.so.1", "lib").parents[1], **(env or {})}
        # An empty CUDA_VISIBLE_DEVICES hides the machine's own NVIDIA GPUs, and none of AMD's.
        super().__init__(*options, env={"CUDA_VISIBLE_DEVICES": "", "ROCM_PATH": "", **(env or {})},
                         under=[*self.prefix(count, before), *under])

    @classmethod
    def prefix(cls, count=1, before=""):
        return [TOOLS / "fake-amdgpu", "-n", count, *after(cls.PRELUDE + before)]

    def do(self, script=""):
        return super().do(self.PRELUDE + script)

    def show(self, script):
        """Runs a script, and waits until a whole round of readings has seen its effect."""
        self.do(script)
        root = Path(f"/proc/{self.pid}/root/dev/shm/fake-amdgpu.{self.pid}")
        await_opens(root / "devices" / "0000:10:00.0" / "mem_info_vram_used", 3)


class SimulatedLibrary:
    """A library from tests/programs/libs, which appears under `soname` in `directory`, and its answers."""

    def __init__(self, library, soname, directory="lib"):
        self.root = Path("answers").resolve()
        self.directory = Path(directory).resolve()
        self.directory.mkdir(parents=True, exist_ok=True)
        (self.directory / soname).symlink_to(BUILD / "tests" / "libs" / library)
        self.env = {"GPU_ANSWERS": self.root, "LD_LIBRARY_PATH": self.directory}

    def set(self, device, **values):
        for name, value in values.items():
            put(self.root / str(device) / name, value)

    def show(self, device, **values):
        """Sets values, and waits until a whole round of readings has seen them."""
        self.set(device, **values)
        await_opens(self.root / str(device) / "energy", 3)


class Nvidia(SimulatedLibrary):
    """Device N is at bus 0x20 + N, and draws 100 + N watts. Without the driver, only --gpu looks for them."""

    DRIVER = after("mount -t tmpfs none /proc/driver; mkdir /proc/driver/nvidia")

    def __init__(self, count=1, library="nvml.so", driver=True):
        self.under = [*PRIVATE_MOUNTS, *self.DRIVER] if driver else []
        if driver:
            need_to_work(*self.under, "true")
        super().__init__(library, "libnvidia-ml.so.1")
        # This hides the machine's own AMD GPUs.
        self.env["ROCR_VISIBLE_DEVICES"] = ""
        self.set(".", count=count)
        for n in range(count):
            self.set(n, name=f"Fake NVIDIA GPU {n}", uuid=f"GPU-{n}{n}aa-bbbb", bus=0x20 + n,
                     model=0x233010DE, power=100_000 + 1000 * n, energy=5_000_000, used=GIB,
                     total=80 * GIB, busy=0, temp=35, processes="")

    def run(self, *options, env=None):
        return Run(*options, under=self.under, env={**self.env, **(env or {})})

    def glance(self, **env):
        with self.run("--gpu", env=env) as run:
            return run.end()
