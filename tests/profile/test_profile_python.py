"""--profile on Python: its own frames, read from outside, in one stack with the native ones."""

import pytest
from pythons import PYTHONS, layout_in_headers, layout_in_table, python


@pytest.fixture(params=PYTHONS)
def interpreter(request):
    return python(request.param)


def test_the_offsets_are_those_of_its_headers(interpreter):
    column, layout = layout_in_headers(interpreter)
    assert layout_in_table(column) == layout
