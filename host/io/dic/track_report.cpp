#include "host/io/dic/track_report.hpp"

#include <cmath>
#include <numbers>

#include "host/io/csv_cell.hpp"
#include "host/io/text_output.hpp"

namespace calotype::io {
namespace {

constexpr std::size_t piece_bytes = std::size_t{1} << 18;

void write_if_full(OutputFile& file, Text& text) {
  if (text.view().size() < piece_bytes) return;
  file.write(text.view());
  text.clear();
}

void print_pair(Text& text, const TrackedPair& pair) {
  text << pair.number << ',' << cell_of(pair.undeformed) << ',' << cell_of(pair.deformed);
}

void print_motion(Text& text, const TrackedFrame& frame, const SectorMotion& sector,
                  int parameters) {
  for (const Pose& pose : {frame.undeformed, sector.undeformed, frame.deformed, sector.deformed}) {
    text << ',' << Fixed{pose.centre.x, 6} << ',' << Fixed{pose.centre.y, 6};
  }
  for (const auto& values : {sector.parameters, sector.guess}) {
    for (int index = 0; index < parameters; ++index) text << ',' << Fixed{values.at(index), 9};
  }
  for (const Pose& pose : {frame.undeformed, frame.deformed, sector.undeformed, sector.deformed}) {
    text << ',' << Fixed{pose.angle, 9};
  }
  text << ',' << Fixed{sector.deformed.angle * 180 / std::numbers::pi, 7} << ','
       << Significant{sector.chi, 6} << ',' << sector.pixels << ',' << sector.iterations;
}

void print_verdict(Text& text, int code, std::int64_t sector, double zncc, std::string_view word) {
  text << ',' << (code != 0 ? 1 : 0) << ',' << code << ',' << sector << ',' << Fixed{zncc, 6} << ','
       << word << '\n';
}

}  // namespace

TrackReport::TrackReport(OutputFile& file, TrackOptions::Model model)
    : file_(file), parameters_(parameter_count(model)) {
  Text text;
  text << "Frame#,und_file_string,def_file_string";
  for (const std::string_view name : {"und_global", "und", "def_global", "def"}) {
    text << ',' << name << "_center_x," << name << "_center_y";
  }
  for (const std::string_view name : {"parameter_", "Initial_guess_"}) {
    for (int index = 0; index < parameters_; ++index) text << ',' << name << index;
  }
  text << ",und_global_angle(rad),def_global_angle(rad),und_angle(rad),def_angle(rad),"
          "def_angle(deg),chi,number_of_points,iterations,error_status,error_code,sector,zncc,"
          "status\n";
  file_.write(text.view());
}

void TrackReport::add(const TrackedPair& pair, const TrackedFrame& frame) {
  Text text;
  for (std::int64_t index = 0; const SectorMotion& sector : frame.sectors) {
    print_pair(text, pair);
    print_motion(text, frame, sector, parameters_);
    print_verdict(text, static_cast<int>(sector.status), index++, sector.zncc,
                  name_of(sector.status));
    write_if_full(file_, text);
  }
  file_.write(text.view());
}

void TrackReport::add(const TrackedPair& pair, FrameFault fault, std::int64_t sectors) {
  const Pose nowhere{{NAN, NAN}, NAN};
  const TrackedFrame frame{{}, nowhere, nowhere, false, {}};
  SectorMotion unknown{.undeformed = nowhere, .deformed = nowhere, .chi = NAN};
  unknown.parameters.fill(NAN);
  unknown.guess.fill(NAN);
  Text text;
  for (std::int64_t index = 0; index < sectors; ++index) {
    print_pair(text, pair);
    print_motion(text, frame, unknown, parameters_);
    print_verdict(text, static_cast<int>(fault), index, NAN,
                  fault == FrameFault::device ? "device_failed" : "unreadable");
    write_if_full(file_, text);
  }
  file_.write(text.view());
}

TrackPointTable::TrackPointTable(OutputFile& file) : file_(file) {
  file_.write("Frame#,sector,und_x,und_y,def_x,def_y\n");
}

void TrackPointTable::add(std::int64_t frame, int sector, const SectorPoints& points) {
  Text text;
  for (std::int64_t row = 0; row < points.undeformed.rows(); ++row) {
    text << frame << ',' << sector;
    for (const Array* places : {&points.undeformed, &points.deformed}) {
      text << ',' << Fixed{places->at<double>(row, 0), 4} << ','
           << Fixed{places->at<double>(row, 1), 4};
    }
    text << '\n';
    write_if_full(file_, text);
  }
  file_.write(text.view());
}

}  // namespace calotype::io
