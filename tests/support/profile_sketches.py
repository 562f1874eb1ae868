"""Records with made-up profiles."""

from sketches import sketch


def profile(stacks, **members):
    """`stacks` gives the CPU seconds, or those and the seconds of waiting, of tuples: a program, then frames.

    A frame is a name, or a name with a library or a Python file. One in brackets is no function.
    """
    places, tree, seen = {}, [], set()
    as_pair = lambda frame: frame if isinstance(frame, tuple) else (frame, None)
    for stack in sorted(stacks, key=lambda stack: [(name, place or "") for name, place in map(as_pair, stack)]):
        for depth, frame in enumerate(stack):
            if stack[:depth + 1] not in seen:
                seen.add(stack[:depth + 1])
                times = stacks.get(stack[:depth + 1], 0)
                cpu, wait = times if isinstance(times, tuple) else (times, 0)
                is_program = depth == 0 and not frame.startswith("[")
                tree.append([depth, frame if is_program else places.setdefault(as_pair(frame), len(places)),
                             round(cpu * 1e6), round(wait * 1e6)])

    def function(name, place):
        if name.startswith("["):
            return {"name": name, "kind": "other"}
        if place and place.endswith(".py"):
            return {"name": name, "kind": "python", "file": place, "line": 3}
        return {"name": name, "kind": "native", "module": place or "app"}

    return {"method": "perf", "rate_hz": 200, "samples": round(sum(node[2] for node in tree) / 5000),
            "whole_stacks_percent": 100, "functions": [function(*pair) for pair in places], "tree": tree, **members}


def profiled(stacks, wall_s=10, **members):
    return sketch(wall_s, profile=profile(stacks), **members)


def by_name(record):
    return {function["name"]: function for function in record["profile"]["functions"]}


STACKS = {
    ("app", "main", "solve"): 4, ("app", "main", "solve", "solve"): 2,
    ("app", "main", "pack", ("deflate", "libz.so.1")): 2.5, ("app", "main", "pack"): 0.5,
    ("app", "main", "load", ("read", "libc.so.6")): (0, 3), ("[system time]",): 1,
}
