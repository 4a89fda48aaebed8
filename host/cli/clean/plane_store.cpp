#include "host/cli/clean/plane_store.hpp"

#include <utility>

#include "host/cli/common/parcel.hpp"
#include "host/cli/common/steps.hpp"
#include "host/io/input_file.hpp"
#include "host/io/output_files.hpp"

namespace calotype::cli {

PlaneStore::PlaneStore(const std::filesystem::path& prefix, std::string recipe)
    : folder_(prefix.parent_path() /
              fmt::format(".calotype-{}.planes", prefix.filename().string())),
      recipe_(std::move(recipe)) {}

std::filesystem::path PlaneStore::path_of(std::int64_t plane) const {
  return folder_ / fmt::format("{}-{}-{}", capabilities(false).version, recipe_, plane);
}

bool PlaneStore::has(std::int64_t plane) const {
  std::error_code ignored;
  return is_regular_file(path_of(plane), ignored);
}

void PlaneStore::save(std::int64_t plane, const Cleaned& result) const {
  Parcel parcel;
  parcel.put(result.beam, result.components, result.scales, result.peaks, result.stop,
             result.wants_major_cycle, result.report, result.model, result.residual,
             result.restored);
  io::OutputSet files;
  files.add(path_of(plane)).write(parcel.bytes());
  files.commit();
}

std::optional<Cleaned> PlaneStore::load(std::int64_t plane) const {
  try {
    const io::InputFile file(path_of(plane));
    std::string bytes(file.size(), '\0');
    file.read(bytes.data(), bytes.size());
    ParcelReader reader(bytes);
    Cleaned result;
    reader.get(result.beam, result.components, result.scales, result.peaks, result.stop,
               result.wants_major_cycle, result.report, result.model, result.residual,
               result.restored);
    if (reader.done()) return result;
  } catch (const Error& error) {
    if (!is_bad_input(error)) throw;
  }
  return {};
}

void PlaneStore::clear() const {
  std::error_code ignored;
  remove_all(folder_, ignored);
}

}  // namespace calotype::cli
