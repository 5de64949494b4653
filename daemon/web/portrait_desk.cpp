#include "daemon/web/portrait_desk.hpp"

namespace tickfit {
namespace {

using namespace std::chrono_literals;

constexpr auto patience = 3s;
constexpr auto fresh_for = 500ms;

}  // namespace

http_response portrait_desk::ask(std::size_t series_index) {
  auto found = orders_.find(series_index);
  if (found == orders_.end()) {
    if (!mailbox_->want(series_index)) return {503, "too many series are being asked for; try again\n"};
    found = orders_.emplace(series_index, order{steady::now() + patience, {}, {}}).first;
  }
  order& wanted = found->second;
  if (wanted.answer) return *wanted.answer;
  return {.on_later = [&wanted](http_reply reply) { wanted.waiting.push_back(std::move(reply)); }};
}

void portrait_desk::deliver(const series_portrait& portrait) {
  const series_record* const record = store_->find(portrait.series_index);
  if (record == nullptr) return;
  http_response answer{200, {}, json_type};
  append_page(answer.body, *record, portrait, store_->alerts());
  order& wanted = orders_[portrait.series_index];
  for (const http_reply& reply : wanted.waiting) reply(answer);
  wanted = {steady::now() + fresh_for, std::move(answer), {}};
}

void portrait_desk::tidy() {
  std::erase_if(orders_, [now = steady::now()](const auto& each) {
    if (each.second.until > now) return false;
    for (const http_reply& reply : each.second.waiting) reply({503, "the series' thread is busy; try again\n"});
    return true;
  });
}

}  // namespace tickfit
