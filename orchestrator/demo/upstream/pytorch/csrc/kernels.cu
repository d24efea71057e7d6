__global__ void relu(float *x) {
  if (x[threadIdx.x] < 0) x[threadIdx.x] = 0;
}
