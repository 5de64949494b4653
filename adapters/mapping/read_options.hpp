#pragma once
#include "adapters/mapping/layout.hpp"

#include <optional>

namespace tickfit {

/// What the user says of an input. The rest of its `layout` is recognised from the input itself.
struct read_options {
  /// Columns by name or number. `price` may list several, each of which becomes a symbol.
  record_layout fields;
  std::optional<char> separator;
  std::optional<char> decimal_mark;
  tickfit::time_format time_format = time_format::automatic;
  std::optional<tickfit::date_order> date_order;
  std::optional<std::chrono::sys_days> date;
  std::string zone = "UTC";
};

}  // namespace tickfit
