format: 1
why: >
  TheRock lists gfx1035 and gfx1036, but rocBLAS's kernel generator, Tensile, does not know them
  yet, so rocBLAS fails to build.
stops: true
when:
  gpus: [gfx1035, gfx1036]
  projects: [rocBLAS]
  files:
    # rocm-libraries pull request 1943 cured it, in a submodule. This patch marks the older ones.
    - file: patches/amd-mainline/rocm-libraries/0008-Revert-remove-options-no-enumerate-966.patch
      contains: no-enumerate
instead: >
  Leave gfx1035 and gfx1036 out (gfx103X-dgpu has only the cards), or set therock.commit to
  therock-7.12 or later. rock cannot see a fix of Tensile that you list under patches.
