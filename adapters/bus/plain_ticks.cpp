#include "adapters/bus/plain_ticks.hpp"

#include "adapters/output/topics.hpp"
#include "adapters/text/numbers.hpp"
#include "adapters/text/time_reader.hpp"

#include <charconv>

namespace tickfit {
namespace {

enum plain_member : std::uint8_t { time_member, price_member, seq_member, plain_member_count };

bool read_whole_epoch(std::string_view text, timestamp& time) noexcept {
  std::uint64_t count = 0;
  if (!digit_words::read_long_integer(text, count)) return false;
  const duration unit = epoch_unit_of(epoch_format_for(static_cast<double>(count)));
  duration::rep nanoseconds = 0;
  if (__builtin_mul_overflow(count, unit.count(), &nanoseconds)) return false;
  time = timestamp{duration{nanoseconds}};
  return in_range(time);
}

}  // namespace

plain_ticks::plain_ticks() {
  members_.want("time", time_member);
  members_.want("price", price_member);
  members_.want("seq", seq_member);
}

[[gnu::flatten]] bool plain_ticks::read(std::string_view message, const symbol_table& symbols,
                                        reading& out) const noexcept {
  if (!consume(message, topics::tick)) return false;
  const auto ends_plain_name = [](char byte) { return static_cast<unsigned char>(byte) <= ' ' || byte == '%'; };
  const std::string_view name{message.begin(), std::ranges::find_if(message, ends_plain_name)};
  message.remove_prefix(name.size());
  std::array<std::string_view, plain_member_count> texts;
  if (!consume(message, " ") || !members_.read(message, texts)) return false;
  out.symbol = symbols.find(name);
  if (out.symbol == no_symbol || !read_whole_epoch(texts[time_member], out.time) || texts[price_member].empty() ||
      !read_usable(texts[price_member], '.', out.price))
    return false;
  out.seq.reset();
  const std::string_view seq = texts[seq_member];
  if (seq.empty()) return true;
  const auto [end, error] = std::from_chars(seq.begin(), seq.end(), out.seq.emplace());
  return error == std::errc{} && end == seq.end();
}

}  // namespace tickfit
