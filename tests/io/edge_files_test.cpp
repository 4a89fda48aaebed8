#include <gmock/gmock.h>

#include <numbers>

#include "host/io/edges/read.hpp"
#include "host/io/edges/write.hpp"
#include "host/io/image.hpp"
#include "host/scenes/random.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/test_data.hpp"

namespace calotype {
namespace {

using ::testing::DoubleNear;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Pointwise;

template <class T>
Array array_of(const Dims& shape, const std::vector<T>& values) {
  const Array array(dtype_of<T>(), shape);
  std::ranges::copy(values, array.pointer<T>());
  return array;
}

std::vector<double> numbers_of(const Array& array) {
  return {array.span<double>().begin(), array.span<double>().end()};
}

class EdgeFiles : public ::testing::Test {
 protected:
  /// A closed triangle of sides 3, 4 and 5, and one curvelet.
  EdgeFiles() {
    edges.width = 8;
    edges.height = 6;
    edges.edgels = array_of<float>({3, 4}, {1, 1, 0, 2.5, 5, 1, -1.5, 0.00123456, 5, 4, 3, 40});
    edges.contours = {array_of<std::int32_t>({3}, {2, 0, 1}), array_of<std::int32_t>({2}, {0, 3}),
                      array_of<std::uint8_t>({1}, {1})};
    edges.curvelets = {array_of<std::int32_t>({1, 5}, {0, 0, 1, 2, -1}),
                       array_of<float>({1, 10}, {1, 0.25, -0.125, 2, 3, 4, 5, 0.0625, 7, 0.5})};
  }

  std::string written(void (*write)(io::OutputFile&, const io::EdgeExport&)) {
    io::OutputSet files;
    write(files.add(folder / "file"), {edges, threads});
    files.commit();
    return folder.read("file");
  }

  io::EdgelList read(const std::string& text) const {
    return io::read_edgel_list(folder.write("in.edg", text), DType::f64);
  }

  test::ScratchFolder folder;
  ThreadPool threads{2};
  Edges edges;
};

TEST_F(EdgeFiles, Csv) {
  EXPECT_EQ(written(io::write_edgels_csv),
            "x,y,theta,strength\n1.00000,1.00000,0.000000,2.50000\n"
            "5.00000,1.00000,-1.500000,0.00123456\n5.00000,4.00000,3.000000,40.00000\n");
  EXPECT_EQ(written(io::write_contours_csv),
            "contour,closed,x,y,theta,strength\n0,1,5.00000,4.00000,3.000000,40.00000\n"
            "0,1,1.00000,1.00000,0.000000,2.50000\n0,1,5.00000,1.00000,-1.500000,0.00123456\n");
  EXPECT_EQ(written(io::write_curvelets_csv),
            "anchor,member1,member2,member3,member4,forward,max_curvature,min_curvature,"
            "anchor_theta,x,y,theta,curvature,length,quality\n0,0,1,2,-1,1,0.250000,-0.125000,"
            "2.000000,3.00000,4.00000,5.000000,0.062500,7.00000,0.500000\n");
}

TEST_F(EdgeFiles, TheOriginalsTextCountsFromOne) {
  EXPECT_THAT(written(io::write_toed_edgels),
              EndsWith("\n5.00000\t4.00000\t3.000000\t40.00000\t\n"));
  EXPECT_EQ(written(io::write_toed_chains), "1\t1\t2\t3\t0\t\n");
  EXPECT_THAT(written(io::write_toed_fits), ::testing::StartsWith("1\t0.250000\t-0.125000\t"));
}

TEST_F(EdgeFiles, TheToolboxsFilesHavePositiveAngles) {
  EXPECT_THAT(written(io::write_edg),
              HasSubstr("\n[5, 1] 4.783185 0.00123456 [5.00000, 1.00000] 4.783185 0.00123456 0\n"));
  const std::string cem = written(io::write_cem);
  EXPECT_THAT(cem, HasSubstr("[Contours]\ncount=1\n[2 0 1 2 ]\n"));
  EXPECT_THAT(cem, HasSubstr("\n12.0000 14.16708 0 0 0 0 "));
}

TEST_F(EdgeFiles, AnOriginMovesOnlyPositions) {
  io::shift_positions(edges, 0.5);
  EXPECT_THAT(written(io::write_edgels_csv), EndsWith("\n5.50000,4.50000,3.000000,40.00000\n"));
  EXPECT_THAT(written(io::write_curvelets_csv), HasSubstr(",2.000000,3.50000,4.50000,5.000000,"));
}

TEST_F(EdgeFiles, PicturesShowTheContourInItsPlace) {
  EXPECT_THAT(written(io::write_edges_svg),
              HasSubstr(R"(d="M 5.0000 4.0000 1.0000 1.0000 5.0000 1.0000 Z")"));
  written(io::write_edges_overlay);
  const Array picture = io::read_image(folder / "file");
  const std::int64_t zoom = picture.columns() / edges.width;
  const auto red_at = [&](double x, double y) {
    return picture.at<std::uint8_t>((y + 0.5) * zoom, (x + 0.5) * zoom);
  };
  EXPECT_GT(zoom, 1);
  EXPECT_GT(red_at(3, 1), 200);
  EXPECT_GT(red_at(3, 2.5), 200);
  EXPECT_EQ(red_at(3, 1.2), 0);
}

TEST_F(EdgeFiles, DoublesReadBackAtAnyCount) {
  scenes::Random random(3);
  edges.contours = {};
  for (const std::int64_t count : {0, 1, 9001}) {
    edges.edgels = Array(DType::f64, {count, 4});
    for (auto& edgel : edges.edgels.span<BasicEdgel<double>>()) {
      edgel = {random.uniform(-0.5, 7.5), random.uniform(-0.5, 5.5), random.uniform(-3.14, 3.14),
               random.uniform(0, 100)};
    }
    for (const auto write : {io::write_edg, io::write_cem}) {
      const io::EdgelList list = read(written(write));
      EXPECT_EQ(list.width, 8);
      EXPECT_EQ(list.height, 6);
      EXPECT_THAT(numbers_of(list.edgels), Pointwise(DoubleNear(1e-12), numbers_of(edges.edgels)));
    }
  }
}

TEST_F(EdgeFiles, ReadsAnySpacingAndLineEnd) {
  const io::EdgelList list = read(
      "\xef\xbb\xbf# EDGE_MAP v3.0\r\n\r\n WIDTH = 8 \r\nHEIGHT=6\rEDGE_COUNT=\t1\r\n"
      "[ 1 ,2 ]\t9 9[1.25,+2e0]  6 3.5 0 ");
  EXPECT_THAT(numbers_of(list.edgels),
              Pointwise(DoubleNear(1e-15), {1.25, 2.0, 6 - 2 * std::numbers::pi, 3.5}));
}

TEST_F(EdgeFiles, ErrorsNameTheLine) {
  const std::string head = "WIDTH=8\r\nHEIGHT=6\r\nEDGE_COUNT=2\r\n[1, 1] 0 1 [1, 1] 0 1 0\r\n";
  const std::pair<std::string, const char*> cases[] = {
      {head, "in.edg: line 4: the header claims 2 edgels, but there are 1"},
      {head + "[1, 1] 0 1 [1,", "line 5: an edgel has 9 numbers, not 5"},
      {head + "[1, 1] 0 1 [nan, 1] 0 1 0", "line 5: 'nan' is not a finite number"},
      {head + "[1, 1] 0 1 [99, 1] 0 1 0", "line 5: (99, 1) lies outside"},
      {"WIDTH=70000\n", "line 1: 70000 is not a whole number from 1 to 65536"},
      {"# note\n1 2 3 4\n", "line 2: expected WIDTH="}};
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT([&] { read(text); }, test::fails_with(Error::Kind::invalid_input, cause));
  }
}

TEST_F(EdgeFiles, ReadsOtherProgramsFiles) {
  CALOTYPE_REQUIRE_TEST_DATA();
  const io::EdgelList edg =
      io::read_edgel_list(test::test_data("edges/msel10081.edg.gz"), DType::f32);
  EXPECT_EQ(edg.edgels.rows(), 23385);
  EXPECT_EQ(edg.edgels.span<Edgel>()[0].y, 92.4916F);
  const io::EdgelList cem =
      io::read_edgel_list(test::test_data("edges/msel10081.cem.gz"), DType::f32);
  EXPECT_EQ(cem.edgels.rows(), 23041);
  EXPECT_EQ(cem.width, 481);
  EXPECT_EQ(io::read_toed_edgels(test::test_data("edges/camera.toed.txt.gz"), DType::f32).rows(),
            38471);
}

}  // namespace
}  // namespace calotype
