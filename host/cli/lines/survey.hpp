// The inputs of `lines`: a model, and for each of its images a photograph or given segments.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "calotype/lines.hpp"

#include "host/cli/lines/segment_cache.hpp"
#include "host/io/lines/image_size.hpp"
#include "runtime/thread_pool.hpp"

namespace calotype::cli {

struct SurveySource {
  std::string model;
  std::string list;
  std::string images;
  std::string segments;
  /// Of the images that given segments were found in.
  std::optional<io::ImageSize> image_size;
  bool skip_missing = false;
};

class Survey {
 public:
  /// Reads the model and any given segments. It opens no photograph that it need not.
  Survey(SurveySource source, ThreadPool& threads);

  const SfmModel& model() const { return model_; }
  /// Every photograph and file of segments.
  std::vector<std::filesystem::path> files() const;

  /// Decodes all photographs now and keeps them, so that `segments` can be timed.
  void decode_ahead(ThreadPool& threads);
  /// The given segments, or else detected ones. `cache` may be null.
  std::vector<Segments> segments(SegmentDetector& detector, const SegmentCache* cache,
                                 const Progress& progress);
  /// Empty if there is none, or if it is skipped.
  Array photograph(std::int64_t index);

  /// Adds what was skipped or cached on the way to `found`, and what looks wrong with it.
  void add_to(Report& report, std::span<const Segments> found) const;

 private:
  const Camera& camera_of(std::int64_t index) const;
  /// Whether `read` went well. If not, it throws unless the file may be skipped.
  bool attempt(FunctionRef<void()> read);
  std::optional<io::ImageSize> size_of(const std::string& name);
  void require_aspect(std::int64_t index, io::ImageSize size, const std::string& subject) const;
  Segments read_given(std::int64_t index);

  SurveySource source_;
  std::mutex mutex_;
  std::set<std::string> skipped_;  ///< The causes, each with its file's name.
  SfmModel model_;
  std::vector<std::filesystem::path> photograph_files_;
  std::vector<std::filesystem::path> segment_files_;
  std::vector<Array> decoded_;
  std::vector<Segments> given_;
  std::optional<std::int64_t> cached_;
};

}  // namespace calotype::cli
