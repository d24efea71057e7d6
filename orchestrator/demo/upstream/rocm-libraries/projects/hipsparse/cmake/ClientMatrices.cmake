# Stands in for the download of the test matrices on a day when their server is down.
# It never touches the network.
message(STATUS "  Downloading and extracting test matrix SNAP/amazon0312.tar.gz")
message(FATAL_ERROR "Timeout has been reached, specified mirror is not reachable: the test matrices of sparse.tamu.edu (a rehearsed failure)")
