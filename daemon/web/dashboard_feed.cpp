#include "daemon/web/dashboard_feed.hpp"

namespace tickfit {
namespace {

constexpr std::size_t bytes_per_beat = std::size_t{2} << 20U;
/// Only estimates can be made up for, so the rest is dropped only if the dashboard's thread has stopped.
constexpr std::size_t most_bytes = std::size_t{32} << 20U;
constexpr std::size_t portraits_per_beat = 2;

}  // namespace

void dashboard_feed::offer(const outbox::item& published) {
  using enum outbox::item::kind;
  if (mailbox_ == nullptr) return;
  if (published.what == solve) {
    skipping_ = news_.bytes() >= bytes_per_beat || behind_.contains(published.series_index);
    if (skipping_) behind_.insert(published.series_index);
  }
  if (published.what == estimate ? !skipping_ : news_.bytes() < most_bytes) news_.add(published);
}

void dashboard_feed::beat(engine& estimator, outbox& made, const latest_estimates& latest) {
  if (mailbox_ == nullptr) return;
  news_.take_portraits(made);
  for (const std::size_t series : mailbox_->exchange(news_, portraits_per_beat)) estimator.describe(series);
  while (!behind_.empty() && news_.bytes() < bytes_per_beat) {
    const auto next = behind_.upper_bound(caught_up_to_);
    caught_up_to_ = behind_.extract(next == behind_.end() ? behind_.begin() : next).value();
    latest.repeat(caught_up_to_, news_);
  }
}

}  // namespace tickfit
