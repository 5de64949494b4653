#include "adapters/bus/feed_config.hpp"

#include "adapters/bus/feed_decoder.hpp"
#include "adapters/bus/security_config.hpp"
#include "adapters/input/input_config.hpp"
#include "adapters/text/errors.hpp"

#include <fmt/core.h>

namespace tickfit {
namespace {

/// tickfit's own layout, with any of its fields renamed.
layout adjusted_native_layout(const read_options& options) {
  layout messages = native_layout();
  messages.time_format = options.base_layout.time_format;
  record_layout& record = messages.records.front();
  for (const auto member :
       {&record_layout::time, &record_layout::symbol, &record_layout::seq, &record_layout::suffix}) {
    if (!(options.fields.*member).empty()) record.*member = options.fields.*member;
  }
  if (!options.fields.name.empty())
    throw usage_error(
        "name applies to files and to feeds with a layout; to tell native feeds apart, give each a suffix");
  return messages;
}

/// A feed has no header to recognise, so all that matters must be given.
layout resolve_messages(const setting_list& config) {
  const read_options options = resolve_read_options(config);
  const bool native = options.base_layout.records.empty() && options.fields.price.empty() && options.fields.bid.empty();
  if (native && !options.layout_name.empty())
    config.find(keys().layout)->refuse("names no price, so it serves files with a header only");
  layout messages = native ? adjusted_native_layout(options) : options.base_layout;
  if (messages.records.empty()) messages.records.push_back(options.fields);
  const record_layout& first = messages.records.front();
  const bool numbered = (first.price + first.bid).find_first_not_of("0123456789") == std::string::npos;
  messages.format = options.format.value_or(numbered ? record_format::delimited : record_format::json);
  messages.separator = options.separator.value_or(messages.separator);
  messages.decimal_mark = options.decimal_mark.value_or(messages.decimal_mark);
  messages.date_order = options.date_order;
  messages.date = options.date.value_or(messages.date);
  messages.zone = options.base_layout.zone;
  if (options.stamp == bar_stamp::start)
    throw usage_error("a feed's bars need the time of their end, or none; stamp = start is for files");
  if (std::ranges::all_of(messages.records,
                          [](const record_layout& each) { return each.symbol.empty() && each.name.empty(); })) {
    throw usage_error("the feed's layout names no symbol; give --symbol (a field, or topic) or --name");
  }
  return messages;
}

std::vector<std::string> resolve_subscriptions(const setting_list& config, const layout& messages, bool pull,
                                               const symbol_choice& choice) {
  std::vector<std::string> partitions;
  for (const setting& each : config.items(keys().partitions)) {
    if (pull || !is_native(messages)) each.refuse("only tickfit's own batches, on a SUB, have partitions");
    if (each.value.empty() || each.value.find(' ') != std::string::npos) each.refuse("a partition's name is one word");
    partitions.push_back(each.value);
  }
  return partitions.empty() ? subscriptions_for(messages, choice)
                            : partition_subscriptions(partitions, messages, choice);
}

void add_feeds(const setting_list& own, const symbol_choice& choice, std::vector<feed_input>& feeds) {
  const setting_list config = with_layout(own);
  const layout messages = resolve_messages(config);
  const bool pull = config.get(keys().pull);
  const auto add = [&](const std::string& endpoint, bool bind) {
    feeds.push_back({{endpoint, bind, pull, resolve_subscriptions(config, messages, pull, choice),
                      bind ? resolve_server(config, keys().feed_allow) : resolve_client(config, keys().feed_key)},
                     messages});
  };
  for (const setting& each : config.all(keys().feed)) add(each.value, false);
  for (const setting& each : config.all(keys().feed_bind)) add(each.value, true);
  if (!config.has(keys().feed) && !config.has(keys().feed_bind)) add(keys().feed.usual, false);
}

void refuse_unused_keys(const setting_list& config, std::span<const feed_input> feeds) {
  const auto binds = [](const feed_input& feed) { return feed.address.bind; };
  refuse_unused(config, keys().feed_allow, std::ranges::any_of(feeds, binds),
                "--feed-bind; for --feed, give --feed-key");
  refuse_unused(config, keys().feed_key, !std::ranges::all_of(feeds, binds),
                "--feed; for --feed-bind, give --feed-allow");
}

}  // namespace

std::vector<feed_input> resolve_feeds(const setting_list& config, const symbol_choice& choice) {
  std::vector<feed_input> feeds;
  const std::vector<setting_list::section> sections = config.sections(tables::feeds);
  const setting* const plain = config.has(keys().feed) ? config.find(keys().feed) : config.find(keys().feed_bind);
  if (plain != nullptr || sections.empty()) add_feeds(config, choice, feeds);
  setting_list shared = config;
  shared.erase(keys().feed);
  shared.erase(keys().feed_bind);
  if (plain == nullptr || !plain->is_flag) {
    for (const auto& table : sections) {
      const std::size_t before = feeds.size();
      add_feeds(shared.with(table.settings), choice, feeds);
      refuse_unused_keys(table.settings, std::span{feeds}.subspan(before));
    }
  }
  refuse_unused_keys(config, feeds);
  if (feeds.size() > max_feeds) throw usage_error(fmt::format("a daemon takes at most {} feeds", max_feeds));
  return feeds;
}

}  // namespace tickfit
