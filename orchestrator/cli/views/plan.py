"""A plan, for people and as JSON."""

from orchestrator.cli.output import console
from orchestrator.engine.planning import Plan
from orchestrator.system.quoting import command_line
from orchestrator.system.secrets import redact


def plan_json(plan: Plan) -> dict[str, object]:
    setup, selection = plan.setup, plan.setup.selection
    return {
        "ok": True,
        "name": setup.recipe.name,
        "host": setup.host,
        "workspace": str(setup.workspace.root),
        "commit": setup.tree.commit,
        "targets": selection.targets,
        "bundle": selection.bundle,
        "features": selection.features,
        "split": selection.split,
        "patches": [patch.name for patch in setup.patches],
        "fixes": [fix.to_json() for fix in setup.fixes],
        "flash_attention": setup.flash_attention,
        "warnings": setup.warnings,
        "stages": [
            {
                "name": stage.name,
                "runs": plan.decisions[stage.name].runs,
                "reason": plan.decisions[stage.name].reason,
                "env": {**setup.recipe.env, **stage.env},
                "commands": [list(map(str, command.argv)) for command in stage.commands],
            }
            for stage in plan.stages
        ],
    }


def show_plan(plan: Plan) -> None:
    setup, selection, out = plan.setup, plan.setup.selection, console()
    out.print(f"{setup.recipe.name}: {setup.tree.label} on {setup.host}", style="bold")
    facts = {
        "GPUs": ", ".join(selection.targets),
        "Features": ", ".join(selection.features),
        "Patches": ", ".join(patch.name for patch in setup.patches) or "none",
        "Python": setup.python.version,
        "Workspace": setup.workspace.root,
    }
    if setup.recipe.pytorch:
        facts["Attention"] = "flash and memory-efficient" if setup.flash_attention else "plain only"
    for label, value in facts.items():
        out.print(f"  {label:<10} {value}")
    if setup.fixes:
        out.print("\nFixes for upstream's known faults", style="bold")
    for fix in setup.fixes:
        out.print(f"  {fix.fault.id}: {fix.fault.why}")
    for stage in plan.stages:
        decision = plan.decisions[stage.name]
        out.print(f"\n{stage.name}", style="bold" if decision.runs else "dim", end="")
        out.print(f": {stage.purpose} ({decision.reason})", style=None if decision.runs else "dim")
        for command in stage.commands if decision.runs else ():
            out.print(f"  {redact(command_line(command.argv, setup.host))}", style="dim")
    if setup.warnings:
        out.print()
    for warning in setup.warnings:
        out.print(f"warning: {warning}", style="yellow")
