// The app's own kernels before and after the detector, on its own buffer and its own stream.
#include <calotype/edges.hpp>

#include <cstdio>

namespace {

constexpr int side = 512;
constexpr float centre = 255.5F;
constexpr float radius = 100;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

__global__ void draw_disc(float* image, int pitch) {
  const float inside = radius - hypotf(threadIdx.x - centre, blockIdx.x - centre);
  image[blockIdx.x * pitch + threadIdx.x] = 200 * __saturatef(inside + 0.5F);
}

__global__ void average_radius(const calotype::Edgel* edgels, int count, float* mean) {
  float sum = 0;
  for (unsigned i = threadIdx.x; i < count; i += blockDim.x) {
    sum += hypotf(edgels[i].x - centre, edgels[i].y - centre);
  }
  atomicAdd(mean, sum / count);
}

}  // namespace

int main() try {
  cudaStream_t stream = nullptr;
  float* image = nullptr;
  float* mean = nullptr;
  std::size_t pitch_bytes = 0;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaMallocPitch(&image, &pitch_bytes, side * sizeof(float), side));
  check(cudaMalloc(&mean, sizeof(float)));
  const int pitch = static_cast<int>(pitch_bytes / sizeof(float));
  {
    const calotype::Context gpu{calotype::Device::cuda(0, stream)};
    calotype::EdgeDetector detector{gpu, {.curvature_correction = true}};

    // Nothing below waits for the kernel before it: the stream keeps the order.
    draw_disc<<<side, side, 0, stream>>>(image, pitch);
    const calotype::Edges edges = detector.run(
        {image, calotype::DType::f32, {side, side}, {pitch, 1}, calotype::Location::cuda(0)});
    const auto count = static_cast<int>(edges.edgels.rows());
    check(cudaMemsetAsync(mean, 0, sizeof(float), stream));
    average_radius<<<1, 256, 0, stream>>>(static_cast<calotype::Edgel*>(edges.edgels.data()), count,
                                          mean);

    float result = 0;
    check(cudaMemcpyAsync(&result, mean, sizeof result, cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));
    std::printf("%d edgels, radius %.2f\n", count, result);
  }
  check(cudaFree(mean));
  check(cudaFree(image));
  check(cudaStreamDestroy(stream));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "cuda_stream: %s\n", error.what());
  return 1;
}
