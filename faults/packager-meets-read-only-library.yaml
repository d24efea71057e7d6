format: 1
why: >
  LLVM installs a library read-only, and the packager runs patchelf on its read-only copy, which
  fails for every user but root.
upstream: [3eec13b3a0cdbe5816e7c4261318a5a56bf392a9]
stops: true
when:
  systems: [linux]
  recipe: {sdk.wheels: true}
  files:
    # The library is OpenMP's plugin for gdb.
    - file: compiler/pre_hook_amd-llvm.cmake
      matches: 'LLVM_ENABLE_RUNTIMES .*\bopenmp\b'
    # With this, every library of the core wheel is rewritten.
    - file: build_tools/build_python_packages.py
      contains: core.rpath_dep(
    - file: build_tools/_therock_utils/py_packaging.py
      contains: shutil.copy2(src_path, dest_path)
      lacks: S_IWUSR
cure:
  recompiles: false
  operations:
    - replace:
        file: build_tools/_therock_utils/py_packaging.py
        old: "        if not is_windows:\n            # Update RPATHs on Linux.\n"
        new: "        if not is_windows:\n            dest_path.chmod(dest_path.stat().st_mode | 0o200)\n"
instead: Set sdk.wheels to false, or build in a container as root.
