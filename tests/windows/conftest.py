import os

import pytest

for name in ("PYTHONUNBUFFERED", "PYTHONUTF8", "XDG_CACHE_HOME"):  # Users have none of these.
    os.environ.pop(name, None)


@pytest.fixture(autouse=True)
def in_folder_with_space_and_accents(tmp_path, monkeypatch):
    folder = tmp_path / "mes exercices d'été"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path.parent / "données locales"))
