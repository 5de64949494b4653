#include "engine/time_gate.hpp"

#include "engine/price_sampler.hpp"

#include <cmath>

namespace tickfit {
namespace {

/// A tick that is less late than this is out of order, as ticks from several venues are.
constexpr duration max_disorder = std::chrono::milliseconds{500};

constexpr duration long_weekend = std::chrono::hours{4 * 24 + 12};

constexpr std::size_t most_leaps = 8;

}  // namespace

time_gate::time_gate(const series_settings& settings)
    : least_gap_(settings.bars && !settings.by_session() ? 1 : 0),
      least_leap_(std::min<duration>(std::chrono::seconds{1}, 2 * settings.step.value_or(std::chrono::seconds{1}))),
      step_(settings.step.value_or(duration::zero())), max_gap_(settings.max_gap) {
  leap_ = first_leap();
  leaps_.reserve(most_leaps);
}

void time_gate::carry_on_from(const time_gate& other) {
  const time_gate own = *this;
  *this = other;
  least_gap_ = own.least_gap_;
  least_leap_ = own.least_leap_;
  step_ = own.step_;
  max_gap_ = own.max_gap_;
  update_fast_path();
}

void time_gate::exchange_state(state_archive& archive) {
  archive(ordinary_from_, newest_, leap_, least_gap_, accepted_, mean_gap_, gap_deviation_, gaps_learnt_, recent_);
  archive(least_leap_, step_, max_gap_, closed_until_, held_, leaps_, abandoned_);
  archive(delay_, delay_until_, sorting_, passed_);
  archive(going_back_, run_is_resend_, run_lost_, undone_leap_, candidates_);
}

void time_gate::learn_gap(timestamp time) noexcept {
  constexpr std::uint32_t memory = 16;
  constexpr std::uint32_t first_gaps = 4;
  constexpr duration longest = std::chrono::days{366};
  if (newest_ == before_all) return;
  // Once the usual gap is known, a night teaches little.
  const duration most = gaps_learnt_ < first_gaps ? longest : std::min(longest, 2 * leap_);
  const auto gap = static_cast<float>((std::min(time, newest_ + most) - newest_).count());
  gaps_learnt_ = std::min(gaps_learnt_ + 1, memory);
  const float weight = 1.0F / static_cast<float>(gaps_learnt_);
  if (gaps_learnt_ > 1) gap_deviation_ += (std::abs(gap - mean_gap_) - gap_deviation_) * weight;
  mean_gap_ += (gap - mean_gap_) * weight;
  // Even ticks leap by missing one; of random ones, about one in forty does.
  const duration least = gaps_learnt_ < first_gaps ? first_leap() : least_leap_;
  leap_ = std::max(least, duration{static_cast<duration::rep>(1.5F * mean_gap_ + 3 * gap_deviation_)});
}

/// Until the usual gap is known.
duration time_gate::first_leap() const noexcept {
  return span_of(max_gap_, least_leap_);
}

duration time_gate::far_leap() const noexcept {
  return std::max(leap_, span_of(max_gap_, step_ > duration::zero() ? step_ : leap_));
}

void time_gate::update_fast_path() noexcept {
  const bool ordinary = !held_ && !going_back_ && !abandoned_ && delay_ == duration::zero() && newest_ > closed_until_;
  ordinary_from_ = ordinary ? newest_ + least_gap_ : timestamp::max();
}

std::optional<timestamp> time_gate::holding() const noexcept {
  if (held_) return held_->time;
  return sorting_.empty() ? std::nullopt : std::optional{sorting_.back().time};
}

bool time_gate::is_copy(const gated_tick& next) const noexcept {
  return std::ranges::count(recent_, fingerprint(next.time, next.price)) > 0;
}

/// Two trades may be alike, unless they follow a run of copies. Two bars may not.
bool time_gate::goes_back(const gated_tick& next) const noexcept {
  if (next.time != newest_) return next.time < newest_;
  if (next.after_roll) return is_copy(next);
  return next.time <= closed_until_ || ((going_back_ || least_gap_ > duration::zero()) && is_copy(next));
}

void time_gate::push(const gated_tick& next, tick_counts& counts, gate_output& out) {
  const bool repeats_held = held_ && held_->time == next.time && held_->price == next.price;
  if (repeats_held && (next.is_daily || least_gap_ > duration::zero())) {
    ++counts.repeated;
  } else if (goes_back(next)) {
    go_back(next, counts, out);
  } else {
    end_backward_run(counts, out);
    go_forward(next, counts, out);
  }
  update_fast_path();
}

void time_gate::go_forward(const gated_tick& next, tick_counts& counts, gate_output& out) {
  if (held_) {
    const bool far_back = next.time + far_leap() < held_->time;
    const bool came_back = far_back || (next.time + max_disorder < held_->time && next.time <= newest_ + far_leap());
    if (came_back) {
      ++counts.wild_time;
      out.lose(1);
      held_.reset();
    } else {
      release_held(holds_far_leap() ? std::max(next.time, held_->time) : held_->time, out);
    }
  }
  if (goes_back(next)) {
    go_back(next, counts, out);
  } else if (abandoned_ && abandoned_->first_fingerprint == fingerprint(next.time, next.price)) {
    note_leap(next);
    newest_ = std::max(newest_, abandoned_->last);
    abandoned_.reset();
    going_back_ = true;
    run_lost_ = 2;
    ++counts.late;
  } else if (next.time > newest_ + (next.is_daily ? std::max(leap_, long_weekend) : leap_)) {
    held_ = next;
  } else {
    accept(next, next.time, out);
  }
}

void time_gate::release_held(timestamp known, gate_output& out) {
  if (!held_) return;
  const gated_tick freed = *held_;
  held_.reset();
  note_leap(freed);
  accept(freed, known, out);
}

/// It remembers the newest few leaps, and the longest.
void time_gate::note_leap(const gated_tick& first) {
  constexpr std::ptrdiff_t newest_kept = 3;
  const auto length = [](const leap& each) {
    return std::bit_cast<std::uint64_t>(each.to) - std::bit_cast<std::uint64_t>(each.from);
  };
  if (leaps_.size() == most_leaps)
    leaps_.erase(std::ranges::min_element(leaps_.begin(), leaps_.end() - newest_kept, {}, length));
  leaps_.push_back({newest_, first.time, accepted_, fingerprint(first.time, first.price)});
}

void time_gate::accept(const gated_tick& next, timestamp known, gate_output& out) {
  constexpr std::size_t most_sorted = 4096;
  note(next.time, next.price);
  if (abandoned_ && newest_ > abandoned_->first) abandoned_.reset();
  if (next.is_daily) closed_until_ = next.time;
  if (accepted_ >= delay_until_) delay_ = {};
  if (delay_ == duration::zero() && sorting_.empty()) {
    out.pass(next, known);
    return;
  }
  sorting_.insert(std::ranges::upper_bound(sorting_, next.time, {}, &gated_tick::time), next);
  const timestamp until = sorting_.size() > most_sorted ? sorting_.front().time : newest_ - delay_;
  pass_sorted_until(until, std::max(known, newest_), out);
}

void time_gate::pass_sorted_until(timestamp time, timestamp known, gate_output& out) {
  const auto end = std::ranges::upper_bound(sorting_, time, {}, &gated_tick::time);
  for (const gated_tick& each : std::span{sorting_.begin(), end}) {
    passed_ = each.time;
    out.pass(each, known);
  }
  sorting_.erase(sorting_.begin(), end);
}

void time_gate::go_back(const gated_tick& next, tick_counts& counts, gate_output& out) {
  constexpr std::uint64_t ticks_of_delay = 16384;
  constexpr std::size_t ticks_to_convince = 3;
  constexpr std::size_t ticks_to_overrule = 16;
  constexpr std::uint64_t short_run = 64;
  run_is_resend_ = is_copy(next);
  if (run_is_resend_) {
    going_back_ = true;
    ++(next.time == newest_ ? counts.repeated : counts.late);
    return;
  }
  if (run_lost_ < 2 && candidates_.empty() && next.time + max_disorder > newest_ && next.time > closed_until_) {
    if (delay_ == duration::zero()) passed_ = newest_;
    delay_ = std::clamp(2 * (newest_ - next.time), delay_, max_disorder);
    delay_until_ = accepted_ + ticks_of_delay;
    gated_tick placed = next;
    placed.time = std::max(next.time, passed_);  // It came too late to be sorted, so it counts from now.
    accept(placed, newest_, out);
    recent_[(accepted_ - 1) % recent_.size()] = fingerprint(next.time, next.price);
    return;
  }
  const bool continues =
      !candidates_.empty() && next.time + max_disorder > candidates_.back().time &&
      (next.time < leaps_[undone_leap_].to || undoes(leaps_[undone_leap_], candidates_.front().time));
  if (!continues) {
    drop_candidates(counts);
    const std::optional<std::size_t> undone = leap_undone_at(next.time);
    going_back_ = true;
    if (!undone) {
      ++counts.late;
      ++run_lost_;
      return;
    }
    undone_leap_ = *undone;
  }
  candidates_.push_back(next);
  const leap& made = leaps_[undone_leap_];
  const bool plausible = accepted_ - made.accepted_before <= short_run || undoes(made, candidates_.front().time);
  if (candidates_.size() >= (plausible ? ticks_to_convince : ticks_to_overrule)) rewind(counts, out);
}

/// Whether going back to `time` is as far as the leap went ahead, give or take the gaps at either end.
bool time_gate::undoes(const leap& made, timestamp time) const noexcept {
  using seconds = std::chrono::duration<double>;
  if (made.from == before_all) return false;
  const auto between = [](timestamp from, timestamp to) {
    return seconds(to.time_since_epoch()) - seconds(from.time_since_epoch());
  };
  const seconds length = between(made.from, made.to);
  const seconds gaps = length - between(time, newest_);
  return length >= 3 * leap_ && gaps >= -max_disorder && gaps <= 2 * leap_;
}

/// A tick inside a leap is news, as no copy can be. Elsewhere, only the first tick of a run can undo one.
std::optional<std::size_t> time_gate::leap_undone_at(timestamp time) const noexcept {
  for (std::size_t i = leaps_.size(); i > 0; --i) {
    const leap& made = leaps_[i - 1];
    if ((time > made.from && time < made.to) || (!going_back_ && undoes(made, time))) return i - 1;
  }
  return std::nullopt;
}

void time_gate::rewind(tick_counts& counts, gate_output& out) {
  const leap undone = leaps_[undone_leap_];
  pass_sorted_until(timestamp::max(), newest_, out);
  counts.wild_time += accepted_ - undone.accepted_before + std::uint64_t{held_.has_value()};
  held_.reset();
  abandoned_ = {undone.to, newest_, undone.first_fingerprint};
  leaps_.resize(undone_leap_);
  std::vector<gated_tick> resumed = std::move(candidates_);
  candidates_.clear();
  std::ranges::stable_sort(resumed, {}, &gated_tick::time);
  newest_ = resumed.front().time;
  closed_until_ = before_all;
  passed_ = before_all;
  out.rewind(resumed.back().time);
  end_backward_run(counts, out);
  for (const gated_tick& each : resumed) accept(each, resumed.back().time, out);
}

void time_gate::drop_candidates(tick_counts& counts) noexcept {
  counts.late += candidates_.size();
  run_lost_ += static_cast<std::uint32_t>(candidates_.size());
  candidates_.clear();
}

/// A run that ends in copies of the newest ticks was a resend, and lost nothing.
void time_gate::end_backward_run(tick_counts& counts, gate_output& out) {
  drop_candidates(counts);
  if (run_lost_ > 0 && !run_is_resend_) out.lose(run_lost_);
  run_lost_ = 0;
  going_back_ = false;
}

void time_gate::release_until(timestamp time, gate_output& out) {
  if (held_ && held_->time <= time) release_held(held_->time, out);
  pass_sorted_until(time, newest_, out);
  update_fast_path();
}

void time_gate::close_until(timestamp time) noexcept {
  closed_until_ = time;
  newest_ = std::max(newest_, time);
  update_fast_path();
}

void time_gate::expect_copies() noexcept {
  going_back_ = true;
  update_fast_path();
}

void time_gate::finish(tick_counts& counts, gate_output& out) {
  end_backward_run(counts, out);
  release_until(timestamp::max(), out);
}

}  // namespace tickfit
