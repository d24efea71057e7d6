import os
import subprocess
import sys
import time

import pytest

from orchestrator.engine.decide import key_of
from orchestrator.engine.journal import Journal, Receipt
from orchestrator.stages.marks import Mark
from orchestrator.stages.model import Outputs, Stage
from orchestrator.stages.workspace import Workspace
from orchestrator.therock.in_flight import distrust_outputs
from tests.tools import require


def test_keys_and_marks_keep_their_stored_form(tmp_path):
    """If these change, every user's workspace builds again."""
    stage = Stage("build", "", {"GPUs": ("gfx1030",)}, (), Outputs(), needs=("configure",))
    assert key_of(stage, {"configure": Receipt("k", "r", "o")}) == "77000098ab7846bf"
    assert Mark(tmp_path, "gpus", ["gfx1030"]).path.name == ".rock-gpus-7afd00e8f74fe807"


def test_a_receipt_outlives_damaged_details(tmp_path):
    journal, receipt = Journal(Workspace(tmp_path)), Receipt("key", "result", "outputs")
    journal.begin("build", {"GPUs": "1"}, starts_over=False)
    assert (journal.receipt("build"), journal.trouble("build").unfinished) == (None, True)
    journal.fail("build", 5.0)
    assert journal.trouble("build").failed_at is not None
    journal.begin("build", {"GPUs": "1"}, starts_over=False)
    journal.finish("build", receipt, {}, 2.0)
    assert journal.details("build").work == 7
    (journal.folder / "build/details.json").write_text("{")
    assert (journal.receipt("build"), journal.is_unfinished("build")) == (receipt, False)


def test_a_start_before_the_last_boot_is_a_power_cut(tmp_path):
    journal = Journal(Workspace(tmp_path))
    journal.begin("build", {}, starts_over=False)
    assert not journal.trouble("build").power_cut
    os.utime(journal.folder / "build/started", (10**9, 10**9))
    assert journal.trouble("build").power_cut


@pytest.mark.parametrize(("power_cut", "left"), [(False, ["whole.o"]), (True, [])])
def test_an_output_written_after_ninja_logged_it_is_removed(tmp_path, power_cut, left):
    copy = f"\"{sys.executable}\" -c \"import sys; open(sys.argv[1], 'w').write('x')\" $out"
    rules = f"rule make\n  command = {copy}\nbuild whole.o: make\nbuild cut.o: make\n"
    (tmp_path / "build.ninja").write_text(rules)
    subprocess.run([require("ninja")], cwd=tmp_path, check=True, capture_output=True)
    os.utime(tmp_path / "cut.o", (time.time() + 30,) * 2)
    distrust_outputs(tmp_path, power_cut=power_cut)
    assert [path.name for path in tmp_path.glob("*.o")] == left
