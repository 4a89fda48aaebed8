#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "calotype/clean.hpp"

namespace calotype::cli {

/// A cube's finished planes, in a hidden folder beside the results until those are whole. Planes
/// pass through it from rank to rank, and from a killed job to the next.
class PlaneStore {
 public:
  /// It sees only the planes that were saved with the same `recipe`.
  PlaneStore(const std::filesystem::path& prefix, std::string recipe);

  bool has(std::int64_t plane) const;
  void save(std::int64_t plane, const Cleaned& result) const;
  /// Nothing, if the plane is missing or cut short.
  std::optional<Cleaned> load(std::int64_t plane) const;
  /// Removes the planes of every recipe.
  void clear() const;

 private:
  std::filesystem::path path_of(std::int64_t plane) const;

  std::filesystem::path folder_;
  std::string recipe_;
};

}  // namespace calotype::cli
