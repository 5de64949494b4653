#include "daemon/live/outbox.hpp"

#include "daemon/web/solve_digest.hpp"
#include "adapters/output/alert_json.hpp"
#include "adapters/output/estimate_json.hpp"

#include <utility>

namespace tickfit {

void outbox::take(const solve_result& solve) {
  const std::size_t before = text_.size();
  solve_digest::append(text_, solve);
  entries_.push_back({item::kind::solve, solve.series_index, 0, text_.size() - before});
  for (std::size_t fit = 0; fit < solve.estimates.size(); ++fit) {
    const std::size_t start = text_.size();
    append_estimate_topic(text_, solve.estimates[fit].fit->name, solve.series);
    append_estimate(text_, solve, solve.estimates[fit], curves_);
    entries_.push_back({item::kind::estimate, solve.series_index, fit, text_.size() - start});
  }
}

void outbox::alerted(const alert& change) {
  if (policy == solve_policy::silent) return;
  const std::size_t start = text_.size();
  append_alert_topic(text_, change);
  append_alert(text_, change);
  entries_.push_back({item::kind::alert, 0, std::size_t{change.on}, text_.size() - start});
}

bool outbox::wants(std::uint64_t seq) {
  if (policy == solve_policy::silent) return false;
  const bool sheds = policy == solve_policy::none || (policy == solve_policy::few && seq % shed_keeps_one_in != 0);
  shed_ += std::uint64_t{sheds};
  return !sheds;
}

void outbox::retired(std::string_view series, std::size_t series_index) {
  add({item::kind::retirement, series_index, 0, series});
}

void outbox::add(const item& copied) {
  text_ += copied.text;
  entries_.push_back({copied.what, copied.series_index, copied.fit, copied.text.size()});
}

void outbox::take_portraits(outbox& other) {
  for (series_portrait& each : other.portraits) portraits.push_back(std::move(each));
  other.portraits.clear();
}

void outbox::take_over(outbox& other) {
  text_ += other.text_;
  entries_.insert(entries_.end(), other.entries_.begin(), other.entries_.end());
  shed_ += std::exchange(other.shed_, 0);
  take_portraits(other);
  other.text_.clear();
  other.entries_.clear();
}

}  // namespace tickfit
