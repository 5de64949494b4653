#pragma once
#include "adapters/input/layout.hpp"

#include <memory>
#include <optional>

namespace tickfit {

class setting_list;

/// What the time of a bar marks.
enum class bar_stamp : std::uint8_t { start, end };

/// What the user, or a named layout, says of an input. The rest is recognised from the input itself.
struct read_options {
  /// The layout that recognition starts from. If its `records` are given, no field is left to recognise.
  layout base_layout;
  /// Otherwise: fields by name, number or pointer. `price` may list several, each of which becomes a symbol.
  record_layout fields;

  std::string layout_name;
  /// The user's settings, if they name no layout, so that one may be recognised and put under them.
  std::shared_ptr<const setting_list> given;
  bool zone_given = false;
  double fixed_point = 1;  ///< what prices are divided by if they are written as large whole numbers
  std::string low;         ///< these two name fields between which the price must lie
  std::string high;

  std::optional<record_format> format;
  std::optional<char> separator;
  std::optional<char> decimal_mark;
  std::optional<tickfit::date_order> date_order;
  std::optional<std::chrono::sys_days> date;
  std::optional<bar_stamp> stamp;  ///< given, it also says that the rows are bars
  std::string name_pattern;        ///< a regular expression whose first group picks the symbol out of the path
  std::optional<std::chrono::sys_days> not_before;  ///< earlier times show that the layout is the wrong one
  bool keep_stamps = false;                         ///< bars and daily rows stay plain ticks at the times in the file
};

}  // namespace tickfit
