format: 1
why: >
  The triton that pytorch/pytorch pins before triton 3.6 puts a second plus sign into its version,
  which packaging refuses.
upstream: [26c1b8519556448ab36277c0771e839432398a01]
stops: true
when:
  systems: [linux]
  recipe: {pytorch.triton: true}
  files:
    - file: external-builds/pytorch/build_prod_wheels.py
      contains: version_suffix += str(args.version_suffix)
  pytorch_files:
    # ROCm's fork has this file, and pins a triton of its own that takes the suffix.
    - file: related_commits
      lacks: torchvision
    - file: .ci/docker/triton_version.txt
      matches: '^3\.[45]\.'
cure:
  recompiles: false
  # Upstream's patch for this fits one triton commit only. Here the suffix follows triton's own.
  operations:
    - replace:
        file: external-builds/pytorch/build_prod_wheels.py
        old: += str(args.version_suffix)
        new: += str(args.version_suffix).replace("+", ".")
instead: Use a release branch of ROCm/pytorch, or set pytorch.triton to false.
