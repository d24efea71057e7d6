"""A build as plain lines, for pipes and log files."""

import sys
import time
from typing import TYPE_CHECKING

import click

from orchestrator.engine.progress import Listener, RunResult, StageResult
from orchestrator.system.durations import spoken

if TYPE_CHECKING:
    from orchestrator.system.supervisor import Sample


class PlainView(Listener):
    def __init__(self, *, to_stderr: bool, verbose: bool) -> None:
        self._to_stderr = to_stderr
        self._verbose = verbose
        self._last_line = time.monotonic()

    def _say(self, text: str) -> None:
        self._last_line = time.monotonic()
        click.echo(text, err=self._to_stderr)

    def confirm(self, question: str) -> bool | None:
        return click.confirm(question, err=True) if sys.stdin and sys.stdin.isatty() else None

    def run_started(self, run: RunResult) -> None:
        self._say(f"Building {run.name} for {', '.join(run.targets)} in {run.workspace.root}")
        for warning in run.warnings:
            self.warning(warning)

    def stage_started(self, stage: StageResult) -> None:
        self._say(f"{stage.name}: started ({stage.reason})")

    def stage_ended(self, stage: StageResult) -> None:
        self._say(f"{stage.name}: {stage.status} in {spoken(stage.seconds)}")

    def output(self, stage: StageResult, chunk: bytes) -> None:
        if self._verbose:
            click.echo(chunk, nl=False, err=self._to_stderr)

    def sample(self, stage: StageResult, sample: "Sample") -> None:
        if time.monotonic() - self._last_line > 60:
            self._say(f"{stage.name}: still running")

    def warning(self, text: str) -> None:
        click.echo(f"warning: {text}", err=True)
