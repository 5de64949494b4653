#include "adapters/journal/journal_writer.hpp"

#include "adapters/text/errors.hpp"
#include "tickfit/engine/snapshot.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <unistd.h>
#include <utility>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

constexpr auto sync_interval = 1s;
constexpr auto retry_interval = 100ms;
/// On a nearly full disk a small block may fit now and then, which is no recovery.
constexpr auto alarm_lasts = 2s;

std::size_t weight_of(const journal_record& record) noexcept {
  constexpr std::size_t of_block = 16;
  const std::size_t samples = record.older ? record.older->times.size() : 0;
  return of_block + samples + record.ticks.size() + (record.names ? record.names->size() : 0);
}

}  // namespace

journal_writer::journal_writer(const std::filesystem::path& folder, std::uint64_t limit_bytes, segment_writer::log note,
                               segment_writer::disk_write disk)
    : note_(std::move(note)), segments_(folder, limit_bytes, note_, std::move(disk)),
      syncing_([this](const std::stop_token& stop) { sync_all(stop); }) {}

void journal_writer::submit(journal_record record) {
  if (weight_.load(std::memory_order_relaxed) > most_weight && record.packed_settings.empty()) {
    ++lost_blocks_;
    note_failure(record.ticks.size(), "the disk is too slow");
    return;
  }
  weight_.fetch_add(weight_of(record), std::memory_order_relaxed);
  if (writing_) writing_->post([this, record = std::move(record), lost = lost_blocks_] { write(record, lost); });
  lost_blocks_ = 0;
}

std::shared_future<journal_receipt> journal_writer::ask_for_receipt() {
  const auto promise = std::make_shared<std::promise<journal_receipt>>();
  std::shared_future<journal_receipt> receipt = promise->get_future().share();
  if (!writing_) return receipt;
  writing_->post([this, promise, lost = std::exchange(lost_blocks_, 0)] {
    given_up_ += lost;
    journal_mark mark = segments_.end();
    mark.serial += given_up_;
    promise->set_value({mark, all_given_up_ + given_up_});
  });
  return receipt;
}

void journal_writer::write(const journal_record& record, std::uint64_t lost_before) noexcept {
  given_up_ += lost_before;
  for (bool again = true; again;) {
    again = false;
    try {
      const std::size_t bytes = segments_.write(record, given_up_);
      all_given_up_ += std::exchange(given_up_, 0);
      const std::scoped_lock lock(mutex_);
      status_.bytes += bytes;
      written_since_failure_ = true;
      for (const auto& file : {segments_.file(), segments_.folder()}) {  // the folder for the names of new segments
        if (std::ranges::count(unsynced_, file) == 0) unsynced_.push_back(file);
      }
    } catch (const std::exception& error) {
      note_failure(0, error.what());
      again = dynamic_cast<const data_error*>(&error) != nullptr && await_retry();
      if (!again) note_failure(record.ticks.size(), error.what());
      given_up_ += std::uint64_t{!again};
    }
  }
  retrying_.store(false, std::memory_order_relaxed);
  weight_.fetch_sub(weight_of(record), std::memory_order_relaxed);
}

bool journal_writer::await_retry() {
  retrying_.store(true, std::memory_order_relaxed);
  std::unique_lock lock(mutex_);
  if (had_last_try_) return false;
  had_last_try_ = closes_.wait_for(lock, retry_interval, [this] { return closing_; });
  return true;
}

void journal_writer::sync_all(const std::stop_token& stop) {
  std::condition_variable_any never;
  for (bool last = false; !last;) {
    std::unique_lock lock(mutex_);
    last = never.wait_for(lock, stop, sync_interval, [&stop] { return stop.stop_requested(); });
    const auto files = std::exchange(unsynced_, {});
    const bool recovers =
        status_.state != "ok" && written_since_failure_ && steady::now() - last_failure_ > alarm_lasts;
    if (recovers) status_.state = "ok";
    lock.unlock();
    if (recovers) note_("the journal is being written again");
    for (const auto& file : files) {
      // Some file systems cannot sync a folder.
      if (fdatasync(file->number()) != 0 && errno != EINVAL)
        note_failure(0, "cannot sync: " + std::generic_category().message(errno));
    }
  }
}

void journal_writer::note_failure(std::size_t lost_ticks, const std::string& cause) {
  std::unique_lock lock(mutex_);
  status_.lost += lost_ticks;
  last_failure_ = steady::now();
  written_since_failure_ = false;
  const bool begins = std::exchange(status_.state, "failing") == "ok";
  lock.unlock();
  if (begins)
    note_(fmt::format("the journal is failing ({}); estimation goes on, and up to 4 million ticks wait", cause));
}

void journal_writer::close() noexcept {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  closes_.notify_all();
  writing_.reset();
  syncing_ = {};
}

journal_status journal_writer::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

}  // namespace tickfit
