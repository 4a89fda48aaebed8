#include "host/cli/clean/jobs.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "host/cli/common/interruption.hpp"
#include "host/cli/common/progress_bar.hpp"
#include "runtime/turnstile.hpp"

namespace calotype::cli {
namespace {

/// The library leaves the beam out if it does not restore, but the residual's unit rests on it.
void complete_beam(Cleaned& result, const io::PlaneData& data) {
  if (!result.beam.empty() || was_passed_through(result)) return;
  result.beam = data.beam ? *data.beam : fit_beam(data.psf);
}

/// A plane that the library refuses, for a PSF without a main lobe, is treated as a flagged one.
Cleaned clean_or_pass_through(Cleaner& cleaner, const io::PlaneData& data,
                              const Progress& progress) {
  try {
    Cleaned result = cleaner.run(data.input(), progress);
    complete_beam(result, data);
    return result;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::invalid_input) throw;
    constexpr float nothing = 0;
    Cleaned result = cleaner.run({.dirty = data.dirty, .psf = View(&nothing, {1, 1})});
    result.report.warnings = {fmt::format("It was passed through: {}.", error.what())};
    return result;
  }
}

/// Each Stokes parameter on its own, with all its channels.
std::vector<Cleaned> clean_joined(Cleaner& cleaner, const io::Cube& dirty,
                                  const std::vector<io::PlaneData>& planes,
                                  const Progress& progress) {
  std::vector<Cleaned> results(planes.size());
  for (std::int64_t stokes = 0; stokes < dirty.stokes(); ++stokes) {
    std::vector<std::int64_t> members;
    std::vector<CleanInput> channels;
    for (std::int64_t plane = 0; plane < dirty.planes(); ++plane) {
      if (dirty.index_of(plane).stokes != stokes) continue;
      members.push_back(plane);
      channels.push_back(planes[plane].input());
    }
    std::vector<Cleaned> joined = cleaner.run_joined(channels, [&](double part) {
      return !progress || progress((stokes + part) / dirty.stokes());
    });
    for (std::size_t at = 0; at < members.size(); ++at)
      results[members[at]] = std::move(joined[at]);
  }
  return results;
}

/// The files of a cube that is being streamed.
struct Stream {
  explicit Stream(CleanJob its_job)
      : job(std::move(its_job)), writer(job.outputs, *job.observation, files, alone) {}

  CleanJob job;
  ThreadPool alone{1};
  io::OutputSet files;
  ResultWriter writer;
};

/// None if the files are at fault, which the item's own read step then reports.
std::shared_ptr<const io::Observation> open_if_readable(const io::ObservationSource& source,
                                                        int threads) {
  try {
    ThreadPool readers(threads);
    return std::make_shared<io::Observation>(source, readers);
  } catch (const Error&) {
    return {};
  }
}

/// Gives the cause if it had to stop.
std::string store_own_share(Dealer& dealer, const StoredCube& cube, Device device,
                            const CleanOptions& options, bool show_progress) {
  if (dealer.size() > 1) device.threads = dealer.hands(device.threads);
  const Interruption interruption;
  ProgressBar bar(dealer.size(), show_progress);
  const Progress go_on = [](double) { return !Interruption::requested(); };
  try {
    Cleaner cleaner(Context(device), options);
    cleaner.for_each_plane(dealer.size(), [&](std::int64_t, Cleaner& lane) {
      const std::optional<Dealer::Deal> deal = go_on(0) ? dealer.next() : std::nullopt;
      if (!deal) return;
      ThreadPool alone(1);
      const io::PlaneData data = cube.observation->read(deal->entry, alone);
      cube.store.save(deal->entry, clean_or_pass_through(lane, data, go_on));
      bar.finish_one();
    });
  } catch (const std::exception&) {
    return describe_failure();
  }
  return {};
}

}  // namespace

StoredCube store_planes(Team& team, const Call& call, const io::ObservationSource& source,
                        const CleanOptions& options, const PlaneStore& store) {
  // A missing GPU ends the job here, before any work.
  const Device resolved = Context(call.device()).device();
  StoredCube cube{store, open_if_readable(source, resolved.threads)};
  std::vector<std::int64_t> missing;
  if (team.leads() && cube.observation) {
    for (std::int64_t plane = 0; plane < cube.observation->dirty().planes(); ++plane) {
      if (!store.has(plane)) missing.push_back(plane);
    }
    cube.resumed_planes = cube.observation->dirty().planes() - std::ssize(missing);
  }
  Dealer dealer(team, missing);
  std::string trouble;
  if (dealer.size() > 0) {
    trouble = cube.observation
                  ? store_own_share(dealer, cube, {resolved.location, resolved.threads}, options,
                                    !call.quiet && team.size() == 1)
                  : "it cannot read the inputs";
  }
  const std::vector<std::string> troubles = team.exchange(trouble);
  const auto first = std::ranges::find_if_not(troubles, &std::string::empty);
  if (first != troubles.end() && team.leads() && team.size() > 1 && !call.quiet) {
    tell(fmt::format("warning: rank {} stopped early: {}", first - troubles.begin(), *first));
  }
  return cube;
}

Compute read_whole(const CleanJob& job, ThreadPool& threads) {
  std::vector<io::PlaneData> planes(job.observation->dirty().planes());
  threads.parallel_for(std::ssize(planes), [&](std::int64_t plane, int) {
    planes[plane] = job.observation->read(plane, threads);
  });
  return [job, planes](const Progress& progress) {
    std::vector<Cleaned> results;
    if (planes.size() == 1) {
      results.push_back(job.cleaner->run(planes[0].input(), progress));
    } else {
      results = clean_joined(*job.cleaner, job.observation->dirty(), planes, progress);
    }
    Outcome outcome;
    ResultReport report(*job.observation);
    for (std::int64_t plane = 0; Cleaned& result : results) {
      complete_beam(result, planes[plane]);
      report.add(plane++, result);
      outcome.arrays.insert(outcome.arrays.end(), {result.model, result.residual, result.restored});
    }
    outcome.report = report.finish();
    outcome.write = [job, planes, all = std::move(results)](io::OutputSet& files,
                                                            ThreadPool& writers) {
      ResultWriter writer(job.outputs, *job.observation, files, writers);
      for (std::int64_t plane = 0; plane < std::ssize(all); ++plane) {
        writer.add(plane, planes[plane].dirty, all[plane]);
      }
      writer.finish(files);
    };
    return outcome;
  };
}

Compute stream_planes(const CleanJob& job) {
  return [job](const Progress& progress) {
    const std::int64_t count = job.observation->dirty().planes();
    const auto stream = job.outputs.prefix.empty() ? nullptr : std::make_shared<Stream>(job);
    ResultReport report(*job.observation);
    Turnstile order;
    std::mutex progress_mutex;
    std::atomic<std::int64_t> done = 0;
    const Progress planes_done = [&](double) {
      const std::scoped_lock lock(progress_mutex);
      return !progress || progress(static_cast<double>(done) / count);
    };
    job.cleaner->for_each_plane(count, [&](std::int64_t plane, Cleaner& cleaner) {
      const Turnstile::Ticket ticket(order, plane);
      ThreadPool alone(1);
      const std::optional<Cleaned> stored =
          job.stored ? job.stored->store.load(plane) : std::nullopt;
      if (stored && !planes_done(0)) throw Error(Error::Kind::cancelled, "interrupted");
      const io::PlaneData data =
          stored && !job.outputs.plot ? io::PlaneData{} : job.observation->read(plane, alone);
      const Cleaned result = stored ? *stored : clean_or_pass_through(cleaner, data, planes_done);
      ticket.wait_for_turn();
      report.add(plane, result);
      if (stream) stream->writer.add(plane, data.dirty, result);
      ++done;
    });
    Outcome outcome{report.finish(), {}};
    if (job.stored && job.stored->resumed_planes > 0) {
      outcome.report.counts.push_back({"resumed", job.stored->resumed_planes});
    }
    outcome.write = [stream](io::OutputSet& files, ThreadPool&) {
      // The table of planes goes with `files`, and carries the recipe for --resume.
      stream->writer.finish(files);
      stream->files.commit();
      files.commit();
      PlaneStore(stream->job.outputs.prefix, {}).clear();
    };
    return outcome;
  };
}

}  // namespace calotype::cli
