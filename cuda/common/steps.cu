#include "cuda/common/chain_steps.hpp"
#include "cuda/common/compaction_steps.hpp"
#include "cuda/common/launch.cuh"

namespace calotype {

CALOTYPE_LAUNCH_EACH(ClearTallies);
CALOTYPE_LAUNCH_EACH_REAL(CopyKeptRows);
CALOTYPE_LAUNCH_EACH(StartSpans);
CALOTYPE_LAUNCH_EACH(ExtendSpans);
CALOTYPE_LAUNCH_EACH(TallyChains);
CALOTYPE_LAUNCH_EACH(ListChains);

}  // namespace calotype
