#include "adapters/bus/feed_places.hpp"

#include "adapters/text/byte_fields.hpp"

namespace tickfit {

std::string pack_feed_places(const feed_places& places) {
  using namespace byte_fields;
  std::string out;
  for (const duration time : {places.wall.time_since_epoch(), places.newest.time_since_epoch(), places.longest_pause})
    put_number(out, std::bit_cast<std::uint64_t>(time));
  put_number(out, places.last_seqs.size());
  for (const auto& [symbol, seq] : places.last_seqs) {
    put_text(out, symbol);
    put_number(out, seq);
  }
  for (const auto& [partition, place] : places.batches) {
    put_text(out, partition);
    put_number(out, place.run);
    put_number(out, place.next_seq);
  }
  return out;
}

std::optional<feed_places> unpack_feed_places(std::string_view bytes) try {
  using namespace byte_fields;
  const auto take_length = [&bytes] { return std::bit_cast<duration>(take_number(bytes)); };
  feed_places places{timestamp{take_length()}, timestamp{take_length()}, take_length()};
  for (std::uint64_t left = take_number(bytes); left > 0; --left) {
    const std::string symbol(take_text(bytes));
    places.last_seqs[symbol] = take_number(bytes);
  }
  while (!bytes.empty()) {
    const std::string partition(take_text(bytes));
    places.batches[partition] = {take_number(bytes), take_number(bytes)};
  }
  return places;
} catch (const data_error&) {
  return std::nullopt;
}

void restart_seam::expect(std::optional<feed_places> before) {
  is_open_ = true;
  before_ = std::move(before);
  if (before_) earlier_pause_ = before_->longest_pause;
}

void restart_seam::note_time(timestamp time) noexcept {
  constexpr std::uint32_t stretch = 1000;
  constexpr duration longest = std::chrono::days{366};
  if (time > newest_ && newest_ != timestamp::min()) {
    pause_ = std::max(pause_, std::min(time, newest_ + longest) - newest_);
    if (++pauses_ % stretch == 0) earlier_pause_ = std::exchange(pause_, {});
  }
  newest_ = time;
  has_news_ = true;
}

std::optional<restart_seam::loss> restart_seam::compare(const feed_message& message, std::span<const tick> ticks,
                                                        const symbol_table& symbols) {
  constexpr std::uint32_t most_compared = 100'000;
  is_open_ = false;
  if (!before_) return loss{};
  const std::optional<std::uint64_t> missing = missing_before(message, ticks, symbols);
  const bool paused = compared_ == 0 && !missing && in_range(before_->newest) &&
                      ticks.front().time > before_->newest + 2 * before_->longest_pause;
  if (missing.value_or(0) > 0 || paused) return loss{missing.value_or(0)};
  ++compared_;
  is_open_ = compared_ < most_compared && !(before_->last_seqs.empty() && before_->batches.empty());
  return std::nullopt;
}

std::optional<std::uint64_t> restart_seam::missing_before(const feed_message& message, std::span<const tick> ticks,
                                                          const symbol_table& symbols) {
  if (!before_) return std::nullopt;
  if (message.batch != nullptr) {
    const auto place = before_->batches.extract(message.batch->partition);
    if (!place || place.mapped().run != message.batch->run) return std::nullopt;
    return message.batch->first_seq - std::min(place.mapped().next_seq, message.batch->first_seq);
  }
  std::optional<std::uint64_t> missing;
  for (const record_decoder::numbered_tick& number : message.numbers) {
    if (number.place >= ticks.size() || ticks[number.place].symbol >= symbols.names().size()) continue;
    const auto last = before_->last_seqs.extract(symbols.names()[ticks[number.place].symbol]);
    if (last && number.seq > last.mapped()) missing = missing.value_or(0) + (number.seq - last.mapped() - 1);
  }
  return missing;
}

}  // namespace tickfit
