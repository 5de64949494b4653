#include "adapters/input/engine_feeder.hpp"

namespace tickfit {

void engine_feeder::take(const input_event& event) {
  using kind = input_event::kind;
  if (event.what != kind::ticks || event.names_afresh) bridge_.forget();
  switch (event.what) {
  case kind::ticks:
    if (!event.names_afresh) names_.insert(names_.end(), event.names.begin(), event.names.end());
    bridge_.push(event.ticks, event.names_afresh ? event.names : names_);
    break;
  case kind::gap: engine_->mark_gap(); break;
  case kind::retirement:
    for (const std::string& name : event.names) engine_->retire(name);
    break;
  case kind::settings: engine_->reconfigure(*event.settings); break;
  case kind::restored: engine_->restate(); break;
  case kind::restart: break;
  }
}

}  // namespace tickfit
