// Headers and plain samples are read here, in parallel and straight into their arrays. CFITSIO
// decodes tiles and tables, once their headers have been vetted.
#include "host/io/fits/file.hpp"

#include <fitsio.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory>

#include "host/io/paths.hpp"
#include "host/io/text_input.hpp"

// Internal to CFITSIO. Left to its first use, the table of dithers is read while it is being
// filled.
extern "C" int fits_init_randoms();

namespace calotype::io::fits {
namespace {

/// A huge page: two threads that fault on the same one would both clear it.
constexpr std::int64_t task_bytes = 2 << 20;
/// Small enough to be still in the cache when it is decoded.
constexpr std::int64_t piece_bytes = 128 << 10;

/// CFITSIO at one HDU, for one thread.
class Handle {
 public:
  Handle(const InputFile& input, const Hdu& hdu) : input_(input), index_(hdu.index) {
    // CFITSIO sets itself up at first use, behind a flag that it reads without its lock.
    static const int set_up = fits_init_cfitsio() != 0 ? MEMORY_ALLOCATION : fits_init_randoms();
    check(set_up, "the header");
    // By descriptor: it is then the file that was vetted, and unpacked if need be.
    const std::string name = fmt::format("/proc/self/fd/{}", fileno(input.stream()));
    fitsfile* opened = nullptr;
    int status = 0;
    fits_open_diskfile(&opened, name.c_str(), READONLY, &status);
    file_.reset(opened);
    check(status, "the header");
    call("the header", ffmahd, hdu.index + 1, nullptr);
  }

  /// Calls function(file, arguments..., status), and throws if that fails to read `subject`.
  template <class Function, class... Args>
  void call(std::string_view subject, Function function, Args... arguments) const {
    int status = 0;
    function(file_.get(), arguments..., &status);
    check(status, subject);
  }

  int column(std::string name) const {
    int number = 0;
    call("the column " + name, ffgcno, CASEINSEN, name.data(), &number);
    return number;
  }

  /// Whether the tiles hold floats as scaled integers.
  bool is_quantised() const { return file_->Fptr->cn_zscale != 0; }

 private:
  struct Close {
    void operator()(fitsfile* file) const {
      int ignored = 0;
      fits_close_file(file, &ignored);
    }
  };

  void check(int status, std::string_view subject) const {
    if (status <= 0) return;
    std::array<char, FLEN_STATUS> cause{};
    fits_get_errstatus(status, cause.data());
    input_.refuse("HDU {} is damaged: cannot read {}: {}", index_, subject, cause.data());
  }

  const InputFile& input_;
  int index_;
  std::unique_ptr<fitsfile, Close> file_;
};

/// 0 for a type that CFITSIO cannot take from tiles.
int cfitsio_type(DType type) {
  constexpr std::array codes{TBYTE, 0, TUSHORT, TSHORT, TUINT, TINT, 0, 0, TFLOAT, TDOUBLE};
  return codes.at(static_cast<std::size_t>(type));
}

/// A corner of a box, as CFITSIO counts: from 1, with the plane spread over the higher axes.
std::vector<long> corner(const Hdu& hdu, std::int64_t x, std::int64_t y, std::int64_t plane) {
  std::vector<long> position{x + 1, y + 1};
  for (std::size_t axis = 2; axis < hdu.axes.size(); plane /= hdu.axes[axis++]) {
    position.push_back(plane % hdu.axes[axis] + 1);
  }
  return position;
}

/// Moves `position` past the header. Nothing, if the file ends before END.
std::optional<Header> read_header(const InputFile& input, std::int64_t& position) {
  Header header;
  std::string block(block_bytes, ' ');
  while (position + block_bytes <= input.size()) {
    input.read_at(position, block.data(), block.size());
    position += block_bytes;
    for (std::int64_t begin = 0; begin < block_bytes; begin += card_bytes) {
      const std::string_view card = std::string_view(block).substr(begin, card_bytes);
      if (card.starts_with("END     ")) return header;
      header.add_card(card);
    }
  }
  return {};
}

/// Whether what is left from `position` starts with the word, or is a stump of it.
bool continues_with(const InputFile& input, std::int64_t position, std::string_view word) {
  if (position >= input.size()) return false;
  std::string start(std::min(std::ssize(word), input.size() - position), ' ');
  input.read_at(position, start.data(), start.size());
  return word.starts_with(start);
}

std::int64_t rows_of(const File& file, const Hdu& table) {
  const std::int64_t rows = table.header.integer("NAXIS2").value_or(0);
  if (table.is_image() || rows > table.data_bytes) file.refuse("HDU {} is no table", table.index);
  return rows;
}

}  // namespace

File::File(const std::filesystem::path& path) : input_(path) {
  input_.unpack_if_gzipped();
  if (!continues_with(input_, 0, "SIMPLE  =")) refuse("this is not a FITS file");
  read_headers();
}

void File::read_headers() {
  std::int64_t position = 0;
  do {
    const int index = static_cast<int>(hdus_.size());
    std::optional<Header> header = read_header(input_, position);
    if (!header) refuse("the file is truncated: the header of HDU {} has no end", index);
    try {
      hdus_.push_back(Hdu::parse(index, *std::move(header), position, input_.size() - position));
    } catch (const Error& error) {
      refuse("HDU {}: {}", index, error.what());
    }
    position += padded(hdus_.back().data_bytes);
  } while (continues_with(input_, position, "XTENSION="));

  // Some writers leave padding at the end. Anything else may be a lost mask or variance.
  std::string rest(std::clamp<std::int64_t>(input_.size() - position, 0, block_bytes), ' ');
  input_.read_at(position, rest.data(), rest.size());
  if (std::ssize(rest) == block_bytes && rest.find_first_not_of(" \0", 0, 2) != std::string::npos) {
    refuse("the file is damaged: what follows HDU {} is not a header", hdus_.back().index);
  }
}

const Hdu* File::find(std::string_view names) const {
  const auto found = std::ranges::find_if(hdus_, [&](auto& hdu) { return hdu.is_named(names); });
  return found != hdus_.end() ? &*found : nullptr;
}

const Hdu& File::image(std::string_view choice) const {
  const std::optional<int> index = parse_number<int>(choice);
  const std::string name(choice);
  std::string images;
  for (const Hdu& hdu : hdus_) {
    if (hdu.axes.size() < 2) continue;
    const std::string own = hdu.header.text("EXTNAME").value_or("");
    if (choice.empty() || hdu.index == index || strcasecmp(own.c_str(), name.c_str()) == 0) {
      return hdu;
    }
    images += fmt::format("{}{}", images.empty() ? "" : ", ", hdu.index);
    if (!own.empty()) images += fmt::format(" ({})", own);
  }
  if (images.empty()) refuse("no HDU holds an image");
  refuse("there is no image in an HDU '{}'; those with one are {}", choice, images);
}

Array File::read_plane(const Hdu& hdu, std::int64_t plane, ThreadPool& threads) const {
  if (!hdu.is_image()) refuse("HDU {} holds no image", hdu.index);
  if (plane < 0 || plane >= hdu.planes()) refuse("HDU {} has no plane {}", hdu.index, plane);
  Array values(hdu.encoding.type(), {hdu.height(), hdu.width()});
  if (hdu.tile.empty()) {
    read_samples(hdu, plane, values, threads);
  } else {
    read_tiles(hdu, plane, values, threads);
  }
  return values;
}

void File::read_samples(const Hdu& hdu, std::int64_t plane, const View& target,
                        ThreadPool& threads) const {
  const std::int64_t sample = hdu.encoding.sample_bytes();
  const std::int64_t value = size_of(target.type());
  const std::int64_t start = hdu.data_start + plane * target.size() * sample;
  threads.parallel_ranges(target.size(), task_bytes / value, [&](auto begin, auto end) {
    const auto samples = std::make_unique_for_overwrite<std::byte[]>(piece_bytes);
    for (std::int64_t count = 0; begin < end; begin += count) {
      count = std::min(end - begin, piece_bytes / sample);
      input_.read_at(start + begin * sample, samples.get(), count * sample);
      hdu.encoding.decode(samples.get(), static_cast<std::byte*>(target.data()) + begin * value,
                          count);
    }
  });
}

void File::read_tiles(const Hdu& hdu, std::int64_t plane, const View& target,
                      ThreadPool& threads) const {
  const int type = cfitsio_type(target.type());
  if (type == 0) refuse("HDU {}: tiles of {} cannot be read", hdu.index, name_of(target.type()));
  std::vector<long> steps(hdu.axes.size(), 1);
  constexpr std::int64_t least_rows = 64;
  const std::int64_t tile_rows = hdu.tile.size() > 1 ? hdu.tile[1] : 1;
  const std::int64_t band = (least_rows + tile_rows - 1) / tile_rows * tile_rows;
  std::vector<std::optional<Handle>> handles(threads.size());
  threads.parallel_for((hdu.height() + band - 1) / band, [&](std::int64_t index, int worker) {
    const Handle& handle =
        handles[worker] ? *handles[worker] : handles[worker].emplace(input_, hdu);
    const std::int64_t top = index * band;
    const std::int64_t bottom = std::min(hdu.height(), top + band);
    // Asked to mark blanks in floats that are stored as they are, CFITSIO would take infinities
    // too.
    const bool has_blanks =
        hdu.encoding.blank || (hdu.header.text("ZQUANTIZ") != "NONE" && handle.is_quantised());
    visit(target.type(), [&]<class T>(T) {
      T blank = std::numeric_limits<T>::quiet_NaN();
      int any_blank = 0;
      handle.call("the tiles", ffgsv, type, corner(hdu, 0, top, plane).data(),
                  corner(hdu, hdu.width() - 1, bottom - 1, plane).data(), steps.data(),
                  has_blanks ? &blank : nullptr, &target.at<T>(top), &any_blank);
    });
  });
}

std::vector<double> File::read_values(const Hdu& hdu) const {
  ThreadPool alone(1);
  std::vector<double> values;
  for (std::int64_t index = 0; index == 0 || index < hdu.planes(); ++index) {
    const Array plane = read_plane(hdu, index, alone);
    visit(plane.type(), [&]<class T>(T) {
      const std::span<T> stored = plane.span<T>();
      values.insert(values.end(), stored.begin(), stored.end());
    });
  }
  return values;
}

std::vector<double> File::read_numbers(const Hdu& table, const std::string& column) const {
  std::vector<double> numbers(rows_of(*this, table));
  const Handle handle(input_, table);
  handle.call("the column " + column, ffgcvd, handle.column(column), 1, 1, std::ssize(numbers), 0.0,
              numbers.data(), nullptr);
  return numbers;
}

std::vector<std::string> File::read_texts(const Hdu& table, const std::string& column) const {
  std::vector<std::string> texts(rows_of(*this, table));
  const Handle handle(input_, table);
  const int number = handle.column(column);
  int width = 0;
  handle.call("the column " + column, ffgcdw, number, &width);
  std::vector<char> cell(width + 1);
  char* start = cell.data();
  for (std::int64_t row = 0; row < std::ssize(texts); ++row) {
    handle.call("the column " + column, ffgcvs, number, row + 1, 1, 1, nullptr, &start, nullptr);
    texts[row] = start;
  }
  return texts;
}

bool has_fits_extension(const std::filesystem::path& path) {
  return has_extension(without_gz(path), {".fits", ".fit", ".fts", ".fz"});
}

}  // namespace calotype::io::fits
