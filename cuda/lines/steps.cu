#include "cuda/common/launch.cuh"
#include "cuda/lines/diffusion_steps.hpp"
#include "cuda/lines/piece_fit.hpp"

namespace calotype {

CALOTYPE_LAUNCH_EACH(lines::FitPieces);
CALOTYPE_LAUNCH_EACH(lines::CountProposals);
CALOTYPE_LAUNCH_EACH(lines::ListProposals);
CALOTYPE_LAUNCH_EACH(lines::SwapHalves);
CALOTYPE_LAUNCH_EACH(lines::WeighProposals);
CALOTYPE_LAUNCH_EACH(lines::KeepEdges);
CALOTYPE_LAUNCH_EACH(lines::RankEdges);
CALOTYPE_LAUNCH_EACH(lines::GatherEdges);
CALOTYPE_LAUNCH_EACH(lines::ListEntries);
CALOTYPE_LAUNCH_EACH(lines::FillMatrix);
CALOTYPE_LAUNCH_EACH(lines::FindRowStarts);
CALOTYPE_LAUNCH_EACH(lines::Replicate);
CALOTYPE_LAUNCH_EACH(lines::ReadShares);

}  // namespace calotype
