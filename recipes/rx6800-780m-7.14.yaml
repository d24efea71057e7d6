# Two GPU generations, an RX 6800 (gfx1030) and a 780M (gfx1103), on the release therock-7.14.
# The SDK comes as one wheel of libraries and one of kernels for each GPU.
# Proven: only planned against the real TheRock; never built in full or run on a GPU.
schema: 1
therock:
  commit: therock-7.14
gpus:
  families: [gfx1030, gfx1103]
  bundle: custom
python: "3.12"
pytorch:
  ref: release/2.11
