#pragma once

#include "tickfit/core/event.hpp"
#include "tickfit/window/sample_ring.hpp"

#include <future>

namespace tickfit {

/// Samples, oldest first.
struct sample_track {
  std::size_t width = 1;  ///< values in each
  std::vector<double> values = {};
  std::vector<sample_marks> marks = {};

  [[nodiscard]] std::size_t size() const noexcept { return marks.size(); }
  [[nodiscard]] std::span<const double> at(std::size_t place) const noexcept {
    return std::span{values}.subspan(place * width, width);
  }
};

/// What any release can fill a series' window from, whatever its fits, alerts and length.
struct stored_series {
  struct standing_alert {
    std::string name;
    std::optional<double> value;
    std::string symbol = {};  ///< of a possible split, with its date
    std::chrono::sys_days date = {};
  };

  /// A move that may be a split, or a jump of the clock.
  struct fault {
    static constexpr std::uint32_t of_clock = UINT32_MAX;

    std::uint32_t leg = of_clock;
    timestamp time;
    std::uint64_t samples_since = 0;  ///< 0 if no sample shows it yet
    bool is_step = false;             ///< no break lies before the first that does
  };

  std::string name;
  std::string recipe;  ///< as `sample_recipe` gives it
  sample_track samples = {};
  sample_track legs = {};             ///< of a spread whose levels are hedged, before any weights
  std::vector<timestamp> times = {};  ///< of the `legs` if there are any, and else of the `samples`
  double last_level = 0;              ///< the price or spread that the newest sample was made from
  std::vector<double> weights = {};   ///< of a spread with given weights, as splits have left them
  std::uint64_t solves = 0;
  std::vector<standing_alert> alerts = {};
  std::vector<fault> faults = {};
  bool has_gone = false;  ///< it was on the shelf
};

struct series_settings;
struct composite_settings;

/// Says in words that later releases keep which samples these settings give. `legs` is null for one symbol.
[[nodiscard]] std::string sample_recipe(const series_settings& settings, const composite_settings* legs);

/// All of a series at one point of its work.
struct series_snapshot {
  /// The exact state of one stage, for the build that saved it.
  struct stage {
    std::string recipe;  ///< its name, and the settings that its state depends on
    std::string state;
  };

  stored_series stored;
  std::vector<stage> stages = {};
  /// How many tasks it had done since its engine's snapshot began.
  std::int64_t tasks_ahead = 0;
};

/// It is ready once the series' thread has come to it.
using pending_snapshot = std::shared_future<series_snapshot>;

/// A series that has gone, and may come back.
struct shelved_series {
  std::string name;
  std::string recipe;
  std::size_t weight = 0;  ///< its share of the shelf
  pending_snapshot snapshot;
  std::string symbol_state = {};  ///< exact; empty for a spread or a group
  bool is_symbol = true;
  bool missed_ticks = false;                         ///< they were not chosen, rather than silent
  std::optional<std::size_t> origin = std::nullopt;  ///< as in `series_info`
};

/// An engine at one place in its events, but for the insides of its series. Those are saved one by one while it goes
/// on.
struct engine_snapshot {
  struct symbol {
    std::string name;
    std::string state;  ///< exact
  };

  std::vector<symbol> symbols;
  event splits;                       ///< those that have been announced and have not taken effect
  std::vector<shelved_series> shelf;  ///< oldest first
  std::vector<std::size_t> series;    ///< their indexes; only while it is saved
};

}  // namespace tickfit
