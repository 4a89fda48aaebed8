#include "host/io/convolve/stamp_list.hpp"

#include "host/io/convolve/model_file.hpp"
#include "host/io/fits/file.hpp"
#include "host/io/position_list.hpp"

namespace calotype::io {
namespace {

using Positions = std::vector<Point2>;

Positions positions_in_table(const std::filesystem::path& path) {
  const fits::File file(path);
  const fits::Hdu* table = file.find("STAMPS");
  if (table == nullptr) file.refuse("there is no table STAMPS");
  const std::vector<double> x = file.read_numbers(*table, "X");
  const std::vector<double> y = file.read_numbers(*table, "Y");
  const std::vector<std::string> status = file.read_texts(*table, "STATUS");
  Positions positions;
  for (std::size_t row = 0; row < x.size(); ++row) {
    if (status[row] == name_of(Stamp::Status::used)) positions.push_back({x[row], y[row]});
  }
  return positions;
}

}  // namespace

Positions read_stamp_list(const std::filesystem::path& path) {
  Positions positions =
      fits::has_fits_extension(path) ? positions_in_table(path) : read_positions(path);
  if (positions.empty()) fail(Error::Kind::invalid_input, "{}: it lists no stamps", path.string());
  return positions;
}

}  // namespace calotype::io
