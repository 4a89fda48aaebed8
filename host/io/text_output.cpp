#include "host/io/text_output.hpp"

#include <charconv>
#include <vector>

#include "runtime/turnstile.hpp"

namespace calotype::io {

static_assert(std::endian::native == std::endian::little);

constinit const std::array<std::uint32_t, 10000> Text::four_digits = [] {
  std::array<std::uint32_t, 10000> table{};
  for (std::uint32_t value = 0; value < table.size(); ++value) {
    for (std::uint32_t rest = value, place = 0; place < 4; ++place, rest /= 10) {
      table[value] = table[value] << 8 | ('0' + rest % 10);
    }
  }
  return table;
}();

void Text::grow(std::size_t bytes) {
  const std::size_t used = view().size();
  storage_.resize(2 * (used + bytes));
  end_ = storage_.data() + used;
  limit_ = storage_.data() + storage_.size();
}

Text& Text::append_unusual(std::int64_t value) {
  char* const at = room(longest_number);
  end_ = std::to_chars(at, limit_, value).ptr;
  return *this;
}

Text& Text::append_unusual(double value, int decimals) {
  char* const at = room(longest_number);
  end_ = std::to_chars(at, limit_, value, std::chars_format::scientific, decimals).ptr;
  return *this;
}

void write_pieces(OutputFile& file, ThreadPool& threads, std::int64_t count, std::int64_t grain,
                  FunctionRef<void(Text&, std::int64_t, std::int64_t)> print) {
  struct alignas(128) OwnCacheLine {
    Text text;
  };
  std::vector<OwnCacheLine> workers(threads.size());
  Turnstile turnstile;
  threads.parallel_for((count + grain - 1) / grain, [&](std::int64_t piece, int worker) {
    const Turnstile::Ticket ticket(turnstile, piece);
    Text& text = workers[worker].text;
    text.clear();
    print(text, piece * grain, std::min(count, (piece + 1) * grain));
    ticket.wait_for_turn();
    file.write(text.view());
  });
}

}  // namespace calotype::io
