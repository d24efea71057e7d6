format: 1
why: >
  rocprofiler-sdk finds the build folder of rocdecode or rocjpeg through CMake's package registry
  in ~/.cmake, and cannot configure with it.
upstream:
  - f106157772db8a93cc33b12a5b7ea1855b4597b8
  - f1a803131ccf8d3e5799c059f21e2bde4d8782ec
stops: true
when:
  systems: [linux]
  files:
    # rocprofiler-sdk began to look for these packages at about the time of this option.
    - file: profiler/CMakeLists.txt
      contains: -DROCPROFILER_BUILD_YAML_CPP=OFF
      lacks: rocdecode
  projects: [rocprofiler-sdk]
cure:
  recompiles: false
  # Upstream turns the registry off for all sub-projects, which would configure them all again.
  # Not searching also cures a filled registry, and a build folder that has cached the wrong path.
  operations:
    - replace:
        file: profiler/CMakeLists.txt
        old: -DROCPROFILER_BUILD_YAML_CPP=OFF
        new: >-
          -DROCPROFILER_BUILD_YAML_CPP=OFF -DCMAKE_DISABLE_FIND_PACKAGE_rocdecode=ON
          -DCMAKE_DISABLE_FIND_PACKAGE_rocjpeg=ON
    - replace:
        file: media-libs/CMakeLists.txt
        old: -DROCM_PATH=
        new: -DCMAKE_EXPORT_NO_PACKAGE_REGISTRY=ON -DROCM_PATH=
instead: Set therock.commit to release/therock-10.0 or later.
