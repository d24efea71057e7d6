include(therock_flag_utils)

therock_declare_flag(
  NAME KPACK_SPLIT_ARTIFACTS
  DEFAULT_VALUE ON
  DESCRIPTION "Move device code out of the libraries, into an archive for each GPU"
)
