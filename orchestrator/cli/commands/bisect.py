"""rock bisect"""

from functools import partial

import click

from orchestrator.cli.options import effort_options, recipe_options
from orchestrator.cli.output import json_option, print_json


@click.command("bisect", short_help="Find the commit of TheRock that broke something.")
@recipe_options
@click.option("--good", metavar="COMMIT", required=True, help="One that works.")
@click.option("--bad", metavar="COMMIT", required=True, help="A later one that does not.")
@click.option("--test", metavar="COMMAND", help="Exit 0 is good, 125 is skip, and others are bad.")
@click.option("--restart", is_flag=True, help="Forget the verdicts of an interrupted search.")
@effort_options
@json_option
def command(
    reference: str,
    overrides: tuple[str, ...],
    good: str,
    bad: str,
    test: str | None,
    restart: bool,
    yes: bool,
    verbose: bool,
    as_json: bool,
    **flags: object,
) -> None:
    """Build RECIPE at commits between a good and a bad one, until the first bad one is found.

    The default test is the verify stage, and `rock verify --gpu` where there is a GPU. A test of
    your own runs with that commit's packages installed in the `python` on its PATH. After an
    interruption, the same command goes on.
    """
    from dataclasses import asdict, replace

    from orchestrator.cli.building import choose_view
    from orchestrator.cli.views.comparison import submodule_lines
    from orchestrator.engine.bisect import Search, Trial
    from orchestrator.engine.request import read_request
    from orchestrator.engine.trial import Judge, split_test
    from orchestrator.engine.workspaces import holding
    from orchestrator.system.interrupts import interrupts_as_keyboard
    from orchestrator.system.settings import load_settings
    from orchestrator.system.workspace_lock import workspace_lock

    settings = load_settings(**flags)
    request = read_request(reference, overrides, settings)
    if request.faults:
        raise request.faults
    # A workspace of its own, so that the recipe's finished build stays.
    root = settings.workspace_for(f"{request.recipe.name}-bisect")
    request = replace(request, settings=replace(settings, workspace=root))
    argv, folder = split_test(test), request.workspace.state / "bisect"
    say = partial(click.echo, err=as_json)

    def tell(trial: Trial, remembered: bool) -> None:
        say(f"{trial.commit[:10]}: {trial.verdict}{' (from before)' * remembered}: {trial.reason}")

    with interrupts_as_keyboard():
        search = Search(request, good, bad, argv, folder)
        say(f"{search.commits} commits to search, in about {search.builds} builds, in {root}")
        with holding(request.workspace):
            own = (folder / "git").exists()
        with workspace_lock(folder / "lock"):
            if restart:
                search.forget()
            view = partial(choose_view, to_stderr=as_json, verbose=verbose)
            found = search.run(Judge(request, argv, view, say, yes or own), tell)
    certain = len(found.suspects) == 1
    say(
        "\nThe first bad commit"
        + (":" if certain else " is one of these; the earlier ones were skipped:")
    )
    for suspect in found.suspects:
        say(f"  {suspect['commit']} {suspect['subject']}")
    say(
        "\n".join(
            [
                "Submodule bumps:" if found.submodules else "No submodule moved.",
                *submodule_lines(found.submodules),
            ]
        )
    )
    if as_json:
        first_bad = found.suspects[0]["commit"] if certain else None
        print_json({"ok": True, "first_bad": first_bad, "workspace": str(root), **asdict(found)})
