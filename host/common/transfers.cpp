#include "host/common/transfers.hpp"

#include <vector>

namespace calotype {

Array host_copy(Engine& engine, const View& source) {
  Array copy = engine.queue_copy_to_host(source);
  engine.synchronize();
  return copy;
}

Array on_host(Engine& engine, const Array& array) {
  return array.location().is_host() ? array : host_copy(engine, array);
}

Array constant_plane(Engine& engine, const Dims& shape, DType type, double value) {
  const Array row = visit(type, [&]<class T>(T) {
    const std::vector<T> values(shape[1], static_cast<T>(value));
    return engine.copy_to_device(View(values.data(), {shape[1]}));
  });
  return {View(row.data(), type, shape, {0, 1}, row.location()), row.owner()};
}

}  // namespace calotype
