format: 1
why: >
  The bundled elfutils 0.192 treats warnings as errors, and gets one from the headers of glibc 2.43
  and later, which this system has.
upstream: [38fe1711d1a7385673d53d6a8bdec99c8a544c60]
stops: true
when:
  systems: [linux]
  projects: [therock-elfutils]
  files:
    - file: third-party/sysdeps/linux/elfutils/CMakeLists.txt
      contains: elfutils-0.192
      lacks: discarded-qualifiers
  host_files:
    - file: /usr/include/stdlib.h
      contains: __glibc_const_generic
cure:
  recompiles: false
  operations:
    - replace:
        file: third-party/sysdeps/linux/elfutils/CMakeLists.txt
        old: '"CPPFLAGS='
        new: '"CPPFLAGS=-Wno-error=discarded-qualifiers '
instead: Set therock.commit to therock-7.14 or later.
