format: 1
why: >
  hipcc, amdclang and the other commands that the SDK's wheels install fail if their folder or an
  argument has a space in it.
upstream: [58d2f9771438624c0e7b26e2dc09c66a84424352]
stops: false
when:
  systems: [windows]
  recipe: {sdk.wheels: true}
  files:
    - file: build_tools/packaging/python/templates/rocm-sdk-core/src/rocm_sdk_core/_cli.py
      contains: os._exit(os.spawnv(os.P_WAIT, full_path,
cure:
  recompiles: false
  operations:
    - replace:
        file: build_tools/packaging/python/templates/rocm-sdk-core/src/rocm_sdk_core/_cli.py
        old: os._exit(os.spawnv(os.P_WAIT, full_path,
        new: "import subprocess\n\n        sys.exit(subprocess.call("
instead: Install the wheels in a folder whose path has no spaces.
