#include "adapters/bus/tick_encoder.hpp"

#include "adapters/output/topics.hpp"
#include "adapters/text/json_writer.hpp"
#include "adapters/text/percent_escape.hpp"
#include "adapters/text/time_text.hpp"

#include <boost/crc.hpp>

namespace tickfit {
namespace {

void write_tick_time(json_writer& json, timestamp time) {
  // An earlier time in nanoseconds is so small a number that a reader would take it for a coarser unit.
  constexpr timestamp first_plain_time = std::chrono::sys_days{std::chrono::year{1974} / 1 / 1};
  if (time >= first_plain_time) {
    json.member("time"_key, time.time_since_epoch().count());
  } else {
    json.member("time"_key, time);
  }
}

void write_split(json_writer& json, const tick& split) {
  json.member("ratio"_key, split.price);
  if (split.time == earliest_time) return;
  if (split.time == std::chrono::floor<std::chrono::days>(split.time)) {
    const std::string time = format_time(split.time);
    json.member("date"_key, std::string_view{time}.substr(0, time.find('T')));
  } else {
    write_tick_time(json, split.time);
  }
}

}  // namespace

void tick_encoder::add_symbol(const std::string& name) {
  std::string topic{topics::tick};
  append_percent_escaped(topic, name);
  boost::crc_32_type crc;
  crc.process_bytes(name.data(), name.size());
  symbols_.push_back({name, topic + ' ', crc.checksum() % partitions_.size()});
}

std::string_view tick_encoder::json(const tick& one) {
  symbol_state& symbol = symbols_[one.symbol];
  if (one.kind == tick_kind::split) {
    message_.assign(topics::adjust).append(symbol.topic, topics::tick.size());
    json_writer json(message_);
    json.object([&] { write_split(json, one); });
    return message_;
  }
  ++symbol.seq;
  message_ = symbol.topic;
  json_writer json(message_);
  json.object([&] {
    write_tick_time(json, one.time);
    json.member("price"_key, one.price);
    json.member("seq"_key, symbol.seq);
    if (one.kind == tick_kind::daily) json.member("daily"_key, true);
    if (one.after_roll) json.member("roll"_key, true);
  });
  return message_;
}

std::string_view tick_encoder::batch(std::span<const tick> ticks, std::size_t partition) {
  batch_.symbols.clear();
  batch_.ticks.assign(ticks.begin(), ticks.end());
  for (tick& each : batch_.ticks) {
    symbol_state& symbol = symbols_[each.symbol];
    if (symbol.place_in_batch == no_symbol) {
      symbol.place_in_batch = static_cast<symbol_id>(batch_.symbols.size());
      batch_.symbols.emplace_back(symbol.name);
    }
    each.symbol = symbol.place_in_batch;
  }
  for (const tick& each : ticks) symbols_[each.symbol].place_in_batch = no_symbol;
  batch_.first_seq = partitions_[partition].sent;
  partitions_[partition].sent += ticks.size();
  append_batch(message_.assign(topics::batch).append(std::to_string(partition)) += ' ', batch_);
  return message_;
}

void tick_encoder::spread(std::span<const tick> ticks, const std::function<void(std::string_view)>& send) {
  for (const tick& each : ticks) partitions_[symbols_[each.symbol].partition].waiting.push_back(each);
  for (std::size_t partition = 0; partition < partitions_.size(); ++partition) {
    std::vector<tick>& waiting = partitions_[partition].waiting;
    if (!waiting.empty()) send(batch(waiting, partition));
    waiting.clear();
  }
}

}  // namespace tickfit
