#include "adapters/output/latest_state.hpp"

namespace tickfit {

void latest_state::take(const result& made) {
  if (made.alert) take_alert(made.alert);
  // After a reload, the results of a series and of the one that it replaced can come in either order.
  if (made.solve) {
    const bool is_new = solves_.insert_or_assign(made.series->index, made.solve).second;
    if (!is_new) return;
    std::size_t& named = indexes_[made.series->name];
    named = std::max(named, made.series->index);
  }
  if (made.what == result::kind::retirement) {
    solves_.erase(made.series->index);
    const auto named = indexes_.find(made.series->name);
    if (named != indexes_.end() && named->second == made.series->index) indexes_.erase(named);
  }
}

void latest_state::take_alert(const shared_alert& change) {
  const std::pair<std::string, std::string> key{change->series, change->name()};
  if (const auto former = keys_.extract(key)) active_.erase(former.mapped());
  if (change->on) {
    keys_[key] = activations_;
    active_[activations_++] = change;
    ++fired_[key.second];
  }
  ++alerts_taken_;
  recent_.push_front(change);
  if (recent_.size() > most_recent_) recent_.pop_back();
}

void latest_state::remember(shared_alert change) {
  ++alerts_taken_;
  if (recent_.size() < most_recent_) recent_.push_back(std::move(change));
}

void latest_state::resume(const shared_alert& start) {
  if (keys_.try_emplace({std::string(start->series), std::string(start->name())}, activations_).second)
    active_[activations_++] = start;
}

latest_state::shared_solve latest_state::find(std::size_t series_index) const {
  const auto found = solves_.find(series_index);
  return found == solves_.end() ? nullptr : found->second;
}

latest_state::shared_solve latest_state::find(std::string_view series) const {
  const auto found = indexes_.find(series);
  return found == indexes_.end() ? nullptr : find(found->second);
}

std::vector<std::string_view> latest_state::active_kinds(const std::string& series) const {
  std::vector<std::string_view> kinds;
  for (auto each = keys_.lower_bound({series, ""}); each != keys_.end() && each->first.first == series; ++each)
    kinds.emplace_back(each->first.second);
  return kinds;
}

}  // namespace tickfit
