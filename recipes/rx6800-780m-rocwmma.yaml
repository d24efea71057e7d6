# rx6800-780m-fast at a later commit, with rocWMMA for the 780M. The RX 6800 gets no rocWMMA.
# Proven: only planned against the real TheRock; never built in full or run on a GPU. The patch's
# exclusion edit is checked on this commit; the pull request's headers have not been compiled.
schema: 1
extends: rx6800-780m-fast
therock:
  commit: eb8f187ff47eb6af9cd5aaa0b8d9a04b06b12796
components:
  enable: [rocwmma]
patches: [rocwmma-gfx1103]
