#include <gmock/gmock.h>

#include <cmath>

#include "calotype/error.hpp"

#include "host/io/dic/field_tables.hpp"
#include "host/io/dic/gauge_history.hpp"
#include "host/io/dic/read_field.hpp"
#include "tests/support/scratch_folder.hpp"

namespace calotype::io {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// u is the point's number over 8. Point 1 is masked.
DicField field_on(const DicGrid& grid) {
  const int count = grid.columns * grid.rows;
  DicField field{grid, Array(DType::f32, {count, 11}), Array(DType::u8, {count})};
  std::ranges::fill(field.points.span<float>(), 0);
  for (int index = 0; DicPoint& point : field.points.span<DicPoint>()) {
    const int row = index / grid.columns;
    point.x = grid.left + index % grid.columns * grid.step;
    point.y = grid.top + row * grid.step;
    point.u = index == 1 ? NAN : index / 8.0F;
    field.status.at<std::uint8_t>(index) =
        static_cast<std::uint8_t>(index == 1 ? DicStatus::masked : DicStatus::ok);
    ++index;
  }
  return field;
}

class DicFiles : public ::testing::Test {
 protected:
  std::string save(const DicField& field, const std::string& format) const {
    ThreadPool threads(2);
    OutputSet files;
    std::string path = folder / ("field." + format);
    table_formats({&format, 1})[0].write(files.add(path), table_of(field, 0.5), threads);
    files.commit();
    return path;
  }

  auto reading(const std::string& name, const std::string& content) const {
    return [path = folder.write(name, content)] { read_dic_field(path); };
  }

  test::ScratchFolder folder;
};

TEST_F(DicFiles, ComeBackWithTheirGrid) {
  for (const DicGrid grid : {DicGrid{5, 7, 3, 300, 225}, {5, 7, 2, 1, 4}, {5, 7, 4, 3, 1}}) {
    for (const std::string format : {"csv", "npy"}) {
      const DicField read = read_dic_field(save(field_on(grid), format));
      EXPECT_EQ(read.grid, grid) << format;
      EXPECT_EQ(read.points.span<DicPoint>().back().u, (grid.columns * grid.rows - 1) / 8.0F);
      EXPECT_EQ(static_cast<DicStatus>(read.status.at<std::uint8_t>(1)), DicStatus::masked);
    }
  }
}

TEST_F(DicFiles, MeshLeavesOutSquaresWithAnInvalidCorner) {
  save(field_on({0, 0, 1, 4, 3}), "vtk");
  EXPECT_THAT(folder.read("field.vtk"), HasSubstr("\nCELLS 4 20\n"));
}

TEST_F(DicFiles, MayHaveBeenThroughASpreadsheet) {
  const DicField field = read_dic_field(folder.write(
      "a.csv", "Status;V;U;Y;X\r\n\"ok\";2;1;10;10\r\nflat;;;10;12\r\nok;4;3;11;17\r\n;;;;\r\n"));
  EXPECT_FALSE(field.grid);
  EXPECT_EQ(field.points.span<DicPoint>().back().u, 3);
}

TEST_F(DicFiles, AreRefusedIfDamaged) {
  const auto refused_for = [](const char* cause) { return ThrowsMessage<Error>(HasSubstr(cause)); };
  EXPECT_THAT(reading("a.csv", "x,y,u,status\n"), refused_for("no column v"));
  EXPECT_THAT(reading("a.csv", "x,y,u,v,status\n1,2,3,4,ok\n1,2,3"), refused_for("row 2"));
  EXPECT_THAT(reading("a.csv", "x,y,u,v,status\n1,2,nan,4,ok\n"), refused_for("finite"));
  save(field_on({0, 0, 1, 9, 9}), "npy");
  EXPECT_THAT(reading("a.npy", folder.read("field.npy").substr(0, 999)), refused_for("truncated"));
}

TEST_F(DicFiles, HistoryUnwrapsRotationAcrossGaps) {
  GaugeHistory history{{}, "green", {}};
  history.frames.reserve(5);
  for (const float rotation : {0.0F, 120.0F, NAN, -120.0F, 10.0F}) {
    history.frames.push_back({"a,b", {}, {StrainPoint{0, 0, 0, 0, 0, 0, 0, 0, rotation}}});
  }
  OutputSet files;
  write_history_csv(files.add(folder / "history.csv"), history);
  files.commit();
  EXPECT_THAT(folder.read("history.csv"), HasSubstr("\n4,\"a,b\",0,0,0,0,0,0,370,green\n"));
}

}  // namespace
}  // namespace calotype::io
