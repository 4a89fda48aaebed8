#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "calotype/array.hpp"

#include "host/io/byte_sink.hpp"
#include "host/io/fits/header.hpp"

namespace calotype::io::fits {

/// All are lossless. `gzip` packs the whole file, and `tiles` each row of an image, as GZIP_2.
enum class Compression { none, gzip, tiles };

/// `gzip` for a name that ends in .gz, and `tiles` for .fz.
Compression compression_for(const std::filesystem::path& path);

struct Column {
  std::string name;
  std::variant<std::vector<std::int32_t>, std::vector<float>, std::vector<double>,
               std::vector<std::string>>
      cells;
};

/// Writes HDUs one after another. The cards that it is given follow those of the layout, which it
/// makes itself. The file is whole only after `finish`.
class Writer {
 public:
  Writer(OutputFile& file, Compression compression, ThreadPool& threads);

  /// An HDU without data. It must be the first; without one, the first image is the primary HDU
  /// where FITS allows that.
  void add_primary(const Header& cards);
  /// A packed host array of any type and rank.
  void add_image(const Header& cards, const View& values);
  /// The same, but not in tiles: for small arrays that any reader should be able to find.
  void add_plain_image(const Header& cards, const View& values);
  /// A plain image in pieces, which come in order, and have its type.
  void begin_image(const Header& cards, DType type, const Dims& shape);
  void add_piece(const View& values);
  void end_image() { pad_data(); }
  /// A binary table, with columns of one length.
  void add_table(const Header& cards, std::span<const Column> columns);
  void finish() { sink_.finish(); }

 private:
  void add_tiled_image(const Header& cards, const View& values);
  Header start_table(std::int64_t row_bytes, std::int64_t rows, std::int64_t heap_bytes,
                     std::size_t columns);
  void put_header(Header layout, const Header& cards);
  void pad_data();

  ByteSink sink_;
  ThreadPool& threads_;
  bool tiled_;
};

}  // namespace calotype::io::fits
