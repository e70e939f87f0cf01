"""Workspaces for each verdict. The programs under test are those on PATH."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
INTEGRATIONS = ROOT / "integrations"
# Those that are programs of their own.
GATES = ["service-fidelity", "datastore-fidelity"]
FIXTURES = {"PASS": "go-parcels", "FAIL": "drifted-shop", "NOT_APPLICABLE": "elixir-polls"}
# The plan of another project, which the passing one does not keep.
OTHER_PLAN = ROOT / "fixtures/drifted-shop/.azure/project-plan.md"


@dataclass
class Workspace:
    verdict: str
    path: Path

    @property
    def exit_code(self):
        return {"PASS": 0, "FAIL": 1}.get(self.verdict, 3)


def stage(verdict, folder):
    path = folder / "my workspace"
    if verdict in FIXTURES:
        shutil.copytree(ROOT / "fixtures" / FIXTURES[verdict], path)
    else:
        path.mkdir()
    return Workspace(verdict, path)


@pytest.fixture(params=[*FIXTURES, "ERROR"])
def workspace(request, tmp_path):
    return stage(request.param, tmp_path)


@pytest.fixture
def passing(tmp_path):
    return stage("PASS", tmp_path)


@pytest.fixture
def unused(tmp_path):
    """Its store is wired and never used, which the first two gates let pass."""
    path = tmp_path / "my workspace"
    (path / ".azure").mkdir(parents=True)
    (path / ".azure/project-plan.md").write_text("- Backend: Python\n- Database: PostgreSQL\n")
    (path / "requirements.txt").write_text("flask\npsycopg\n")
    (path / "app.py").write_text("import flask, psycopg\nflask.Flask(__name__).run()\n")
    return Workspace("FAIL", path)
