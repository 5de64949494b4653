#pragma once

#include <chrono>
#include <cstdint>

namespace tickfit {

/// Whether one feed is a recording. Its sender may die without an end marker, and ZeroMQ does not say which of a
/// socket's peers has gone. So a recording that is in doubt must repeat its begin marker, as `publish` does each
/// second.
class recording_state {
public:
  /// True unless it was on already.
  bool begin() noexcept {
    const bool was_on = is_on();
    markers_ = was_on ? markers_ + 1 : 1;
    ending_ = false;
    has_lost_peer_ = false;
    unconfirmed_ = {};
    return !was_on;
  }
  /// It ends once its estimates are out.
  void ask_end() noexcept { ending_ = is_on(); }
  void end() noexcept { *this = {}; }

  void note_lost_peer() noexcept { has_lost_peer_ = true; }
  /// Adds time in which a marker was looked for and none came. True if its sender is to be taken for dead.
  [[nodiscard]] bool is_dead_after(std::chrono::nanoseconds silence) noexcept {
    constexpr std::chrono::seconds patience{3};
    constexpr unsigned markers_of_a_repeater = 3;  // Behind a proxy, nothing else shows that a sender has gone.
    if (!is_on() || ending_ || (!has_lost_peer_ && markers_ < markers_of_a_repeater)) return false;
    unconfirmed_ += silence;
    return unconfirmed_ >= patience;
  }

  [[nodiscard]] bool is_on() const noexcept { return markers_ > 0; }
  [[nodiscard]] bool is_ending() const noexcept { return ending_; }
  [[nodiscard]] bool has_lost_peer() const noexcept { return has_lost_peer_; }

private:
  std::uint64_t markers_ = 0;
  bool ending_ = false;
  bool has_lost_peer_ = false;  // since the last marker
  std::chrono::nanoseconds unconfirmed_{};
};

}  // namespace tickfit
