from orchestrator.engine.decide import key_of
from orchestrator.engine.journal import Receipt
from orchestrator.stages.marks import Mark
from orchestrator.stages.model import Outputs, Stage


def test_keys_and_marks_keep_their_stored_form(tmp_path):
    """If these change, every user's workspace builds again."""
    stage = Stage("build", "", {"GPUs": ("gfx1030",)}, (), Outputs(), needs=("configure",))
    assert key_of(stage, {"configure": Receipt("k", "r", "o")}) == "77000098ab7846bf"
    assert Mark(tmp_path, "gpus", ["gfx1030"]).path.name == ".rock-gpus-7afd00e8f74fe807"
