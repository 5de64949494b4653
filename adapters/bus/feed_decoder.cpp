#include "adapters/bus/feed_decoder.hpp"

#include "adapters/bus/feed_socket.hpp"
#include "adapters/bus/written_date.hpp"
#include "adapters/output/topics.hpp"
#include "adapters/text/percent_escape.hpp"
#include "adapters/text/strings.hpp"
#include "tickfit/core/glob.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <set>
#include <utility>

namespace tickfit {

bool is_native(const layout& messages) {
  return messages.escaped_topic && messages.topic_prefix == topics::tick;
}

layout native_layout() {
  layout ticks;
  ticks.format = record_format::json;
  ticks.topic_separators = {" "};
  ticks.topic_prefix = topics::tick;
  ticks.escaped_topic = true;
  ticks.empty_side_unchanged = true;
  record_layout& record = ticks.records.emplace_back();
  record.symbol = topic_field;
  record.time = "/time";
  record.price = "/price";
  record.bid = "/bid";
  record.ask = "/ask";
  record.seq = "/seq";
  return ticks;
}

namespace {

/// The prefixes of the topics that begin with `start` and go on with a chosen symbol.
std::set<std::string> symbol_prefixes(std::string_view start, const layout& messages, const symbol_choice& choice) {
  std::set<std::string> prefixes;
  const auto add = [&](const record_layout& record, std::string_view symbol_start, bool whole) {
    // The topic holds the symbol without its suffix, which the start of a glob may reach into.
    const std::size_t suffix_at =
        record.suffix.empty() ? std::string_view::npos : symbol_start.find(record.suffix.front());
    if (whole && !symbol_start.ends_with(record.suffix)) return;
    symbol_start = symbol_start.substr(0, whole ? symbol_start.size() - record.suffix.size() : suffix_at);
    std::string prefix{start};
    if (messages.escaped_topic) {
      append_percent_escaped(prefix, symbol_start);
    } else {
      prefix += symbol_start;
    }
    prefixes.insert(prefix);
  };
  for (const record_layout& record : messages.records) {
    if (record.symbol != topic_field || !record.venue.empty()) return {std::string(start)};
    for (const std::string& pattern : choice.patterns)
      add(record, glob_prefix(pattern), glob_prefix(pattern) == pattern);
    for (const std::string& leg : choice.legs) add(record, leg, true);
  }
  return prefixes;
}

std::set<std::string> adjust_prefixes(const layout& messages, const symbol_choice& choice) {
  return is_native(messages) ? symbol_prefixes(topics::adjust, messages, choice)
                             : std::set{std::string(topics::adjust)};
}

/// Leaves out each prefix that another covers.
std::vector<std::string> shortest_prefixes(const std::set<std::string>& prefixes) {
  std::vector<std::string> shortest;
  for (const std::string& prefix : prefixes) {
    if (shortest.empty() || !prefix.starts_with(shortest.back())) shortest.push_back(prefix);
  }
  return shortest;
}

/// The zone and the order of dates mean nothing to an epoch time.
bool suits_plain_ticks(const layout& messages) {
  layout native = native_layout();
  native.zone = messages.zone;
  native.date_order = messages.date_order;
  return messages == native;
}

/// Empty if the text is neither true nor false.
std::optional<bool> read_tick_switch(std::string_view text) noexcept {
  if (text.empty() || text == "false" || text == "0") return false;
  return text == "true" || text == "1" ? std::optional{true} : std::nullopt;
}

}  // namespace

std::vector<std::string> subscriptions_for(const layout& messages, const symbol_choice& choice) {
  std::set<std::string> prefixes = symbol_prefixes(messages.topic_prefix, messages, choice);
  prefixes.merge(adjust_prefixes(messages, choice));
  if (is_native(messages)) prefixes.insert({std::string(topics::recording), std::string(topics::batch)});
  return shortest_prefixes(prefixes);
}

std::vector<std::string> partition_subscriptions(std::span<const std::string> partitions, const layout& messages,
                                                 const symbol_choice& choice) {
  std::set<std::string> prefixes = adjust_prefixes(messages, choice);
  prefixes.emplace(topics::recording);
  for (const std::string& name : partitions) prefixes.insert(fmt::format("{}{} ", topics::batch, name));
  return shortest_prefixes(prefixes);
}

feed_decoder::feed_decoder(std::string name, const layout& messages, symbol_table& symbols)
    : name_(std::move(name)), native_(is_native(messages)), suffix_(messages.records.front().suffix),
      symbols_(&symbols), records_(messages, symbols, counts_), adjustments_(messages) {
  records_.report_numbers(numbers_);
  native_json_ = native_ && messages.format == record_format::json;
  if (!native_json_) return;
  if (suits_plain_ticks(messages)) plain_.emplace();
  time_field_ = records_.want(messages.records.front().time);
  daily_field_ = records_.want("/daily");
  roll_field_ = records_.want("/roll");
}

feed_message feed_decoder::decode(std::string_view first, const std::optional<std::string_view>& second,
                                  timestamp received, std::vector<tick>& out) {
  if (!second && decode_plain(first, out)) return {.numbers = numbers_};
  return decode_any(first, second, received, out);
}

bool feed_decoder::decode_plain(std::string_view message, std::vector<tick>& out) {
  constexpr std::size_t longest_plain = 256;
  if (!plain_ || message.size() > longest_plain) return false;
  plain_ticks::reading plain;
  if (!plain_->read(padded(message), *symbols_, plain)) return false;
  ++counts_.records;
  numbers_.clear();
  if (plain.seq) {
    record_decoder::numbered_tick& number = numbers_.emplace_back();
    number.place = out.size();
    number.seq = *plain.seq;
    number.timed = true;
  }
  tick& made = out.emplace_back();
  made.time = plain.time;
  made.price = plain.price;
  made.symbol = plain.symbol;
  return true;
}

feed_message feed_decoder::decode_any(std::string_view first, std::optional<std::string_view> second,
                                      timestamp received, std::vector<tick>& out) {
  if (native_ && first.starts_with(topics::recording)) {
    return {first.find(R"("end")") == std::string_view::npos ? feed_notice::recording_begins
                                                             : feed_notice::recording_ends};
  }
  feed_message message;
  const char* fault = nullptr;
  const bool is_batch = native_ && first.starts_with(topics::batch);
  if (std::cmp_greater(std::max(first.size(), second.value_or("").size()), max_frame_bytes)) [[unlikely]] {
    ++counts_.records;
    fault = "a frame over 1 MiB";
  } else if (is_batch || first.starts_with(topics::adjust)) {
    ++counts_.records;
    const std::string_view topic = first.substr(0, first.find(' '));
    const std::string_view payload = second.value_or(first.substr(std::min(first.size(), topic.size() + 1)));
    fault = is_batch ? decode_batch(topic, payload, out) : decode_adjustment(topic, payload, out);
    if (is_batch && fault == nullptr) message.batch = &batch_place_;
  } else {
    records_.stamp_untimed(received);
    fault = decode_ticks(first, second, out);
    records_.drop_unused_newcomers(out);
    message.numbers = numbers_;
  }
  if (fault != nullptr)
    counts_.reject([this] { return fmt::format("{} message {}", name_, counts_.records); }, fault,
                   second.value_or(first));
  return message;
}

std::string_view feed_decoder::padded(std::string_view record) {
  while (record.ends_with('\n') || record.ends_with('\r') || record.ends_with('\0')) record.remove_suffix(1);
  padded_.resize(std::max(padded_.size(), record.size() + record_padding));
  std::ranges::copy(record, padded_.begin());
  return {padded_.data(), record.size()};
}

symbol_id feed_decoder::intern(std::string_view symbol) {
  return suffix_.empty() || symbol.empty() ? intern_symbol(*symbols_, symbol)
                                           : intern_symbol(*symbols_, std::string(symbol) + suffix_);
}

const char* feed_decoder::decode_ticks(std::string_view first, std::optional<std::string_view> second,
                                       std::vector<tick>& out) {
  const std::size_t before = out.size();
  const std::string_view record = padded(second.value_or(first));
  numbers_.clear();
  const char* fault = second ? records_.decode(first, record, out) : records_.decode(record, out);
  if (!native_json_ || out.size() == before || is_bare_number(out.back())) return fault;
  const bool is_ordinary = records_.text_at(daily_field_).empty() && records_.text_at(roll_field_).empty() &&
                           !is_bare_date(records_.text_at(time_field_));
  if (is_ordinary) [[likely]]
    return fault;
  fault = read_kind(out.back());
  if (fault != nullptr) {
    out.resize(before);
    numbers_.clear();
  }
  return fault;
}

const char* feed_decoder::read_kind(tick& one) const {
  const std::optional<bool> daily = read_tick_switch(records_.text_at(daily_field_));
  const std::optional<bool> roll = read_tick_switch(records_.text_at(roll_field_));
  if (!daily || !roll) return "daily and roll must be true or false";
  one.after_roll = *roll;
  const std::string_view time = records_.text_at(time_field_);
  if (!*daily && !is_bare_date(time)) return nullptr;
  one.kind = tick_kind::daily;
  one.time = written_date(time).value_or(std::chrono::floor<std::chrono::days>(one.time));
  return nullptr;
}

const char* feed_decoder::decode_adjustment(std::string_view topic, std::string_view payload, std::vector<tick>& out) {
  tick split;
  if (const char* const fault = adjustments_.decode(padded(payload), split)) return fault;
  std::string buffer;
  const std::string_view symbol = percent_unescaped(topic.substr(topics::adjust.size()), buffer);
  if (!valid_symbol(symbol)) return "a symbol must be 1 to 128 bytes of UTF-8";
  split.symbol = intern(symbol);
  out.push_back(split);
  return nullptr;
}

const char* feed_decoder::decode_batch(std::string_view topic, std::string_view payload, std::vector<tick>& out) {
  if (const char* const fault = read_batch(payload, batch_)) return fault;
  batch_symbols_.resize(batch_.symbols.size());
  symbol_id* id = batch_symbols_.data();
  for (const std::string_view symbol : batch_.symbols) {
    *id = suffix_.empty() ? symbols_->find(symbol) : symbols_->find(std::string(symbol) + suffix_);
    if (*id++ == no_symbol && !valid_symbol(symbol)) return "a symbol must be 1 to 128 bytes of UTF-8";
  }

  if (!partitions_.contains(topic)) {
    if (partitions_.size() == max_partitions || topic.size() > max_symbol_bytes)
      return "too many partitions, or too long a name";
    partitions_.emplace(topic);
  }
  // Under another suffix, the same batch gives other symbols.
  batch_place_.partition.assign(topic).append(1, ' ').append(suffix_);
  batch_place_.run = batch_.run;
  batch_place_.first_seq = batch_.first_seq;

  for (tick& each : batch_.ticks) {  // A new symbol takes a place only with a usable tick.
    symbol_id& known = batch_symbols_[each.symbol];
    if (known == no_symbol && usable(each.price)) [[unlikely]]
      known = intern(batch_.symbols[each.symbol]);
    each.symbol = known;
  }
  if (out.empty()) {
    out.swap(batch_.ticks);
  } else {
    out.insert(out.end(), batch_.ticks.begin(), batch_.ticks.end());
  }
  return nullptr;
}

}  // namespace tickfit
