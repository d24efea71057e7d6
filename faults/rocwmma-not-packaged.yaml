format: 1
why: The packager leaves rocWMMA out, so the SDK's wheels lack its headers and CMake package.
upstream: [d424e3c7363ef38d1930bd71a06d5bb057bee79d]
stops: false
when:
  recipe: {sdk.wheels: true}
  features: [rocwmma]
  files:
    - file: build_tools/build_python_packages.py
      contains: addl_artifact_names=[
      lacks: '"rocwmma"'
cure:
  recompiles: false
  operations:
    - replace:
        file: build_tools/build_python_packages.py
        old: addl_artifact_names=[
        new: addl_artifact_names=["rocwmma"] + [
instead: Set therock.commit to therock-7.11 or later.
