#pragma once
#include "adapters/settings/config_file.hpp"
#include "daemon/live/health.hpp"
#include "daemon/live/live_service.hpp"

#include <atomic>
#include <fmt/format.h>

namespace tickfit::testing {

class simulated_clock final : public live_clock {
public:
  [[nodiscard]] timestamp wall() const noexcept override { return wall_at_start + elapsed_.load(); }
  [[nodiscard]] steady_time steady() const noexcept override {
    elapsed_ = elapsed_.load() + cost_of_reading;
    return steady_time{elapsed_.load()};
  }
  void advance(duration length) noexcept { elapsed_ = elapsed_.load() + length; }

  timestamp wall_at_start{std::chrono::seconds{1'767'261'600}};  ///< Changing it sets the wall clock.
  /// The service reads the steady clock before each solve, so this makes solves slow. Only for a single thread.
  duration cost_of_reading{};

private:
  mutable std::atomic<duration> elapsed_{};
};

/// A live service between a feed and a reader, on inproc sockets and a simulated clock. With one thread and no slow
/// fit, nothing happens but in its calls.
class live_rig {
public:
  /// `config` is TOML. The clock must outlive it.
  live_rig(std::string_view config, simulated_clock& clock,
           segment_writer::disk_write disk = segment_writer::write_to_disk)
      : feed(context, zmq::socket_type::xpub),
        service(settings_of(config, std::move(disk)), nullptr, context, web, [] {}, clock), clock_(&clock) {
    feed.set(zmq::sockopt::sndhwm, 0);
    feed.set(zmq::sockopt::linger, 0);
    feed.bind("inproc://feed");
    reader = subscribe("");
    service.service_output();  // It takes the subscription, since a heartbeat may publish.
    heartbeat();
    for (zmq::message_t subscription; try_receive(feed, subscription);) {
    }
  }

  [[nodiscard]] static setting_list config_of(std::string_view config) {
    const std::string sockets = "feed = 'inproc://feed'\npublish = 'inproc://estimates'\nhttp = 'off'\n";
    return parse_config(sockets + std::string(config), "rig.toml", config_kind::settings);
  }

  /// `queued_messages` is 0 for no limit.
  [[nodiscard]] zmq::socket_t subscribe(std::string_view prefix, int queued_messages = 0) {
    zmq::socket_t made = make_receiver(context, zmq::socket_type::sub);
    made.set(zmq::sockopt::rcvhwm, queued_messages);
    made.set(zmq::sockopt::subscribe, prefix);
    made.connect("inproc://estimates");
    return made;
  }

  void send(std::string_view message) { feed.send(zmq::buffer(message), zmq::send_flags::none); }
  /// The tick is stamped that many seconds after the clock's start.
  void send_tick(std::string_view symbol, std::int64_t second, double price) {
    const auto start = std::chrono::floor<std::chrono::seconds>(clock_->wall_at_start.time_since_epoch());
    send(fmt::format(R"(tick.{} {{"time":{},"price":{}}})", symbol, start.count() + second, price));
  }

  /// One turn of the event loop.
  live_service::feed_state turn() {
    const live_service::feed_state state = service.drain(0);
    service.service_output();
    return state;
  }
  /// Takes turns until the feed is dry and the work is done, or the feed stays held up.
  void settle() {
    for (std::size_t queued_before = SIZE_MAX;;) {
      const live_service::feed_state state = turn();
      const std::size_t queued = service.status().queued;
      if (state == live_service::feed_state::drained && queued == 0) return;
      const bool is_held_up = state == live_service::feed_state::held_up;
      if (is_held_up && queued == queued_before) return;
      queued_before = is_held_up ? queued : SIZE_MAX;
    }
  }
  void heartbeat() {
    service.check_feed(0);
    service.heartbeat();
    service.service_output();
  }
  /// Lets time pass, with a heartbeat each tenth of a second.
  void pass(duration length) {
    constexpr std::chrono::milliseconds beat{100};
    for (; length > duration::zero(); length -= beat) {
      settle();
      clock_->advance(beat);
      heartbeat();
    }
  }

  /// The messages that wait for a reader, and begin with `prefix`. The others are thrown away.
  [[nodiscard]] static std::vector<std::string> read(zmq::socket_t& from, std::string_view prefix = "") {
    std::vector<std::string> messages;
    for (zmq::message_t message; try_receive(from, message);) {
      if (message.to_string_view().starts_with(prefix)) messages.push_back(message.to_string());
    }
    return messages;
  }
  /// What /healthz would list.
  [[nodiscard]] std::string faults() const {
    return fmt::format("{}", fmt::join(health_faults(service.status()), "; "));
  }

  zmq::context_t context;
  web_link web;
  zmq::socket_t feed;
  live_service service;
  zmq::socket_t reader;  ///< of everything

private:
  static live_settings settings_of(std::string_view config, segment_writer::disk_write disk) {
    live_settings settings = live_settings::resolve(config_of(config));
    for (link_security* const link : settings.links()) link->in_process = true;
    settings.disk = std::move(disk);
    return settings;
  }

  simulated_clock* clock_;
};

}  // namespace tickfit::testing
