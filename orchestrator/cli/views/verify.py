"""What `rock verify` found: counts, then warnings and gaps, then one verdict."""

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from orchestrator.errors import PrerequisiteError, RockError, VerifyError
from orchestrator.wheels.coverage import Coverage, LibraryCoverage
from orchestrator.wheels.gpu_test import GpuReport

_MOST_ROWS = 40


def failure_of(coverage: Coverage | None, report: GpuReport | None) -> RockError | None:
    if coverage and not coverage.ok:
        more = len(coverage.gaps) - 1
        return VerifyError(
            coverage.gaps[0] + (f" Further gaps: {more}." if more else ""),
            _cure(coverage),
            kind="missing-device-code",
        )
    if report and report.status == "failed":
        return VerifyError(
            report.reason,
            "Do not use these packages on that GPU. Check the driver, and that `rock verify` finds "
            "code for it in the wheels; `rock bisect` searches for a commit that works.",
            kind="gpu-test",
        )
    if report and report.status == "not-run" and coverage is None:
        return PrerequisiteError(
            f"the GPU test was not run: {report.reason}",
            "Run it on a machine with an AMD GPU, with --venv naming where PyTorch is installed.",
            kind="gpu-test-not-run",
        )
    return None


def _cure(coverage: Coverage) -> str:
    if coverage.missing_wheels:
        return f"Put {', '.join(coverage.missing_wheels)} beside the other wheels of the set."
    cure = "Give all the wheels of the set together, or build for the missing target."
    if coverage.gpus_without_code:
        return f"{cure} A GPU with no code at all cannot be accepted as a gap."
    flags = " ".join(f'--accept-gap "{_printable(each)}"' for each in coverage.acceptable_gaps)
    return (
        f"{cure} If a project is known not to support it, say so: --exclude gfx1030=hipBLASLt. "
        f"To do without that code, add:\n  {flags}"
    )


def print_verification(
    out: Console, coverage: Coverage | None, report: GpuReport | None, failure: RockError | None
) -> None:
    if coverage:
        _print_coverage(out, coverage)
    if report:
        _print_report(out, report)
    if failure:
        verdict = "Verification failed." if isinstance(failure, VerifyError) else "Not verified."
        out.print(Text.assemble((verdict, "bold red"), " ", failure.hint), soft_wrap=True)


def _print_coverage(out: Console, coverage: Coverage) -> None:
    if coverage.libraries:
        out.print(_table(coverage))
    for warning in coverage.warnings:
        out.print(Text.assemble(("warning: ", "yellow"), _printable(warning)))
    for gap in coverage.gaps:
        out.print(Text.assemble(("gap: ", "bold red"), _printable(gap)))
    if coverage.ok:
        gaps = _printable(", ".join(coverage.accepted_gaps))
        but = f", but for the accepted gaps: {gaps}" if gaps else ""
        out.print(Text(f"There is device code for {', '.join(coverage.targets)}{but}.", "green"))


def _table(coverage: Coverage) -> Table:
    table = Table(
        Column("Containers with code", "All required", overflow="fold"),
        *(
            Column(target, str(count), justify="right", no_wrap=True)
            for target, count in coverage.targets.items()
        ),
        box=None,
        pad_edge=False,
        show_footer=True,
    )
    rows = coverage.libraries
    if len(rows) > _MOST_ROWS:
        rows = [library for library in rows if not _is_complete(library)]
    for library in rows:
        cells = []
        for target, count in library.targets.items():
            short = "yellow" if target in library.excused else "red"
            cells.append(Text(str(count), "" if count.present == count.total else short))
        table.add_row(Text(_printable(_short_name(library.name))), *cells)
    if hidden := len(coverage.libraries) - len(rows):
        table.add_row(f"{hidden} complete libraries")
    return table


def _is_complete(library: LibraryCoverage) -> bool:
    return all(count.present == count.total for count in library.targets.values())


def _short_name(name: str) -> str:
    """The sentences below the table give the whole path."""
    return "/".join(name.rpartition(": ")[2].replace("\\", "/").split("/")[-2:])


def _printable(text: str) -> str:
    """Names come from other people's archives, and may hold terminal escapes."""
    return "".join(character if character.isprintable() else "?" for character in text)


def _print_report(out: Console, report: GpuReport) -> None:
    for device in report.devices:
        speed = f", {device.gflops:,.0f} GFLOPS in float32 matmul" if device.gflops else ""
        out.print(f"GPU {device.index}: {device.name} ({device.target}){speed}", style="bold")
        for check in device.checks:
            outcome = check.problem or f"ok, error {check.error:.1e}, {check.seconds:.2f} s"
            line = f"  {check.name:<12}{check.precision}  {outcome}"
            out.print(line, style="red" if check.problem else "")
    style = {"passed": "green", "failed": "red", "not-run": "yellow"}[report.status]
    reason = f": {report.reason}" if report.reason else ""
    out.print(f"GPU test {report.status.replace('-', ' ')}{reason}.", style=style)
