#include "adapters/settings/keys.hpp"

namespace tickfit {

std::vector<key_declaration> security_keys() {
  using enum subject;
  constexpr std::string_view insecure_bind = "Let a socket with no allow-list bind off loopback";
  return {
      {feed, "partitions", "A,B", "Take only these partitions of batches, and no JSON ticks (all)", true},
      {feed, "feed_key", "FILE", "CURVE on --feed: the feed's public key"},
      {feed, "feed_allow", "FILE", "CURVE on --feed-bind: the public keys that may send ticks", true},
      {run, "allow", "FILE", "CURVE on --publish: the public keys that may read estimates", true},
      {run, "insecure_bind", "", insecure_bind},
      {run, "http", "HOST:PORT|off", "Serve /metrics and /healthz here (127.0.0.1:5557)"},
      {run, "http_names", "A,B", "Host names by which it may be reached, beside localhost", true},
      {run, "insecure_http", "", "Let --http, which has no authentication, bind off loopback"},
      {publish, "partition_count", "N", "Send batches, with the symbols spread over partitions 0 to N-1 (1)"},
      {publish, "server_key", "FILE", "CURVE on --connect: the daemon's public key"},
      {publish, "bind_allow", "FILE", "CURVE on --bind: the public keys that may read ticks", true},
      {publish, "insecure_bind", "", insecure_bind},
      {watch, "watch.server_key", "FILE", "CURVE: the daemon's public key"},
      {security, "key_file", "FILE", "Our own secret key for CURVE, from `tickfit keygen`"},
  };
}

}  // namespace tickfit
