#include "adapters/backtest/backtest_input.hpp"

#include "adapters/backtest/output_guard.hpp"
#include "adapters/input/actions.hpp"
#include "adapters/input/input_config.hpp"
#include "adapters/input/tick_spacing.hpp"
#include "adapters/journal/journal_events.hpp"
#include "adapters/journal/journal_index.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/settings/stored_settings.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"

#include <deque>
#include <fmt/core.h>
#include <thread>
#include <utility>

namespace tickfit {
namespace {

/// Whether there are enough ticks of each symbol to show how far apart they are.
bool shows_spacing(std::span<const tick> ticks) {
  constexpr std::size_t ticks_per_symbol = 8;
  std::size_t prices = 0;
  std::size_t symbols = 1;
  for (const tick& each : ticks) {
    if (each.symbol >= unwanted_symbol || !each.has_price()) continue;
    ++prices;
    symbols = std::max(symbols, std::size_t{each.symbol} + 1);
  }
  return prices >= ticks_per_symbol * symbols;
}

class file_events final : public backtest_input {
public:
  file_events(const setting_list& settings, std::span<const file_input> inputs)
      : backtest_input(settings), files_(inputs, settings.get(keys().max_symbols), resolve_symbols(settings),
                                         resolve_span(settings), pool.get()) {
    description = files_.in_words();
    const bool bars = holds_bars();
    traits = traits_of(read_first_ticks(bars), bars);
    traits.daily = traits.daily || std::ranges::any_of(files_.files(), is_daily);
    traits.timed = std::ranges::all_of(files_.files(), is_timed);
  }

  bool read_input(event& next) override {
    if (!first_blocks_.empty()) {
      next.ticks = std::move(first_blocks_.front());
      first_blocks_.pop_front();
    } else if (!files_.read(next.ticks)) {
      return false;
    }
    if (!names_ || names_->size() != files_.symbols().size())
      names_ = std::make_shared<const std::vector<std::string>>(files_.symbols());
    next.names = names_;
    return true;
  }
  [[nodiscard]] std::optional<double> progress() const override { return files_.progress(); }
  [[nodiscard]] input_counts counts() const override { return files_.counts(); }
  [[nodiscard]] std::span<const std::string> symbols() const override { return files_.symbols(); }

private:
  [[nodiscard]] time_extent passed_over() const override { return files_.passed_over(); }

  static bool is_timed(const std::unique_ptr<input_reader>& file) { return file->description().timed; }
  static bool is_daily(const std::unique_ptr<input_reader>& file) { return file->description().daily; }

  /// Reads ahead until the ticks show their spacing, and bars a whole week.
  std::vector<tick> read_first_ticks(bool bars) {
    constexpr std::size_t most_blocks = 16;
    const bool wants_week = bars && std::ranges::all_of(files_.files(), is_timed);
    std::vector<tick> ticks;
    for (std::vector<tick> block; first_blocks_.size() < most_blocks && files_.read(block);) {
      ticks.insert(ticks.end(), block.begin(), block.end());
      first_blocks_.push_back(block);
      const bool lacks_week = wants_week && ticks.back().time < ticks.front().time + std::chrono::weeks{1};
      if (shows_spacing(ticks) && !lacks_week) break;
    }
    return ticks;
  }

  /// No one default suits both bars and ticks.
  [[nodiscard]] bool holds_bars() const {
    const auto files = files_.files();
    const auto is_bars = [](const auto& file) { return file->description().bars; };
    const auto of_bars = std::ranges::find_if(files, is_bars);
    const auto of_ticks = std::ranges::find_if_not(files, is_bars);
    if (of_bars != files.end() && of_ticks != files.end() && !given.has(keys().step)) {
      throw usage_error(fmt::format("{} holds bars and {} holds ticks; give a --step{}, or replay them apart",
                                    (*of_bars)->description().path, (*of_ticks)->description().path,
                                    std::ranges::any_of(files, is_daily) ? ", such as --step session" : ""));
    }
    return of_ticks == files.end() && files_.journals().empty();
  }

  file_set files_;
  std::deque<std::vector<tick>> first_blocks_;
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

  bool read_input(event& next) override {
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
      counts.examples.emplace_back("this begins later than the daemon did, so the estimates "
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
    if (given.has(keys().sweep) || given.has(keys().actions) || resolve_engine(given) != resolve_engine(stored))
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
    : pool(make_pool(resolve_threads(config, std::thread::hardware_concurrency()))), given(config),
      actions_(read_actions(config)) {}

bool backtest_input::read(event& next) {
  if (actions_.ticks.empty()) return read_input(next);
  next = std::exchange(actions_, {});
  return true;
}

std::string backtest_input::empty_span_in_words() const {
  std::string span;
  for (const any_key* const key : {&keys().from, &keys().to}) {
    if (const setting* const end = given.find(*key)) span += fmt::format(" {} {}", key->flag(), printable(end->value));
  }
  if (span.empty()) return {};
  const time_extent all = passed_over();
  if (all.empty()) return "no tick is left by" + span;
  return fmt::format("no tick is left by{}: the input runs from {} to {}", span, format_time(all.first),
                     format_time(all.last));
}

std::unique_ptr<backtest_input> open_input(const setting_list& given, std::span<const std::string> paths,
                                           std::span<data_frame* const> frames) {
  std::vector<file_input> inputs = resolve_files(given, paths);
  for (std::size_t i = 0; i < frames.size(); ++i) inputs.at(i).frame = frames[i];
  refuse_overwriting(inputs, given);
  std::unique_ptr<backtest_input> input;
  if (inputs.size() == 1 && inputs.front().frame == nullptr && is_journal(inputs.front().path)) {
    input = std::make_unique<journal_input>(given, inputs.front().path, resolve_span(given));
  } else {
    input = std::make_unique<file_events>(given, inputs);
  }
  std::ranges::transform(inputs, std::back_inserter(input->paths), &file_input::path);
  input->warnings = unmatched_inputs(given, paths);
  return input;
}

input_traits traits_of(std::span<const tick> ticks, bool bars) {
  const std::span<const tick> block = ticks.first(std::min(ticks.size(), ticks_per_block));
  const tick_spacing spacing = spacing_of(shows_spacing(block) ? block : ticks);
  input_traits traits{bars, spacing.median, spacing.shortest_usual};
  traits.daily = std::ranges::count(ticks, tick_kind::daily, &tick::kind) > 0;
  // Weekly and monthly rows may be dated on any day.
  traits.weekends = spacing.median <= std::chrono::days{1} && trades_at_weekends(ticks);
  traits.session_length = session_length_of(ticks, bars);
  return traits;
}

}  // namespace tickfit
