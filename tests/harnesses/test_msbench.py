"""Runs the script and the assertions as MSBench does: shell lines, in the workspace."""

import os
import shutil
import subprocess

import pytest
import yaml
from conftest import GATES, INTEGRATIONS, OTHER_PLAN

CONFIG = yaml.safe_load((INTEGRATIONS / "msbench/assertions.yaml").read_text())
LAUNCHERS = [*GATES, "every-gate"]


@pytest.fixture
def shell(tmp_path):
    assets = tmp_path / "assets/fidelity"
    # copyfile drops the execute bit, as MSBench may.
    shutil.copytree(INTEGRATIONS / "msbench", assets, copy_function=shutil.copyfile)
    for program in [*GATES, "fidelity"]:
        shutil.copyfile(shutil.which(program), assets / program)
    path = os.path.dirname(shutil.which("node")) + ":/usr/bin:/bin"
    return lambda line, workspace: subprocess.run(
        line.replace("/agent/assets", str(assets.parent)),
        shell=True,
        cwd=workspace.path,
        env={"PATH": path, "FIDELITY_BIN": str(tmp_path / "bin")},
        capture_output=True,
        text=True,
        check=False,
    )


def test_assertions_give_the_exit_code_and_marker_of_the_gate(shell, workspace):
    assert shell(CONFIG["script"], workspace).returncode == 0
    markers = {"NOT_APPLICABLE": "NOT_APPLICABLE", "ERROR": "GRADER ERROR:"}
    marker = markers.get(workspace.verdict, f"{workspace.verdict}:")
    for name, assertion in zip(LAUNCHERS, CONFIG["assertions"], strict=True):
        gate = name if name in GATES else GATES[0]
        assert f"validate-{name}.ts" in assertion["exec"]
        run = shell(assertion["exec"], workspace)
        assert (run.returncode, run.stdout) == (workspace.exit_code, "")
        assert run.stderr.startswith(f"{marker} gate={gate} ")


def test_the_further_gates_are_on(shell, unused):
    shell(CONFIG["script"], unused)
    runs = [shell(assertion["exec"], unused) for assertion in CONFIG["assertions"]]
    assert [run.returncode for run in runs] == [0, 0, 1]
    assert "\nFAIL: gate=usage-fidelity " in runs[2].stderr


def test_a_launcher_passes_on_its_arguments(shell, passing):
    shell(CONFIG["script"], passing)
    for assertion in CONFIG["assertions"]:
        assert shell(f"{assertion['exec']} --plan '{OTHER_PLAN}'", passing).returncode == 1


def test_a_gate_that_was_not_set_up_is_the_graders_error(shell, passing):
    for gate, assertion in zip(LAUNCHERS, CONFIG["assertions"], strict=True):
        run = shell(assertion["exec"], passing)
        assert run.returncode == 3
        assert run.stderr.startswith(
            f"GRADER ERROR: gate={gate} — {assertion['comment']} could not"
        )
