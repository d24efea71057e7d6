import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from orchestrator.cli.main import run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_settings(tmp_path_factory, monkeypatch):
    """No test sees the developer's own cache or settings."""
    for name in [name for name in os.environ if name.startswith("ROCK_")]:
        if not name.startswith("ROCK_TEST_"):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("ROCK_CACHE_DIR", str(home / "cache"))
    monkeypatch.setenv("ROCK_CONFIG", str(home / "config.toml"))


@pytest.fixture
def shared_data():
    """Reference data that lies beside the checkout on some machines."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("no reference data beside the checkout")
    return folder


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def rock(capfd):
    """Runs a command line in this process."""

    def invoke(*arguments):
        capfd.readouterr()
        code = run([str(argument) for argument in arguments])
        return Ran(code, *capfd.readouterr())

    return invoke
