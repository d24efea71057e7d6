format: 1
why: >
  In the SDK's wheels, clang++ and the other linked programs fail with "could not find path
  component of main program" when they are found through PATH.
upstream: [ebd468c947b3f72e43006b9a9496e01c90924a8e]
stops: false
when:
  systems: [linux]
  recipe: {sdk.wheels: true}
  files:
    - file: build_tools/_therock_utils/exe_stub_gen.py
      contains: strdup(info.dli_fname)
      lacks: /proc/self/exe
cure:
  recompiles: false
  operations:
    - replace:
        file: build_tools/_therock_utils/exe_stub_gen.py
        old: strdup(info.dli_fname)
        new: 'realpath("/proc/self/exe", NULL) ?: strdup(info.dli_fname)'
instead: Set therock.commit to therock-7.14 or later, or call these programs by their full paths.
