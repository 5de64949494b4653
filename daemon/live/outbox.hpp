#pragma once
#include "daemon/web/series_portrait.hpp"

#include <string>
#include <vector>

namespace tickfit {

/// Which of the solves that fall due are done.
enum class solve_policy : std::uint8_t {
  lossless,  ///< all, however far behind: the input is a recording
  all,
  few,  ///< one in `shed_keeps_one_in`, so that an overloaded daemon is not silent
  none,
  silent,  ///< none, and they are not counted as shed: the engine is warming up from the journal
};

inline constexpr std::uint64_t shed_keeps_one_in = 16;

/// Estimates and alerts as messages, on their way from a series' thread to the socket's. Not thread-safe.
class outbox : public estimate_sink {
public:
  struct item {
    enum class kind : std::uint8_t { solve, estimate, alert, retirement };  ///< a solve comes just before its estimates
    kind what;
    std::size_t series_index;
    std::size_t fit;        ///< its place among the series' fits; of an alert, 1 if it is on
    std::string_view text;  ///< the whole message; of a solve, its digest; of a retirement, the series' name
  };

  explicit outbox(bool curves) : curves_(curves) {}

  void take(const solve_result& solve) override;
  void alerted(const alert& change) override;
  void described(const solve_result& series) override { portraits.emplace_back(series); }
  [[nodiscard]] bool wants(std::uint64_t seq) override;
  void retired(std::string_view series, std::size_t series_index) override;

  void add(const item& copied);
  /// Empties `other` into this.
  void take_over(outbox& other);
  void take_portraits(outbox& other);

  /// Calls `visit(item)` for each in order, and forgets them.
  template <class Visit> void empty_into(Visit visit) {
    std::string_view rest = text_;
    for (const entry& each : entries_) {
      visit(item{each.what, each.series_index, each.fit, rest.substr(0, each.size)});
      rest.remove_prefix(each.size);
    }
    entries_.clear();
    text_.clear();
  }

  [[nodiscard]] bool empty() const noexcept { return entries_.empty(); }
  [[nodiscard]] std::size_t bytes() const noexcept { return text_.size(); }
  [[nodiscard]] std::uint64_t shed() const noexcept { return shed_; }

  solve_policy policy = solve_policy::all;
  std::vector<series_portrait> portraits;  ///< for the dashboard; they are no items

private:
  struct entry {
    item::kind what;
    std::size_t series_index;
    std::size_t fit;
    std::size_t size;
  };

  bool curves_;
  std::string text_;
  std::vector<entry> entries_;
  std::uint64_t shed_ = 0;
};

}  // namespace tickfit
