"""A test gets another try only for a reason that its record shows, and not for ever."""

import json
from pathlib import Path

import pytest
from harness import again_if, memory_was_in_doubt, take_record


@pytest.mark.filterwarnings("ignore:tried again")
@pytest.mark.parametrize("doubts, expected_tries", [([False], 1), ([None], 1), ([True, False], 2), ([True, None], 2), ([True] * 9, 5)])
@pytest.mark.parametrize("is_taken", [False, True])
def test_failure_stands(doubts, expected_tries, is_taken):
    """A doubt of None is a try that leaves no record."""
    tries = []

    @again_if(memory_was_in_doubt)
    def failing():
        doubt = doubts[len(tries)]
        tries.append(doubt)
        if doubt is not None:
            record = {"metrics": {}, "counters": {}, "notes": {}, "warnings": ["peak_memory_bytes"] * doubt}
            Path("record.json").write_text(json.dumps(record))
            if is_taken:
                take_record()
        assert False

    with pytest.raises(AssertionError):
        failing()
    assert len(tries) == expected_tries
