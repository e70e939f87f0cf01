"""Runs `vally eval` with its mock agent, which leaves the workspace as it is."""

import json
import os
import subprocess

import yaml
from conftest import GATES, INTEGRATIONS, Workspace

SPEC = INTEGRATIONS / "vally/eval.yaml"


def evaluate(spec, workspace):
    folder = workspace.path.parent
    command = ["vally", "eval", "--eval-spec", spec, "--executor", "mock", "--require-pass"]
    command += ["--workspace", workspace.path, "--in-place", "--output", "jsonl"]
    environment = os.environ | {"VALLY_TELEMETRY_OPTOUT": "1", "HOME": str(folder)}
    run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    records = [json.loads(line) for line in run.stdout.splitlines()]
    grades = [record["gradeResult"] for record in records if "gradeResult" in record]
    assert len(grades) == 1, run.stderr
    passed = workspace.verdict == "PASS"
    assert (run.returncode == 0, grades[0]["passed"]) == (passed, passed)
    return grades[0]["details"]


def test_the_report_tells_no_opinion_from_a_failure(workspace):
    for gate, result in zip([*GATES, GATES[0]], evaluate(SPEC, workspace), strict=True):
        assert result["score"] == (workspace.verdict == "PASS")
        assert result["status"] == ("error" if workspace.exit_code == 3 else "success")
        assert workspace.verdict in result["evidence"] and f"gate={gate}" in result["evidence"]


def test_the_gates_work_as_plain_programs(workspace, tmp_path):
    spec = yaml.safe_load(SPEC.read_text())
    spec["stimuli"][0]["graders"] = [
        {"type": "program", "name": gate, "config": {"program": gate}} for gate in GATES
    ]
    (tmp_path / "eval.yaml").write_text(yaml.safe_dump(spec))
    results = evaluate(tmp_path / "eval.yaml", workspace)
    assert [result["metadata"]["exit_code"] for result in results] == [workspace.exit_code] * 2


def test_one_gates_pass_does_not_carry_the_other(passing):
    store = passing.path / "api/store.go"
    store.write_text("package main\n")
    results = evaluate(SPEC, Workspace("FAIL", passing.path))
    assert [result["passed"] for result in results] == [True, False, False]


def test_the_further_gates_are_on(unused):
    assert [result["passed"] for result in evaluate(SPEC, unused)] == [True, True, False]
