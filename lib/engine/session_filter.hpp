#pragma once
#include "engine/price_sampler.hpp"
#include "tickfit/core/state_archive.hpp"

#include <utility>

namespace tickfit {

/// Keeps a series to its trading hours. Times must not go far back between calls, or each costs a
/// look-up in the calendar.
class session_filter {
public:
  /// The calendar must outlive it.
  explicit session_filter(const trading_calendar& calendar) noexcept : calendar_(&calendar) {}

  [[nodiscard]] bool is_open(timestamp time) {
    if (time > session_.close || time < asked_) {
      session_ = calendar_->session_at_or_after(time);
      asked_ = std::min(time, session_.open);
    }
    return time >= session_.open;
  }

  /// Whether the sample lies in a session, with all its prices from that one. The first such sample of
  /// each later session is marked as following a break.
  [[nodiscard]] bool admits(const price_sample& sample, sample_marks& marks) {
    if (!is_open(sample.time) || sample.oldest_tick < session_.open) return false;
    const timestamp previous = std::exchange(sampled_session_, session_.open);
    marks.after_break = previous != timestamp::min() && (marks.after_break || previous != session_.open);
    return true;
  }

  void exchange_state(state_archive& archive) { archive(sampled_session_); }

private:
  const trading_calendar* calendar_;
  trading_session session_{timestamp::min(), timestamp::min()};
  timestamp asked_;  // `session_` is the answer for all times from this to its close
  timestamp sampled_session_ = timestamp::min();
};

}  // namespace tickfit
