"""Under Inspect, an early stop has the same cause, and an unfair set-up is the same error."""

import csv
from pathlib import Path

import pytest
from inspect_ai.model import ModelOutput

from test_runner.test_front_ends import inspect_eval


@pytest.mark.release
@pytest.mark.parametrize(("options", "outcome"), [({}, "error"), ({"max_tokens": 50}, "failed")])
def test_replies_that_are_cut_short(options, outcome, drawn_job, tmp_path, command):
    def reply(messages, tools):
        return ModelOutput.from_content("mockllm", "First, I", stop_reason="max_tokens")

    task = {"project": str(drawn_job), "tier": "L1"}
    inspect_eval(reply, tmp_path / "logs", task, fail_on_error=False, **options)
    assert "looks like the server's set-up" in command("report", "logs", "--no-html")[1]
    rows = csv.DictReader(Path("steelenv-report/episodes.csv").read_text().splitlines())
    assert {(row["outcome"], row["stop_cause"]) for row in rows} == {(outcome, "truncated")}
