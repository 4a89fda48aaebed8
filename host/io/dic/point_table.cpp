#include "host/io/dic/point_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "host/io/npy.hpp"
#include "host/io/text_output.hpp"
#include "runtime/fail.hpp"

namespace calotype::io {
namespace {

/// Rows are long, so fewer than usual fit the cache.
constexpr std::int64_t rows_per_piece = 2048;

void put_bytes(Text& text, std::uint32_t word) {
  text << std::string_view(std::bit_cast<std::array<char, 4>>(word).data(), 4);
}

std::uint32_t bits_of(double value) {
  return std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

void put_big_endian(Text& text, std::uint32_t word) { put_bytes(text, __builtin_bswap32(word)); }

void write_csv(OutputFile& file, const PointTable& table, ThreadPool& threads) {
  std::string header;
  for (const PointColumn& column : table.columns) header.append(column.name).push_back(',');
  header.back() = '\n';
  file.write(header);
  const auto print = [&](Text& text, std::int64_t row) {
    for (const PointColumn& column : table.columns) {
      if (column.codes != nullptr) {
        text << column.words[column.code(row)];
      } else if (const double value = column.number(row); std::isnan(value)) {
        text << std::string_view("nan");
      } else if (column.decimals == 0) {
        text << static_cast<std::int64_t>(value);
      } else {
        text << Fixed{value, column.decimals};
      }
      text << (&column == &table.columns.back() ? '\n' : ',');
    }
  };
  write_rows(file, threads, table.rows, print, rows_per_piece);
}

void write_records(OutputFile& file, const PointTable& table, ThreadPool& threads) {
  std::string fields;
  for (const PointColumn& column : table.columns) {
    fields += fmt::format("('{}', '{}'), ", column.name, column.codes != nullptr ? "|u1" : "<f4");
  }
  write_npy_header(file, '[' + fields + ']', {table.rows});
  const auto print = [&](Text& text, std::int64_t row) {
    for (const PointColumn& column : table.columns) {
      if (column.codes != nullptr) {
        text << static_cast<char>(column.code(row));
      } else {
        put_bytes(text, bits_of(column.number(row)));
      }
    }
  };
  write_rows(file, threads, table.rows, print, rows_per_piece);
}

/// A grid's squares whose corners are all valid; or else the valid points.
void write_vtk_cells(OutputFile& file, const PointTable& table) {
  const std::int64_t across = table.grid ? table.grid->columns : 0;
  const bool squares = across > 1 && table.grid->rows > 1;
  const std::vector<std::int64_t> corners =
      squares ? std::vector<std::int64_t>{0, 1, across + 1, across} : std::vector<std::int64_t>{0};
  Text cells;
  Text kinds;
  std::int64_t count = 0;
  for (std::int64_t first = 0; first < table.rows; ++first) {
    const auto is_valid = [&](std::int64_t corner) {
      return first + corner < table.rows && !std::isnan(table.columns[2].number(first + corner));
    };
    if ((squares && (first + 1) % across == 0) || !std::ranges::all_of(corners, is_valid)) continue;
    put_big_endian(cells, corners.size());
    for (const std::int64_t corner : corners) put_big_endian(cells, first + corner);
    constexpr std::uint32_t vtk_vertex = 1;
    constexpr std::uint32_t vtk_quad = 9;
    put_big_endian(kinds, squares ? vtk_quad : vtk_vertex);
    ++count;
  }
  file.write(fmt::format("\nCELLS {} {}\n", count, count * (corners.size() + 1)));
  file.write(cells.view());
  file.write(fmt::format("\nCELL_TYPES {}\n", count));
  file.write(kinds.view());
}

void write_vtk(OutputFile& file, const PointTable& table, ThreadPool& threads) {
  const auto write_vectors = [&](float DicPoint::* x, float DicPoint::* y) {
    write_rows(file, threads, table.rows, [&](Text& text, std::int64_t row) {
      for (const float value : {table.motion[row].*x, table.motion[row].*y, 0.0F}) {
        put_big_endian(text, bits_of(value * table.mm_per_pixel.value_or(1)));
      }
    });
  };
  file.write(
      fmt::format("# vtk DataFile Version 3.0\nCalotype {}, lengths in {}\nBINARY\n"
                  "DATASET UNSTRUCTURED_GRID\nPOINTS {} float\n",
                  table.title, table.mm_per_pixel ? "mm" : "pixels", table.rows));
  write_vectors(&DicPoint::x, &DicPoint::y);
  write_vtk_cells(file, table);
  file.write(fmt::format("\nPOINT_DATA {}\nVECTORS displacement float\n", table.rows));
  write_vectors(&DicPoint::u, &DicPoint::v);
  file.write(fmt::format("\nFIELD columns {}\n", table.columns.size()));
  for (const PointColumn& column : table.columns) {
    const bool coded = column.codes != nullptr;
    file.write(
        fmt::format("{} 1 {} {}\n", column.name, table.rows, coded ? "unsigned_char" : "float"));
    write_rows(file, threads, table.rows, [&](Text& text, std::int64_t row) {
      if (coded) {
        text << static_cast<char>(column.code(row));
      } else {
        put_big_endian(text, bits_of(column.number(row)));
      }
    });
    file.write("\n");
  }
}

}  // namespace

std::vector<TableFormat> table_formats(std::span<const std::string> names) {
  std::vector<TableFormat> formats{{"csv", write_csv}, {"npy", write_records}, {"vtk", write_vtk}};
  for (const std::string_view name : names) {
    if (std::ranges::count(formats, name, &TableFormat::name) == 0) {
      fail(Error::Kind::invalid_option, "--format must be {}, not '{}'", table_format_names, name);
    }
  }
  std::erase_if(formats, [&](const TableFormat& format) {
    return std::ranges::count(names, format.name) == 0;
  });
  return formats;
}

}  // namespace calotype::io
