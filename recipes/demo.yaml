# A rehearsal: the whole pipeline on a miniature upstream that ships inside rock.
# It needs no GPU, compiler or GitHub. What comes out is not ROCm.
# Proven: built end to end by rock's tests.
schema: 1
name: demo
therock:
  repo: demo:TheRock
  commit: classic
gpus:
  families: [gfx103X-dgpu, gfx110X-igpu]
  bundle: custom
patches: [sparse-client-matrices]
sdk:
  version: "7.1.0"
pytorch:
  repo: demo:pytorch
  ref: release/2.9
  audio_repo: demo:audio
  vision_repo: demo:vision
  triton_repo: demo:triton
