#include "daemon/latency/answer_reader.hpp"

#include "adapters/output/topics.hpp"
#include "adapters/text/calendar_text.hpp"
#include "adapters/text/percent_escape.hpp"
#include "adapters/text/strings.hpp"
#include "daemon/latency/forwarder.hpp"

#include <charconv>
#include <utility>

namespace tickfit {
namespace {

// A search is enough, and keeps the reader out of the measurement: the quotes in a key cannot stand bare in a string.
std::string_view after(std::string_view json, std::string_view key) noexcept {
  const std::size_t place = json.find(key);
  return place == std::string_view::npos ? std::string_view{} : json.substr(place + key.size());
}

std::uint64_t count_after(std::string_view json, std::string_view key) noexcept {
  const std::string_view digits = after(json, key);
  std::uint64_t count = 0;
  std::from_chars(digits.begin(), digits.end(), count);
  return count;
}

std::optional<timestamp> time_of(std::string_view json) noexcept {
  std::string_view text = after(json, R"(,"time":")");
  text = text.substr(0, text.find('"'));
  const auto day = take_date(text, std::nullopt);
  clock_reading clock;
  if (!day || !consume(text, "T") || !read_clock(text, clock)) return std::nullopt;
  return *day + clock.since_midnight;
}

}  // namespace

answer_reader::answer_reader(zmq::context_t& context, const std::string& endpoint, std::vector<std::string> measured,
                             const link_security& security)
    : socket_(make_receiver(context, zmq::socket_type::sub)), measured_{std::move(measured), {}} {
  constexpr int stop_check_ms = 50;
  constexpr int queued_messages = 65536;
  socket_.set(zmq::sockopt::rcvtimeo, stop_check_ms);
  socket_.set(zmq::sockopt::rcvhwm, queued_messages);
  socket_.set(zmq::sockopt::subscribe, "");
  connect(socket_, endpoint, security);
  thread_ = std::jthread([this](const std::stop_token& stop) { read(stop); });
}

answer_reader::counters answer_reader::last_status() const {
  const std::scoped_lock lock(mutex_);
  return posted_;
}

std::vector<answer_reader::answer> answer_reader::take_answers() {
  const std::scoped_lock lock(mutex_);
  for (auto& [topic, state] : topics_) state.seq = 0;
  std::vector<answer> taken = answers_;
  answers_.clear();  // keeps its room, so that the next trial seldom waits for more
  return taken;
}

void answer_reader::read(const std::stop_token& stop) {
  for (zmq::message_t frame; !stop.stop_requested();) {
    if (uninterrupted([&] { return socket_.recv(frame); })) take(frame.to_string_view(), steady::now());
  }
}

void answer_reader::take(std::string_view message, steady::time_point arrived) {
  const std::scoped_lock lock(mutex_);
  if (message.starts_with(topics::estimate)) {
    take_estimate(message, arrived);
  } else if (const auto time = forwarder::read_reply(message)) {
    ++running_.received;
    answers_.push_back({*time, arrived});
  } else if (message.starts_with(topics::status)) {
    running_.at = arrived;
    running_.ticks = count_after(message, R"("ticks":)");
    running_.queued = count_after(message, R"("queued":)");
    running_.published = count_after(message, R"("estimates":)");
    running_.shed = count_after(message, R"("shed":)");
    running_.json = message.substr(topics::status.size());
    posted_ = running_;
  }
}

void answer_reader::take_estimate(std::string_view message, steady::time_point arrived) {
  const std::optional<timestamp> time = time_of(message);
  if (!time) return;
  running_.newest = std::max(running_.newest, *time);
  if (message.ends_with(R"("snapshot":true})")) return;
  ++running_.received;
  const std::string_view topic = message.substr(0, message.find(' ')).substr(topics::estimate.size());
  auto known = topics_.find(topic);
  if (known == topics_.end()) {
    std::string buffer;
    known =
        topics_.emplace(topic, topic_state{measured_.has_series(percent_unescaped(after(topic, "."), buffer))}).first;
  }
  if (!known->second.measured) return;
  const std::uint64_t seq = count_after(message, R"(,"seq":)");
  const std::uint64_t before = std::exchange(known->second.seq, seq);
  if (before > 0 && seq > before) running_.seqs_skipped += seq - before - 1;
  answers_.push_back({*time, arrived});
}

}  // namespace tickfit
