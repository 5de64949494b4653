#include "adapters/settings/keys.hpp"

namespace tickfit {

std::vector<key_declaration> latency_keys() {
  using enum subject;
  return {
      {latency, "latency.rate", "N", "Ticks to send each second (100000)"},
      {latency, "latency.for", "10s", "How long to time the daemon, and then the forwarder (10s)"},
      {latency, "latency.warm_up", "1s", "Untimed load before that (1s)"},
      {latency, "latency.wire", "FORM", "json or batch (json)"},
      {latency, "latency.series", "N", "How many symbols to simulate (100)"},
      {latency, "latency.spacing", "10ms", "Event time between a simulated symbol's ticks (10ms)"},
      {latency, "latency.measure", "A,B*", "Time only these series; the others are load (all)", true},
      {latency, "latency.search", "", "Find the highest rate sustained (on; --search=false)"},
      {latency, "latency.max_p99", "500us", "Exit with 1 if p99 is over this, or anything is lost or shed"},
      {latency, "latency.format", "NAME", "table or json (table)"},
      {latency, "latency.journal", "DIR", "Give the daemon a journal, in this new or empty folder (none)"},
      {latency, "latency.threads", "N", "Give the daemon this many threads"},
      {latency, "latency.http", "HOST:PORT", "Have the daemon serve HTTP here (off)"},
      {latency, "latency.daemon", "FLAG=X", "Give the daemon another flag of run, such as stale-after=1s", true},
      {latency, "latency.connect", "ENDPOINT", "Load a running daemon: its --publish endpoint"},
      {latency, "latency.bind", "ENDPOINT", "With --connect: the --feed endpoint that it connects to"},
      {latency, "latency.send_to", "ENDPOINT", "With --connect: its --feed-bind endpoint"},
      {latency, "latency.server_key", "FILE", "CURVE on --connect and --send-to: the daemon's public key"},
      {latency, "latency.insecure_bind", "", "Let --bind be off loopback"},
  };
}

}  // namespace tickfit
