#include "adapters/bus/webhook.hpp"

#include "adapters/text/strings.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <utility>

namespace tickfit {

webhook::webhook(const std::string& url, std::function<void(std::string_view)> log)
    : client_(url), log_(std::move(log)), thread_([this] { run(); }) {}

webhook::~webhook() {
  constexpr std::chrono::milliseconds last_chance{500};
  const std::scoped_lock lock(mutex_);
  give_up_at_ = steady::now() + last_chance;
  changed_.notify_one();
}

void webhook::post(std::shared_ptr<const alert_record> change) {
  const std::scoped_lock lock(mutex_);
  if (waiting_.alerts.size() == alert_bundle::most_alerts) {
    ++waiting_.dropped;
    ++counts_.dropped;
    return;
  }
  waiting_.alerts.push_back(std::move(change));
  if (waiting_.alerts.size() == 1) changed_.notify_one();
}

webhook_counts webhook::counts() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

bool webhook::pause(steady::duration length) {
  std::unique_lock lock(mutex_);
  return !changed_.wait_for(lock, length, [this] { return give_up_at_.has_value(); });
}

/// The rest between messages doubles for as long as alerts keep coming.
void webhook::run() {
  constexpr std::chrono::milliseconds time_to_gather{300};
  constexpr std::chrono::seconds shortest_rest{1};
  constexpr std::chrono::seconds longest_rest{16};
  for (std::chrono::seconds rest = shortest_rest;; rest = std::min(2 * rest, longest_rest)) {
    std::unique_lock lock(mutex_);
    if (waiting_.alerts.empty()) {
      rest = shortest_rest;
      changed_.wait(lock, [this] { return give_up_at_ || !waiting_.alerts.empty(); });
      changed_.wait_for(lock, time_to_gather, [this] { return give_up_at_.has_value(); });
    }
    if (waiting_.alerts.empty()) return;
    const alert_bundle bundle = std::exchange(waiting_, {});
    lock.unlock();
    deliver(bundle);
    pause(rest);
  }
}

void webhook::deliver(const alert_bundle& bundle) {
  constexpr int most_tries = 10;
  constexpr std::chrono::milliseconds first_wait{500};
  constexpr std::chrono::seconds longest_wait{60};
  const auto out_of_time = [this] {
    const std::scoped_lock lock(mutex_);
    return give_up_at_ && steady::now() >= *give_up_at_;
  };
  const std::string message = webhook_message(bundle);
  post_outcome outcome = client_.post(message, out_of_time);
  if (outcome.worth_retrying) log_("notify: " + outcome.failure);
  std::chrono::milliseconds wait = first_wait;
  for (int tries = 1; outcome.worth_retrying && tries < most_tries && !out_of_time(); ++tries) {
    const std::chrono::seconds asked = std::clamp(outcome.retry_after, {}, longest_wait);
    if (!pause(std::max<steady::duration>(wait, asked))) tries = most_tries;
    wait = std::min<std::chrono::milliseconds>(2 * wait, longest_wait);
    outcome = client_.post(message, out_of_time);
  }
  if (!outcome.failure.empty())
    log_(fmt::format("notify: gave up on {}: {}", counted(bundle.alerts.size(), "alert"), outcome.failure));
  const std::scoped_lock lock(mutex_);
  (outcome.failure.empty() ? counts_.sent : counts_.failed) += bundle.alerts.size();
}

}  // namespace tickfit
