#include "runtime/generated_kernel.hpp"

#include <algorithm>
#include <utility>

#include "runtime/fail.hpp"
#include "runtime/halide_hooks.hpp"

namespace calotype {
namespace {

constexpr std::size_t max_arguments = 32;

const KernelVariant& find_variant(const Kernel& kernel, const KernelBuild& build,
                                  std::string_view name) {
  const auto found = std::ranges::find(build.variants, name, &KernelVariant::name);
  if (found == build.variants.end()) {
    fail(Error::Kind::internal, "kernel {} has no variant {}", kernel.name, name);
  }
  return *found;
}

}  // namespace

KernelBuffer::KernelBuffer(const View& view, std::initializer_list<int> origin) {
  for (int dimension = 0; dimension < view.rank(); ++dimension) {
    const int axis = view.rank() - 1 - dimension;
    const std::int64_t extent = view.shape()[axis];
    const std::int64_t stride = view.strides()[axis];
    if (!std::in_range<std::int32_t>(extent) || !std::in_range<std::int32_t>(stride)) {
      fail(Error::Kind::invalid_input, "a view of shape {} and strides {} is too large",
           view.shape().text(), view.strides().text());
    }
    const int first = dimension < std::ssize(origin) ? origin.begin()[dimension] : 0;
    dimensions_[dimension] = {first, static_cast<int>(extent), static_cast<int>(stride)};
  }
  buffer_.type = visit(view.type(), []<class T>(T) { return halide_type_of<T>(); });
  buffer_.dimensions = view.rank();
  buffer_.dim = dimensions_.data();
  if (view.location().is_host()) {
    buffer_.host = static_cast<std::uint8_t*>(view.data());
  } else {
    buffer_.device = reinterpret_cast<std::uintptr_t>(view.data());
    buffer_.device_interface = device_interface();
  }
}

GeneratedKernel::GeneratedKernel(Engine& engine, const Kernel& kernel, std::string_view variant)
    : engine_(&engine),
      name_(kernel.name),
      variant_(&find_variant(kernel, engine.build_of(kernel), variant)) {}

void GeneratedKernel::call(std::span<const Argument> arguments) const {
  // The first parameter of every kernel is the user context.
  const halide_filter_metadata_t& metadata = *variant_->metadata();
  const std::span parameters(metadata.arguments + 1, metadata.num_arguments - 1);
  const auto matches = [](const Argument& argument, const halide_filter_argument_t& parameter) {
    return argument.type == parameter.type &&
           argument.is_buffer == (parameter.kind != halide_argument_kind_input_scalar);
  };
  if (arguments.size() >= max_arguments || !std::ranges::equal(arguments, parameters, matches)) {
    fail(Error::Kind::internal, "the arguments of {} do not match its generator", metadata.name);
  }

  std::array<void*, max_arguments> addresses{};
  std::ranges::transform(arguments, addresses.begin() + 1, &Argument::address);
  call_unchecked(addresses);
}

void GeneratedKernel::call_unchecked(std::span<void*> addresses) const {
  KernelCall call(*engine_, variant_->fatbin);
  void* user_context = &call;
  addresses.front() = static_cast<void*>(&user_context);
  const KernelClock::Span span(engine_->clock(), name_, variant_->name);
  if (const int status = variant_->call(addresses.data()); status != 0) call.raise(name_, status);
}

}  // namespace calotype
