#include "host/cli/clean/jobs.hpp"

#include <atomic>
#include <mutex>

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

}  // namespace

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
      const io::PlaneData data = job.observation->read(plane, alone);
      const Cleaned result = clean_or_pass_through(cleaner, data, planes_done);
      ticket.wait_for_turn();
      report.add(plane, result);
      if (stream) stream->writer.add(plane, data.dirty, result);
      ++done;
    });
    return Outcome{report.finish(), {}, [stream](io::OutputSet& files, ThreadPool&) {
                     // The table of planes goes with `files`, and carries the recipe for --resume.
                     stream->writer.finish(files);
                     stream->files.commit();
                   }};
  };
}

}  // namespace calotype::cli
