#include "adapters/bus/feed_config.hpp"

#include "adapters/input/input_config.hpp"
#include "adapters/bus/security_config.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/bus/feed_decoder.hpp"

#include <fmt/core.h>

namespace tickfit {
namespace {

/// tickfit's own layout, with any of its fields renamed.
layout adjusted_native_layout(const read_options& options) {
  layout messages = native_layout();
  messages.time_format = options.known.time_format;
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
layout resolve_messages(const setting_list& given) {
  const read_options options = resolve_read_options(given);
  const bool native = options.known.records.empty() && options.fields.price.empty() && options.fields.bid.empty();
  if (native && given.find("layout") != nullptr)
    given.find("layout")->refuse("names no price, so it serves files with a header only");
  layout messages = native ? adjusted_native_layout(options) : options.known;
  if (messages.records.empty()) messages.records.push_back(options.fields);
  const record_layout& first = messages.records.front();
  const bool numbered = (first.price + first.bid).find_first_not_of("0123456789") == std::string::npos;
  messages.format = options.format.value_or(numbered ? record_format::delimited : record_format::json);
  messages.separator = options.separator.value_or(messages.separator);
  messages.decimal_mark = options.decimal_mark.value_or(messages.decimal_mark);
  messages.date_order = options.date_order;
  messages.date = options.date.value_or(messages.date);
  messages.zone = options.known.zone;
  if (options.stamp == bar_stamp::start)
    throw usage_error("a feed's bars need the time of their end, or none; stamp = start is for files");
  if (std::ranges::all_of(messages.records,
                          [](const record_layout& each) { return each.symbol.empty() && each.name.empty(); })) {
    throw usage_error("the feed's layout names no symbol; give --symbol (a field, or topic) or --name");
  }
  return messages;
}

std::vector<std::string> resolve_subscriptions(const setting_list& given, const layout& messages, bool pull,
                                               const symbol_choice& choice) {
  std::vector<std::string> partitions;
  for (const setting& each : given.items("partitions")) {
    if (pull || !is_native(messages)) each.refuse("only tickfit's own batches, on a SUB, have partitions");
    if (each.value.empty() || each.value.find(' ') != std::string::npos) each.refuse("a partition's name is one word");
    partitions.push_back(each.value);
  }
  return partitions.empty() ? subscriptions_for(messages, choice) : partition_subscriptions(partitions);
}

void add_feeds(const setting_list& own, const symbol_choice& choice, std::vector<feed_input>& feeds) {
  static constexpr auto sockets = std::to_array<std::string_view>({"sub", "pull"});
  const setting_list given = with_layout(own);
  const layout messages = resolve_messages(given);
  const bool pull = given.choice<bool>("socket", sockets).value_or(false);
  const auto add = [&](const std::string& endpoint, bool bind) {
    feeds.push_back({{endpoint, bind, pull, resolve_subscriptions(given, messages, pull, choice),
                      bind ? resolve_server(given, "feed_allow") : resolve_client(given, "feed_key")},
                     messages});
  };
  for (const setting& each : given.all("feed")) add(each.value, false);
  for (const setting& each : given.all("feed_bind")) add(each.value, true);
  if (given.find("feed") == nullptr && given.find("feed_bind") == nullptr) add(std::string(default_feed), false);
}

void refuse_unused_keys(const setting_list& given, std::span<const feed_input> feeds) {
  const auto binds = [](const feed_input& feed) { return feed.address.bind; };
  refuse_unused(given, "feed_allow", std::ranges::any_of(feeds, binds), "--feed-bind; for --feed, give --feed-key");
  refuse_unused(given, "feed_key", !std::ranges::all_of(feeds, binds), "--feed; for --feed-bind, give --feed-allow");
}

}  // namespace

std::vector<feed_input> resolve_feeds(const setting_list& given, const symbol_choice& choice) {
  std::vector<feed_input> feeds;
  const std::vector<setting_list::section> tables = given.sections("feeds");
  const setting* const plain = given.find("feed") != nullptr ? given.find("feed") : given.find("feed_bind");
  if (plain != nullptr || tables.empty()) add_feeds(given, choice, feeds);
  setting_list shared = given;
  shared.erase("feed");
  shared.erase("feed_bind");
  if (plain == nullptr || !plain->is_flag()) {
    for (const auto& table : tables) {
      const std::size_t before = feeds.size();
      add_feeds(shared.with(table.settings), choice, feeds);
      refuse_unused_keys(table.settings, std::span{feeds}.subspan(before));
    }
  }
  refuse_unused_keys(given, feeds);
  if (feeds.size() > max_feeds) throw usage_error(fmt::format("a daemon takes at most {} feeds", max_feeds));
  return feeds;
}

}  // namespace tickfit
