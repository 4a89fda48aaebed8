#include "host/tune/study.hpp"

#include <algorithm>
#include <fstream>
#include <utility>

#include "host/io/input_file.hpp"
#include "host/tune/study_json.hpp"
#include "runtime/fail.hpp"

namespace calotype::tune {
namespace {

using nlohmann::json;

constexpr int format = 1;

template <class Record>
void replace_or_add(std::vector<Record>& records, const Record& record) {
  std::erase_if(records, [&](const Record& old) { return old.candidate == record.candidate; });
  records.push_back(record);
}

template <class Record>
const Record* find(const std::vector<Record>& records, const Candidate& candidate) {
  const auto found = std::ranges::find(records, candidate, &Record::candidate);
  return found == records.end() ? nullptr : &*found;
}

}  // namespace

std::string Candidate::id() const {
  if (!autoscheduler.empty()) return kernel + '-' + autoscheduler;
  std::string text = kernel;
  for (const auto& [name, setting] : settings) text += '-' + text_of(setting);
  std::erase(text, '"');
  return text;
}

std::string name_of(Status status) { return json(status); }

Study::Study(const std::filesystem::path& folder,
             const std::map<std::string, std::string>& identity)
    : path_(folder / file_name) {
  if (std::filesystem::exists(path_) && !std::filesystem::is_empty(path_)) {
    load(identity);
  } else {
    unwritten_header_ = line_of({{"format", format}, {"identity", identity}}) + '\n';
  }
}

void Study::load(const std::map<std::string, std::string>& identity) {
  std::ifstream file(path_);
  std::string line;
  int number = 1;
  try {
    std::getline(file, line);
    const json header = json::parse(line);
    if (header.at("format") != format) {
      fail(Error::Kind::invalid_input, "{} has format {}, and this release reads format {}",
           path_.string(), header["format"].dump(), format);
    }
    for (const auto& [what, value] : identity) {
      if (line_of(header.at("identity").at(what)) == line_of(value)) continue;
      fail(Error::Kind::invalid_option,
           "{} is a study with another {} ({}, not \"{}\"): repeat that call, or use a new folder",
           path_.string(), what, line_of(header["identity"][what]), value);
    }
    while (++number, std::getline(file, line)) {
      // A kill may have cut a line short. Its work is simply done again.
      const json entry = json::parse(line, nullptr, /*allow_exceptions=*/false);
      if (entry.contains("survey")) survey_ = entry["survey"].get<Survey>();
      if (entry.contains("trial")) replace_or_add(trials_, entry["trial"].get<Trial>());
      if (entry.contains("summary")) summary_ = entry["summary"].get<Summary>();
      if (entry.contains("confirmation")) {
        replace_or_add(confirmations_, entry["confirmation"].get<Confirmation>());
      }
      if (file.eof()) append("");
    }
  } catch (const json::exception& error) {
    fail(Error::Kind::invalid_input, "{}:{}: {}", path_.string(), number, error.what());
  }
}

void Study::append(const std::string& line) {
  std::filesystem::create_directories(path_.parent_path());
  std::ofstream file(path_, std::ios::app);
  if (!(file << std::exchange(unwritten_header_, {}) << line << '\n' << std::flush))
    io::fail_to("write", path_.string());
}

void Study::record(const Survey& survey) {
  append(line_of({{"survey", survey}}));
  survey_ = survey;
}

void Study::record(const Trial& trial) {
  append(line_of({{"trial", trial}}));
  replace_or_add(trials_, trial);
}

void Study::record(const Confirmation& confirmation) {
  append(line_of({{"confirmation", confirmation}}));
  replace_or_add(confirmations_, confirmation);
}

void Study::record(const Summary& summary) {
  append(line_of({{"summary", summary}}));
  summary_ = summary;
}

std::vector<Trial> Study::trials_of(const std::string& kernel) const {
  std::vector<Trial> own = trials_;
  std::erase_if(own, [&](const Trial& trial) { return trial.candidate.kernel != kernel; });
  return own;
}

const Trial* Study::find_trial(const Candidate& candidate) const {
  return find(trials_, candidate);
}

const Confirmation* Study::find_confirmation(const Candidate& candidate) const {
  return find(confirmations_, candidate);
}

const Confirmation* Study::winner_of(const std::string& kernel) const {
  const Confirmation* best = nullptr;
  for (const Confirmation& confirmation : confirmations_) {
    if (!confirmation.accepted || confirmation.candidate.kernel != kernel) continue;
    if (best == nullptr || confirmation.comparisons.at(0).ratio < best->comparisons.at(0).ratio) {
      best = &confirmation;
    }
  }
  return best;
}

}  // namespace calotype::tune
