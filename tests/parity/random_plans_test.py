"""from_function on many plans. It needs no other library, but is too slow for the quick tests."""

import pytest

from random_plans import assert_recovered


@pytest.mark.parametrize("seed", range(500))
def test_a_random_plan_is_recovered(seed):
    assert_recovered(seed)
