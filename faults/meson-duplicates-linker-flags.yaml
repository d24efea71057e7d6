format: 1
why: >
  meson 1.12.0 passes LDFLAGS twice when it tries the compiler, which fails on the version script
  that TheRock gives libdrm and mesa.
upstream: [f4d4233e73e1e8d73f8e1eab03bde0f958cdf43e]
stops: true
when:
  systems: [linux]
  files:
    - file: requirements.txt
      matches: '^meson *(>= *[\d.]+)? *$'
  projects: [therock-libdrm, therock-libpciaccess, therock-amd-mesa]
cure:
  recompiles: false
  requirements: [meson!=1.12.0]
instead: Install another meson in the venv of the build tools.
