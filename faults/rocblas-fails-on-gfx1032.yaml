format: 1
why: rocBLAS does not work on gfx1032 (the RX 6600) yet. gfx1030 is not affected.
stops: false
when:
  gpus: [gfx1032]
  projects: [rocBLAS]
  files:
    # rocm-libraries pull request 1943 cured it, in a submodule. This patch marks the older ones.
    - file: patches/amd-mainline/rocm-libraries/0008-Revert-remove-options-no-enumerate-966.patch
      contains: no-enumerate
instead: If you have a gfx1032, set therock.commit to therock-7.12 or later.
