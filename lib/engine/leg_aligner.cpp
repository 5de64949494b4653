#include "engine/leg_aligner.hpp"

#include <cmath>
#include <limits>

namespace tickfit {

leg_aligner::leg_aligner(const series_settings& settings, std::size_t legs, std::size_t max_age)
    : step_(settings.step), bars_(settings.bars),
      max_gap_(static_cast<std::int64_t>(std::max(settings.max_gap, max_age))),
      max_age_(static_cast<std::int64_t>(max_age)), legs_(legs), prices_(legs) {
  const auto most_open = static_cast<std::size_t>(max_gap_) + 2;
  open_keys_.reserve(most_open);
  open_prices_.reserve(most_open * legs);
}

void leg_aligner::clear() noexcept {
  std::ranges::fill(legs_, leg_state{});
  open_keys_.clear();
  open_prices_.clear();
  closed_ = emitted_ = newest_ = no_key;
  newest_time_ = timestamp::min();
}

void leg_aligner::record(std::size_t leg, std::int64_t key, quote latest) noexcept {
  if (key <= closed_) {  // the leg had been given up as stale; with no clock its age is unknown
    prices_[leg] = latest.price;
    legs_[leg].price_time = latest.time;
    legs_[leg].age = step_ ? closed_ - key : (key == closed_ ? 0 : no_price_age);
    return;
  }
  const auto place = std::ranges::lower_bound(open_keys_, key);
  const auto offset = (place - open_keys_.begin()) * std::ssize(legs_);
  if (place == open_keys_.end() || *place != key) {
    open_keys_.insert(place, key);
    open_prices_.insert(open_prices_.begin() + offset, legs_.size(),
                        quote{{}, std::numeric_limits<double>::quiet_NaN()});
  }
  open_prices_[static_cast<std::size_t>(offset) + leg] = latest;
}

std::optional<price_sample> leg_aligner::close_next(bool finishing) noexcept {
  while (!open_keys_.empty()) {
    const bool carries = step_ && oldest_age() < max_age_;
    const std::int64_t key = carries ? closed_ + 1 : open_keys_.front();
    if (finishing ? time_of(key) > newest_time_ : !may_close(key)) break;
    const bool ticked = advance_to(key);
    if (oldest_age() > max_age_) continue;
    const bool after_break = step_ && emitted_ != no_key && key != emitted_ + 1;
    emitted_ = key;
    return price_sample{time_of(key),
                        std::ranges::min(legs_, {}, &leg_state::price_time).price_time,
                        prices_,
                        {.after_break = after_break, .carried = !ticked, .partial = oldest_age() > 0}};
  }
  return std::nullopt;
}

bool leg_aligner::may_close(std::int64_t key) const noexcept {
  const bool waited_enough = step_ ? newest_ > key + max_gap_ : std::ssize(open_keys_) > max_gap_ + 1;
  return waited_enough || std::ranges::all_of(legs_, [&](const leg_state& leg) {
           const bool stale = step_ && leg.newest != no_key && newest_ > std::max(key, leg.newest + max_gap_);
           return leg.newest > key || leg.complete >= key || stale;
         });
}

bool leg_aligner::advance_to(std::int64_t key) noexcept {
  const std::int64_t steps = step_ && closed_ != no_key ? std::min(key, closed_ + max_age_ + 1) - closed_ : 1;
  closed_ = key;
  const bool ticked = open_keys_.front() == key;
  for (std::size_t leg = 0; leg < legs_.size(); ++leg) {
    const bool fresh = ticked && !std::isnan(open_prices_[leg].price);
    if (fresh) {
      prices_[leg] = open_prices_[leg].price;
      legs_[leg].price_time = open_prices_[leg].time;
    }
    legs_[leg].age = fresh ? 0 : legs_[leg].age + steps;
  }
  if (ticked) {
    open_keys_.erase(open_keys_.begin());
    open_prices_.erase(open_prices_.begin(), open_prices_.begin() + std::ssize(legs_));
  }
  return ticked;
}

timestamp leg_aligner::complete_until() const noexcept {
  std::int64_t first_open = open_keys_.empty() ? INT64_MAX : open_keys_.front();
  if (step_ && !open_keys_.empty() && oldest_age() < max_age_) first_open = closed_ + 1;  // Prices may yet be carried.
  for (const leg_state& leg : legs_) {
    if (leg.newest == no_key) return timestamp::min();
    first_open = std::min(first_open, std::max(leg.newest, leg.complete + 1));
  }
  return time_of(first_open);
}

void leg_aligner::adjust(std::size_t leg, const linear_map& change, timestamp before) noexcept {
  if (legs_[leg].price_time < before) prices_[leg] = change(prices_[leg]);
  for (std::size_t i = leg; i < open_prices_.size(); i += legs_.size()) {
    if (open_prices_[i].time < before) open_prices_[i].price = change(open_prices_[i].price);
  }
}

std::int64_t leg_aligner::oldest_age() const noexcept {
  return std::ranges::max(legs_, {}, &leg_state::age).age;
}

}  // namespace tickfit
