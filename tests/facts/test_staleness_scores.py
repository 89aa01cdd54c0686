"""The gate on flags of stale facts. When a count improves, change it here and in docs/scoreboard.md."""

import pytest

from evals import staleness

# Right flags may not fall, and false flags may not rise.
FLOORS = {"2b42ab2": (2, 0), "8ef20da": (15, 1)}


def test_flags_on_this_repositorys_history():
    if not staleness.at_hand():
        pytest.skip(staleness.SKIPPED)
    outcomes = staleness.outcomes()
    for commit, (right, false) in FLOORS.items():
        assert len(outcomes[commit].right_flags) >= right, outcomes[commit].misses
        assert len(outcomes[commit].false_flags) <= false, outcomes[commit].false_flags
