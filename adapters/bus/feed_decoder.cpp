#include "adapters/bus/feed_decoder.hpp"

#include "adapters/output/topics.hpp"
#include "adapters/text/percent_escape.hpp"
#include "adapters/text/strings.hpp"
#include "tickfit/core/glob.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <set>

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
  record_layout& record = ticks.records.emplace_back();
  record.symbol = topic_field;
  record.time = "/time";
  record.price = "/price";
  record.bid = "/bid";
  record.ask = "/ask";
  record.seq = "/seq";
  return ticks;
}

std::vector<std::string> subscriptions_for(const layout& messages, const symbol_choice& choice) {
  std::set<std::string> prefixes;
  const auto add = [&](const record_layout& record, std::string_view symbol_start, bool whole) {
    // The topic holds the symbol without its suffix, which the start of a glob may reach into.
    const std::size_t suffix_at =
        record.suffix.empty() ? std::string_view::npos : symbol_start.find(record.suffix.front());
    if (whole && !symbol_start.ends_with(record.suffix)) return;
    symbol_start = symbol_start.substr(0, whole ? symbol_start.size() - record.suffix.size() : suffix_at);
    std::string prefix = messages.topic_prefix;
    if (messages.escaped_topic) {
      append_percent_escaped(prefix, symbol_start);
    } else {
      prefix += symbol_start;
    }
    prefixes.insert(prefix);
  };
  for (const record_layout& record : messages.records) {
    if (record.symbol != topic_field || !record.venue.empty()) return {messages.topic_prefix};
    for (const std::string& pattern : choice.patterns)
      add(record, glob_prefix(pattern), glob_prefix(pattern) == pattern);
    for (const std::string& leg : choice.legs) add(record, leg, true);
  }
  std::vector<std::string> subscriptions;
  if (is_native(messages)) subscriptions = {std::string(topics::recording), std::string(topics::batch)};
  for (const std::string& prefix : prefixes) {
    if (subscriptions.empty() || !prefix.starts_with(subscriptions.back())) subscriptions.push_back(prefix);
  }
  return subscriptions;
}

std::vector<std::string> partition_subscriptions(std::span<const std::string> partitions) {
  std::set<std::string> prefixes{std::string(topics::recording)};
  for (const std::string& name : partitions) prefixes.insert(fmt::format("{}{} ", topics::batch, name));
  return {prefixes.begin(), prefixes.end()};
}

feed_decoder::feed_decoder(std::string name, const layout& messages, symbol_table& symbols)
    : name_(std::move(name)), native_(is_native(messages)), suffix_(messages.records.front().suffix),
      symbols_(&symbols), records_(messages, symbols, counts_) {}

feed_notice feed_decoder::decode(std::string_view first, std::optional<std::string_view> second, timestamp received,
                                 std::vector<tick>& out) {
  if (native_ && first.starts_with(topics::recording)) {
    return first.find(R"("end")") == std::string_view::npos ? feed_notice::recording_begins
                                                            : feed_notice::recording_ends;
  }
  feed_notice notice = feed_notice::none;
  const char* fault = nullptr;
  if (native_ && first.starts_with(topics::batch)) {
    const std::string_view topic = first.substr(0, first.find(' '));
    fault = decode_batch(topic, second.value_or(first.substr(std::min(first.size(), topic.size() + 1))), out, notice);
  } else {
    std::string_view record = second.value_or(first);
    while (record.ends_with('\n') || record.ends_with('\r') || record.ends_with('\0')) record.remove_suffix(1);
    padded_.resize(std::max(padded_.size(), record.size() + record_padding));
    std::ranges::copy(record, padded_.begin());
    const std::string_view copy{padded_.data(), record.size()};
    records_.stamp_untimed(received);
    fault = second ? records_.decode(first, copy, out) : records_.decode(copy, out);
  }
  if (fault != nullptr)
    counts_.reject([this] { return fmt::format("{} message {}", name_, counts_.records); }, fault,
                   second.value_or(first));
  return notice;
}

const char* feed_decoder::decode_batch(std::string_view topic, std::string_view payload, std::vector<tick>& out,
                                       feed_notice& notice) {
  ++counts_.records;
  if (const char* const fault = read_batch(payload, batch_)) return fault;
  batch_symbols_.resize(batch_.symbols.size());
  symbol_id* id = batch_symbols_.data();
  for (const std::string_view symbol : batch_.symbols) {
    *id = suffix_.empty() || symbol.empty() ? intern_symbol(*symbols_, symbol)
                                            : intern_symbol(*symbols_, std::string(symbol) + suffix_);
    if (*id++ == no_symbol && !valid_symbol(symbol)) return "a symbol must be 1 to 128 bytes of UTF-8";
  }

  auto partition = partitions_.find(topic);
  if (partition == partitions_.end()) {
    if (partitions_.size() == max_partitions || topic.size() > max_symbol_bytes)
      return "too many partitions, or too long a name";
    partition = partitions_.emplace(topic, batch_position{batch_.run, batch_.first_seq}).first;
  }
  batch_position& position = partition->second;
  if (batch_.run != position.run || batch_.first_seq < position.next_seq) {
    ++counts_.restarts;
    notice = feed_notice::gap;
  } else if (batch_.first_seq > position.next_seq) {
    ++counts_.gaps;
    counts_.missing += batch_.first_seq - position.next_seq;
    notice = feed_notice::gap;
  }
  position = {batch_.run, batch_.first_seq + batch_.ticks.size()};

  for (tick& each : batch_.ticks) each.symbol = batch_symbols_[each.symbol];
  if (out.empty()) {
    out.swap(batch_.ticks);
  } else {
    out.insert(out.end(), batch_.ticks.begin(), batch_.ticks.end());
  }
  return nullptr;
}

}  // namespace tickfit
