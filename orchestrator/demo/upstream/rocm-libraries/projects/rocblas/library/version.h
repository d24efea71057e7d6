/* TheRock's own patch changes the next line. */
#define ROCBLAS_REVISION 1
