#include "adapters/wire/feed_decoder.hpp"

#include "adapters/wire/topics.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace tickfit {
namespace {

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

}  // namespace

feed_decoder::feed_decoder(std::string name, symbol_table& symbols)
    : name_(std::move(name)), symbols_(&symbols), records_(native_layout(), symbols, counts_) {}

feed_event feed_decoder::decode(std::string_view first, std::optional<std::string_view> second, timestamp received,
                                std::vector<tick>& out) {
  if (first.starts_with(topics::recording)) {
    return first.find(R"("end")") == std::string_view::npos ? feed_event::recording_begins : feed_event::recording_ends;
  }
  feed_event event = feed_event::none;
  const char* fault = nullptr;
  if (first.starts_with(topics::batch)) {
    const std::string_view topic = first.substr(0, first.find(' '));
    fault = decode_batch(topic, second.value_or(first.substr(std::min(first.size(), topic.size() + 1))), out, event);
  } else {
    const std::string_view record = second.value_or(first);
    padded_.resize(std::max(padded_.size(), record.size() + record_padding));
    std::ranges::copy(record, padded_.begin());
    const std::string_view copy{padded_.data(), record.size()};
    records_.stamp_untimed(received);
    fault = second ? records_.decode(first, copy, out) : records_.decode(copy, out);
  }
  if (fault != nullptr)
    counts_.reject([this] { return fmt::format("{} message {}", name_, counts_.records); }, fault,
                   second.value_or(first));
  return event;
}

const char* feed_decoder::decode_batch(std::string_view topic, std::string_view payload, std::vector<tick>& out,
                                       feed_event& event) {
  constexpr std::size_t max_partitions = 4096;
  ++counts_.records;
  if (const char* const fault = read_batch(payload, batch_)) return fault;
  batch_symbols_.clear();
  for (const std::string_view symbol : batch_.symbols) {
    batch_symbols_.push_back(symbols_->intern(symbol));
    if (batch_symbols_.back() == no_symbol && !valid_symbol(symbol)) return "a symbol must be 1 to 128 bytes of UTF-8";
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
    event = feed_event::gap;
  } else if (batch_.first_seq > position.next_seq) {
    ++counts_.gaps;
    counts_.missing += batch_.first_seq - position.next_seq;
    event = feed_event::gap;
  }
  position = {batch_.run, batch_.first_seq + batch_.ticks.size()};

  for (tick& each : batch_.ticks) each.symbol = batch_symbols_[each.symbol];
  out.insert(out.end(), batch_.ticks.begin(), batch_.ticks.end());
  return nullptr;
}

}  // namespace tickfit
