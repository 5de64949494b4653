#include "daemon/live/reload_filler.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "daemon/live/live_log.hpp"

#include <fmt/core.h>

namespace tickfit {

struct reload_filler::job {
  explicit job(backfill lacking) : wanted(std::move(lacking)) {}

  void read(const std::filesystem::path& folder, const std::shared_future<journal_receipt>& receipt) {
    const auto go_on = [this] {
      if (cancelled.load()) throw data_error("it was cancelled");
    };
    try {
      while (receipt.wait_for(std::chrono::milliseconds{5}) != std::future_status::ready) go_on();
      windows = wanted.read({folder, receipt.get().mark.place, go_on});
      if (!windows.empty()) log_line(fmt::format("{} series warm from the journal", with_commas(windows.size())));
    } catch (const std::exception& error) {
      if (!cancelled.load()) log_line(fmt::format("the reload's series stay cold: {}", error.what()));
    }
    is_read.store(true);
  }

  const backfill wanted;
  std::atomic<bool> cancelled = false;
  std::atomic<bool> is_read = false;
  std::vector<stored_series> windows;  ///< the reading thread's until then
};

void reload_filler::begin(backfill wanted, live_journal& journal) {
  if (job_) wanted.also_cover(job_->wanted);
  cancel();
  if (wanted.empty() || !journal.is_on()) return;
  job_ = std::make_shared<job>(std::move(wanted));
  if (!reading_) reading_.emplace(1, thread_pool::priority::low);
  reading_->post([this, work = job_, folder = journal.folder(), receipt = journal.ask_for_receipt()] {
    work->read(folder, receipt);
    if (!work->cancelled.load()) wake_();
  });
}

std::optional<event> reload_filler::next() {
  if (!job_ || !job_->is_read.load()) return std::nullopt;
  if (job_->windows.empty()) {
    job_.reset();
    return std::nullopt;
  }
  event samples{.what = event::kind::samples,
                .older = std::make_shared<const stored_series>(std::move(job_->windows.back()))};
  job_->windows.pop_back();
  wake_();
  return samples;
}

void reload_filler::cancel() noexcept {
  if (job_) job_->cancelled.store(true);
  job_.reset();
}

}  // namespace tickfit
