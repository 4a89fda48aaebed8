#include "host/io/fits/writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "host/io/deflater.hpp"
#include "host/io/fits/encoding.hpp"

namespace calotype::io::fits {
namespace {

/// Small enough to be still in the cache when it is written.
constexpr std::int64_t piece_bytes = 512 << 10;

void append_encoded(std::string& bytes, const void* values, DType type, std::int64_t count) {
  const std::size_t before = bytes.size();
  bytes.resize(before + count * size_of(type));
  Encoding::of(type).encode(values, reinterpret_cast<std::byte*>(&bytes[before]), count);
}

template <class T>
void append_encoded(std::string& bytes, T value) {
  append_encoded(bytes, &value, dtype_of<T>(), 1);
}

const std::byte* element(const View& values, std::int64_t index) {
  return static_cast<const std::byte*>(values.data()) + index * size_of(values.type());
}

/// BITPIX and the axes; for a tiled image, each with a Z before it.
void describe_array(Header& header, std::string_view prefix, DType type, const Dims& shape) {
  header.set(fmt::format("{}BITPIX", prefix), Encoding::of(type).bitpix);
  header.set(fmt::format("{}NAXIS", prefix), shape.rank());
  for (int axis = 1; axis <= shape.rank(); ++axis) {
    header.set(fmt::format("{}NAXIS{}", prefix, axis), shape[shape.rank() - axis]);
  }
}

Header primary_layout(DType type, const Dims& shape) {
  Header header;
  header.set("SIMPLE", true);
  describe_array(header, "", type, shape);
  header.set("EXTEND", true);
  return header;
}

Header extension_layout(std::string_view kind, DType type, const Dims& shape,
                        std::int64_t heap_bytes) {
  Header header;
  header.set("XTENSION", kind);
  describe_array(header, "", type, shape);
  header.set("PCOUNT", heap_bytes);
  header.set("GCOUNT", 1);
  return header;
}

/// GZIP_2 for each row: the samples' first bytes, then their second bytes, and so on, gzipped.
std::vector<std::string> compress_rows(const View& values, ThreadPool& threads) {
  const std::int64_t width = values.shape()[values.rank() - 1];
  const std::int64_t size = size_of(values.type());
  std::vector<std::string> tiles(values.size() / width);
  threads.parallel_ranges(std::ssize(tiles), 64, [&](std::int64_t begin, std::int64_t end) {
    Deflater deflater(Deflater::Frame::gzip);
    std::string samples;
    std::string shuffled(width * size, '\0');
    for (std::int64_t row = begin; row < end; ++row) {
      samples.clear();
      append_encoded(samples, element(values, row * width), values.type(), width);
      for (std::int64_t byte = 0; byte < size; ++byte) {
        for (std::int64_t x = 0; x < width; ++x)
          shuffled[byte * width + x] = samples[x * size + byte];
      }
      tiles[row] = deflater.compress(shuffled, /*last=*/true);
    }
  });
  return tiles;
}

struct Field {
  std::string form;
  std::size_t bytes;
};

Field field_for(const std::vector<std::int32_t>& /*cells*/) { return {"J", 4}; }
Field field_for(const std::vector<float>& /*cells*/) { return {"E", 4}; }
Field field_for(const std::vector<double>& /*cells*/) { return {"D", 8}; }
Field field_for(const std::vector<std::string>& cells) {
  std::size_t longest = 1;
  for (const std::string& cell : cells) longest = std::max(longest, cell.size());
  return {fmt::format("{}A", longest), longest};
}

void append_encoded(std::string& bytes, const std::string& text) { bytes += text; }

}  // namespace

Compression compression_for(const std::filesystem::path& path) {
  if (path.extension() == ".gz") return Compression::gzip;
  return path.extension() == ".fz" ? Compression::tiles : Compression::none;
}

Writer::Writer(OutputFile& file, Compression compression, ThreadPool& threads)
    : sink_(file, compression == Compression::gzip, threads),
      threads_(threads),
      tiled_(compression == Compression::tiles) {}

void Writer::add_primary(const Header& cards) { put_header(primary_layout(DType::u8, {}), cards); }

void Writer::add_image(const Header& cards, const View& values) {
  const DType type = values.type();
  const bool cfitsio_reads_it = type != DType::i8 && type != DType::i64 && type != DType::u64;
  tiled_&& cfitsio_reads_it ? add_tiled_image(cards, values) : add_plain_image(cards, values);
}

void Writer::add_plain_image(const Header& cards, const View& values) {
  begin_image(cards, values.type(), values.shape());
  add_piece(values);
  end_image();
}

void Writer::begin_image(const Header& cards, DType type, const Dims& shape) {
  Header layout =
      sink_.size() == 0 ? primary_layout(type, shape) : extension_layout("IMAGE", type, shape, 0);
  Encoding::of(type).describe_offset(layout);
  put_header(layout, cards);
}

void Writer::add_piece(const View& values) {
  const Encoding encoding = Encoding::of(values.type());
  sink_.put(values.bytes(), piece_bytes, [&](std::int64_t offset, std::span<std::byte> piece) {
    const std::int64_t size = encoding.sample_bytes();
    encoding.encode(element(values, offset / size), piece.data(), std::ssize(piece) / size);
  });
}

void Writer::add_tiled_image(const Header& cards, const View& values) {
  const std::vector<std::string> tiles = compress_rows(values, threads_);
  std::int64_t heap_bytes = 0;
  std::int64_t longest = 0;
  for (const std::string& tile : tiles) {
    heap_bytes += std::ssize(tile);
    longest = std::max(longest, std::ssize(tile));
  }
  // A row of the table is a tile's length and offset; not every reader knows 64-bit ones.
  const bool wide = heap_bytes > std::numeric_limits<std::int32_t>::max();
  std::string table;
  std::int64_t offset = 0;
  for (const std::string& tile : tiles) {
    for (const std::int64_t number : {std::ssize(tile), offset}) {
      wide ? append_encoded(table, number) : append_encoded<std::int32_t>(table, number);
    }
    offset += std::ssize(tile);
  }

  Header layout = start_table(wide ? 16 : 8, std::ssize(tiles), heap_bytes, 1);
  layout.set("TTYPE1", "COMPRESSED_DATA");
  layout.set("TFORM1", fmt::format("1{}B({})", wide ? 'Q' : 'P', longest));
  layout.set("ZIMAGE", true);
  describe_array(layout, "Z", values.type(), values.shape());
  for (int axis = 1; axis <= values.rank(); ++axis) {
    layout.set(fmt::format("ZTILE{}", axis), axis == 1 ? values.shape()[values.rank() - 1] : 1);
  }
  layout.set("ZCMPTYPE", "GZIP_2");
  const Encoding encoding = Encoding::of(values.type());
  if (encoding.bitpix < 0) layout.set("ZQUANTIZ", "NONE");
  encoding.describe_offset(layout);
  put_header(layout, cards);
  sink_.put(table);
  for (const std::string& tile : tiles) sink_.put(tile);
  pad_data();
}

void Writer::add_table(const Header& cards, std::span<const Column> columns) {
  std::vector<Field> fields;
  std::int64_t row_bytes = 0;
  for (const Column& column : columns) {
    fields.push_back(std::visit([](const auto& cells) { return field_for(cells); }, column.cells));
    row_bytes += fields.back().bytes;
  }
  const std::size_t rows = std::visit([](auto& cells) { return cells.size(); }, columns[0].cells);
  Header layout = start_table(row_bytes, rows, 0, columns.size());
  for (std::size_t index = 0; index < columns.size(); ++index) {
    layout.set(fmt::format("TTYPE{}", index + 1), columns[index].name);
    layout.set(fmt::format("TFORM{}", index + 1), fields[index].form);
  }
  std::string data;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const std::size_t end = data.size() + fields[index].bytes;
      std::visit([&](auto& cells) { append_encoded(data, cells.at(row)); }, columns[index].cells);
      data.resize(end);
    }
  }
  put_header(layout, cards);
  sink_.put(data);
  pad_data();
}

Header Writer::start_table(std::int64_t row_bytes, std::int64_t rows, std::int64_t heap_bytes,
                           std::size_t columns) {
  if (sink_.size() == 0) add_primary({});
  Header layout = extension_layout("BINTABLE", DType::u8, {rows, row_bytes}, heap_bytes);
  layout.set("TFIELDS", columns);
  return layout;
}

void Writer::put_header(Header layout, const Header& cards) {
  layout.merge(cards);
  sink_.put(layout.bytes());
}

void Writer::pad_data() { sink_.put(std::string(padded(sink_.size()) - sink_.size(), '\0')); }

}  // namespace calotype::io::fits
