"""Where the built programs are, and how the tests run them."""

import functools
import json
import os
import re
import select
import shlex
import shutil
import signal
import subprocess
import time
import warnings
from dataclasses import dataclass
from pathlib import Path

import pytest
from skips import not_applicable

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TIMEM_BUILD", SOURCE / "build" / "check"))
TIMEM = BUILD / "timem"
TOOLS = SOURCE / "tests" / "tools"
FIXTURES = SOURCE / "tests" / "fixtures"
PROGRAMS = SOURCE / "tests" / "programs"
WORKLOADS = BUILD / "tests" / "workloads"
SANITIZED = "-fsanitize" in (BUILD / "Makefile").read_text().split("SANITIZE_CFLAGS =")[1].split("\n")[0]

MIB = 1 << 20
# No test should come near this. It only turns a hang into a failure.
PATIENCE_S = 60
# A prefix that runs a command as an ordinary user.
AS_USER = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] if os.geteuid() == 0 else []
# LeakSanitizer cannot work under ptrace, or without /proc.
NO_LEAK_CHECK = {"ASAN_OPTIONS": "detect_leaks=0"}


def environment(extra=None):
    """This process's environment, less what would steer timem."""
    steering = ("TIMEM_", "SLURM_", "OMPI_", "PMI_", "PMIX_", "ROCR_", "HIP_", "CUDA_", "PBS_", "LSB_", "SGE_", "FLUX_", "PALS_")
    env = {k: v for k, v in os.environ.items()
           if not k.startswith(steering) and k not in ("TIME", "NO_COLOR", "OMP_NUM_THREADS", "NSLOTS", "RANK")}
    env.update({k: str(v) for k, v in (extra or {}).items()})
    if SANITIZED:
        # Handlers of ASan's own would change the dispositions that the command inherits.
        env["ASAN_OPTIONS"] = env.get("ASAN_OPTIONS", "") + ":handle_segv=0:handle_sigbus=0:handle_sigfpe=0"
    return env


def words(command):
    return [word if isinstance(word, bytes) else str(word) for word in command]


class Process(subprocess.Popen):
    """A child in a session of its own. Leaving the `with` block ends its process group."""

    def __init__(self, command, env=None, **options):
        options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.PIPE)
        options.setdefault("stderr", subprocess.PIPE)
        super().__init__(words(command), env=environment(env), start_new_session=True,
                         encoding="utf-8", errors="surrogateescape", **options)

    def __exit__(self, *exception):
        try:
            os.killpg(self.pid, signal.SIGKILL)
        except (ProcessLookupError, PermissionError):
            pass
        super().__exit__(*exception)

    def read_line(self):
        """One line of stdout. Unbuffered, so that finish() still gets the rest."""
        line = b""
        while not line.endswith(b"\n"):
            assert select.select([self.stdout], [], [], PATIENCE_S)[0], line
            byte = os.read(self.stdout.fileno(), 1)
            if not byte:
                break
            line += byte
        return line.decode()

    def finish(self, input=None, timeout=PATIENCE_S):
        out, err = self.communicate(input, timeout)
        assert not re.search(r"Sanitizer(?! is enabled)|runtime error:", err or ""), err
        return Result(self.returncode, out, err)


@dataclass
class Result:
    returncode: int
    out: str
    err: str
    record: dict = None

    @property
    def status(self):
        """As a shell would give it."""
        return 128 - self.returncode if self.returncode < 0 else self.returncode

    @property
    def metrics(self):
        return self.record["metrics"]

    @property
    def notes(self):
        return self.record["notes"]


def run(*command, input=None, timeout=PATIENCE_S, **options):
    if input is not None:
        options["stdin"] = subprocess.PIPE
    with Process(command, **options) as process:
        return process.finish(input, timeout)


def timem(*arguments, under=(), **options):
    return run(*under, TIMEM, *arguments, **options)


def work(steps):
    """The command for a workload of known cost; workloads/work.c lists the steps."""
    return [WORKLOADS / "work", *steps.split()]


def load_record(path):
    """Reads a record strictly, and checks that every unmeasured metric has its reason."""
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    record = json.loads(Path(path).read_bytes().decode("utf-8"), parse_constant=refuse)
    for group in ("metrics", "counters"):
        for name, value in record[group].items():
            assert value is not None or record["notes"].get(name), f"{name} is null for no reason"
    return record


def measure(*arguments, **options):
    """Runs timem with --json, and gives the result with its record."""
    path = Path("record.json").resolve()
    path.unlink(missing_ok=True)
    result = timem("--json", path, *arguments, **options)
    skip_if_refused(result)
    assert path.exists(), result.err
    result.record = load_record(path)
    return result


def measure_until(seen, *arguments, under=(), pass_fds=(), **options):
    """Like measure, but closes the command's stdin once `seen` is true of a row of the timeline.

    So a workload that ends in `await` stays until timem has sampled it, however busy the machine.
    If that never happens, the caller's assertions say what timem saw instead.
    """
    reader, writer = os.pipe()
    command = [*under, TIMEM, "--json", "record.json", "--timeline", f"/dev/fd/{writer}", *arguments]
    with Process(command, stdin=subprocess.PIPE, pass_fds=[writer, *pass_fds], **options) as process:
        os.close(writer)
        with open(reader) as rows:
            names = rows.readline().strip().split(",")
            for line in rows:
                row = {name: float(cell or "nan") for name, cell in zip(names, line.strip().split(","))}
                if seen(row) or row["time_s"] > PATIENCE_S / 4:
                    break
            result = process.finish("")
    skip_if_refused(result)
    assert Path("record.json").exists(), result.err
    result.record = load_record("record.json")
    return result


# By the directory that each was taken from.
TAKEN_RECORDS = {}


def take_record():
    """Loads record.json and removes it, for tests that check what else is left. again_if still finds it."""
    record = TAKEN_RECORDS[Path.cwd()] = load_record("record.json")
    os.unlink("record.json")
    return record


def again_if(was_disturbed):
    """For a test of a job that must not wait for timem. If it fails, and the record of its last run shows that the run
    was disturbed, it gets up to four more tries, each in a new directory. pytest's summary has the earlier failures."""
    def decorate(test):
        @functools.wraps(test)
        def tried(*arguments, **fixtures):
            for _ in range(4):
                try:
                    return test(*arguments, **fixtures)
                except AssertionError as failure:
                    record = load_record("record.json") if Path("record.json").exists() else TAKEN_RECORDS.get(Path.cwd())
                    if not (record and was_disturbed(record)):
                        raise
                    warnings.warn(f"tried again, since {was_disturbed.__name__}: {failure}")
                os.mkdir("again")
                os.chmod("again", 0o777)
                os.chdir("again")
            return test(*arguments, **fixtures)

        return tried

    return decorate


def machine_was_busy(record):
    """As when other tests run meanwhile."""
    return (record["metrics"]["others_cpu_s"] or 0) > 0.2 * record["metrics"]["wall_s"]


def memory_was_in_doubt(record):
    """So a peak that is wrong with no word of it gets no second try."""
    return "peak_memory_bytes" in record["warnings"] or "peak_needed_bytes" in record["notes"]


def assert_right_or_warned(result, truth_mib):
    if "peak_memory_bytes" in result.record["warnings"]:
        assert result.metrics["peak_memory_bytes"] <= (1.03 * truth_mib + 4) * MIB
        assert result.metrics["peak_memory_upper_bytes"] >= truth_mib * MIB
    else:
        assert_mib(result.metrics["peak_memory_bytes"], truth_mib)


def assert_mib(value, expected):
    """The accuracy that the manual promises for memory."""
    assert abs(value / MIB - expected) <= 0.03 * expected + 4


def failing(calls, error, watch=None):
    """A prefix under which these system calls fail in timem. They are logged in the file `trace`."""
    need_to_work("strace", "-o", "/dev/null", "true")
    return ["strace", "-o", "trace", "-e", f"trace={calls},{watch or calls}", "-e", f"inject={calls}:error={error}"]


def assert_injected():
    """After a run under `failing`, which tests nothing if timem never made the call."""
    assert "(INJECTED)" in Path("trace").read_text()


def stolen_s():
    """What a hypervisor has taken from all cores so far. The task clock of perf events counts it as CPU time."""
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


def state_of(pid):
    """The letter that ps would show, or None if there is no such process."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return None


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[1])


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def wait_for_state(pid, state):
    wait_until(lambda: state_of(pid) == state)


def shell_words(command):
    return shlex.join(words(command))


def skip_if_refused(result):
    """The scripts in tests/tools exit with 77 where they cannot work."""
    if result.returncode == 77:
        pytest.skip(result.err.strip())


def need(program):
    path = shutil.which(program) or shutil.which(program, path="/usr/sbin:/sbin")
    if not path:
        pytest.skip(f"{program} is not installed")
    return path


def from_conda(environment, program, directory="bin"):
    """A program, or another file, of one of the environments that `bootstrap check` makes."""
    path = SOURCE / "build" / "conda" / environment / directory / program
    if not path.exists() and not shutil.which("micromamba"):
        not_applicable("conda-forge's packages are used only where there is micromamba")
    if not path.exists():
        pytest.skip(f"{environment} is not installed; ./bootstrap check does that")
    return path


def need_to_work(*command):
    need(command[0])
    result = run(*command)
    if result.returncode != 0:
        pytest.skip(f"{' '.join(words(command))}: {result.err.strip()}")


def need_software_events():
    if measure("-e", "page-faults", "true").record["counters"]["page-faults"] is None:
        pytest.skip("perf events are not to be had here")


def built_with(library):
    """True if configure found PAPI, PFM, HWLOC or ROCM_SMI."""
    return f"#define HAVE_{library} 1" in (BUILD / "config.h").read_text()
