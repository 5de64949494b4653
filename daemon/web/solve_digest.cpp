#include "daemon/web/solve_digest.hpp"

namespace tickfit {

void solve_digest::append(std::string& out, const solve_result& solve) {
  constexpr double absent = std::numeric_limits<double>::quiet_NaN();
  const sample_ring& ring = *solve.estimates.front().ring;
  header head{solve.as_of, ring.head() > 0 && solve.legs.empty() ? ring.newest() : absent, ring.head(), ring.window(),
              solve.estimates.size()};
  for (const estimate& each : solve.estimates) head.parameters += each.parameters.size();

  std::size_t at = out.size();
  out.resize(at + fit_offset(head.fits) + head.parameters * sizeof(interval));
  const auto write = [&](const auto& plain) {
    std::memcpy(out.data() + at, &plain, sizeof plain);
    at += sizeof plain;
  };
  write(head);
  for (const outcome& each : solve.estimates) write(each);
  for (const estimate& each : solve.estimates) {
    for (const tickfit::parameter& number : each.parameters) {
      write(number ? interval{number->value, number->low.value_or(absent), number->high.value_or(absent)}
                   : interval{absent, absent, absent});
    }
  }
  out += solve.series;
}

}  // namespace tickfit
