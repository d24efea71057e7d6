format: 1
why: >
  SUSE's defaults for Autoconf make the bundled elfutils and numactl install into lib64, where the
  build does not find them.
upstream: [4a115c720d51397c61a0efd7cc370fb78d862e80]
stops: true
when:
  systems: [linux]
  projects: [therock-elfutils, therock-numactl]
  files:
    - file: third-party/sysdeps/linux/elfutils/CMakeLists.txt
      contains: /configure"
      lacks: --libdir
  host_files:
    - file: /etc/os-release
      matches: '^ID(_LIKE)?=.*suse'
cure:
  recompiles: false
  env:
    build: {CONFIG_SITE: /dev/null}
instead: Set therock.commit to therock-7.13 or later.
