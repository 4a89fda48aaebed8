#include <filesystem>

#include "host/cli/commands.hpp"
#include "host/io/output_files.hpp"
#include "runtime/fail.hpp"
#include "runtime/stopwatch.hpp"

namespace calotype::cli {
namespace {

/// Lets the examples run with the very words that the page shows.
class WorkingFolder {
 public:
  explicit WorkingFolder(const std::filesystem::path& folder) { current_path(folder); }
  WorkingFolder(const WorkingFolder&) = delete;
  WorkingFolder& operator=(const WorkingFolder&) = delete;
  ~WorkingFolder() {
    std::error_code ignored;
    current_path(previous_, ignored);
  }

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
};

void run_examples(const Demonstration& demonstration, const std::filesystem::path& folder,
                  Call call) {
  call.quiet = true;
  call.json = false;
  const WorkingFolder inside(folder);
  for (const Demonstration::Example& example : demonstration.examples) {
    const InnerCommand inner(example.command, call);
    if (inner.command->run(inner.call) != Status::success) {
      fail(Error::Kind::io, "the example '{}' failed", example.title);
    }
  }
}

class DemoCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "demo",
            .summary = "Run the pipelines on synthetic scenes, and make a page of the results",
            .example = "calotype demo -o demo",
            .synopsis = "calotype demo [PIPELINE...] -o DIR",
            .details =
                "DIR/index.html shows each pipeline's pictures, its time, and its error\n"
                "against the truth. The inputs and results lie in DIR/PIPELINE."};
  }

  void declare(Parser& parser) override {
    parser.add_text("output,o", "DIR", folder_, "where the page goes (required)");
  }

  Status run(const Call& call) override {
    if (folder_.empty()) fail(Error::Kind::invalid_option, "say where the page goes, with -o");
    const std::vector<Pipeline> chosen = pipelines(call.arguments);
    const Context context(call.device());
    Seconds seconds;
    Json figures = Json::object();
    std::vector<NamedDemonstration> sections;
    Stopwatch watch;
    for (const Pipeline& pipeline : chosen) {
      const Demonstration content = pipeline.demonstrate(context, folder_);
      sections.push_back({pipeline.name, content});
      seconds.compute += watch.lap();
      run_examples(content, folder_, call);
      seconds.write += watch.lap();
      Json own = Json::object();
      for (const auto& figure : content.figures) own.add(figure.name, figure.value);
      figures.add(pipeline.name, own);
    }

    const std::filesystem::path page = std::filesystem::path(folder_) / "index.html";
    io::OutputSet files;
    files.add(page).write(demo_page(sections, describe_machine(context.device())));
    files.commit();

    if (call.json) {
      Json report = start_report(*this, context.device());
      report.add("page", page.string()).add("figures", figures).add("seconds", seconds.json());
      print(report.text() + '\n');
    } else if (!call.quiet) {
      tell(fmt::format("open {} to see the results", page.string()));
    }
    return Status::success;
  }

 private:
  std::string folder_;
};

}  // namespace

std::unique_ptr<Command> make_demo_command() { return std::make_unique<DemoCommand>(); }

}  // namespace calotype::cli
