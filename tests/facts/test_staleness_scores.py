"""The gate on flags of stale facts. When a count improves, change it here and in docs/scoreboard.md."""

import pytest

from evals import staleness

pytestmark = pytest.mark.slow

# By the commits of saving and of reading. Right flags may not fall, and false flags may not rise.
FLOORS = {("b345f8f", "2b42ab2"): (2, 0), ("b345f8f", "8ef20da"): (10, 1), ("bccf9b7", "927791e"): (10, 3)}


def test_flags_on_this_repositorys_history():
    if not staleness.at_hand():
        pytest.skip(staleness.SKIPPED)
    outcomes = staleness.outcomes()
    assert outcomes.keys() == FLOORS.keys()
    for commits, (right, false) in FLOORS.items():
        assert len(outcomes[commits].right_flags) >= right, outcomes[commits].misses
        assert len(outcomes[commits].false_flags) <= false, outcomes[commits].false_flags
