#pragma once
#include "adapters/config/setting_list.hpp"
#include "adapters/wire/status_message.hpp"

#include <functional>

namespace tickfit {

/// The daemon's side of --journal; without that setting it does nothing. Each event is recorded just
/// before the engine gets it. No call but `resume` blocks, and only the event loop's thread may make any.
class live_journal {
public:
  /// Takes the folder. Throws data_error if another daemon has it.
  explicit live_journal(const setting_list& /*given*/) {}

  /// Feeds a fresh engine the journal's last two windows, calling `settle` after each block, and records the
  /// restart with its settings. The caller keeps the engine silent meanwhile, then calls `restate`.
  void resume(engine& /*fresh*/, const engine_settings& /*settings*/, const std::function<void()>& /*settle*/) {}

  /// The ticks' symbols are places in `names`, or stand-ins past its end.
  void record(std::span<const tick> /*ticks*/, std::span<const std::string> /*names*/) {}
  void record_gap() {}
  /// After this, the number `id` may come to stand for another name.
  void record_retirement(symbol_id /*id*/, std::string_view /*name*/) {}
  void record_settings(const setting_list& /*given*/) {}

  /// Call it ten times a second.
  void beat() {}
  /// Blocks until all that was recorded is on disk.
  void close() {}
  [[nodiscard]] journal_status status() const { return {}; }
};

}  // namespace tickfit
