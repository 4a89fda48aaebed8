#include "host/lines/twins.hpp"
#include "runtime/lanes.hpp"

namespace calotype::lines {

/// Few pixels start a chain, so a vector of them is tested at a time.
template <Profile>
[[gnu::flatten]] void fit_pieces(const FitPieces& step, std::int64_t begin, std::int64_t end) {
  const FitPieces local = step;
  const hn::ScalableTag<std::int16_t> tag;
  constexpr int lanes = static_cast<int>(hn::MaxLanes(tag));
  std::int64_t index = begin;
  for (; index + lanes <= end; index += lanes) {
    const auto low =
        hn::And(hn::LoadU(tag, reinterpret_cast<const std::int16_t*>(local.codes) + index),
                hn::Set(tag, 0xFF));
    std::uint8_t bytes[8] = {};
    hn::StoreMaskBits(tag, hn::And(hn::Gt(low, hn::Zero(tag)), hn::Lt(low, hn::Set(tag, 9))),
                      bytes);
    for (auto bits = static_cast<unsigned>(std::bit_cast<std::uint64_t>(bytes)); bits != 0;
         bits &= bits - 1) {
      local.walk(static_cast<int>(index) + lowest_bit(bits));
    }
  }
  for (; index < end; ++index) local(index);
}

template void fit_pieces<twin_profile>(const FitPieces&, std::int64_t, std::int64_t);

}  // namespace calotype::lines
