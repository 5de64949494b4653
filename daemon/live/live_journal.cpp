#include "daemon/live/live_journal.hpp"

#include "adapters/journal/journal_events.hpp"
#include "adapters/journal/warm_start.hpp"
#include "adapters/settings/keys.hpp"
#include "adapters/settings/stored_settings.hpp"
#include "adapters/text/strings.hpp"
#include "daemon/live/live_log.hpp"

#include <csignal>
#include <fmt/core.h>

namespace tickfit {

live_journal::live_journal(const setting_list& config) : packed_settings_(pack_settings(config)) {
  const setting* const folder = config.find(keys().journal);
  const setting* const limit = config.find(keys().journal_limit);
  if (folder == nullptr && limit != nullptr) limit->refuse("needs --journal");
  if (folder == nullptr) return;
  if (folder->value.empty()) folder->refuse("must name a folder");
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // a limit on file size is then an error like a full disk
  folder_ = folder->path();
  writer_ = std::make_unique<journal_writer>(folder_, config.get(keys().journal_limit), log_line);
}

void live_journal::resume(const engine_settings& settings, const std::function<void(const event&)>& apply) {
  const event restart{event::kind::restart, {}, {}, std::make_shared<const engine_settings>(settings)};
  apply(restart);
  if (!writer_) return;
  const std::optional<block_place> start = find_warm_start(folder_, settings);
  std::uint64_t ticks = 0;
  if (start) {
    journal_events warm_up(journal_events::mode::warm_up, {folder_, *start, journal_end, log_line});
    for (event next; warm_up.read(next); ticks += next.ticks.size()) apply(next);
  }
  note(fmt::format("journal in {}; {}", printable(folder_.string()),
                   start ? "warm from its last " + counted(ticks, "tick") : "it has no ticks yet"));
  writer_->submit({restart, packed_settings_, start.value_or(journal_end)});
}

void live_journal::record_history(const event& next) {
  if (!writer_) return;
  while (writer_->behind()) std::this_thread::sleep_for(std::chrono::milliseconds{1});
  in_history_ = true;
  submit(next);
  in_history_ = false;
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
  }
}

void live_journal::submit(const event& next) {
  flush();
  if (!next.names) {
    writer_->submit({next, next.settings ? packed_settings_ : ""});
    return;
  }
  if (next.what == event::kind::ticks) {
    gather(next.ticks, *next.names);
    flush();
    return;
  }
  for (std::span rest{*next.names}; !rest.empty();) {
    const std::span part = rest.first(std::min(rest.size(), max_block_ticks));
    writer_->submit({{next.what, {}, std::make_shared<const std::vector<std::string>>(part.begin(), part.end())}});
    rest = rest.subspan(part.size());
  }
}

void live_journal::use_settings(const setting_list& config) {
  packed_settings_ = pack_settings(config);
}

void live_journal::flush() {
  if (ticks_.empty()) return;
  journal_record block;
  block.is_history = in_history_;
  block.ticks.reserve(std::min(2 * ticks_.size(), max_block_ticks));
  block.ticks.swap(ticks_);
  block.names = std::make_shared<const std::vector<std::string>>(std::move(names_));
  writer_->submit(std::move(block));
  for (const symbol_id symbol : symbols_in_block_) place_in_block_[symbol] = no_symbol;
  symbols_in_block_.clear();
  names_.clear();
}

void live_journal::close() {
  flush();
  if (writer_) writer_->close();
}

}  // namespace tickfit
