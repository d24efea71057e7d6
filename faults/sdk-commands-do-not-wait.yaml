format: 1
why: >
  hipcc, amdclang and the other commands that the SDK's wheels install return at once with exit
  code 0, while the real program is still running.
upstream:
  - f6bb75a834346bdd2b2b6dd42a1cc178f4ae8868
  - 58d2f9771438624c0e7b26e2dc09c66a84424352
stops: false
when:
  systems: [windows]
  recipe: {sdk.wheels: true}
  files:
    - file: build_tools/packaging/python/templates/rocm-sdk-core/src/rocm_sdk_core/_cli.py
      contains: os.execv(full_path,
      lacks: "if is_windows:"
cure:
  recompiles: false
  operations:
    - replace:
        file: build_tools/packaging/python/templates/rocm-sdk-core/src/rocm_sdk_core/_cli.py
        old: "import sys\n"
        new: "import subprocess\nimport sys\n"
    - replace:
        file: build_tools/packaging/python/templates/rocm-sdk-core/src/rocm_sdk_core/_cli.py
        old: os.execv(full_path,
        new: "if is_windows:\
          \n        raise SystemExit(subprocess.call([full_path, *sys.argv[1:]]))\
          \n    os.execv(full_path,"
instead: Set therock.commit to therock-7.13 or later.
