#include "adapters/journal/journal_index.hpp"

#include "adapters/settings/stored_settings.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <map>

namespace tickfit {
namespace {

using kind = block_kind;

bool has_tick_in(time_span span, const located_block& block, block_reader& blocks, journal_record& scratch) {
  const block_header& header = block.header;
  if (header.ticks == 0 || header.latest < span.from || header.earliest >= span.to) return false;
  if (span.holds(header.earliest) || span.holds(header.latest)) return true;
  return blocks.load(block, scratch) &&
         std::ranges::any_of(scratch.ticks, [span](const tick& each) { return span.holds(each.time); });
}

}  // namespace

journal_index::journal_index(std::filesystem::path folder, time_span span) : folder_(std::move(folder)) {
  if (list_segments(folder_).empty()) {
    throw data_error(fmt::format("{}: is a folder, but no journal; to read the files in it, name them, as in {}",
                                 printable(folder_.string()), printable((folder_ / "*.csv").string())));
  }
  std::map<block_place, std::string> changes;
  std::optional<block_place> first;
  std::optional<block_place> restart;  // with no tick since
  block_place last;
  block_reader blocks(folder_, {}, journal_end);
  journal_record record;
  for (bool any_block = false; const auto block = blocks.next(); any_block = true) {
    const kind what = block->header.what;
    if (what == kind::restart && (!any_block || span.from != timestamp::min())) restart = block->place;
    if ((what == kind::settings || what == kind::restart || what == kind::resume || what == kind::head) &&
        blocks.load(*block, record) && (changes.empty() || changes.rbegin()->second != record.packed_settings)) {
      changes[block->place] = record.packed_settings;
    }
    if (has_tick_in(span, *block, blocks, record)) {
      if (!first) begins_with_restart_ = restart && block->header.earliest >= span.from;
      first = first.value_or(restart.value_or(block->place));
      last = block->place;
      ticks_ += block->header.ticks;
    }
    if (what == kind::ticks && block->header.phase == block_phase::live) restart.reset();
  }
  if (span.from != timestamp::min()) from_ = first.value_or(journal_end);
  if (span.to != timestamp::max()) until_ = {last.segment, last.offset + 1};
  for (auto& [place, settings] : changes) {
    if (place <= from_) settings_.clear();
    if (place < until_ && std::ranges::count(settings_, settings) == 0) settings_.push_back(std::move(settings));
  }
  if (settings_.empty()) settings_.push_back(pack_settings({}));
}

record_reader journal_index::records() {
  return {folder_, from_, until_, [this](const std::string& fault) {
            constexpr std::size_t most_noted = 10;
            if (++fault_count_ <= most_noted) faults_.push_back(fault);
          }};
}

std::vector<std::string> journal_index::faults(const record_reader& read) const {
  std::vector<std::string> lines = faults_;
  if (fault_count_ > lines.size())
    lines.push_back(fmt::format("and {} more", with_commas(fault_count_ - lines.size())));
  if (read.missing() > 0) {
    lines.push_back(fmt::format("{}: {} damaged, deleted or never written; each hole counts as a gap",
                                printable(folder_.string()), counted(read.missing(), "block")));
  }
  return lines;
}

}  // namespace tickfit
