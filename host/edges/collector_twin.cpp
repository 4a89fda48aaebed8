// Collection on the CPU, a vector of nodes at a time.
#include "host/edges/collector_twin.hpp"

#include "cuda/edges/collector.hpp"
#include "runtime/lanes.hpp"

namespace calotype::edges {
namespace {

constexpr int max_grid = 4;

/// A 128-bit block from each of sources[0], sources[4], ..., side by side.
template <class Tag>
CALOTYPE_SHARED hn::Vec<Tag> load_blocks(Tag tag, const float* base, const int* sources) {
  if constexpr (hn::MaxLanes(Tag{}) == 4) {
    return hn::LoadU(tag, base + sources[0]);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_blocks(half, base, sources + hn::MaxLanes(half)),
                       load_blocks(half, base, sources));
  }
}

/// Nodes of one phase, which therefore share their taps.
template <class Real>
struct Batch {
  using V = Lanes<Real>;

  const BandJob<Real>* job;
  const Real* taps_x;
  const Real* taps_y;
  int window;
  int size;
  int u[V::count];
  int v[V::count];
  int corners[V::count];
  std::int64_t indices[V::count];

  template <class Value>
  CALOTYPE_SHARED V each(const Value& value) const {
    Real values[V::count];
    for (int lane = 0; lane < V::count; ++lane) values[lane] = value(lane);
    return V::load(values);
  }

  CALOTYPE_SHARED void load(int plane, int row, int column, V (&four)[4]) const {
    const Real* base = job->smooth + plane * job->smooth_plane + row * job->smooth_pitch + column;
    if constexpr (sizeof(Real) == sizeof(float) && V::count >= 4) {
      // Whole loads and 4 x 4 transposes: several times faster than gathers.
      const typename V::Tag tag;
      const hn::Repartition<std::uint64_t, typename V::Tag> pairs;
      hn::Vec<typename V::Tag> in[4];
      CALOTYPE_UNROLL
      for (int i = 0; i < 4; ++i) in[i] = load_blocks(tag, base, corners + i);
      const auto low01 = hn::BitCast(pairs, hn::InterleaveLower(tag, in[0], in[1]));
      const auto low23 = hn::BitCast(pairs, hn::InterleaveLower(tag, in[2], in[3]));
      const auto high01 = hn::BitCast(pairs, hn::InterleaveUpper(tag, in[0], in[1]));
      const auto high23 = hn::BitCast(pairs, hn::InterleaveUpper(tag, in[2], in[3]));
      four[0] = hn::BitCast(tag, hn::InterleaveLower(pairs, low01, low23));
      four[1] = hn::BitCast(tag, hn::InterleaveUpper(pairs, low01, low23));
      four[2] = hn::BitCast(tag, hn::InterleaveLower(pairs, high01, high23));
      four[3] = hn::BitCast(tag, hn::InterleaveUpper(pairs, high01, high23));
    } else {
      for (int k = 0; k < 4; ++k) four[k] = each([&](int lane) { return base[corners[lane] + k]; });
    }
  }
  CALOTYPE_SHARED V tap_x(int order, int k) const { return taps_x[order * window + k]; }
  CALOTYPE_SHARED V tap_y(int order, int k) const { return taps_y[order * window + k]; }
  CALOTYPE_SHARED V height(int du, int dv) const {
    const Real* base = job->ridge + dv * job->ridge_pitch + du;
    return abs(each([&](int lane) { return base[v[lane] * job->ridge_pitch + u[lane]]; }));
  }
  CALOTYPE_SHARED Vector2<V> given_normal() const {
    const auto angle = [&](int lane) -> double {
      return job->orientation[v[lane] * job->orientation_pitch + u[lane]];
    };
    return {each([&](int lane) { return ::cos(angle(lane)); }),
            each([&](int lane) { return ::sin(angle(lane)); })};
  }
};

template <Field Kind, bool Compact, class Real>
[[gnu::noinline, gnu::flatten]] void flush(Batch<Real>& batch) {
  using V = Lanes<Real>;
  const BandJob<Real>& job = *batch.job;
  for (int lane = batch.size; lane < V::count; ++lane) {
    batch.u[lane] = batch.u[0];
    batch.v[lane] = batch.v[0];
  }
  for (int lane = 0; lane < V::count; ++lane) {
    batch.corners[lane] = job.window_corner(batch.u[lane], batch.v[lane]);
  }
  batch.window = Compact ? compact_window : job.rules.window;
  const V spacing = Real{1} / job.rules.grid();
  const Vector2<V> place{
      batch.each([&](int lane) { return job.image_u(batch.u[lane]); }) * spacing,
      batch.each([&](int lane) { return job.image_v(batch.v[lane]); }) * spacing};
  const RefinedEdgel<V> edgel = refine<Kind, Compact>(job, batch, place);

  Real rows[V::count][4];
  hn::StoreInterleaved4(edgel.x.raw, edgel.y.raw, edgel.theta.raw, edgel.strength.raw,
                        typename V::Tag{}, rows[0]);
  for (int lane = 0; lane < min(batch.size, V::count); ++lane) {
    __builtin_memcpy(job.edgels + 4 * batch.indices[lane], rows[lane], sizeof rows[lane]);
  }
  if (job.curvature_shifts != nullptr || job.map_x != nullptr) {
    Real shifts[V::count];
    edgel.curvature_shift.store(shifts);
    for (int lane = 0; lane < batch.size; ++lane) {
      job.store_extras(batch.indices[lane], batch.u[lane], batch.v[lane], rows[lane][0],
                       rows[lane][1], shifts[lane]);
    }
  }
  batch.size = 0;
}

template <Field Kind, bool Compact, class Real>
void refine_all(const BandJob<Real>& job, const std::uint64_t* words, std::int64_t index) {
  const RefineRules<Real>& rules = job.rules;
  const int phases = rules.grid() - 1;
  Batch<Real> batches[max_grid][max_grid];
  for (int b = 0; b <= phases; ++b) {
    for (int a = 0; a <= phases; ++a) {
      batches[b][a].job = &job;
      batches[b][a].taps_x = rules.taps + rules.taps_offset(a, b);
      batches[b][a].taps_y = rules.taps + rules.taps_offset(b, a);
      batches[b][a].size = 0;
    }
  }
  for (int v = job.first_v; v < job.end_v; ++v) {
    for (int first_u = 0; first_u < job.end_u; first_u += nodes_per_word) {
      for (std::uint64_t bits = *words++; bits != 0; bits &= bits - 1) {
        const int u = first_u + __builtin_ctzll(bits);
        Batch<Real>& batch = batches[v & phases][u & phases];
        const int lane = batch.size++;
        batch.u[lane] = u;
        batch.v[lane] = v;
        batch.indices[lane] = index++;
        if (lane + 1 == Lanes<Real>::count) flush<Kind, Compact>(batch);
      }
    }
  }
  for (int b = 0; b <= phases; ++b) {
    for (int a = 0; a <= phases; ++a) {
      if (batches[b][a].size > 0) flush<Kind, Compact>(batches[b][a]);
    }
  }
}

}  // namespace

template <Profile, class Real>
std::int64_t mark_nodes(const BandJob<Real>& job, std::uint64_t* words) {
  using V = Lanes<Real>;
  const hn::RebindToSigned<typename V::Tag> integers;
  std::int64_t count = 0;
  for (int v = job.first_v; v < job.end_v; ++v) {
    const Real* row = job.ridge + std::int64_t{v} * job.ridge_pitch;
    for (int first_u = 0; first_u < job.end_u; first_u += nodes_per_word) {
      std::uint64_t word = 0;
      CALOTYPE_UNROLL
      for (int lane = 0; lane < nodes_per_word; lane += V::count) {
        const auto heights = hn::BitCast(integers, V::load(row + first_u + lane).raw);
        const auto negative =
            hn::RebindMask(typename V::Tag{}, hn::Lt(heights, hn::Zero(integers)));
        word |= std::uint64_t{ballot(typename V::Mask{negative})} << lane;
      }
      if (first_u == 0 || first_u + nodes_per_word > job.end_u) {
        word &= column_mask<std::uint64_t>(job, first_u);
      }
      count += __builtin_popcountll(word);
      *words++ = word;
    }
  }
  return count;
}

template <Profile, class Real>
void refine_nodes(const BandJob<Real>& job, const std::uint64_t* words, std::int64_t first_index) {
  with_refinement(job.rules, [&]<Field Kind, bool Compact>() {
    refine_all<Kind, Compact>(job, words, first_index);
  });
}

template std::int64_t mark_nodes<twin_profile>(const BandJob<float>&, std::uint64_t*);
template std::int64_t mark_nodes<twin_profile>(const BandJob<double>&, std::uint64_t*);
template void refine_nodes<twin_profile>(const BandJob<float>&, const std::uint64_t*, std::int64_t);
template void refine_nodes<twin_profile>(const BandJob<double>&, const std::uint64_t*,
                                         std::int64_t);

}  // namespace calotype::edges
