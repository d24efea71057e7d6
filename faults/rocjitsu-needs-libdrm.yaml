format: 1
why: >
  rocjitsu includes libdrm/drm.h but is not given the bundled libdrm, so it fails to compile on a
  system without libdrm's headers.
upstream: [bb1e3133b864fe8708678dedefb39a39ef9c6552]
stops: true
when:
  systems: [linux]
  files:
    - file: emulation/CMakeLists.txt
      contains: -DBUILD_TESTING=${THEROCK_BUILD_TESTING}
      lacks: THEROCK_BUNDLED_LIBDRM
  projects: [rocjitsu]
cure:
  # Ninja compiles rocjitsu again for its new include path. Nothing else is built from it.
  recompiles: false
  operations:
    - replace:
        file: emulation/CMakeLists.txt
        old: -DBUILD_TESTING=${THEROCK_BUILD_TESTING}
        new: -DBUILD_TESTING=${THEROCK_BUILD_TESTING} RUNTIME_DEPS ${THEROCK_BUNDLED_LIBDRM}
instead: Install the system's libdrm headers, or add rocjitsu to components.disable.
