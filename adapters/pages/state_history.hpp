#pragma once
#include "adapters/text/json_writer.hpp"
#include "tickfit/core/outcome.hpp"

#include <functional>
#include <vector>

namespace tickfit {

/// Each change of one fit's state or flags, with the time of its solve. Past its limit the oldest go, and changes of
/// flags alone go first, since some flags come and go all the time.
class state_history {
public:
  explicit state_history(std::string_view fit) : fit_(fit) {}

  /// `after_missed` says that the solves just before were not seen.
  void add(timestamp as_of, const outcome& solved, bool after_missed, std::size_t most);
  void shrink(std::size_t most);

  [[nodiscard]] const std::string& fit() const noexcept { return fit_; }
  [[nodiscard]] std::uint64_t changes() const noexcept { return state_changes_ + flag_changes_; }

  /// Writes the members "states" and "changes". `place_of` finds a time among the solves that are kept.
  void write(json_writer& json, const std::function<std::size_t(timestamp)>& place_of) const;

  void pack(std::string& out) const;
  [[nodiscard]] static state_history unpack(std::string_view& bytes);

private:
  struct change {
    timestamp as_of;
    std::uint64_t flags;  // a bit for each
    tickfit::status status;
    tickfit::verdict verdict;
    bool of_state;      // and not of flags alone
    bool after_missed;  // so it may have happened earlier

    [[nodiscard]] std::string_view state() const noexcept;
  };

  void drop_some(std::size_t count);

  std::string fit_;
  std::vector<change> kept_;  // the first is how it began
  std::uint64_t state_changes_ = 0;
  std::uint64_t flag_changes_ = 0;  // each flag counts for itself
  timestamp whole_from_;            // nothing after this is left out
};

}  // namespace tickfit
