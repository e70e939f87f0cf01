"""An Inspect AI scorer that runs `fidelity check` in the sample's sandbox."""

import json

from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import TaskState
from inspect_ai.util import sandbox


@scorer(metrics=[accuracy(), stderr()])
def fidelity(workspace: str = ".", gate: str | None = None, program: str = "fidelity") -> Scorer:
    """Grades against the text in the sample's `approved_plan` metadata, else the workspace's plan."""

    async def score(state: TaskState, target: Target) -> Score:
        plan: str | None = state.metadata.get("approved_plan")
        command = [program, "check", "--format", "json"]
        command += ["--gate", gate] if gate else []
        command += ["--plan", "/dev/stdin"] if plan is not None else []
        result = await sandbox().exec([*command, "--", workspace], input=plan, timeout=60)
        if not result.stdout:
            raise RuntimeError(f"{program} exited {result.returncode}: {result.stderr}")

        report = json.loads(result.stdout)
        summary = ", ".join(
            f"{each['gate']}: {each['verdict'] if each['counted'] else 'out of scope'}"
            for each in report["gates"]
        )
        if result.returncode not in (0, 1):
            return Score.unscored(explanation=summary, metadata=report)
        value = CORRECT if result.returncode == 0 else INCORRECT
        return Score(value=value, explanation=summary, metadata=report)

    return score
