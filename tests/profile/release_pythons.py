"""For `make release-check`: the tests of Python, on the versions that `bootstrap check` does not install."""

import sys
from pathlib import Path

import pytest
from harness import need, run
from installation import shared_directory

sys.path.append(str(Path(__file__).parents[1] / "preload"))
from test_module_python import (test_a_program_that_profiles_itself, test_code_that_is_freed_leaves_its_name_behind,
                                test_every_call_in_threads_and_children, test_marks, test_the_program_sees_no_difference,
                                test_threads_that_profile_at_once)
from test_profile_python import (test_known_shares_in_threads_and_children, test_names_of_any_script_and_deep_stacks,
                                 test_native_time_is_under_the_function_that_called_it,
                                 test_the_offsets_are_those_of_its_headers)


# A "t" is a free-threaded build.
@pytest.fixture(scope="module", params=["3.9.*=*_cpython", "3.10.*=*_cpython", "3.11.*=*_cpython", "3.13.*=*_cp313", "3.13.*=*_cp313t", "3.14.*=*_cp314t"])
def interpreter(request):
    with shared_directory() as directory:
        result = run(need("micromamba"), "create", "-y", "-p", directory / "python", "--override-channels", "-c", "conda-forge",
                     "--no-deps", f"python={request.param}", timeout=900)
        assert result.returncode == 0, result.err
        yield directory / "python" / "bin" / "python3"
