// A cv::Mat in, edgels out:  opencv_edges photo.png
#include <calotype/edges.hpp>
#include <calotype/interop/opencv.hpp>
#include <opencv2/imgcodecs.hpp>

#include <cstdio>

int main(int argc, char** argv) try {
  const cv::Mat image = argc == 2 ? cv::imread(argv[1], cv::IMREAD_UNCHANGED) : cv::Mat();
  if (image.empty()) throw std::runtime_error("give the name of an image");

  const calotype::Context cpu{calotype::Device::cpu()};
  calotype::EdgeDetector detector{cpu, {.sigma = 1.5}};
  const calotype::Edges edges = detector.run(calotype::from_opencv(image));  // No copy.

  for (const calotype::Edgel& edgel : edges.edgels.span<calotype::Edgel>()) {
    std::printf("%.3f %.3f %.3f %.3f\n", edgel.x, edgel.y, edgel.theta, edgel.strength);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "opencv_edges: %s\n", error.what());
  return 1;
}
