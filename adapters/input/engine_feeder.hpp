#pragma once
#include "adapters/input/input_event.hpp"
#include "adapters/input/symbol_bridge.hpp"

namespace tickfit {

/// Gives one engine its events. A restart needs another engine, and is the caller's to make.
class engine_feeder {
public:
  explicit engine_feeder(engine& target) : engine_(&target), bridge_(target) {}

  void take(const input_event& event);

private:
  engine* engine_;
  symbol_bridge bridge_;
  std::vector<std::string> names_;
};

}  // namespace tickfit
