#include "adapters/input/file_identity.hpp"

#include "adapters/input/file_name.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <filesystem>
#include <fmt/core.h>
#include <map>
#include <set>

namespace tickfit {
namespace {

std::string letters_of_name(const file_description& file) {
  std::string letters = lower_case(symbol_from_name(file.path, ""));
  std::erase_if(letters, [](char c) { return !is_letter(c); });
  return letters;
}

bool prices_disagree(const file_description& one, const file_description& other) {
  std::map<timestamp, double> prices;
  for (const tick& each : one.first_ticks) prices[each.time] = each.price;
  std::ptrdiff_t lead = 0;
  for (const tick& each : other.first_ticks) {
    if (const auto found = prices.find(each.time); found != prices.end()) lead += found->second != each.price ? 1 : -1;
  }
  return lead > 0;
}

}  // namespace

std::vector<std::size_t> files_to_name_apart(reader_list files) {
  std::map<std::string, std::vector<std::size_t>> by_header;
  for (std::size_t each = 0; each < files.size(); ++each) {
    const file_description& file = files[each]->description();
    if (file.named_by_header) by_header[file.layout.records.front().name].push_back(each);
  }
  std::vector<std::size_t> apart;
  for (const auto& [header, sharing] : by_header) {
    const file_description& first = files[sharing.front()]->description();
    const bool is_ticker = std::ranges::none_of(header, [](char c) { return c >= 'a' && c <= 'z'; });
    const auto differs = [&](std::size_t each) {
      const file_description& other = files[each]->description();
      return prices_disagree(first, other) || (!is_ticker && letters_of_name(first) != letters_of_name(other));
    };
    if (std::ranges::any_of(std::span{sharing}.subspan(1), differs))
      apart.insert(apart.end(), sharing.begin(), sharing.end());
  }
  return apart;
}

void refuse_namesakes(reader_list files) {
  std::map<std::pair<std::filesystem::path, std::string>, std::filesystem::path> folders;
  for (const auto& reader : files) {
    const file_description& file = reader->description();
    if (!file.named_by_file) continue;
    const auto path = std::filesystem::absolute(file.path).lexically_normal();
    const auto& folder =
        folders.try_emplace({path.filename(), file.layout.records.front().name}, path.parent_path()).first->second;
    if (folder != path.parent_path()) {
      throw data_error(fmt::format("{}: has the name of {}, and neither names its symbol; if they hold the same one, "
                                   "give --name, and if not, a name to each under [[inputs]] in a config",
                                   file.path, (folder / path.filename()).string()));
    }
  }
}

void refuse_untimed_merge(reader_list files) {
  const auto is_timed = [](const auto& file) { return file->description().timed; };
  const auto untimed = std::ranges::find_if_not(files, is_timed);
  if (files.size() == 1 || untimed == files.end()) return;
  std::set<std::string> symbols;
  const auto is_own = [&symbols](const record_layout& record) {
    return record.time.empty() && record.symbol.empty() && symbols.insert(record.name + record.suffix).second;
  };
  for (const auto& file : files) {
    if (std::ranges::all_of(file->description().layout.records, is_own)) continue;
    throw data_error(
        (*untimed)->description().path +
        ": has no times, so it cannot be merged with the other files; name its column of times with --time");
  }
}

}  // namespace tickfit
