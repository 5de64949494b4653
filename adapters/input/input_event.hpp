#pragma once
#include "tickfit/engine/settings.hpp"

namespace tickfit {

/// One step of the stream that an engine is a function of.
struct input_event {
  enum class kind : std::uint8_t {
    ticks,
    gap,
    retirement,  ///< of the symbols in `names`
    settings,
    restart,   ///< a fresh engine with `settings`, which is silent until ...
    restored,  ///< ... this, when it restates its estimates
  };

  kind what = kind::ticks;
  std::vector<tick> ticks;
  /// The ticks' symbols are places in the list of all names so far. These are added to it, ...
  std::vector<std::string> names;
  bool names_afresh = false;  ///< ... or replace it
  std::shared_ptr<const engine_settings> settings;
  std::optional<double> progress;  ///< from 0 to 1, if known
};

class event_source {
public:
  virtual ~event_source() = default;
  /// Fills in the next event; false at the end.
  virtual bool read(input_event& event) = 0;
};

}  // namespace tickfit
