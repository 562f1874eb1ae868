"""This build, installed and then moved: its programs, setup-env.sh, the modulefile and timem.pc."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from harness import BUILD, SANITIZED, SOURCE, load_record, need, need_to_work, run
from installation import assert_does_its_job, found_by, install_moved, make, setting, shared_directory, succeed
from skips import not_applicable

# Little of timem's C runs here.
__test__ = not SANITIZED

SYSTEM_PATH = "/usr/bin:/bin"
MODULES_INIT = [Path(f"/usr/share/{name}/init/bash") for name in ("modules", "Modules")]


@pytest.fixture(scope="module")
def prefix():
    with shared_directory() as directory:
        yield install_moved(BUILD, directory / "my [tools] & more")


def test_moved_tree_does_its_job(prefix, as_user):
    found = assert_does_its_job(prefix / "bin", prefix, as_user)
    assert found == found_by((BUILD / "config.summary").read_text())


def test_links_to_the_programs(prefix):
    for program in (prefix / "bin").iterdir():
        Path(program.name).symlink_to(program)
    assert_does_its_job(Path.cwd(), prefix)


def test_moved_tree_finds_its_mpi_back_ends(prefix):
    pairs = [pair.split("=") for pair in setting("MPI_COMPILERS").split()]
    if not pairs:
        pytest.skip("built without MPI")
    Path("alone.c").write_text("#include <mpi.h>\nint main(void) { int one = 1, sum; MPI_Init(0, 0);"
                               "MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);"
                               "return MPI_Finalize(); }")
    succeed(pairs[-1][1], "alone.c", "-o", "alone")
    if run("./alone").status != 0:
        pytest.skip("MPI does not start without a launcher here")
    succeed(prefix / "bin/timem", "--json", "record.json", "--preload=mpi", "./alone")
    assert load_record("record.json")["mpi"]["MPI_Allreduce"]["bytes"] > 0


@pytest.mark.parametrize("source", ["checkout", "prefix"])
def test_pip_installs_the_package_offline(prefix, as_user, source):
    """An ordinary user cannot write to either."""
    python = [*as_user, need("/usr/bin/python3")]
    need_to_work(*python, "-c", "import pip")
    directory = SOURCE / "python" if source == "checkout" else prefix / "share/timem/python"
    succeed(*python, "-m", "pip", "install", "--no-index", "--no-cache-dir", "--target", "site", directory)
    assert Path("site/timem/py.typed").exists() and Path(f"site/timem-{setting('VERSION')}.dist-info").exists()
    succeed(prefix / "bin/timem", "--json", "record.json", "--preload", python[-1], "-c",
            "import timem\n@timem.profile()\ndef f(): pass\nf()", env={"PYTHONPATH": "site"})
    assert [region["name"] for region in load_record("record.json")["regions"]] == ["f"]


def test_uninstall_leaves_nothing_of_timem():
    stage = Path("a stage").resolve()
    make(BUILD, "install", f"DESTDIR={stage}")
    assert list(stage.rglob("timem-probe"))
    make(BUILD, "uninstall", f"DESTDIR={stage}")
    prefix = Path(f"{stage}{setting('CONFIGURED_PREFIX')}")
    assert [path for path in prefix.rglob("*") if not path.is_dir() or path.is_symlink() or "timem" in path.name] == []


def test_pkg_config_finds_the_header(prefix):
    env = {"PKG_CONFIG_PATH": next(prefix.rglob("timem.pc")).parent}

    def ask(*options):
        return shlex.split(succeed(need("pkg-config"), *options, "timem", env=env).out)

    assert ask("--modversion") == [setting("VERSION")]
    assert (Path(*ask("--variable=libdir")) / "libtimem-preload.so").exists()
    succeed(need("cc"), SOURCE / "tests/programs/preload/marked.c", "-o", "marked", *ask("--cflags", "--libs"))
    succeed(prefix / "bin/timem", "--json", "record.json", "--preload", "./marked")
    assert [region["name"] for region in load_record("record.json")["regions"]] == ["outer", "inner"]


# setup-env.sh and the modulefile


def shell(name, script, *arguments, **env):
    """Runs a script with next to nothing in its environment."""
    settings = [f"{key}={value}" for key, value in {"PATH": SYSTEM_PATH, "HOME": Path.cwd(), **env}.items()]
    return run("env", "-i", *settings, need(name), "-c", script, name, *arguments)


def environments(name, steps, *arguments, first=":", **env):
    """The environment after `first`, and what differs from it after each of the steps."""
    result = shell(name, "; env -0; printf '\\f'; ".join([first, *steps, ""]), *arguments, **env)
    assert (result.status, result.err) == (0, "")
    start, *later = [dict(entry.split("=", 1) for entry in dump.split("\0")[:-1])
                     for dump in result.out.split("\f")[:-1]]
    return [{key: after.get(key) for key in {*start, *after} - {"_"} if after.get(key) != start.get(key)}
            for after in later]


def expected(prefix, manpath=""):
    return {"timem_ROOT": str(prefix), "PATH": f"{prefix}/bin:{SYSTEM_PATH}",
            "MANPATH": f"{prefix}/share/man:{manpath}"}


@pytest.fixture(params=["bash", "zsh", "dash"])
def sh(request):
    return request.param


@pytest.fixture
def script(prefix):
    return prefix / "share/timem/setup-env.sh"


@pytest.mark.parametrize("env", [{}, {"MANPATH": ""}, {"MANPATH": "/site/man"}])
def test_setup_sets_three_variables_once(sh, script, prefix, env):
    once, twice = environments(sh, ['. "$1"'] * 2, script, first="set -aeuf; IFS=:", **env)
    assert once == twice == expected(prefix, env.get("MANPATH", ""))


@pytest.mark.parametrize("how", ['cd "${1%/*}"; . ./setup-env.sh', 'cd "${1%/*}/../../bin"; . ../share/timem/setup-env.sh',
                                 'ln -s "$1" mine; . ./mine', 'ln -s "${1%/*}" here; . here/setup-env.sh',
                                 'load() { . "$1"; }; load "$1"', '. ./setup-env.sh', 'CDPATH=/; cd() { exit 9; }; . "$1"'])
def test_setup_by_any_name(sh, script, prefix, how):
    # Another package's script of the same name, which sources ours.
    Path("setup-env.sh").write_text('. "$1"\n')
    result = shell(sh, f'({how}; printf "%s\\n" "$timem_ROOT" "$(command -v timem)")', script)
    assert (result.out, result.err) == (f"{prefix}\n{prefix}/bin/timem\n", "")


def test_setup_leaves_the_shell_as_it_was(sh, script):
    result = shell(sh, 'set -- "$1" b; . "$1"; echo "$# $2 $- $PWD"; set; command -v timem_setup timem_setup_root', script)
    assert result.out.startswith(shell(sh, 'echo "2 b $- $PWD"').out)
    assert not re.search(r"^(timem_setup|root=|file=)", result.out, re.M)


def test_setup_does_not_reorder_the_path(sh, script, prefix):
    [changed] = environments(sh, ['. "$1"'], script, PATH=f"{SYSTEM_PATH}:{prefix}/bin")
    assert set(changed) == {"timem_ROOT", "MANPATH"}


def not_installed_for_real():
    if Path(setting("CONFIGURED_PREFIX"), "bin/timem").exists():
        not_applicable("timem is installed under the configured prefix")


def test_setup_that_finds_no_timem_says_so(sh, script):
    not_installed_for_real()
    result = shell(sh, '. "$1"; echo "$? ${timem_ROOT-unset} $PATH"', Path(shutil.copy(script, ".")).resolve())
    assert result.out == f"1 unset {SYSTEM_PATH}\n" and "neither around this file nor in /" in result.err


def test_setup_without_proc(sh, script, prefix):
    not_installed_for_real()
    hidden = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs none /proc && exec "$@"', "sh"]
    need_to_work(*hidden, "true")
    result = run(*hidden, need(sh), "-c", '. "$1" && echo "$timem_ROOT"', sh, script)
    if sh == "dash":
        assert result.status == 1 and "only bash and zsh" in result.err
    else:
        assert (result.out, result.err) == (f"{prefix}\n", "")


def test_setup_refuses_a_colon(sh, prefix):
    shutil.copytree(prefix / "share/timem", "a:b/share/timem")
    Path("a:b/bin").symlink_to(prefix / "bin")
    result = shell(sh, '. a:b/share/timem/setup-env.sh; echo "$? $PATH"')
    assert result.out == f"1 {SYSTEM_PATH}\n" and "colon" in result.err


def assert_both_manuals(prefix, manpath):
    system = run(need("man"), "-w", "man", env={"MANPATH": ""})
    assert succeed("man", "-w", "timem", env={"MANPATH": manpath}).out == f"{prefix}/share/man/man1/timem.1\n"
    assert run("man", "-w", "man", env={"MANPATH": manpath}).out == system.out


def test_setup_hides_no_manual(script, prefix):
    assert_both_manuals(prefix, environments("sh", ['. "$1"'], script)[0]["MANPATH"])


def module_steps(directory, first, *steps):
    init = next(filter(Path.exists, MODULES_INIT), None) or pytest.skip("Environment Modules is not installed")
    changes = environments("bash", steps, init, directory, first=f'. "$1"; module use "$2"; {first}')
    own = re.compile("_*MODULES_|LOADEDMODULES|_LMFILES_|.*_modshare")
    return [{key: value for key, value in change.items() if not own.match(key)} for change in changes]


@pytest.mark.parametrize("manpath", ["", "/site/man", "/site/man:"])
def test_module_loads_and_unloads(prefix, manpath):
    first = f"PATH={SYSTEM_PATH}; " + (f"export MANPATH={manpath}" if manpath else "unset MANPATH")
    loaded, unloaded = module_steps(prefix / "share/modulefiles", first, "module load timem", "module unload timem")
    assert (loaded, unloaded) == (expected(prefix, manpath), {})


def test_module_hides_no_manual(prefix):
    [loaded] = module_steps(prefix / "share/modulefiles", "unset MANPATH", "module load timem")
    assert_both_manuals(prefix, loaded["MANPATH"])


def test_module_linked_into_a_sites_tree(prefix):
    Path("site/timem").mkdir(parents=True)
    Path("site/timem/new").symlink_to(prefix / "share/modulefiles/timem" / setting("VERSION"))
    assert module_steps(Path("site").resolve(), ":", "module load timem/new")[0]["timem_ROOT"] == str(prefix)


def test_module_that_finds_no_timem_says_so(prefix):
    not_installed_for_real()
    shutil.copytree(prefix / "share/modulefiles", "site")
    assert module_steps(Path("site").resolve(), ":", "module load timem 2>said || :") == [{}]
    assert "neither around this file" in Path("said").read_text()
