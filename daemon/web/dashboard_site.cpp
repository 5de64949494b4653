#include "daemon/web/dashboard_site.hpp"

#include "adapters/text/percent_escape.hpp"
#include "adapters/text/strings.hpp"
#include "daemon/web/drawn_numbers.hpp"
#include "adapters/text/json_text.hpp"
#include "adapters/bus/topics.hpp"
#include "daemon/web/portrait_desk.hpp"
#include "daemon/web/monitoring.hpp"
#include "daemon/web/page_files.hpp"

#include <utility>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t alerts_in_overview = 50;
constexpr std::size_t alerts_in_answer = 10'000;

/// The value of `key` in a query, as a form encodes it.
std::optional<std::string> query_value(std::string_view query, std::string_view key) {
  for (std::size_t end = 0; end != std::string_view::npos; query.remove_prefix(end + 1)) {
    end = query.find('&');
    std::string_view pair = query.substr(0, end);
    if (!consume(pair, key) || !consume(pair, "=")) continue;
    std::string spaced(pair);
    std::ranges::replace(spaced, '+', ' ');
    std::string buffer;
    return std::string(percent_unescaped(spaced, buffer));
  }
  return std::nullopt;
}

http_response file_response(const page_file& file) {
  const std::string type = file.name.ends_with(".js")    ? "text/javascript"
                           : file.name.ends_with(".css") ? "text/css"
                           : file.name.ends_with(".svg") ? "image/svg+xml"
                                                         : "text/html";
  return {200, std::string(file.text), type + "; charset=utf-8"};
}

http_response no_such_series() {
  return {404, "no series of that name has had an estimate\n"};
}

class dashboard {
public:
  dashboard(const status_board& board, dashboard_mailbox& mailbox)
      : board_(&board), mailbox_(&mailbox), desk_(mailbox, store_) {}

  http_response answer(const http_request& request) {
    const std::string_view path = request.path;
    if (path == "/api/overview") return {200, overview(), json_type};
    if (path == "/api/events") return {.on_stream = [this](const auto& stream) { welcome(stream); }};
    if (path == "/api/estimates") return estimates(request.query);
    if (path == "/api/series") return series(request.query);
    if (path == "/api/alerts") return alerts();
    const page_file* const file = find_page_file(path == "/" ? "dashboard.html" : path.substr(path.empty() ? 0 : 1));
    if (file != nullptr && file->name != "report.html") return file_response(*file);
    return answer_monitoring(request, *board_);
  }

  void collect_news() {
    mailbox_->collect(news_);
    const std::vector<series_portrait> portraits = std::exchange(news_.portraits, {});
    const timestamp now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
    news_.empty_into([&](const outbox::item& each) { store_.take(each, now); });
    for (const series_portrait& each : portraits) desk_.deliver(each);
    desk_.tidy();
  }

  void push_update() {
    std::erase_if(streams_, [](const auto& stream) { return stream.expired(); });
    if (!streams_.empty()) {
      std::string update = present_state();
      store_.append_changes(update);
      update += '}';
      for (const auto& each : streams_) {
        if (const auto stream = each.lock()) stream->send("update", update);
      }
    }
    store_.forget_changes();
  }

private:
  /// An object, not yet closed, with all but the rows.
  [[nodiscard]] std::string present_state() const {
    const status_board::posting latest = board_->read();
    std::string out = R"({"now":)";
    append_milliseconds(out, std::chrono::system_clock::now());
    append_key(out, "status") += std::string_view{status_message(latest.status)}.substr(topics::status.size());
    append_array(append_key(out, "faults"), health_faults(latest), append_json_string);
    append_key(out, "irregular") += '[';
    for (const named_count& each : irregular_counts(latest.status.input, latest.status.ticks)) {
      if (each.count > 0) append_json_string(separate(out), with_commas(each.count) + ' ' + std::string(each.meaning));
    }
    store_.alerts().append_summary(append_key(out += ']', "alerts"), alerts_in_overview);
    return out;
  }

  [[nodiscard]] std::string overview() const {
    std::string out = present_state();
    append_preamble(out, TICKFIT_VERSION);
    store_.append_rows(out);
    return out += '}';
  }

  void welcome(const std::weak_ptr<event_stream>& reader) {
    if (const auto stream = reader.lock()) stream->send("overview", overview());
    streams_.push_back(reader);
  }

  [[nodiscard]] http_response estimates(std::string_view query) const {
    std::string out = "{";
    if (const std::optional<std::string> name = query_value(query, "series")) {
      const std::optional<std::size_t> index = store_.index_of(*name);
      if (!index) return no_such_series();
      append_array(append_key(out, "estimates"), store_.find(*index)->estimates,
                   [](std::string& to, const std::string& each) { to += each; });
    } else {
      store_.append_estimates(out, query_value(query, "from").value_or(""));
    }
    return {200, std::move(out += '}'), json_type};
  }

  http_response series(std::string_view query) {
    const std::optional<std::string> name = query_value(query, "series");
    if (!name) return {400, "say which: /api/series?series=NAME\n"};
    const std::optional<std::size_t> index = store_.index_of(*name);
    return index ? desk_.ask(*index) : no_such_series();
  }

  [[nodiscard]] http_response alerts() const {
    http_response response{200, {}, json_type};
    store_.alerts().append_summary(response.body, alerts_in_answer);
    return response;
  }

  const status_board* board_;
  dashboard_mailbox* mailbox_;
  outbox news_{false};
  series_store store_;
  portrait_desk desk_;
  std::vector<std::weak_ptr<event_stream>> streams_;
};

}  // namespace

http_site make_site(const status_board& board, dashboard_mailbox& mailbox) {
  const auto site = std::make_shared<dashboard>(board, mailbox);
  return {[site](const http_request& request) { return site->answer(request); },
          {{50ms, [site] { site->collect_news(); }}, {1s, [site] { site->push_update(); }}}};
}

}  // namespace tickfit
