import pytest

pytest.register_assert_rewrite("tests.agreement.census", "tests.agreement.trials")
