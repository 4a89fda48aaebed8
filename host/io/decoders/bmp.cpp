#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>

#include <cstdlib>
#include <cstring>

#include "calotype/interop/opencv.hpp"

#include "host/io/decoders/decoders.hpp"

namespace calotype::io {
namespace {

/// Two bytes make a run of 255 pixels.
constexpr double least_run_length_bits = 16.0 / 255;

void check_header(const InputFile& file) {
  const std::string header = file.peek(34);
  const auto field = [&]<class T>(std::size_t offset, T value) -> std::int64_t {
    if (offset + sizeof value > header.size()) file.refuse_as_truncated();
    std::memcpy(&value, &header[offset], sizeof value);
    return value;
  };
  constexpr std::int16_t word = 0;
  constexpr std::int32_t double_word = 0;
  if (field(14, double_word) == 12) {  // The first version's short header.
    file.check_claim(field(18, word), field(20, word), field(24, word));
    return;
  }
  const std::int64_t compression = field(30, double_word);
  const bool run_lengths = compression == 1 || compression == 2;
  file.check_claim(field(18, double_word), std::abs(field(22, double_word)),
                   run_lengths ? least_run_length_bits : field(28, word));
}

}  // namespace

Decoded decode_bmp(const InputFile& file) {
  check_header(file);
  [[maybe_unused]] static const auto silenced =
      cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  cv::Mat image;
  try {
    image = cv::imread(file.path(), cv::IMREAD_UNCHANGED);
  } catch (const cv::Exception& failure) {
    file.refuse("unreadable BMP: {}", failure.err);
  }
  if (image.empty()) file.refuse("the BMP is truncated or damaged");
  return {from_opencv(image)};
}

}  // namespace calotype::io
