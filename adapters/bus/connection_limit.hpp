#pragma once
#include <cstdint>

/// Keeps the process's last descriptors from those who connect to it, so that the journal can always open a file.
/// The reserve is a quarter of the limit, and at most 256. All of this is thread-safe.
namespace tickfit {

enum class peer_rank : std::uint8_t {
  reader,    ///< it may take none of the reserve
  favoured,  ///< a feed's publisher or an HTTP client, which may take half of it
};

/// Whether a connection that has just been given this descriptor may stay. One that may not is counted.
[[nodiscard]] bool admit_connection(int descriptor, peer_rank rank) noexcept;

/// Gives a rank to those who connect to a listening descriptor of ZeroMQ's. The others have readers.
void favour_listener(int listener);

[[nodiscard]] std::uint64_t refused_connections() noexcept;

}  // namespace tickfit
