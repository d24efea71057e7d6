"""Gives the stages the variables and defines that known faults' fixes ask for."""

from dataclasses import replace

from orchestrator.stages.model import Stage
from orchestrator.stages.setup import Setup


def with_fixes(setup: Setup, stage: Stage) -> Stage:
    """Return the stage with its fixes' variables, keyed. The recipe's own variables win."""
    for fix in setup.fixes:
        given = fix.cure.env.get(stage.name, {})
        env = {name: value for name, value in given.items() if name not in setup.recipe.env}
        defines = fix.cure.defines if stage.name == "configure" else {}
        if not env and not defines:
            continue
        keyed = {fix.input_name: [env, defines]}
        stage = replace(stage, env={**stage.env, **env})
        if fix.cure.recompiles:
            stage = replace(stage, inputs={**stage.inputs, **keyed})
        else:
            stage = replace(stage, cures={**stage.cures, **keyed})
    return stage
