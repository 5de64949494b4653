#pragma once
#include <span>
#include <string_view>

namespace tickfit {

struct page_file {
  std::string_view name;
  std::string_view text;
};

/// This folder's HTML, CSS and JavaScript, and chart.min.js, as they were at build time.
[[nodiscard]] std::span<const page_file> page_files();
/// Null if there is no such file.
[[nodiscard]] const page_file* find_page_file(std::string_view name);

}  // namespace tickfit
