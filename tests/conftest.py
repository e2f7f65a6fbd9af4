import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.courses")

from tests.browser import chromium  # noqa: E402, F401

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
