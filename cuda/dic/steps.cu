#include "cuda/common/launch.cuh"
#include "cuda/dic/field_steps.hpp"
#include "cuda/dic/shared_steps.hpp"
#include "cuda/dic/start_steps.hpp"
#include "cuda/dic/strain_fit.hpp"

namespace calotype {

CALOTYPE_LAUNCH_EACH(dic::BarSites);
CALOTYPE_LAUNCH_EACH(dic::StartSites);
CALOTYPE_LAUNCH_EACH(dic::ListOpenSites);
CALOTYPE_LAUNCH_EACH(dic::RestartSites);
CALOTYPE_LAUNCH_EACH(dic::PlaceSites);
CALOTYPE_LAUNCH_EACH(dic::FillNodes);
CALOTYPE_LAUNCH_EACH(dic::SolveShared<1>);
CALOTYPE_LAUNCH_EACH(dic::SolveShared<2>);
CALOTYPE_LAUNCH_EACH(dic::CountUnsettled);
CALOTYPE_LAUNCH_EACH(dic::JudgeShared<1>);
CALOTYPE_LAUNCH_EACH(dic::JudgeShared<2>);
CALOTYPE_LAUNCH_EACH(dic::ComposeField<1>);
CALOTYPE_LAUNCH_EACH(dic::ComposeField<2>);
CALOTYPE_LAUNCH_EACH(dic::FillStrainPlanes);
CALOTYPE_LAUNCH_EACH(dic::FitStrain);

}  // namespace calotype
