// The frames of a series: which they are, and their pixels.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <future>
#include <span>
#include <string>
#include <vector>

#include "calotype/array.hpp"

namespace calotype::cli {

/// An image file, or one page of a multi-page TIFF.
struct SeriesFrame {
  std::filesystem::path path;
  int page = 0;                   ///< From 1; 0 for a file of one image.
  std::uint64_t page_offset = 0;  ///< Where the page lies in its file.

  /// "page 3", or nothing.
  std::string part() const;
  /// For messages: "a.png", or "stack.tif: page 3".
  std::string name() const;
  /// For outputs: "a", or "stack_0003".
  std::string stem() const;
  /// Errors name the frame. So does the one for a size other than a given reference's.
  Array read(const View& reference = {}) const;
  void require_size(const View& image, const View& reference) const;
};

struct Series {
  SeriesFrame reference;
  std::vector<SeriesFrame> frames;  ///< At least one.
};

/// The images that one argument stands for: a file's pages, or a folder's images in natural order.
std::vector<SeriesFrame> frames_of(const std::string& argument);

/// From REFERENCE FRAME...; the first image of all is the reference. Neighbouring frames whose
/// names differ only in digits are put in natural order, since a shell lists 10 before 2. A folder
/// or stack that holds the reference does not repeat it. Unreadable files stay, to fail when read.
Series series_of(const std::vector<std::string>& arguments);

/// Hands out frames in order, while up to `ahead` later ones are decoded on threads.
class FrameReader {
 public:
  /// The frames and the reference must outlive the reader.
  FrameReader(std::span<const SeriesFrame> frames, const View& reference, int ahead);

  bool done() const { return decoding_.empty(); }
  /// Throws as SeriesFrame::read does; the next call then goes on with the frame after.
  Array next();

 private:
  void decode_another();

  std::span<const SeriesFrame> waiting_;
  View reference_;
  std::deque<std::future<Array>> decoding_;
};

}  // namespace calotype::cli
