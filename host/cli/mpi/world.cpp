// The only file that calls MPI. The guard lets tools read it where MPI is absent.
#include "host/cli/mpi/world.hpp"

#if __has_include(<mpi.h>)

#include <mpi.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <numeric>
#include <thread>

#include "runtime/thread_pool.hpp"

// NOLINTBEGIN(bugprone-casting-through-void): Open MPI's handles are such casts.
namespace calotype::cli {
namespace {

using std::chrono::microseconds;

constexpr int number_tag = 1;

/// Unasked, Open MPI pins a rank to one core or socket, which leaves most of a node idle.
void undo_default_binding() {
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  constexpr std::array choices{"OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_cpu_list",
                               "OMPI_MCA_hwloc_base_cpu_set", "OMPI_MCA_rmaps_base_mapping_policy",
                               "OMPI_MCA_orte_rankfile"};
  if (!is_set("OMPI_MCA_orte_bound_at_launch") || std::ranges::any_of(choices, is_set)) return;
  if (cpu_set_t launchers; sched_getaffinity(getppid(), sizeof launchers, &launchers) == 0) {
    sched_setaffinity(0, sizeof launchers, &launchers);
  }
}

/// The ranks of a node that may run on the same processors divide them.
int share_of_threads(MPI_Comm node, int rank_on_node) {
  int ranks = 0;
  MPI_Comm_size(node, &ranks);
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  std::vector<cpu_set_t> all(ranks);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, node);
  const auto is_same = [&](const cpu_set_t& other) { return CPU_EQUAL(&own, &other); };
  const auto sharers = std::ranges::count_if(all, is_same);
  const auto earlier = std::count_if(all.begin(), all.begin() + rank_on_node, is_same);
  return std::max(1, static_cast<int>((available_threads() + sharers - 1 - earlier) / sharers));
}

/// Rank 0 works like the others, and hands out numbers on the side. A failed MPI call ends the job.
class World final : public Team {
 public:
  World() {
    undo_default_binding();
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    if (provided < MPI_THREAD_SERIALIZED) {
      tell("this MPI library does not allow threads");
      MPI_Abort(MPI_COMM_WORLD, static_cast<int>(Status::failed_job));
    }
    MPI_Comm_rank(MPI_COMM_WORLD, &place.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &place.size);
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &place.rank_on_node);
    place.threads = share_of_threads(node, place.rank_on_node);
    MPI_Comm_free(&node);
    std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
    int length = 0;
    MPI_Get_processor_name(name.data(), &length);
    place.node.assign(name.data(), length);
  }

  ~World() override { MPI_Finalize(); }

  std::int64_t take_number() override {
    if (leads()) {
      if (size() > 1 && !server_.joinable()) start_server();
      return Team::take_number();
    }
    std::int64_t number = 0;
    MPI_Request answer = MPI_REQUEST_NULL;
    MPI_Irecv(&number, 1, MPI_INT64_T, 0, number_tag, MPI_COMM_WORLD, &answer);
    MPI_Send(nullptr, 0, MPI_BYTE, 0, number_tag, MPI_COMM_WORLD);
    wait_for(answer);
    return number;
  }

 protected:
  std::vector<std::string> gather_all(const std::string& message) override {
    server_ = {};  // One thread at a time may call MPI, and `wait_for` serves in its place.
    const int length = static_cast<int>(message.size());
    std::vector<int> lengths(size());
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, MPI_COMM_WORLD, &request);
    wait_for(request);

    std::vector<int> starts(size());
    std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
    std::string joined(starts.back() + lengths.back(), '\0');
    MPI_Allgatherv(message.data(), length, MPI_BYTE, joined.data(), lengths.data(), starts.data(),
                   MPI_BYTE, MPI_COMM_WORLD);
    std::vector<std::string> all(size());
    for (int rank = 0; rank < size(); ++rank) all[rank].assign(joined, starts[rank], lengths[rank]);
    return all;
  }

 private:
  void start_server() {
    server_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        serve_numbers();
        std::this_thread::sleep_for(microseconds(100));
      }
    });
  }

  void serve_numbers() {
    while (true) {
      int asked = 0;
      MPI_Status asker{};
      // The first probe may only fetch a message, for the second to find.
      for (int probe = 0; probe < 2 && asked == 0; ++probe) {
        MPI_Iprobe(MPI_ANY_SOURCE, number_tag, MPI_COMM_WORLD, &asked, &asker);
      }
      if (asked == 0) return;
      MPI_Recv(nullptr, 0, MPI_BYTE, asker.MPI_SOURCE, number_tag, MPI_COMM_WORLD, &asker);
      const std::int64_t number = Team::take_number();
      MPI_Send(&number, 1, MPI_INT64_T, asker.MPI_SOURCE, number_tag, MPI_COMM_WORLD);
    }
  }

  /// MPI's own waits spin, which would take processors from the ranks that still work.
  void wait_for(MPI_Request& request) {
    for (int pause = 10;; pause = std::min(pause + 10, 1000)) {
      int done = 0;
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      if (done != 0) return;
      if (leads()) serve_numbers();
      std::this_thread::sleep_for(microseconds(pause));
    }
  }

  std::jthread server_;
};

}  // namespace

std::unique_ptr<Team> join_mpi_world() { return std::make_unique<World>(); }

}  // namespace calotype::cli
// NOLINTEND(bugprone-casting-through-void)

#endif
