#include "cuda/common/launch.cuh"
#include "cuda/edges/contour_steps.hpp"
#include "cuda/edges/curvelet_steps.hpp"
#include "cuda/edges/edgel_grid.hpp"
#include "cuda/edges/linking.hpp"
#include "cuda/edges/mask_step.hpp"

namespace calotype {

CALOTYPE_LAUNCH_EACH_REAL(edges::TallyMaskedEdgels);

CALOTYPE_LAUNCH_EACH_REAL(edges::KeyEdgels);
CALOTYPE_LAUNCH_EACH_REAL(edges::FillGrid);

CALOTYPE_LAUNCH_EACH_REAL(edges::MergeDuplicates);
CALOTYPE_LAUNCH_EACH_REAL(edges::PickNeighbours);
CALOTYPE_LAUNCH_EACH(edges::LinkMutualPicks);

CALOTYPE_LAUNCH_EACH_REAL(edges::MeasureSteps);
CALOTYPE_LAUNCH_EACH_REAL(edges::AverageShifts);
CALOTYPE_LAUNCH_EACH_REAL(edges::TallyStrongMembers);
CALOTYPE_LAUNCH_EACH(edges::TallyKeptContours);
CALOTYPE_LAUNCH_EACH(edges::TallyKeptEdgels);
CALOTYPE_LAUNCH_EACH(edges::ListKeptContours);

CALOTYPE_LAUNCH_EACH(edges::FindNeighbourhoods);
CALOTYPE_LAUNCH_EACH_REAL(edges::FinishCurvelets);

}  // namespace calotype
