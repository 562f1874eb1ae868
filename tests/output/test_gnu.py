"""GNU time's interface, compared with the real program."""

import json
import os
import random
import re
from pathlib import Path

import pytest
from harness import MIB, NO_LEAK_CHECK, TIMEM, assert_mib, measure_until, need, need_to_work, run, timem, work

GNU_TIME = "/usr/bin/time"


@pytest.fixture
def both():
    """Runs a command line under each program, by the name `time`, and gives all that it did."""
    if not os.access(GNU_TIME, os.X_OK) or "GNU" not in run(GNU_TIME, "--version").out:
        pytest.skip("GNU time is not installed")

    def under(program, arguments, env, mask):
        home = Path("ours" if program == TIMEM else "theirs")
        home.mkdir(exist_ok=True)
        (home / "old").write_text("earlier\n")
        (home / "script").write_text("echo no shebang\n")
        (home / "script").chmod(0o755)
        result = run("time", *arguments, executable=program, cwd=home, env={"LC_ALL": "C", "PATH": "/usr/bin:/bin", **env})
        files = {path.name: path.read_text(errors="surrogateescape") for path in home.iterdir()}
        for path in home.iterdir():
            path.unlink()
        return result.returncode, mask(result.out), mask(result.err), {name: mask(text) for name, text in files.items()}

    def compare(arguments, env={}, mask=mask_digits):
        assert under(TIMEM, arguments, env, mask) == under(GNU_TIME, arguments, env, mask)

    return compare


def mask_digits(text):
    """Keeps the number of decimals. GNU time 1.9 has no share of CPU for a run under 1 ms."""
    text = re.sub(r"\?%(?=CPU|\n)", "0%", text)
    return re.sub(r"(\.?)(\d+)", lambda m: "." + "0" * len(m[2]) if m[1] and len(m[2]) == 2 else m[1] + "0", text)


FAIL = ["sh", "-c", "exit 3"]
KILL = ["sh", "-c", "kill -9 $$"]
LINES = [
    ["true"], FAIL, KILL, ["sh", "-c", "kill -INT $$"], ["sh", "-c", "printf unfinished >&2"], ["./script"],
    *[[option, *command] for option in ["-p", "-v", "-q", "-pq", "-qv", "-vp", "-pv", "-a"] for command in (["true"], FAIL, KILL)],
    ["-p", "-f", "%x", *FAIL], ["-f", "%x", "-p", *FAIL], ["-v", "-f", "%x", "true"], ["-f", "real %e\\nuser %U\\nsys %S", *FAIL],
    ["-f", "", "true"], ["-qf%x", *FAIL], ["-f%e", "-f", "%U", "true"], ["-f", "--", "true"], ["-f", "%C", "echo", "a b", "", "c\nd", b"\xff"],
    ["--format=%e", "true"], ["--format", "%e", "true"], ["--format=", "true"], ["--f", "%e", "true"], ["--form=%e=", "true"],
    *[[name, *FAIL] for name in ["--p", "--portability", "--q", "--quiet", "--verb", "--verbose", "--a", "--append"]],
    *[[name, "out", "true"] for name in ["-o", "--o", "--output", "--output-file", "--outp"]],
    ["--output=out", *FAIL], ["-oout", "-q", *KILL], ["-o", "old", "true"], ["-ao", "old", "true"], ["-o", "a", "-o", "b", "true"],
    ["-o", "-", "true"], ["-o", "%p", "true"], ["-o", "x.json", "true"], ["-o", "old", "cat", "old"], ["-o", "/dev/stdout", "echo", "x"],
    ["-o", "no/where", "echo", "ran"], ["-o", ".", "echo", "ran"], ["-o", "", "echo", "ran"], ["-o", "old"], ["-o", "old", "-z", "true"],
    ["-o", "out", "missing"], ["-q", "missing"], ["-p", "missing"], ["missing"], ["./old"], ["./old/x"], ["/"], ["cd"], ["-"], [""], ["A=b", "true"],
    ["--", "true"], ["--", "--", "true"], ["--", "-p"], ["echo", "-p", "--", "--help"], ["sleep 1 | cat"],
    [], ["--"], ["-p"], ["-h", "true"], ["-l", "true"], ["-s", "true"], ["-?"], ["-pz", "true"], ["-f"], ["-qo"], ["--bogus", "true"], ["--bogus=1"],
    ["--format"], ["--f"], ["--output"], ["--append=1", "true"], ["--a=1", "true"], ["--help=1"], ["--v", "true"], ["--ver", "true"], ["--v=1"], ["--t", "true"],
    ["---"], ["--=x"],
]


@pytest.mark.parametrize("arguments", LINES, ids=lambda line: ascii(line))
def test_command_line(both, arguments):
    both(arguments)


@pytest.mark.parametrize("env", [{"TIME": "%e and %x"}, {"TIME": ""}, {"TIMEFORMAT": "x"}, {"POSIXLY_CORRECT": "1"},
                                 {"TIMEM_OUTPUT": "x", "TIMEM_USE_SHELL": "1", "TIMEM_SAMPLE_FREQ": "bad"}], ids=str)
@pytest.mark.parametrize("options", [[], ["-p"], ["-v"], ["-f", "%x"]], ids=str)
def test_variables(both, options, env):
    both([*options, "sh", "-c", 'echo "$TIME"; exit 2'], env)


def random_format(generator, letters):
    """Without %T, which 1.9 lacks, and with an end that 1.9 does not trip over."""
    others = "abdfghijlmnoquvyzABGHJLNQVY.5 -{\\\u00e9"
    pieces = [*("%" + c for c in letters + others), *("\\" + c for c in "tn\\r%0e"), *"xyz :\t\n'\""]
    return "".join(generator.choices(pieces, k=generator.randint(1, 25))) + ";"


@pytest.mark.parametrize("seed", range(10))
def test_random_formats(both, seed):
    generator = random.Random(seed)
    for _ in range(10):
        command = generator.choice([["sleep", "0.002"], ["sh", "-c", "sleep 0.002; exit 3"]])
        both(["-f", random_format(generator, "eEUSPMFRwcIOXDpKtWrskZCx%"), *command],
             mask=lambda text: re.sub(r"\d+", "0", text))
        # These letters do not vary from run to run, so nothing need be masked.
        both(["-f", random_format(generator, "XDpKtWrskZCx%"), *generator.choice([command, KILL])], mask=str)


def test_max_rss_is_gnus_figure():
    job = work("fork 2 [ hold 100 await ] wait")
    theirs = int(run(need(GNU_TIME), "-f", "%M", *job).err)
    result = measure_until(lambda row: row["memory_bytes"] > 200 * MIB, "-f", "%M %{peak_memory}", *job)
    ours, whole_tree = map(int, result.err.split())
    assert ours == pytest.approx(theirs, rel=0.02)
    assert_mib(whole_tree, 200)


@pytest.mark.parametrize("command, expected", [
    (["true"], "normal|0|ok||"),
    (FAIL, "normal|3|||"),
    (KILL, "signalled|||9|KILL"),
    (work("raise 35"), "signalled|||35|RTMIN+1"),
])
def test_letters_of_version_1_10(command, expected):
    assert timem("-qf", "%Tt|%Tx|%To|%Tn|%Ts", *command).err == expected + "\n"


@pytest.mark.parametrize("format, expected", [
    ("%Tz.", "T?=unknown."), ("%T", "T=missing letter"), ("a%", "a?"), ("a\\", "a?\\"),
    ("%{", "?{"), ("%{}", "?{}"), ("%{wall", "?{wall"), ("%%{wall}", "%{wall}"),
])
def test_unfinished_formats(format, expected):
    assert timem("-f", format, "true").err == expected + "\n"


def test_every_metric_by_name():
    timem("--json", "names.json", "true")
    names = list(json.loads(Path("names.json").read_text())["metrics"])
    format = "{" + ", ".join(f'"{name}": %{{{name}}}' for name in names) + "}"
    result = timem("-f", format, "--json", "record.json", *work("write 2 sleep 20"))
    assert json.loads(result.err) == json.loads(Path("record.json").read_text())["metrics"]


def test_name_without_its_unit():
    assert timem("-f", "%{written} %{written_bytes}", *work("write 2")).err == f"{2 * MIB} {2 * MIB}\n"


@pytest.mark.parametrize("options", [["-f", "%e"], ["-p"], ["-v"]], ids=str)
def test_nothing_is_measured_that_no_output_needs(options):
    need_to_work("strace", "-o", "/dev/null", "true")
    timem(*options, "sleep", "0.05", under=["strace", "-o", "trace"], env=NO_LEAK_CHECK)
    after_start = Path("trace").read_text().partition("signalfd")[2].partition("write(2, ")[0]
    assert "vfork" in after_start or "clone" in after_start
    assert not re.search("/proc/|/sys/|perf_event_open|Timeout", after_start)


@pytest.mark.parametrize("flag", ["-V", "--version", "--vers"])
def test_version(flag):
    result = timem(flag, "--bogus")
    assert result.returncode == 0 and result.out.startswith("timem ")
    assert "GNU time" in result.out and "GNU Time" in result.out


@pytest.mark.parametrize("flag", ["--help", "--h", "-h", "-?"])
def test_help(flag):
    result = timem(flag)
    assert (result.returncode, result.err) == (0, "") and result.out.startswith("Usage: ")


def test_own_long_options_do_not_abbreviate():
    assert "unrecognized option '--js'" in timem("--js", "x", "true").err


def test_through_a_link():
    Path("time").symlink_to(TIMEM)
    assert re.fullmatch(r"\S+user \S+system \S+elapsed .*\n\d+inputs.*swaps\n", run("./time", "true").err)


@pytest.mark.parametrize("options", [[], ["-p"], ["-v"]], ids=str)
def test_jc_reads_the_report(options):
    report = run("time", *options, *work("hold 50 spin 50"), executable=TIMEM).err
    parsed = json.loads(run(need("jc"), "--time", input=report).out)
    assert parsed["user_time"] + parsed["system_time"] >= 0.04
    if options != ["-p"]:
        assert_mib(parsed.get("max_resident", parsed.get("maximum_resident_set_size")) * 1024, 50)
