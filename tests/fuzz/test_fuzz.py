"""Runs the fuzzer of tests/fuzz: briefly and always alike, or for FUZZ_SECONDS under `make fuzz`.

Each line of seeds/TARGET.txt is an input, with Python's escapes. A tab parts its words, and a word
such as `@proc/stat` is that fixture. An input that has shown a fault belongs there too.
"""

import codecs
import os
import re
from pathlib import Path

import pytest
from harness import BUILD, FIXTURES, SANITIZED, SOURCE, built_with, need, need_to_work, run

# The fuzzer has the sanitizers in any build, so the sanitized run would only repeat it.
__test__ = not SANITIZED
pytestmark = pytest.mark.builds

SEEDS = SOURCE / "tests" / "fuzz" / "seeds"
TARGETS = re.findall(r"X\((\w+)\)", (SEEDS.parent / "fuzz.h").read_text())
SECONDS = int(os.environ.get("FUZZ_SECONDS", 0))
# Those that write every output for each input are slow.
RUNS = {"record": 100, "report": 100, "gpu_shm": 100, "preload_shm": 100, "kernels_shm": 100, "unwind": 50, "names": 200, "python": 500,
        "limits": 200, "event": 300, "quantity": 1000}


@pytest.fixture(scope="module")
def fuzzer(tmp_path_factory):
    if not (built_with("JANSSON") and built_with("LIBDW")):
        pytest.skip("built without jansson or libdw")
    trial = tmp_path_factory.mktemp("fuzz") / "trial"
    trial.with_suffix(".c").write_text("int LLVMFuzzerTestOneInput(const char *bytes, long size) { return 0; }")
    need_to_work(need("clang"), "-fsanitize=fuzzer,address,undefined", "-o", trial, trial.with_suffix(".c"))
    need_to_work(str(trial), "-runs=1")
    made = run("make", "-s", "-j2", "-C", BUILD, "fuzzer/fuzz", env={"MAKEFLAGS": ""}, timeout=900)
    assert made.returncode == 0, made.err
    return BUILD / "fuzzer" / "fuzz"


def write_seeds(target):
    def expand(word):
        return (FIXTURES / word[1:]).read_bytes() if re.fullmatch(r"@[\w./-]+", word) else codecs.escape_decode(word)[0]

    lines = [line for line in (SEEDS / f"{target}.txt").read_text().split("\n") if line and not line.startswith("# ")]
    for number, line in enumerate(lines):
        Path(f"seed-{number}").write_bytes(b"\0".join(map(expand, line.split("\t"))))
    return [f"seed-{number}" for number in range(len(lines))]


@pytest.fixture
def culprit():
    """Where the fuzzer leaves an input that fails, which is then shown as a line for the seeds."""
    path = Path("culprit").resolve()
    yield path
    if path.exists():
        print("\t".join(codecs.escape_encode(word)[0].decode() for word in path.read_bytes().split(b"\0")))


@pytest.mark.parametrize("target", TARGETS)
def test_target(fuzzer, culprit, target):
    seeds = write_seeds(target)
    if SECONDS:
        # What it learns is kept for the next run.
        corpus = fuzzer.parent / "corpus" / target
        corpus.mkdir(parents=True, exist_ok=True)
        how = [f"-max_total_time={SECONDS}", "-timeout=20", "-entropic_scale_per_exec_time=1", corpus]
    else:
        # The operands of comparisons include addresses, which would make each run another.
        how = ["-seed=1", f"-runs={RUNS.get(target, 3000)}", "-use_cmp=0", "-use_memmem=0", "-reload=0"]
    longest = 16384 if target in ("record", "report") else 2048
    result = run(fuzzer, "-rss_limit_mb=2048", f"-max_len={longest}", f"-seed_inputs={','.join(seeds)}",
                 f"-exact_artifact_path={culprit}", *how, timeout=SECONDS + 600,
                 env={"FUZZ_TARGET": target, "FIXTURES": FIXTURES, "FUZZ_LIBRARY": BUILD / "preload" / "timem-timer.so",
                      "UBSAN_OPTIONS": "print_stacktrace=1",
                      "ASAN_OPTIONS": "malloc_context_size=4:quarantine_size_mb=32"})
    assert result.returncode == 0, result.err
    done = re.search(r"#(\d+)\s+DONE\s+cov: (\d+) ft: (\d+)", result.err)
    print(f"{target}: {done[1]} inputs, {done[2]} edges, {done[3]} features")
    assert int(done[1]) > len(seeds)
