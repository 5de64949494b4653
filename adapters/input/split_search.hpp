#pragma once
#include "adapters/input/file_set.hpp"
#include "tickfit/core/event.hpp"
#include "tickfit/engine/split_watch.hpp"

#include <deque>

namespace tickfit {

struct possible_split {
  timestamp date;
  symbol_id symbol;
  double ratio;
};

/// Finds the moves of a split's size that no known split or roll explains.
class split_search {
public:
  /// `files` must outlive it. `actions` are the splits known beforehand, in order of time.
  split_search(const file_set& files, const event& actions);

  /// Takes the files' next tick, which is of a numbered symbol.
  void see(const tick& next);

  /// In the order of their ticks.
  [[nodiscard]] const std::vector<possible_split>& found() const noexcept { return found_; }

private:
  struct symbol_state {
    split_watch watch;
    timestamp time = earliest_time;
    std::deque<tick>* actions = nullptr;  // those still to come
    std::optional<double> known;          // the ratio of a split since the last price
  };

  void add_symbols();
  void take_actions(symbol_state& state, const tick& next) const;
  [[nodiscard]] timestamp date_of(const tick& next) const;

  const file_set* files_;
  std::map<std::string, std::deque<tick>> actions_;
  std::vector<symbol_state> states_;
  std::vector<possible_split> found_;
};

}  // namespace tickfit
