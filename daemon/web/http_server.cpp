#include "daemon/web/http_server.hpp"

#include "adapters/bus/connection_limit.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "daemon/live/live_log.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <fmt/core.h>
#include <list>
#include <sstream>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>

namespace tickfit {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using namespace std::chrono_literals;

constexpr std::size_t max_connections = 64;
constexpr std::size_t max_streams = 32;  // so that they cannot crowd out a scrape
constexpr std::uint32_t max_request_bytes = 8192;
constexpr std::size_t max_backlog_bytes = std::size_t{4} << 20U;
constexpr auto time_to_ask = 5s;
constexpr auto time_to_read = 10s;
constexpr int niceness = 10;

/// What the connections of one server share.
struct server_state {
  http_settings settings;
  http_site site;
  std::size_t connections = 0;
  std::size_t streams = 0;
};

std::string header_of(const http_response& answer) {
  http::response_header<> header;
  header.result(answer.status);
  header.set(http::field::content_type, answer.on_stream ? "text/event-stream" : answer.content_type);
  if (!answer.on_stream) header.set(http::field::content_length, std::to_string(answer.body.size()));
  header.set(http::field::connection, "close");
  header.set(http::field::allow, "GET, HEAD");
  header.set(http::field::cache_control, "no-store");
  header.set("Content-Security-Policy",
             "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'");
  header.set("Cross-Origin-Resource-Policy", "same-origin");
  header.set("Referrer-Policy", "no-referrer");
  header.set("X-Content-Type-Options", "nosniff");
  for (const auto& [name, value] : answer.headers) header.set(name, value);
  std::ostringstream text;
  text << header;
  return text.str();
}

/// Its views are of the header. The host of an absolute target stands in for the Host header.
http_request parts_of(const http::request_header<>& header) {
  std::string_view target = header.target();
  std::string_view host = header[http::field::host];
  const std::size_t scheme_end = target.find("://");
  if (const std::string scheme = lower_case(target.substr(0, scheme_end));
      scheme_end != std::string_view::npos && (scheme == "http" || scheme == "https")) {
    target.remove_prefix(scheme_end + 3);
    host = target.substr(0, target.find_first_of("/?"));
    target.remove_prefix(host.size());
  }
  const std::string_view path = target.substr(0, target.find('?'));
  return {path.empty() ? "/" : path, target.substr(std::min(path.size() + 1, target.size())), host,
          header[http::field::authorization], header[http::field::cookie]};
}

// NOLINTBEGIN(misc-no-recursion): a handler that starts the next operation has returned before that completes

/// It lives for as long as an operation on its socket is pending.
class connection final : public event_stream, public std::enable_shared_from_this<connection> {
public:
  connection(tcp::socket socket, server_state& server)
      : socket_(std::move(socket)), deadline_(socket_.get_executor()), server_(&server) {
    ++server_->connections;
    parser_.header_limit(max_request_bytes);
  }

  ~connection() override {
    --server_->connections;
    server_->streams -= std::size_t{streaming_};
  }

  void start() {
    close_after(time_to_ask);
    http::async_read_header(socket_, input_, parser_, [self = shared_from_this()](error_code error, std::size_t) {
      if (error != http::error::end_of_stream && self->socket_.is_open()) self->reply(self->answer(error));
    });
  }

  bool send(std::string_view event, std::string_view data) override {
    if (backlog_.size() > max_backlog_bytes) close();
    if (!socket_.is_open()) return false;
    backlog_.append("event: ").append(event);
    for (std::size_t end = 0; end != std::string_view::npos; data.remove_prefix(end + 1)) {
      end = data.find_first_of("\r\n");
      backlog_.append("\ndata: ").append(data.substr(0, end));
    }
    backlog_ += "\n\n";
    write();
    return true;
  }

private:
  [[nodiscard]] http_response answer(error_code error) const {
    if (error == http::error::header_limit || error == http::error::buffer_overflow)
      return {431, "a request has at most 8 KiB\n"};
    if (error) return {400, "bad request\n"};
    const auto& request = parser_.get();
    const http_request parts = parts_of(request);
    const std::size_t hosts = request.count(http::field::host);
    // HTTP/1.0 may name no host, as load balancers' checks do and no browser does.
    const bool is_exempt = request.version() == 10 && hosts == 0 && parts.host.empty();
    if (!is_exempt && (hosts > 1 || !server_->settings.answers_to(parts.host)))
      return {403, "the Host header is not a name of this server; see --http-names\n"};
    if (request.method() != http::verb::get && request.method() != http::verb::head)
      return {405, "only GET and HEAD are served\n"};
    if (!parser_.is_done()) return {413, "a request has no body\n"};
    try {
      http_response response = server_->site.handler(parts);
      if (response.on_stream && server_->streams == max_streams) return {503, "too many streams are open\n"};
      return response;
    } catch (const std::exception& failure) {
      log_line(fmt::format("http: {}", failure.what()));
      return {500, "internal error\n"};
    }
  }

  void reply(const http_response& response) {
    if (response.on_later) {
      await_close();
      response.on_later([weak = weak_from_this()](const http_response& late) {
        if (const auto self = weak.lock(); self && self->socket_.is_open()) self->reply(late);
      });
      return;
    }
    const bool head = parser_.get().method() == http::verb::head;
    streaming_ = response.on_stream && !head;
    server_->streams += std::size_t{streaming_};
    backlog_ = header_of(response);
    if (!head && !streaming_) backlog_ += response.body;
    write();
    if (!streaming_) return;
    await_close();
    response.on_stream(weak_from_this());
  }

  void write() {
    if (!in_flight_.empty()) return;
    in_flight_.swap(backlog_);
    close_after(time_to_read);
    asio::async_write(socket_, asio::buffer(in_flight_), [self = shared_from_this()](error_code error, std::size_t) {
      self->in_flight_.clear();
      if (error) {
        self->close();
      } else {
        self->written();
      }
    });
  }

  void written() {
    if (!backlog_.empty()) {
      write();
    } else if (streaming_) {
      deadline_.cancel();
    } else {  // Closing with input unread would reset the connection, and the answer could be lost.
      error_code gone;
      std::ignore = socket_.shutdown(tcp::socket::shutdown_send, gone);
      await_close();
    }
  }

  void await_close() {
    if (std::exchange(reading_, true)) return;
    input_.clear();
    socket_.async_read_some(input_.prepare(max_request_bytes),
                            [self = shared_from_this()](error_code error, std::size_t bytes) {
                              self->reading_ = false;
                              self->discarded_ += bytes;
                              if (error || self->discarded_ > max_backlog_bytes) {
                                self->close();
                              } else {
                                self->await_close();
                              }
                            });
  }

  void close_after(std::chrono::seconds wait) {
    deadline_.expires_after(wait);
    deadline_.async_wait([weak = weak_from_this()](error_code cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->close();
    });
  }

  void close() {
    error_code gone;
    std::ignore = socket_.close(gone);
  }

  tcp::socket socket_;
  asio::steady_timer deadline_;
  server_state* server_;
  boost::beast::flat_buffer input_{max_request_bytes};
  http::request_parser<http::empty_body> parser_;
  std::string in_flight_;
  std::string backlog_;
  std::size_t discarded_ = 0;
  bool streaming_ = false;
  bool reading_ = false;  // only to learn that the client has gone
};

std::string text_of(const tcp::endpoint& address) {
  std::ostringstream text;
  text << address;
  return text.str();
}

}  // namespace

class http_server::listener {
public:
  listener(const http_settings& settings, http_site site) : state_{settings, std::move(site)} {
    const tcp::endpoint address(asio::ip::make_address(settings.host), settings.port);
    try {
      acceptor_ = tcp::acceptor(io_, address);
    } catch (const boost::system::system_error& error) {
      throw data_error(fmt::format("cannot bind http://{}/: {}", text_of(address), error.code().message()));
    }
    url_ = fmt::format("http://{}/", text_of(acceptor_.local_endpoint()));
    accept();
    for (const http_timer& timer : state_.site.timers) repeat(timer, clocks_.emplace_back(io_));
    thread_ = std::jthread([this] { run(); });
  }

  ~listener() { io_.stop(); }

  [[nodiscard]] const std::string& url() const noexcept { return url_; }

private:
  void run() {
    setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), std::max(niceness, getpriority(PRIO_PROCESS, 0)));
    while (!io_.stopped()) {
      try {
        io_.run();
      } catch (const std::exception& failure) {  // no fault of a page may end the daemon
        log_line(fmt::format("http: {}", failure.what()));
      }
    }
    try {
      for (const http_timer& timer : state_.site.timers) timer.action();
    } catch (const std::exception& failure) {
      log_line(fmt::format("http: {}", failure.what()));
    }
  }

  void accept() {
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (error) {  // out of descriptors, most likely, so that trying at once would spin
        pause_.expires_after(100ms);
        pause_.async_wait([this](error_code) { accept(); });
        return;
      }
      accept();
      if (state_.connections < max_connections && admit_connection(socket.native_handle(), peer_rank::favoured))
        std::make_shared<connection>(std::move(socket), state_)->start();
    });
  }

  static void repeat(const http_timer& timer, asio::steady_timer& clock) {
    clock.expires_after(timer.interval);
    clock.async_wait([&timer, &clock](error_code) {
      repeat(timer, clock);
      timer.action();
    });
  }

  server_state state_;  // outlives the connections, which `io_` holds
  asio::io_context io_{1};
  tcp::acceptor acceptor_{io_};
  asio::steady_timer pause_{io_};
  std::list<asio::steady_timer> clocks_;
  std::string url_;
  std::jthread thread_;
};

// NOLINTEND(misc-no-recursion)

http_server::http_server(const http_settings& settings, http_site site)
    : listener_(std::make_unique<listener>(settings, std::move(site))) {}

http_server::~http_server() = default;

const std::string& http_server::url() const noexcept {
  return listener_->url();
}

}  // namespace tickfit
