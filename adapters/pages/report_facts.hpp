#pragma once
#include "adapters/settings/setting_list.hpp"
#include "adapters/text/json_writer.hpp"

namespace tickfit {

/// What any report says of how it was made. A report is passed on, so it is written with no folder of its author's.
struct report_facts {
  std::string_view command;  ///< such as "replay"
  const setting_list* given;
  std::span<const std::string> paths;  ///< of every input that was read
  std::vector<std::string> input;      ///< how they were read and what was skipped, in lines
  std::vector<std::string> settings;   ///< as they were resolved, in lines

  /// Writes the members "title", "input", "settings" and "recipe". That is the command and the configs which make the
  /// report again.
  void write(json_writer& json) const;
};

}  // namespace tickfit
