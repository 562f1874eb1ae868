"""Records made by hand, for jobs that no test could run: a week long, or of 10,000 ranks."""

import json
import random
from datetime import datetime, timedelta, timezone
from collections import Counter
from pathlib import Path

from harness import MIB
from saved import report

GIB = 1024 * MIB
START = datetime(2024, 5, 6, 7, 8, 9, tzinfo=timezone.utc)


def sketch(wall_s=10, start_s=0, status=0, metrics={}, **members):
    """A record of one busy core, with only what a reader insists on."""
    return {
        "format": 1, "command": ["app"], "host": "node", "pid": 7,
        "started": (START + timedelta(seconds=start_s)).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "exit": {"status": status, "code": status},
        "metrics": {"wall_s": wall_s, "cpu_s": wall_s, "cpu_percent": 100, "peak_memory_bytes": 100 * MIB, **metrics},
        **members,
    }


def steady(wall_s, count, cores=1, **levels):
    """A timeline of `count` equal intervals, in each second of which 1 MiB is read."""
    times = [wall_s * n / count for n in range(count + 1)]
    return [{"time_s": time, "cpu_percent": 100 * cores, "user_s": time * cores, "sys_s": 0,
             "read_bytes": time * MIB, "memory_bytes": 100 * MIB, **levels} for time in times]


def process(name, start_s, end_s, pid=8):
    return {"pid": pid, "parent": 7, "name": name, "cpu_s": 1, "peak_memory_bytes": MIB, "start_s": start_s, "end_s": end_s}


def job(size, per_node=10, missing=()):
    """Ranks that differ by a few percent."""
    noise = random.Random(1)
    ranks = [{"rank": n, "host": f"nid{n // per_node:04}", "pid": 100 + n, "exit": {"status": 0, "code": 0},
              "metrics": {"wall_s": noise.uniform(598, 600), "cpu_s": noise.uniform(540, 590),
                          "peak_memory_bytes": int(noise.uniform(1.9, 2) * GIB)}}
             for n in range(size) if n not in missing]
    held = Counter()
    for rank in ranks:
        held[rank["host"]] += rank["metrics"]["peak_memory_bytes"]
    for rank in ranks:
        rank["node_memory"] = {"roster": 1, "watched_s": 600, "peak_memory_bytes": held[rank["host"]]}
    totals = {name: sum(rank["metrics"][name] for rank in ranks) for name in ("cpu_s", "peak_memory_bytes")}
    return sketch(600, metrics={**totals, "cpu_percent": totals["cpu_s"] / 6}, size=size, ranks=ranks,
                  timeline=steady(600, 50, len(ranks) * 0.94, memory_bytes=totals["peak_memory_bytes"]))


def render(option, *records):
    """Has timem-report write one output of these records, and gives its path."""
    Path("records.json").write_text("".join(json.dumps(record) + "\n" for record in records))
    path = Path(f"report.{option.lstrip('-')}").resolve()
    result = report("-q", option, path, "records.json")
    assert result.returncode == 0, result.err
    return path


def series(*runs):
    return runs[0] | {"runs": list(runs), "repeat": {"planned": len(runs), "warmup": 1, "counted": len(runs), "typical": 1}}


def damaged(record, seed):
    """A copy in which some figures of the lists and limits are absurd, and some members are gone."""
    noise = random.Random(seed)

    def spoil(value, key):
        if isinstance(value, dict) and key not in ("metrics", "counters", "exit"):
            return {name: spoil(member, name) for name, member in value.items()
                    if key in (None, "runs") or noise.random() > 0.05}
        if isinstance(value, list) and key != "command":
            return [spoil(member, key) for member in value]
        if isinstance(value, (int, float)) and key != "format" and noise.random() < 0.2:
            return noise.choice([0, -1, 1e-300, 1e-7, 1e9, 2**31 - 2, 1e18, 1e23, 1e300, -1e300, None, "x"])
        return value

    return spoil(record, None)


def rich(word="app"):
    """A record with something in every list, and `word` wherever text can be."""
    gpu = {"vendor": "amd", "name": word, "host": word, "mean_power_w": 200, "energy_j": 2000, "mean_busy_percent": 80,
           "peak_memory_bytes": GIB, "total_memory_bytes": 4 * GIB, "peak_temperature_c": 61}
    record = job(6, per_node=3)
    record["ranks"][0] |= {"host": word, "binding": {"cpus": word}, "exit": {"status": 1, "code": 1}}
    return record | {
        "command": [word, word], "host": word, "gpus": [gpu], "limits": {"memory_bytes": 20 * GIB, "cpus": 8},
        "counters": {word: {"value": 5, "coverage": 0.5}}, "notes": {word: word, word + "2": word}, "warnings": [word],
        "timeline": steady(600, 8, gpu_power_w=200, gpu_busy_percent=80, gpu_memory_bytes=GIB),
        "processes": [process(word, 0, 600), process("child", 10, 300, pid=9)],
        "programs": [{"name": word, "processes": 1, "cpu_s": 1, "peak_memory_bytes": MIB}],
        "helper": {"loaded": True, "modules": ["threads", "mpi", "kernels"], "components": [{"name": word, "unit": word}]},
        "regions": [{"name": word, "depth": 0, "kind": "marked", "calls": 1, "wall_s": 1, "cpu_s": 1, "components": {word: 1}}],
        "threads": [{"pid": 7, "tid": 7, "name": word, "cpu_s": 1}], "mpi": {word: {"calls": 1, "wall_s": 1, "bytes": 1}},
        "kernels": [{"name": word, "launches": 2, "device_s": 3, "max_s": 2, "runtime": "cuda", "device": 0, "device_name": word, "region": word}],
        "copies": [{"kind": word, "count": 1, "bytes": MIB, "device_s": 1, "runtime": "hip", "device": 1}],
        "device_spans": [{"kernel": 0, "start_s": 1, "end_s": 3}, {"copy": 0, "rank": 1, "start_s": 2, "end_s": 3}],
        "budgets": [{"name": word, "max": 1, "value": 5}],
    }
