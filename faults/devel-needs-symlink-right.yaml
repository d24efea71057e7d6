format: 1
why: >
  The rocm-sdk-devel wheel makes symbolic links when it unpacks, so it fails for a user or a
  terminal without that right.
upstream: [f8980bf92d9d26f3bd21fb7029471d86910f83e7]
stops: false
when:
  systems: [windows]
  recipe: {sdk.wheels: true}
  files:
    - file: build_tools/packaging/python/templates/rocm/src/rocm_sdk/_devel.py
      contains: dest_path.readlink()
cure:
  recompiles: false
  operations:
    # Each link becomes a hard link straight afterwards, so it need not be made at all.
    - replace:
        file: build_tools/packaging/python/templates/rocm/src/rocm_sdk/_devel.py
        old: "(parent_path)\n                        tf.extract("
        new: "(parent_path)\
          \n                        os.makedirs(parent_path, exist_ok=True)\
          \n                        if ti.isfile() or not _is_windows():\
          \n                            tf.extract("
    - replace:
        file: build_tools/packaging/python/templates/rocm/src/rocm_sdk/_devel.py
        old: dest_path.readlink()
        new: ti.linkname
    - replace:
        file: build_tools/packaging/python/templates/rocm/src/rocm_sdk/_devel.py
        old: dest_path.unlink()
        new: dest_path.unlink(missing_ok=True)
instead: Set therock.commit to therock-7.10 or later.
