#pragma once
#include "adapters/text/calendar_text.hpp"

namespace tickfit {

/// Whether a time has the form 2024-01-02, and no more.
[[nodiscard]] inline bool is_bare_date(std::string_view time) noexcept {
  constexpr std::string_view form = "YYYY-MM-DD";
  return time.size() == form.size() && time[form.find('-')] == '-' && time[form.rfind('-')] == '-';
}

/// The date that the text of a time begins with, whatever its zone. An epoch number has none.
[[nodiscard]] inline std::optional<std::chrono::sys_days> written_date(std::string_view time) {
  const bool is_number = time.find_first_not_of("0123456789.", 1) == std::string_view::npos;
  return is_number ? std::nullopt : take_date(time, std::nullopt);
}

}  // namespace tickfit
