#pragma once
#include "tickfit/core/tick.hpp"

#include <optional>
#include <span>
#include <string>

/// The floor under any daemon: a process that receives the same messages, reads none of their ticks, and
/// sends a reply wherever the daemon sent an estimate. A trailer on each message says where:
///
///     message | i64 time of the tick, for each reply | u32 replies | u32 ticks in the message
namespace tickfit::forwarder {

/// `replies` has a count for each of `ticks`.
void append_trailer(std::string& message, std::span<const tick> ticks, std::span<const std::uint16_t> replies);

/// The time of the tick that a reply is for; empty if the message is not a reply.
[[nodiscard]] std::optional<timestamp> read_reply(std::string_view message) noexcept;

/// Connects to `feed` and binds `publish`, like a daemon, and gives a daemon's counters whenever it is idle.
[[noreturn]] void run(const std::string& feed, const std::string& publish);

}  // namespace tickfit::forwarder
