# ROCm and PyTorch 2.9 for a Radeon RX 6800 (gfx1030) beside a Radeon 780M (gfx1103).
# Proven: this is the configuration of a public write-up, whose author reports that it works on
# Windows, built by hand in about four hours. rock has built a small part of it on Linux, with
# stand-ins for the rest (see docs/testing.md). Nothing of it has run on a GPU.
schema: 1
therock:
  commit: e060adb724b23da94b6913296f828fb56c28e196
gpus:
  families: [gfx103X-dgpu, gfx110X-igpu]
  bundle: custom
components:
  tests: true
patches: [sparse-client-matrices]
python: "3.12"
sdk:
  version: "7.1.0" # The write-up's label. TheRock calls this commit 7.10.0.
  name_suffix: gfx103X_1103
  archives: false # The write-up also builds them, but no wheel is made from them.
pytorch:
  repo: https://github.com/ROCm/pytorch.git
  ref: release/2.9
