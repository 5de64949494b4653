#include "daemon/web/alert_book.hpp"

#include "adapters/text/json_text.hpp"

#include <simdjson.h>

namespace tickfit {

const std::string& alert_book::add(std::string_view payload) {
  static thread_local simdjson::dom::parser parser;
  const simdjson::dom::element alert = parser.parse(payload.data(), payload.size());
  const std::string series{alert["series"].get_string().value()};
  const std::string kind{alert["kind"].get_string().value()};

  by_kind& keys = keys_[series];
  if (const auto former = keys.extract(kind)) active_.erase(former.mapped());
  if (alert["state"].get_string().value() == "on") {
    active_[keys[kind] = sent_] = payload;
    ++fired_[kind];
  }
  if (keys.empty()) keys_.erase(series);
  ++sent_;
  if (recent_.size() == capacity_) recent_.pop_back();
  recent_.push_front({series, std::string(payload)});
  return recent_.front().series;
}

void alert_book::append_summary(std::string& out, std::size_t most) const {
  out += R"({"active":[)";
  auto active = active_.rbegin();
  for (std::size_t i = 0; i < std::min(most, active_.size()); ++i) separate(out) += active++->second;
  out += R"(],"recent":[)";
  for (std::size_t i = 0; i < std::min(most, recent_.size()); ++i) separate(out) += recent_[i].payload;
  append_integer(out.append(R"(],"active_count":)"), std::ssize(active_));
  append_integer(append_key(out, "sent"), static_cast<std::int64_t>(sent_));
  append_key(out, "fired") += '{';
  for (const auto& [kind, count] : fired_) {
    append_json_string(separate(out), kind);
    append_integer(out += ':', static_cast<std::int64_t>(count));
  }
  out += "}}";
}

void alert_book::append_kinds(std::string& out, std::string_view series) const {
  out += '[';
  if (const auto found = keys_.find(series); found != keys_.end()) {
    for (const auto& [kind, key] : found->second) append_json_string(separate(out), kind);
  }
  out += ']';
}

void alert_book::append_recent(std::string& out, std::string_view series, std::size_t most) const {
  out += '[';
  std::size_t shown = 0;
  for (const entry& each : recent_) {
    if (each.series == series && shown++ < most) separate(out) += each.payload;
  }
  out += ']';
}

}  // namespace tickfit
