#include "cuda/common/chain_steps.hpp"
#include "cuda/common/compaction_steps.hpp"
#include "cuda/common/image_samples.hpp"
#include "cuda/common/launch.cuh"

namespace calotype {

CALOTYPE_LAUNCH_EACH(Clear<std::int32_t>);
CALOTYPE_LAUNCH_EACH(Clear<std::uint64_t>);
CALOTYPE_LAUNCH_EACH_REAL(CopyKeptRows);
CALOTYPE_LAUNCH_EACH(RoundToFloat);
CALOTYPE_LAUNCH_EACH(TallyHighCells);
CALOTYPE_LAUNCH_EACH(StartSpans);
CALOTYPE_LAUNCH_EACH(ExtendSpans);
CALOTYPE_LAUNCH_EACH(TallyChains);
CALOTYPE_LAUNCH_EACH(ListChains);

}  // namespace calotype
