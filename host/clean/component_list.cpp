#include "host/clean/component_list.hpp"

#include <algorithm>
#include <numeric>

#include "generators/clean/tiles.hpp"
#include "host/common/planes.hpp"
#include "kernels/clean.hpp"

namespace calotype::clean {

void ComponentList::truncate(std::int64_t count) {
  places.resize(count);
  peaks.resize(count);
  fluxes.resize(count * channels);
}

std::vector<Component> ComponentList::merged(int channel, std::int64_t begin) const {
  std::vector<std::int64_t> order(size() - begin);
  std::iota(order.begin(), order.end(), begin);
  std::ranges::sort(order, {}, [&](std::int64_t index) { return std::pair(places[index], index); });
  std::vector<Component> components;
  const Place* last = nullptr;
  for (const std::int64_t index : order) {
    const Place& place = places[index];
    if (last == nullptr || *last != place) components.push_back({place.x, place.y, place.scale, 0});
    components.back().flux += fluxes[index * channels + channel];
    last = &place;
  }
  return components;
}

Model::Model(Stages& stages, const ScaleBank& bank, const View& start)
    : stages_(&stages),
      bank_(&bank),
      tiles_(stages.plane(
          {round_up(bank.image().width, model_tile), round_up(bank.image().height, model_tile)})) {
  stages.pad(start.rank() > 0 ? Array(start, nullptr) : stages.constant({1, 1}, 0), {}, 1, tiles_);
}

void Model::add(const std::vector<Component>& components) {
  if (components.empty()) return;
  const Size count{tiles_.columns() / model_tile, tiles_.rows() / model_tile};
  const auto each_entry = [&](const auto& visit) {
    for (const Component& component : components) {
      const View& kernel = bank_->scales()[component.scale].kernel;
      const Point first{component.x - kernel.columns() / 2, component.y - kernel.rows() / 2};
      const auto tile_of = [](std::int64_t pixel, std::int64_t tiles) {
        return std::clamp<std::int64_t>(pixel / model_tile, 0, tiles - 1);
      };
      for (std::int64_t down = tile_of(first.y, count.height);
           down <= tile_of(first.y + kernel.rows() - 1, count.height); ++down) {
        for (std::int64_t across = tile_of(first.x, count.width);
             across <= tile_of(first.x + kernel.columns() - 1, count.width); ++across) {
          visit(down * count.width + across, component,
                Point{model_tile + across * model_tile - first.x,
                      bank_->atlas_row(component.scale) + down * model_tile - first.y});
        }
      }
    }
  };
  std::vector<std::int32_t> starts(count.width * count.height + 1);
  each_entry([&](std::int64_t tile, const Component&, Point) { ++starts[tile + 1]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::int32_t> next = starts;
  std::vector<std::int32_t> corners(std::int64_t{2} * starts.back());
  std::vector<float> fluxes(starts.back());
  each_entry([&](std::int64_t tile, const Component& component, Point corner) {
    const std::int64_t entry = next[tile]++;
    corners[2 * entry] = static_cast<std::int32_t>(corner.x);
    corners[2 * entry + 1] = static_cast<std::int32_t>(corner.y);
    fluxes[entry] = static_cast<float>(component.flux);
  });

  Engine& engine = stages_->engine();
  const KernelBuffer model(View(tiles_.data(), DType::f32,
                                {count.height, model_tile, count.width, model_tile},
                                tiles_.location()));
  GeneratedKernel(engine, kernels::clean_render, "f32")(
      model, KernelBuffer(bank_->atlas()),
      KernelBuffer(engine.on_device(View(starts.data(), {std::ssize(starts)}))),
      KernelBuffer(engine.on_device(View(corners.data(), {starts.back(), 2}))),
      KernelBuffer(engine.on_device(View(fluxes.data(), {starts.back()}))), model);
}

}  // namespace calotype::clean
