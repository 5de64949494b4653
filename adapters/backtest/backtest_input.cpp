#include "adapters/backtest/backtest_input.hpp"

#include "adapters/settings/engine_config.hpp"
#include "adapters/input/input_config.hpp"
#include "adapters/settings/stored_settings.hpp"
#include "adapters/input/tick_spacing.hpp"
#include "adapters/journal/journal_events.hpp"
#include "adapters/journal/journal_index.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <fmt/core.h>

namespace tickfit {
namespace {

void refuse_overwriting(std::span<const file_input> inputs, const setting_list& given) {
  for (const setting& output : given.values()) {
    const key_spec* const key = find_key(output.key);
    if (key == nullptr || !key->in(scope::output_file)) continue;
    for (const file_input& input : inputs) {
      if (std::error_code absent; std::filesystem::equivalent(input.path, output.value, absent))
        output.refuse("would replace an input");
    }
  }
}

class file_events final : public backtest_input {
public:
  file_events(const setting_list& settings, std::span<const file_input> inputs)
      : files_(inputs, settings.get(keys().max_symbols), resolve_symbols(settings), resolve_span(settings)) {
    given = settings;
    description = files_.in_words();
    const bool bars = holds_bars();
    files_.read(first_ticks_);
    traits = traits_of(first_ticks_, bars);
  }

  bool read(input_event& event) override {
    event.ticks.clear();
    event.ticks.swap(first_ticks_);
    if (event.ticks.empty() && !files_.read(event.ticks)) return false;
    first_ticks_.clear();
    event.names.assign(files_.symbols().begin() + announced_, files_.symbols().end());
    announced_ = std::ssize(files_.symbols());
    event.progress = files_.progress();
    return true;
  }

  [[nodiscard]] input_counts counts() const override { return files_.counts(); }

private:
  /// No one default suits both bars and ticks.
  [[nodiscard]] bool holds_bars() const {
    const auto files = files_.files();
    const auto is_bars = [](const auto& file) { return file->description().bars; };
    const auto of_bars = std::ranges::find_if(files, is_bars);
    const auto of_ticks = std::ranges::find_if_not(files, is_bars);
    if (of_bars != files.end() && of_ticks != files.end() && !given.has(keys().step)) {
      throw usage_error(fmt::format("{} holds bars and {} holds ticks; give a --step, or replay them apart",
                                    (*of_bars)->description().path, (*of_ticks)->description().path));
    }
    return of_ticks == files.end() && files_.journals().empty();
  }

  file_set files_;
  std::vector<tick> first_ticks_;
  std::ptrdiff_t announced_ = 0;
};

class journal_input final : public backtest_input {
public:
  journal_input(const setting_list& settings, const std::string& folder, time_span span) : survey_(folder, span) {
    const setting_list stored = unpack_settings(survey_.settings().front());
    given = over_stored(settings, stored);
    if (!given.has(keys().sweep) && resolve_engine(given) == resolve_engine(stored)) {
      for (const std::string& each : survey_.settings())
        daemon_settings.push_back(resolve_engine(unpack_settings(each)));
      repeated_.emplace(folder, survey_.records(), span, survey_.settings().front());
      description = {printable(folder) + ": a journal, repeated with the daemon's settings"};
    } else {
      plain_.emplace(survey_.records(), span);
      description = {printable(folder) + ": a journal, with other settings than the daemon's"};
    }
  }

  bool read(input_event& event) override {
    if (!(repeated_ ? repeated_->read(event) : plain_ && plain_->read(event))) return false;
    ticks_read_ += event.ticks.size();
    event.progress = static_cast<double>(ticks_read_) / static_cast<double>(survey_.ticks() + 1);
    return true;
  }

  [[nodiscard]] input_counts counts() const override {
    input_counts counts;
    if (plain_) counts.examples = survey_.faults(plain_->records());
    if (!repeated_) return counts;
    counts.examples = survey_.faults(repeated_->records());
    if (!survey_.begins_with_restart() || repeated_->lacks_warm_up()) {
      counts.examples.emplace_back("this begins later than the daemon did, so until its next restart the estimates "
                                   "agree with those published only statistically");
    } else if (repeated_->records().missing() > 0) {
      counts.examples.emplace_back("after a hole the estimates agree with those published only statistically");
    }
    return counts;
  }

private:
  journal_index survey_;
  std::optional<daemon_events> repeated_;  // one of these two
  std::optional<plain_events> plain_;
  std::uint64_t ticks_read_ = 0;
};

}  // namespace

std::unique_ptr<backtest_input> open_input(const setting_list& given, std::span<const std::string> paths,
                                           std::span<data_frame* const> frames) {
  std::vector<file_input> inputs = resolve_files(given, paths);
  for (std::size_t i = 0; i < frames.size(); ++i) inputs.at(i).frame = frames[i];
  refuse_overwriting(inputs, given);
  if (inputs.size() == 1 && inputs.front().frame == nullptr && is_journal(inputs.front().path))
    return std::make_unique<journal_input>(given, inputs.front().path, resolve_span(given));
  return std::make_unique<file_events>(given, inputs);
}

input_traits traits_of(std::span<const tick> ticks, bool bars) {
  const tick_spacing spacing = spacing_of(ticks.first(std::min(ticks.size(), ticks_per_block)));
  return {bars, spacing.median, spacing.shortest_usual};
}

}  // namespace tickfit
