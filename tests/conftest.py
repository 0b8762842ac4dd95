import os
import tempfile

import hypothesis
import pytest

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
hypothesis.settings.load_profile("seeded")

# Users have none of these, and each could hide a fault.
for name in ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE", "NO_COLOR"):
    os.environ.pop(name, None)


@pytest.fixture(scope="session", autouse=True)
def private_build_cache():
    with tempfile.TemporaryDirectory(prefix="judge-tests-") as cache, pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", cache)
        yield


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
