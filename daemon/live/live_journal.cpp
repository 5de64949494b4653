#include "daemon/live/live_journal.hpp"

#include "adapters/input/engine_feeder.hpp"
#include "adapters/journal/journal_events.hpp"
#include "adapters/journal/warm_start.hpp"
#include "adapters/settings/stored_settings.hpp"
#include "daemon/commands/console.hpp"
#include "daemon/live/live_log.hpp"
#include "adapters/settings/keys.hpp"

#include <csignal>
#include <fmt/core.h>

namespace tickfit {

live_journal::live_journal(const setting_list& given) : first_settings_(pack_settings(given)) {
  const setting* const folder = given.find(keys().journal);
  const setting* const limit = given.find(keys().journal_limit);
  if (folder == nullptr && limit != nullptr) limit->refuse("needs --journal");
  if (folder == nullptr) return;
  if (folder->value.empty()) folder->refuse("must name a folder");
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // a limit on file size is then an error like a full disk
  folder_ = folder->path();
  writer_ = std::make_unique<journal_writer>(folder_, given.get(keys().journal_limit), log_line);
}

void live_journal::resume(engine& fresh, const engine_settings& settings, const std::function<void()>& settle) {
  if (!writer_) return;
  const std::optional<block_place> start = find_warm_start(folder_, settings);
  if (start) {
    warm_up_events events({folder_, *start, journal_end, log_line}, {});
    engine_feeder feeder(fresh);
    for (input_event event; events.read(event); settle()) feeder.take(event);
  }
  note(fmt::format("journal in {}; {}", printable(folder_.string()),
                   start ? "warm from its last " + counted(fresh.counts().ticks, "tick") : "it has no ticks yet"));
  writer_->submit(
      {.what = journal_record::kind::restart, .settings = first_settings_, .warm_from = start.value_or(journal_end)});
}

void live_journal::gather(std::span<const tick> ticks, std::span<const std::string> names) {
  if (place_in_block_.size() < names.size()) place_in_block_.resize(names.size(), no_symbol);
  for (tick each : ticks) {
    if (each.symbol >= names.size()) continue;
    begin(journal_record::kind::ticks);
    symbol_id& place = place_in_block_[each.symbol];
    if (place == no_symbol) {
      place = static_cast<symbol_id>(open_.names.size());
      open_.names.push_back(names[each.symbol]);
      symbols_in_block_.push_back(each.symbol);
    }
    each.symbol = place;
    open_.ticks.push_back(each);
  }
}

/// Leaves an open block of this kind, with room.
inline void live_journal::begin(journal_record::kind what) {
  if (open_.what != what || std::max(open_.ticks.size(), open_.names.size()) == max_block_ticks) [[unlikely]]
    flush();
  open_.what = what;
}

void live_journal::record_gap() {
  flush();
  if (writer_) writer_->submit({journal_record::kind::gap});
}

void live_journal::record_retirement(std::string_view name) {
  if (!writer_) return;
  begin(journal_record::kind::retirement);
  open_.names.emplace_back(name);
}

void live_journal::record_settings(const setting_list& given) {
  flush();
  if (writer_) writer_->submit({.what = journal_record::kind::settings, .settings = pack_settings(given)});
}

void live_journal::flush() {
  if (open_.names.empty()) return;
  journal_record next;
  next.ticks.reserve(std::min(2 * open_.ticks.size(), max_block_ticks));
  writer_->submit(std::exchange(open_, std::move(next)));
  for (const symbol_id symbol : symbols_in_block_) place_in_block_[symbol] = no_symbol;
  symbols_in_block_.clear();
}

void live_journal::close() {
  flush();
  if (writer_) writer_->close();
}

}  // namespace tickfit
