#include "adapters/journal/journal_writer.hpp"

#include <condition_variable>
#include <fmt/core.h>
#include <unistd.h>
#include <utility>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

constexpr auto sync_interval = 1s;
/// On a nearly full disk a small block may fit now and then, which is no recovery.
constexpr auto alarm_lasts = 2s;

std::size_t weight_of(const journal_record& record) noexcept {
  constexpr std::size_t of_block = 16;
  return of_block + record.ticks.size() + (record.names ? record.names->size() : 0);
}

}  // namespace

journal_writer::journal_writer(const std::filesystem::path& folder, std::uint64_t limit_bytes, segment_writer::log note)
    : note_(std::move(note)), segments_(folder, limit_bytes, note_),
      syncing_([this](const std::stop_token& stop) { sync_all(stop); }) {}

void journal_writer::submit(journal_record record) {
  if (weight_.load(std::memory_order_relaxed) > most_weight && record.packed_settings.empty()) {
    ++lost_blocks_;
    note_loss(record.ticks.size(), "the disk is too slow");
    return;
  }
  weight_.fetch_add(weight_of(record), std::memory_order_relaxed);
  if (writing_) writing_->post([this, record = std::move(record), lost = lost_blocks_] { write(record, lost); });
  lost_blocks_ = 0;
}

void journal_writer::write(const journal_record& record, std::uint64_t lost_before) noexcept {
  try {
    const std::size_t bytes = segments_.write(record, lost_before);
    std::unique_lock lock(mutex_);
    status_.bytes += bytes;
    if (unsynced_.empty() || unsynced_.back() != segments_.file()) unsynced_.push_back(segments_.file());
    const bool recovers = status_.state != "ok" && steady::now() - last_loss_ > alarm_lasts;
    if (recovers) status_.state = "ok";
    lock.unlock();
    if (recovers) note_("the journal is being written again");
  } catch (const std::exception& error) {
    note_loss(record.ticks.size(), error.what());
  }
  weight_.fetch_sub(weight_of(record), std::memory_order_relaxed);
}

void journal_writer::sync_all(const std::stop_token& stop) {
  std::condition_variable_any never;
  for (bool last = false; !last;) {
    std::unique_lock lock(mutex_);
    last = never.wait_for(lock, stop, sync_interval, [&stop] { return stop.stop_requested(); });
    const auto files = std::exchange(unsynced_, {});
    lock.unlock();
    for (const auto& file : files) {
      if (fdatasync(file->number()) != 0) note_loss(0, "cannot sync: " + std::generic_category().message(errno));
    }
    if (!files.empty()) fsync(segments_.folder().number());  // for the names of new segments
  }
}

void journal_writer::note_loss(std::size_t ticks, const std::string& cause) {
  std::unique_lock lock(mutex_);
  status_.lost += ticks;
  last_loss_ = steady::now();
  const bool begins = std::exchange(status_.state, "failing") == "ok";
  lock.unlock();
  if (begins) note_(fmt::format("the journal is failing ({}); estimation goes on, unrecorded", cause));
}

void journal_writer::close() noexcept {
  writing_.reset();
  syncing_ = {};
}

journal_status journal_writer::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

}  // namespace tickfit
