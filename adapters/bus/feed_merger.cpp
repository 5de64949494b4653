#include "adapters/bus/feed_merger.hpp"

namespace tickfit {

feed_merger::feed_merger(const std::vector<bool>& bound)
    : ticks_(bound, counts_), batches_(bound.size(), ticks_.has_several_paths(), counts_) {}

void feed_merger::take_each(std::size_t feed, const feed_message& message, timestamp now, std::vector<tick>& ticks) {
  const auto is_split = [](const tick& one) { return one.kind == tick_kind::split && one.symbol < unwanted_symbol; };
  if (message.numbers.empty() && std::ranges::none_of(ticks, is_split)) return;
  arrived_.swap(ticks);
  ticks.clear();
  auto number = message.numbers.begin();
  for (std::size_t place = 0; place < arrived_.size(); ++place) {
    const tick& one = arrived_[place];
    if (is_split(one)) {
      ticks_.take_split(one, now, ticks);
    } else if (number != message.numbers.end() && number->place <= place) {  // its own split may come first
      ticks_.take(feed, one, print_of(one, *number), now, ticks);
      ++number;
    } else {
      ticks.push_back(one);
    }
  }
  drop_bare_numbers(ticks);
}

void feed_merger::drop_bare_numbers(std::vector<tick>& ticks) {
  for (tick& one : ticks) {
    if (is_bare_number(one) && one.after_gap) gaps_owed_.insert(one.symbol);
    if (one.has_price() && gaps_owed_.erase(one.symbol) > 0) one.after_gap = true;
  }
  std::erase_if(ticks, is_bare_number);
}

std::optional<feed_places> feed_merger::take_places(std::span<const symbol_id> symbols,
                                                    std::span<const std::string> names, timestamp now) {
  std::optional<feed_places> places = seam_.take_places(now);
  if (!places) return places;
  for (std::size_t place = 0; place < std::min(symbols.size(), feed_places::most_noted); ++place) {
    if (const std::optional<std::uint64_t> seq = ticks_.last_seq(symbols[place]))
      places->last_seqs[names[place]] = *seq;
  }
  batches_.note_places(*places);
  return places;
}

std::optional<bool> feed_merger::release(timestamp now, std::vector<tick>& ticks) {
  ticks.clear();
  if (batches_.release(now, ticks)) return true;
  ticks_.release(now, ticks);
  drop_bare_numbers(ticks);
  return ticks.empty() ? std::nullopt : std::optional{false};
}

}  // namespace tickfit
