format: 1
why: >
  PyTorch's configure cannot load the SDK's OpenBLAS and so takes the wrong calling convention.
  Dot products of complex numbers on the CPU, such as torch.vdot, then crash Python.
upstream: [54ea3dfeaa60600f2e822e4b1c4b676551e566e7]
stops: false
when:
  systems: [windows]
  recipe: {pytorch: true}
  files:
    - file: external-builds/pytorch/build_prod_wheels.py
      contains: OpenBLAS_LIB_NAME
    - file: external-builds/pytorch/build_prod_wheels.py
      contains: print(f"  PATH = {system_path}")
cure:
  # The probe's answer is in a header that most of PyTorch includes.
  recompiles: true
  operations:
    # Last on PATH, so that the build finds the same programs as before.
    - replace:
        file: external-builds/pytorch/build_prod_wheels.py
        old: print(f"  PATH = {system_path}")
        new: os.environ["PATH"] += os.pathsep + str(bin_dir)
instead: Avoid complex dot products on the CPU.
