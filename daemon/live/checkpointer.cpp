#include "daemon/live/checkpointer.hpp"

#include "adapters/text/errors.hpp"
#include "daemon/live/live_log.hpp"

#include <fmt/core.h>

namespace tickfit {

using namespace std::chrono_literals;

/// One checkpoint on the writing thread. Its pieces are done in order, and none after a failure.
class checkpointer::job {
public:
  enum class state : std::uint8_t { writing, written, failed, cancelled };

  template <class Piece> void run(const Piece& piece) noexcept {
    try {
      if (now.load() == state::writing) piece(*this);
    } catch (const std::exception& error) {
      if (end(state::failed)) log_line(fmt::format("a checkpoint was not written: {}", error.what()));
    }
    done.fetch_add(1);
  }

  /// False if it had ended already.
  bool end(state how) noexcept {
    state expected = state::writing;
    return now.compare_exchange_strong(expected, how);
  }

  template <class Value> [[nodiscard]] const Value& await(const std::shared_future<Value>& pending) const {
    while (pending.wait_for(5ms) != std::future_status::ready) {
      if (now.load() != state::writing) throw data_error("it was cancelled");
    }
    return pending.get();
  }

  std::atomic<state> now = state::writing;
  std::atomic<std::size_t> done = 0;  ///< pieces
  std::atomic<std::uint64_t> bytes = 0;
  std::unique_ptr<checkpoint_writer> file;  ///< these two are the writing thread's
  journal_receipt first;
};

checkpointer::checkpointer(engine& estimator, live_journal& journal, const live_clock& clock,
                           std::function<void()> wake)
    : engine_(&estimator), journal_(&journal), clock_(&clock), wake_(std::move(wake)), begun_at_(clock.steady()) {
  if (journal.is_on()) writing_.emplace(1, thread_pool::priority::low);
}

bool checkpointer::is_due(std::optional<duration> interval) const {
  constexpr std::uint64_t least_ticks = 500'000;
  constexpr std::uint64_t ticks_per_series = 250;
  constexpr duration least_interval = 10s;
  constexpr duration interval_per_series = 30ms;
  if (!writing_ || job_ || !(hurried_ || is_behind())) return false;
  const std::size_t series = engine_->series_count();
  const duration elapsed = clock_->steady() - begun_at_;
  const duration usual = std::max(least_interval, interval_per_series * static_cast<duration::rep>(series));
  if (elapsed >= interval.value_or(usual)) return true;
  // The ticks after a checkpoint must still be in the journal when they are needed.
  const bool is_far_behind = journal_->events() - events_begun_ >= std::max(least_ticks, ticks_per_series * series) ||
                             journal_->status().bytes - bytes_begun_ >= journal_->limit_bytes() / 4;
  return hurried_ || (is_far_behind && elapsed >= 1s);
}

void checkpointer::begin(std::vector<stored_silence> silences) {
  if (!writing_ || job_) return;
  job_ = std::make_shared<job>();
  hurried_ = false;
  is_all_posted_ = false;
  posted_ = 0;
  begun_at_ = clock_->steady();
  const std::shared_future<journal_receipt> receipt = journal_->ask_for_receipt();
  events_begun_ = journal_->events();
  bytes_begun_ = journal_->status().bytes;
  const auto head = std::make_shared<checkpoint_head>();
  head->packed_settings = journal_->packed_settings();
  head->silences = std::move(silences);
  head->engine = engine_->begin_snapshot();
  unsaved_.assign(head->engine.series.rbegin(), head->engine.series.rend());
  post([head, receipt, folder = journal_->folder()](job& work) {
    work.first = work.await(receipt);
    head->build = this_build();
    head->from = work.first.mark;
    work.file = std::make_unique<checkpoint_writer>(folder, *head);
    for (const shelved_series& each : head->engine.shelf) {
      if (work.now.load() == job::state::writing) work.file->add(work.await(each.snapshot), &each);
    }
  });
}

void checkpointer::post(std::function<void(job&)> piece) {
  ++posted_;
  if (!writing_) return;
  writing_->post([this, work = job_, piece = std::move(piece)] {
    work->run(piece);
    if (work->now.load() != job::state::cancelled) wake_();
  });
}

void checkpointer::step() {
  constexpr std::size_t most_waiting = 16;
  if (!job_) return;
  if (const job::state state = job_->now.load(); state != job::state::writing) {
    note_end(state == job::state::written);
  } else if (!unsaved_.empty() && posted_ - job_->done.load() < most_waiting) {
    post(
        [pending = engine_->save_series(unsaved_.back())](job& work) { work.file->add(work.await(pending), nullptr); });
    unsaved_.pop_back();
    if (posted_ - job_->done.load() < 2) wake_();  // The writing thread should never have to wait for the next.
  } else if (unsaved_.empty() && !is_all_posted_) {
    is_all_posted_ = true;
    post([receipt = journal_->ask_for_receipt()](job& work) {
      const journal_receipt last = work.await(receipt);
      if (last.lost_blocks != work.first.lost_blocks) throw data_error("the journal lost ticks meanwhile");
      work.bytes = work.file->finish(last.mark.serial);
      work.end(job::state::written);
    });
  }
}

void checkpointer::note_end(bool is_written) {
  ++(is_written ? status_.written : status_.failed);
  if (is_written) {
    events_saved_ = events_begun_;
    saved_at_ = begun_at_;
    status_.bytes = job_->bytes.load();
  }
  job_.reset();
}

void checkpointer::finish(steady_time deadline, const std::function<void()>& collect) {
  while (job_ && std::chrono::steady_clock::now() < deadline) {
    const std::size_t posted = posted_;
    step();
    collect();
    if (posted_ == posted) std::this_thread::sleep_for(200us);
  }
  cancel();
}

void checkpointer::cancel() noexcept {
  if (job_ && !job_->end(job::state::cancelled)) note_end(job_->now.load() == job::state::written);
  job_.reset();
}

checkpoint_status checkpointer::status() const {
  checkpoint_status now = status_;
  if (saved_at_) now.age_seconds = seconds_in(clock_->steady() - *saved_at_);
  return now;
}

}  // namespace tickfit
