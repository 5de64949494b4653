#pragma once

#include "tickfit/core/tick.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tickfit {

struct engine_settings;
struct stored_series;

using name_list = std::shared_ptr<const std::vector<std::string>>;

/// One step of the stream that an engine is a function of, whether it comes from a feed, a file or a journal.
struct event {
  enum class kind : std::uint8_t {
    ticks,
    gap,         ///< ticks of unknown symbols were lost
    retirement,  ///< of the symbols in `names`
    settings,    ///< `settings` replace those in force
    restart,     ///< the engine begins afresh with `settings`, and says nothing until `restored`
    resume,      ///< the engine goes on as it is after a restart, and says nothing until `restored`
    samples,     ///< `older` go before those that their series has, as far as its window has room
    restored,    ///< the warm-up after a restart is over, and each series restates its estimates
    end,         ///< of the input
  };
  kind what = kind::ticks;
  std::vector<tick> ticks = {};
  /// The ticks' symbols are places in this list. If it is null, they are numbers of the engine's own symbol table.
  /// Events that share one list spare the engine from looking its names up again.
  name_list names = {};
  std::shared_ptr<const engine_settings> settings = {};
  std::shared_ptr<const stored_series> older = {};
};

class event_source {
public:
  virtual ~event_source() = default;
  /// Replaces `next` with the next event. False at the end, for which there is no event.
  virtual bool read(event& next) = 0;
  /// How much has been read, from 0 to 1, if that is known.
  [[nodiscard]] virtual std::optional<double> progress() const { return std::nullopt; }
};

}  // namespace tickfit
