"""The installed completions, by pressing Tab in real shells."""

import re
from pathlib import Path

import pytest
from harness import BUILD, SANITIZED, need, run
from installation import METRICS, MODULES, install_moved, shared_directory
from pseudo_terminal import Terminal

# Little of timem's C runs here.
__test__ = not SANITIZED

BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")

# Ctrl-T prints the line and clears it. `wrapped` has a completion that tells what it was given.
STARTUP = {
    "bash": f"""
        XDG_DATA_DIRS=$ROOT/share:/usr/share
        . {BASH_COMPLETION}
        _wrapped() {{ COMPREPLY=("word-$COMP_CWORD-after-${{COMP_WORDS[COMP_CWORD - 1]}}"); }}
        complete -F _wrapped wrapped
        bind -x '"\\C-t": printf "\\036%s\\037" "$READLINE_LINE"; READLINE_LINE='
    """,
    "zsh": """
        fpath=($ROOT/share/zsh/site-functions $fpath)
        autoload -U compinit && compinit -u -D
        _wrapped() { compadd word-$((CURRENT - 1))-after-$words[CURRENT-1] }
        compdef _wrapped wrapped
        show() { printf '\\036%s\\037' "$BUFFER"; BUFFER= }
        zle -N show
        bindkey -e '^T' show
    """,
}


@pytest.fixture(scope="module")
def prefix():
    with shared_directory() as directory:
        for name in ["work/a record.json", "work/folder/plugin.so", "work/folder/plugin.txt"]:
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).touch()
        yield install_moved(BUILD, directory / "tools")


@pytest.fixture(scope="module", params=STARTUP)
def tab(request, prefix):
    """A function that gives what a line has become after one Tab."""
    name, home = request.param, prefix.parent
    if name == "bash" and not BASH_COMPLETION.exists():
        pytest.skip("bash-completion is not installed")
    (home / name).write_text(f"cd ~/work\n{STARTUP[name]}\nPS1=$'\\035'\n")
    options = {"bash": ["--norc", "--noprofile"], "zsh": ["-f"]}[name]
    env = ["env", "-C", home, "-i", "TERM=vt100", f"HOME={home}", f"ROOT={prefix}", f"PATH={prefix}/bin:/usr/bin:/bin"]
    with Terminal([*env, need(name), *options, "-i"], columns=200) as terminal:
        terminal.type(f". ~/{name}\n")
        terminal.expect("\035")

        def press(line):
            # bash gives the terminal back while it prints, and would lose keys that come then.
            terminal.type(f"{line}\t\024")
            completed = terminal.expect("\036([^\036\037]*)\037")[1]
            if name == "bash":
                terminal.expect("\035")
            return completed.rstrip(" ,")

        yield press


def need_program(prefix, line):
    if line.startswith("timem-") and not (prefix / "bin" / line.split()[0]).exists():
        pytest.skip(f"this build has no {line.split()[0]}")


def assert_completes(tab, start, words):
    """Each word comes from its shortest beginning that no other has, if there is one."""
    assert words
    for word in words:
        others = [other for other in words if other != word]
        unique = [word[:n] for n in range(1, len(word)) if not any(other.startswith(word[:n]) for other in others)]
        if unique:
            assert tab(start + unique[-1]).rstrip("=") == start + word


def test_every_option_of_every_program(tab, prefix):
    for program in (prefix / "bin").iterdir():
        options = re.findall(r"^ +(?:-\w, )?(--[\w-]+)", run(program, "--help").out, re.M)
        assert_completes(tab, f"{program.name} ", options)


def test_every_module(tab):
    assert_completes(tab, "timem --preload=", MODULES)


def test_every_metric(tab):
    assert_completes(tab, "timem --budget ", METRICS)


@pytest.mark.parametrize("line, rest", [
    ("timem --js", "on="),
    ("~/tools/bin/timem --js", "on="),
    ("timem --json a", r"\ record.json"),
    ("timem --json=a", r"\ record.json"),
    ("timem -ao a", r"\ record.json"),
    ("timem --budget=wall=1s --budget=peak_nee", "ded_bytes="),
    ("timem --preload=heap,thr", "eads"),
    ("timem --preload=./folder/plug", "in.so"),
    ("timem -F INT,TER", "M"),
    ("timem --timeout a", ""),
    ("timem --gath", ""),
    ("timem timem-ava", "il"),
    ("timem --preload timem-ava", "il"),
    ("timem -f %e -- timem-ava", "il"),
    ("timem ./fol", "der/"),
    ("timem wrapped ", "word-1-after-wrapped"),
    ("timem -q --timeout 1:30:00 --budget=wall=1s -f 'a b' -ofile wrapped -o ", "word-2-after--o"),
    ("timem -- wrapped --json ", "word-2-after---json"),
    ("timem wrapped -- a ", "word-3-after-a"),
    ("timem timem-avail --topo", "logy"),
    ("timem-avail --js", "on"),
    ("timem-avail cache --al", "l"),
    ("timem-mpi --gather=m", "pi"),
    ("timem-mpi --merge fol", "der/"),
    ("timem-mpi -i wrapped a ", "word-2-after-a"),
    ("timem-bench --export-js", "on="),
    ("timem-bench true --order=seq", "uential"),
    ("timem-bench -r 3 true timem-ava", "il"),
    ("timem-report --sort=peak_nee", "ded_bytes"),
    ("timem-report a", r"\ record.json"),
    ("timem-report folder/plugin.txt a", r"\ record.json"),
])
def test_line(tab, prefix, line, rest):
    need_program(prefix, line)
    assert tab(line) == line + rest


def test_events_that_this_machine_has(tab, prefix):
    if not re.search(r"yes +minor-faults", run(prefix / "bin/timem-avail", "--events").out):
        pytest.skip("events cannot be counted here")
    assert tab("timem -e cs:u,minor-f") == "timem -e cs:u,minor-faults"
