# PyTorch with flash attention (AOTriton) for a Radeon RX 7900 (gfx1100), which supports it.
# The RX 6000 series does not.
# Proven: only planned against the real TheRock; never built in full or run on a GPU.
schema: 1
therock:
  commit: therock-7.14
gpus:
  families: [gfx1100]
python: "3.12"
pytorch:
  ref: release/2.11
  flash_attention: true
