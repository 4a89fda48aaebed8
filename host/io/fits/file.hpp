#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "calotype/array.hpp"

#include "host/io/fits/hdu.hpp"
#include "host/io/input_file.hpp"
#include "runtime/thread_pool.hpp"

namespace calotype::io::fits {

/// A FITS file, gzipped or not, open for reading. Opening reads and vets all its headers, and
/// every complaint starts with its name. Several threads may read from it at once.
class File {
 public:
  explicit File(const std::filesystem::path& path);

  const std::vector<Hdu>& hdus() const { return hdus_; }
  /// The first with one of these names (see Hdu::is_named), or null.
  const Hdu* find(std::string_view names) const;
  /// The image that a user chose by number or name; for no choice, the first of two axes or more.
  const Hdu& image(std::string_view choice = {}) const;

  /// One plane, height x width, of the type hdu.encoding.type(). The first row is FITS's lowest.
  Array read_plane(const Hdu& hdu, std::int64_t plane, ThreadPool& threads) const;
  /// Every value of a small image, x fastest.
  std::vector<double> read_values(const Hdu& hdu) const;
  /// A table's column of single numbers, or of texts.
  std::vector<double> read_numbers(const Hdu& table, const std::string& column) const;
  std::vector<std::string> read_texts(const Hdu& table, const std::string& column) const;

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) const {
    input_.refuse(cause, std::forward<Args>(args)...);
  }

 private:
  void read_headers();
  void read_samples(const Hdu& hdu, std::int64_t plane, const View& target,
                    ThreadPool& threads) const;
  void read_tiles(const Hdu& hdu, std::int64_t plane, const View& target,
                  ThreadPool& threads) const;

  InputFile input_;
  std::vector<Hdu> hdus_;
};

/// Whether the name ends in .fits, .fit or .fts, in either case and perhaps with .gz, or in .fz.
bool has_fits_extension(const std::filesystem::path& path);

}  // namespace calotype::io::fits
