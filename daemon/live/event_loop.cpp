#include "daemon/live/event_loop.hpp"

#include "daemon/live/live_service.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <functional>
#include <unistd.h>

namespace tickfit {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;

/// Runs the job that drains one ZeroMQ socket. The socket's descriptor says only that commands are
/// pending, and any call on the socket may swallow that, so: wait only once it is drained, and `wake`
/// it after any other use.
class socket_task {
public:
  socket_task(asio::io_context& io, int descriptor, std::function<void(socket_task&)> job)
      : descriptor_(io), job_(std::move(job)) {
    follow(descriptor);
  }

  /// Asio closes what it is given, and ZeroMQ would then abort, so it gets a copy.
  void follow(int descriptor) {
    descriptor_.close();
    descriptor_.assign(dup(descriptor));
    waiting_ = false;
  }

  void wake() {
    if (posted_) return;
    posted_ = true;
    asio::post(descriptor_.get_executor(), [this] {
      posted_ = false;
      job_(*this);
    });
  }

  void wait() {
    if (waiting_) return;
    waiting_ = true;
    descriptor_.async_wait(asio::posix::stream_descriptor::wait_read, [this](boost::system::error_code cancelled) {
      if (cancelled) return;
      waiting_ = false;
      job_(*this);
    });
  }

private:
  asio::posix::stream_descriptor descriptor_;
  std::function<void(socket_task&)> job_;
  bool posted_ = false;
  bool waiting_ = false;
};

class event_loop {
public:
  event_loop(live_settings settings, event_source* history, zmq::context_t& context, web_link& web,
             std::function<setting_list()> read_settings, int stop_descriptor)
      : stop_(io_, dup(stop_descriptor)), read_settings_(std::move(read_settings)),
        service_(
            std::move(settings), history, context, web, [this] { wake(); }, clock_),
        output_(io_, service_.output_descriptor(), [this](socket_task&) { service_output(); }) {
    for (std::size_t feed = 0; feed < service_.feed_count(); ++feed) {
      feeds_.push_back(std::make_unique<socket_task>(io_, service_.feed_descriptor(feed),
                                                     [this, feed](socket_task& task) { drain(feed, task); }));
    }
  }

  void run() {
    await_signal();
    stop_.async_wait(asio::posix::stream_descriptor::wait_read, [this](boost::system::error_code) { io_.stop(); });
    timer_.expires_after(0s);
    heartbeat();
    io_.run();
    service_.stop();
  }

private:
  /// On any thread.
  void wake() {
    if (woken_.exchange(true, std::memory_order_acq_rel)) return;
    asio::post(io_, [this] {
      woken_.exchange(false, std::memory_order_acq_rel);
      service_output();
    });
  }

  void await_signal() {
    signals_.async_wait([this](boost::system::error_code, int /*signal*/) {
      service_.reload(read_settings_);
      await_signal();
    });
  }

  void drain(std::size_t feed, socket_task& task) {
    const live_service::feed_state state = service_.drain(feed);
    if (state == live_service::feed_state::has_more) task.wake();
    if (state == live_service::feed_state::drained) task.wait();
    held_up_ = held_up_ || state == live_service::feed_state::held_up;
    service_output();
  }

  void service_output() {
    const bool backed_up = service_.service_output();
    output_.wait();
    if (backed_up && !retrying_) {  // A lossless XPUB gives no sign of having room.
      retrying_ = true;
      retry_.expires_after(1ms);
      retry_.async_wait([this](boost::system::error_code) {
        retrying_ = false;
        service_output();
      });
    }
    if (backed_up || !held_up_) return;
    held_up_ = false;
    for (const auto& feed : feeds_) feed->wake();
  }

  void heartbeat() {
    constexpr unsigned heartbeats_per_second = 10;
    for (std::size_t feed = 0; feed < feeds_.size(); ++feed) {
      if (service_.check_feed(feed)) feeds_[feed]->follow(service_.feed_descriptor(feed));
      feeds_[feed]->wake();
    }
    service_.heartbeat();
    if (heartbeats_ % heartbeats_per_second == 0) service_.publish_status();
    ++heartbeats_;
    output_.wake();
    timer_.expires_at(
        std::max(timer_.expiry() + 1000ms / heartbeats_per_second, asio::steady_timer::clock_type::now()));
    timer_.async_wait([this](boost::system::error_code) { heartbeat(); });
  }

  asio::io_context io_{1};
  asio::signal_set signals_{io_, SIGHUP};  // caught before any socket is announced
  asio::posix::stream_descriptor stop_;
  asio::steady_timer timer_{io_};
  asio::steady_timer retry_{io_};
  std::function<setting_list()> read_settings_;
  std::atomic<bool> woken_ = false;
  live_clock clock_;
  live_service service_;
  socket_task output_;
  std::vector<std::unique_ptr<socket_task>> feeds_;
  unsigned heartbeats_ = 0;
  bool held_up_ = false;
  bool retrying_ = false;
};

}  // namespace

void serve(live_settings settings, event_source* history, zmq::context_t& context, web_link& web,
           const std::function<setting_list()>& read_settings, int stop_descriptor) {
  event_loop(std::move(settings), history, context, web, read_settings, stop_descriptor).run();
}

}  // namespace tickfit
