#pragma once
#include "adapters/input/input_counts.hpp"
#include "adapters/settings/series_config.hpp"
#include "adapters/text/time_span.hpp"
#include "tickfit/core/event.hpp"
#include "tickfit/runner/thread_pool.hpp"

namespace tickfit {

class data_frame;

/// What a backtest reads, and what that says of the settings.
class backtest_input : public event_source {
public:
  /// Makes the pool that --threads asks for.
  explicit backtest_input(const setting_list& config);

  std::unique_ptr<thread_pool> pool;  ///< for reading and fitting alike
  setting_list given;                 ///< the user's settings, over a journal's
  input_traits traits;
  std::vector<std::string> paths;        ///< as arguments or a config gave them
  std::vector<std::string> description;  ///< how it is read, in lines
  std::vector<std::string> warnings;     ///< of settings that apply to no input
  /// If it repeats a daemon's run: every set of settings that its events may bring.
  std::vector<engine_settings> daemon_settings;

  /// Gives the splits of --actions first.
  bool read(event& next) final;

  [[nodiscard]] bool repeats_daemon() const noexcept { return !daemon_settings.empty(); }
  /// Once it has been read. The examples say what else the user should know.
  [[nodiscard]] virtual input_counts counts() const = 0;
  /// Once it has been read: every symbol that had a row, if it knows them.
  [[nodiscard]] virtual std::span<const std::string> symbols() const { return {}; }
  /// For an input that gave no tick. Empty unless --from or --to is the cause.
  [[nodiscard]] std::string empty_span_in_words() const;

protected:
  /// Of the ticks that --from and --to left out, if it gave none and knows.
  [[nodiscard]] virtual time_extent passed_over() const { return {}; }
  virtual bool read_input(event& next) = 0;

private:
  event actions_;  // has no ticks once it has been given
};

/// Opens files, or one journal. A journal repeats its daemon's run unless the settings differ from the daemon's,
/// or there are --actions.
/// A frame, unless it is null, is read in place of the path at its place.
[[nodiscard]] std::unique_ptr<backtest_input> open_input(const setting_list& given, std::span<const std::string> paths,
                                                         std::span<data_frame* const> frames = {});

/// What the first ticks suggest.
[[nodiscard]] input_traits traits_of(std::span<const tick> ticks, bool bars);

}  // namespace tickfit
