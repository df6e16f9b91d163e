"""from_function on many plans. It needs no other library, but is too slow for the quick tests."""

from random_plans import assert_recovered


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(500 if metafunc.config.getoption("--thorough") else 20))


def test_a_random_plan_is_recovered(seed):
    assert_recovered(seed)
