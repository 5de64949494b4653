#include "adapters/bus/webhook_message.hpp"

#include "adapters/output/messages.hpp"
#include "adapters/text/strings.hpp"

#include <fmt/format.h>
#include <map>

namespace tickfit {
namespace {

/// The character's twin among Unicode's full-width forms, which looks like it and means nothing to a chat.
void append_full_width(std::string& out, char ascii) {
  const unsigned code = 0xFEE0U + static_cast<unsigned char>(ascii);
  out += static_cast<char>(0xE0U | (code >> 12U));
  out += static_cast<char>(0x80U | ((code >> 6U) & 0x3FU));
  out += static_cast<char>(0x80U | (code & 0x3FU));
}

/// A code span stops emphasis and emoji. The two chats have no escape in common for what acts even inside one.
std::string as_chat_text(std::string_view symbol) {
  constexpr std::string_view active = "`<>&@[]";
  const std::string plain = printable(symbol, max_symbol_bytes);
  const bool is_endpoint = plain.starts_with("tcp://") || plain.starts_with("ipc://");
  constexpr std::size_t endpoint_colon = 3;
  std::string text = "`";
  for (std::size_t at = 0; at < plain.size(); ++at) {
    const bool ends_scheme = plain.compare(at, 3, "://") == 0 && (!is_endpoint || at != endpoint_colon);
    if (ends_scheme || active.find(plain[at]) != std::string_view::npos) {
      append_full_width(text, plain[at]);
    } else {
      text += plain[at];
    }
  }
  return text + '`';
}

std::string chat_line(alert change) {
  const std::string symbol = as_chat_text(change.symbol);
  change.symbol = symbol;
  return fmt::format("{} {} {}: {}", as_chat_text(change.series), change.name(), change.on ? "on" : "off",
                     alert_text(change));
}

/// Each kind has a share of the lines, so that a flood of one does not bury the others.
std::string chat_text(const alert_bundle& bundle) {
  constexpr std::size_t most_lines = 30;
  constexpr std::size_t most_lines_of_a_kind = 10;
  constexpr std::size_t most_kinds_counted = 10;
  std::vector<std::string> lines;
  std::map<std::string_view, std::size_t> shown;
  std::map<std::string, std::uint64_t> left_out;
  std::uint64_t others = bundle.dropped;
  for (const auto& change : bundle.alerts) {
    if (lines.size() < most_lines && ++shown[change->name()] <= most_lines_of_a_kind) {
      lines.push_back(chat_line(*change));
      continue;
    }
    const std::string kind = fmt::format("{} {}", change->name(), change->on ? "on" : "off");
    ++(left_out.size() < most_kinds_counted || left_out.contains(kind) ? left_out[kind] : others);
  }
  std::string text = fmt::format("{}", fmt::join(lines, "\n"));
  for (const auto& [kind, count] : left_out) text += fmt::format("\nand {} more: {}", with_commas(count), kind);
  if (others > 0) text += "\nand " + counted(others, "other alert");
  return text;
}

}  // namespace

std::string webhook_message(const alert_bundle& bundle) {
  std::string message;
  json_writer json(message);
  json.object([&] {
    json.member("text", chat_text(bundle));
    json.member("unfurl_links", false);
    json.key("alerts").array(bundle.alerts,
                             [&](const auto& change) { json.object([&] { write_alert(json, *change); }); });
    json.member("dropped", bundle.dropped);
  });
  return message;
}

}  // namespace tickfit
