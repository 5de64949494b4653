#include "adapters/backtest/backtest_input.hpp"

#include "adapters/input/input_config.hpp"
#include "adapters/input/tick_spacing.hpp"
#include "adapters/journal/journal_events.hpp"
#include "adapters/journal/journal_index.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/settings/stored_settings.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <fmt/core.h>
#include <thread>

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
      : backtest_input(settings), files_(inputs, settings.get(keys().max_symbols), resolve_symbols(settings),
                                         resolve_span(settings), pool.get()) {
    description = files_.in_words();
    const bool bars = holds_bars();
    files_.read(first_ticks_);
    traits = traits_of(first_ticks_, bars);
  }

  bool read(event& next) override {
    next.ticks.clear();
    if (!first_ticks_.empty()) next.ticks.swap(first_ticks_);
    if (next.ticks.empty() && !files_.read(next.ticks)) return false;
    if (!names_ || names_->size() != files_.symbols().size())
      names_ = std::make_shared<const std::vector<std::string>>(files_.symbols());
    next.names = names_;
    return true;
  }
  [[nodiscard]] std::optional<double> progress() const override { return files_.progress(); }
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
  name_list names_;
};

class journal_input final : public backtest_input {
public:
  journal_input(const setting_list& config, const std::string& folder, time_span span)
      : backtest_input(config), index_(folder, span),
        events_(choose_mode(), index_.records(), span, index_.settings().front()) {
    description = {fmt::format("{}: a journal, {}", printable(folder),
                               repeats_daemon() ? "repeated with the daemon's settings"
                                                : "with other settings than the daemon's")};
  }

  bool read(event& next) override {
    if (!events_.read(next)) return false;
    ticks_read_ += next.ticks.size();
    return true;
  }
  [[nodiscard]] std::optional<double> progress() const override {
    return static_cast<double>(ticks_read_) / static_cast<double>(index_.ticks() + 1);
  }

  [[nodiscard]] input_counts counts() const override {
    input_counts counts;
    counts.examples = index_.faults(events_.records());
    if (!repeats_daemon()) return counts;
    if (!index_.begins_with_restart() || events_.lacks_warm_up()) {
      counts.examples.emplace_back("this begins later than the daemon did, so until its next restart the estimates "
                                   "agree with those published only statistically");
    } else if (events_.records().missing() > 0) {
      counts.examples.emplace_back("after a hole the estimates agree with those published only statistically");
    }
    return counts;
  }

private:
  /// Lays the user's settings over the journal's. The daemon's run is repeated if that changes nothing.
  journal_events::mode choose_mode() {
    const setting_list stored = unpack_settings(index_.settings().front());
    given = over_stored(given, stored);
    if (given.find(keys().sweep) != nullptr || resolve_engine(given) != resolve_engine(stored))
      return journal_events::mode::plain;
    for (const std::string& each : index_.settings()) daemon_settings.push_back(resolve_engine(unpack_settings(each)));
    return journal_events::mode::daemon;
  }

  journal_index index_;
  journal_events events_;
  std::uint64_t ticks_read_ = 0;
};

}  // namespace

backtest_input::backtest_input(const setting_list& config)
    : pool(make_pool(resolve_threads(config, std::thread::hardware_concurrency()))), given(config) {}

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
