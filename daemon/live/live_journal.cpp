#include "daemon/live/live_journal.hpp"

#include "adapters/journal/block_reader.hpp"
#include "adapters/journal/checkpoint_file.hpp"
#include "adapters/journal/history_file.hpp"
#include "adapters/settings/keys.hpp"
#include "adapters/settings/stored_settings.hpp"
#include "daemon/live/live_log.hpp"

#include <csignal>

namespace tickfit {

live_journal::live_journal(const setting_list& config, place_teller tell_places, segment_writer::disk_write disk)
    : packed_settings_(pack_settings(config)), tell_places_(std::move(tell_places)) {
  const setting* const folder = config.find(keys().journal);
  for (const setting* const other : {config.find(keys().journal_limit), config.find(keys().checkpoint_every)}) {
    if (folder == nullptr && other != nullptr) other->refuse("needs --journal");
  }
  if (folder == nullptr) return;
  if (folder->value.empty()) folder->refuse("must name a folder");
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // a limit on file size is then an error like a full disk
  folder_ = folder->path();
  limit_bytes_ = config.get(keys().journal_limit);
  writer_ = std::make_unique<journal_writer>(folder_, limit_bytes_, log_line, std::move(disk));
  start_ = ask_for_receipt().get().mark.place;
  // Whoever deleted every segment wants a fresh start.
  if (!has_past()) {
    std::filesystem::remove_all(checkpoint_folder(folder_));
    std::filesystem::remove_all(history_path(folder_));
  }
  writer_->submit({{has_past() ? event::kind::resume : event::kind::restart}, packed_settings_});
}

std::optional<live_journal::last_ticks> live_journal::find_last_ticks() const {
  if (!has_past()) return std::nullopt;
  journal_record record;
  for (std::vector<std::uint64_t> segments = list_segments(folder_); !segments.empty(); segments.pop_back()) {
    block_reader reader(folder_, {segments.back(), 0}, std::min(start_, {segments.back(), UINT64_MAX}));
    std::vector<located_block> blocks;
    while (const auto block = reader.next()) {
      const block_header& header = block->header;
      if (header.what == block_kind::ticks && header.phase != block_phase::warm_up) blocks.push_back(*block);
    }
    for (; !blocks.empty(); blocks.pop_back()) {
      if (blocks.back().header.version < block_header::third_version) {
        const auto written = std::filesystem::last_write_time(segment_path(folder_, segments.back()));
        return last_ticks{std::chrono::file_clock::to_sys(written), std::nullopt};
      }
      if (!reader.load(blocks.back(), record)) continue;
      if (const std::optional<feed_places> places = unpack_feed_places(record.feed_places))
        return last_ticks{places->wall, places};
    }
  }
  return std::nullopt;
}

void live_journal::change_phase(block_phase phase) {
  flush();
  phase_ = phase;
}

void live_journal::record_rereading(block_place from) {
  change_phase(block_phase::warm_up);
  submit_block({{event::kind::ticks}, "", from});
}

void live_journal::submit_block(journal_record block) {
  block.phase = phase_;
  writer_->submit(std::move(block));
}

std::shared_future<journal_receipt> live_journal::ask_for_receipt() {
  flush();
  return writer_->ask_for_receipt();
}

void live_journal::gather(std::span<const tick> ticks, std::span<const std::string> names) {
  if (place_in_block_.size() < names.size()) place_in_block_.resize(names.size(), no_symbol);
  for (tick each : ticks) {
    if (each.symbol >= names.size()) continue;
    if (ticks_.size() == max_block_ticks) [[unlikely]]
      flush();
    symbol_id& place = place_in_block_[each.symbol];
    if (place == no_symbol) {
      place = static_cast<symbol_id>(names_.size());
      names_.push_back(names[each.symbol]);
      symbols_in_block_.push_back(each.symbol);
    }
    each.symbol = place;
    ticks_.push_back(each);
    ++events_;
  }
}

void live_journal::submit(const event& next) {
  flush();
  ++events_;
  if (!next.names) {
    submit_block({next, next.settings ? packed_settings_ : ""});
    return;
  }
  if (next.what == event::kind::ticks) {
    gather(next.ticks, *next.names);
    flush();
    return;
  }
  for (std::span rest{*next.names}; !rest.empty();) {
    const std::span part = rest.first(std::min(rest.size(), max_block_ticks));
    submit_block({{next.what, {}, std::make_shared<const std::vector<std::string>>(part.begin(), part.end())}});
    rest = rest.subspan(part.size());
  }
}

void live_journal::use_settings(const setting_list& config) {
  packed_settings_ = pack_settings(config);
}

void live_journal::flush() {
  if (ticks_.empty()) return;
  journal_record block;
  if (const auto places = phase_ != block_phase::warm_up ? tell_places_(symbols_in_block_, names_) : std::nullopt)
    block.feed_places = pack_feed_places(*places);
  block.ticks.reserve(std::min(2 * ticks_.size(), max_block_ticks));
  block.ticks.swap(ticks_);
  block.names = std::make_shared<const std::vector<std::string>>(std::move(names_));
  submit_block(std::move(block));
  for (const symbol_id symbol : symbols_in_block_) place_in_block_[symbol] = no_symbol;
  symbols_in_block_.clear();
  names_.clear();
}

void live_journal::close() {
  flush();
  if (writer_) writer_->close();
}

}  // namespace tickfit
