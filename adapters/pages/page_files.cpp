#include "adapters/pages/page_files.hpp"

#include <algorithm>
#include <array>

#pragma GCC diagnostic ignored "-Woverlength-strings"

namespace tickfit {

std::span<const page_file> page_files() {
  using namespace std::string_view_literals;
  static constexpr auto files = std::to_array<page_file>({
#include "page_files.inc"
  });
  return files;
}

const page_file* find_page_file(std::string_view name) {
  const auto files = page_files();
  const auto found = std::ranges::find(files, name, &page_file::name);
  return found == files.end() ? nullptr : &*found;
}

}  // namespace tickfit
