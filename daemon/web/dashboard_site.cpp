#include "daemon/web/dashboard_site.hpp"

#include "adapters/pages/page_files.hpp"
#include "adapters/text/percent_escape.hpp"
#include "adapters/text/strings.hpp"
#include "daemon/web/dashboard_state.hpp"
#include "daemon/web/monitoring.hpp"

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

/// The object whose members `write` gives.
template <class Write> std::string json_object(Write write) {
  std::string out;
  json_writer json(out);
  json.object([&] { write(json); });
  return out;
}

/// Requests for a series' page, which must wait for a view from the series' own thread. However many ask, a series
/// is drawn at most twice a second.
class view_requests {
public:
  explicit view_requests(web_link& link) noexcept : link_(&link) {}

  [[nodiscard]] http_response ask(std::size_t series_index) {
    constexpr auto patience = 3s;
    if (!requests_.contains(series_index)) {
      if (!link_->view_requests.push(series_index)) return {503, "too many series are being asked for; try again\n"};
      requests_[series_index].until = steady::now() + patience;
    }
    request& wanted = requests_[series_index];
    if (wanted.answer) return *wanted.answer;
    return {.on_later = [&wanted](http_reply reply) { wanted.waiting.push_back(std::move(reply)); }};
  }

  void answer(std::size_t series_index, std::string page) {
    constexpr auto fresh_for = 500ms;
    http_response response{200, std::move(page), json_type};
    request& wanted = requests_[series_index];
    for (const http_reply& reply : wanted.waiting) reply(response);
    wanted = {steady::now() + fresh_for, std::move(response), {}};
  }

  /// Gives up on views that are late, and forgets answers that are old.
  void expire() {
    std::erase_if(requests_, [now = steady::now()](const auto& each) {
      if (each.second.until > now) return false;
      for (const http_reply& reply : each.second.waiting) reply({503, "the series' thread is busy; try again\n"});
      return true;
    });
  }

private:
  using steady = std::chrono::steady_clock;
  struct request {
    steady::time_point until;
    std::optional<http_response> answer;
    std::vector<http_reply> waiting;
  };

  web_link* link_;
  std::map<std::size_t, request> requests_;  // by series
};

class dashboard {
public:
  dashboard(web_link& link, std::filesystem::path journal) : link_(&link), state_(std::move(journal)), views_(link) {}

  http_response answer(const http_request& request) {
    const std::string_view path = request.path;
    if (path == "/api/overview") return {200, overview(alerts_in_overview), json_type};
    if (path == "/api/events") return {.on_stream = [this](const auto& stream) { welcome(stream); }};
    if (path == "/api/estimates") return estimates(request.query);
    if (path == "/api/series") return series(request.query);
    if (path == "/api/alerts") return alerts();
    const page_file* const file = find_page_file(path == "/" ? "dashboard.html" : path.substr(path.empty() ? 0 : 1));
    if (file != nullptr && file->name != "report.html") return file_response(*file);
    return answer_monitoring(request, *link_);
  }

  void collect_results() {
    link_->results.consume_all([&](const web_link::arrival& next) {
      const result& made = next.made;
      state_.take(made, std::chrono::floor<std::chrono::milliseconds>(next.received));
      std::string page = made.view ? state_.page(made.series->index, *made.view) : "";
      if (!page.empty()) views_.answer(made.series->index, std::move(page));
    });
    views_.expire();
  }

  void save_some() { state_.save_some(); }

  void push_update() {
    std::erase_if(streams_, [](const auto& stream) { return stream.expired(); });
    if (!streams_.empty()) {
      const std::string update = json_object([this](json_writer& json) {
        write_health(json, alerts_for_update());
        state_.write_changes(json);
      });
      for (const auto& each : streams_) {
        if (const auto stream = each.lock()) stream->send("update", update);
      }
    }
    state_.forget_changes();
    alerts_pushed_ = state_.latest().alerts_taken();
  }

private:
  /// A page keeps its own list, so it needs each new alert. If some of those are forgotten, it needs all again.
  [[nodiscard]] std::size_t alerts_for_update() const noexcept {
    const std::uint64_t fresh = state_.latest().alerts_taken() - alerts_pushed_;
    // Those that a restart finds on are not new, so the page learns of them only from the whole list.
    if (state_.has_resumed_alerts()) return SIZE_MAX;
    return fresh > state_.latest().recent_alerts().size() ? SIZE_MAX : std::max<std::size_t>(fresh, alerts_in_overview);
  }

  /// The members that both the overview and its updates have.
  void write_health(json_writer& json, std::size_t most_alerts) const {
    const web_link::posting latest = link_->read();
    json.member("now", milliseconds_of(std::chrono::system_clock::now()));
    write_status(json.key("status"), latest.status);
    json.member("warming", latest.status.warming || latest.at == decltype(latest.at){});
    json.key("faults").values(health_faults(latest));
    json.key("irregular").values(irregular_in_words(latest.status.input, latest.status.ticks, SIZE_MAX));
    write_alerts(json.key("alerts"), state_.latest(), most_alerts);
  }

  [[nodiscard]] std::string overview(std::size_t most_alerts) const {
    return json_object([&](json_writer& json) {
      write_health(json, most_alerts);
      write_preamble(json);
      state_.write_rows(json);
    });
  }

  void welcome(const std::weak_ptr<event_stream>& reader) {
    if (const auto stream = reader.lock()) stream->send("overview", overview(SIZE_MAX));
    streams_.push_back(reader);
  }

  /// Of one series, or of as many as fit in an answer.
  [[nodiscard]] http_response estimates(std::string_view query) const {
    constexpr std::size_t enough_bytes = std::size_t{1} << 20U;
    const latest_state& latest = state_.latest();
    const std::optional<std::string> only = query_value(query, "series");
    if (only && !latest.find(*only)) return no_such_series();
    auto next = latest.indexes().lower_bound(only.value_or(query_value(query, "from").value_or("")));
    const auto end = only ? std::next(next) : latest.indexes().end();
    http_response response{200, {}, json_type};
    json_writer json(response.body);
    json.object([&] {
      json.key("estimates").array([&] {
        for (; next != end && response.body.size() < enough_bytes; ++next)
          write_estimates(json, *latest.find(next->second));
      });
      if (next != end) json.member("next", next->first);
    });
    return response;
  }

  http_response series(std::string_view query) {
    const std::optional<std::string> name = query_value(query, "series");
    if (!name) return {400, "say which: /api/series?series=NAME\n"};
    const latest_state::shared_solve solve = state_.latest().find(*name);
    return solve ? views_.ask(solve->series_index) : no_such_series();
  }

  [[nodiscard]] http_response alerts() const {
    http_response response{200, {}, json_type};
    json_writer json(response.body);
    write_alerts(json, state_.latest(), alerts_in_answer);
    return response;
  }

  web_link* link_;
  dashboard_state state_;
  view_requests views_;
  std::vector<std::weak_ptr<event_stream>> streams_;
  std::uint64_t alerts_pushed_ = 0;  // as of the last update
};

}  // namespace

http_site make_site(web_link& link, const std::filesystem::path& journal) {
  const auto site = std::make_shared<dashboard>(link, journal);
  return {[site](const http_request& request) { return site->answer(request); },
          {{50ms, [site] { site->collect_results(); }}, {250ms, [site] { site->save_some(); }}, {1s, [site] {
                                                                                                   site->push_update();
                                                                                                 }}}};
}

}  // namespace tickfit
