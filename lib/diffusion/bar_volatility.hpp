#pragma once
#include "tickfit/pairs/two_way_test.hpp"

namespace tickfit {

class state_archive;

/// Powers of the steps between bars, as they came.
struct bar_steps {
  double count = 0;
  double zeros = 0;
  double second = 0;
  double fourth = 0;

  bar_steps operator+(const bar_steps& other) const noexcept {
    return {count + other.count, zeros + other.zeros, second + other.second, fourth + other.fourth};
  }

  [[nodiscard]] double kurtosis() const noexcept { return fourth / second * count / second; }
  /// Whether about eight steps or fewer make up the sum of squares.
  [[nodiscard]] bool few_moves() const noexcept;
  /// The volatility per root of a step, of a process that reverts at `rate` per step. Empty without steps.
  [[nodiscard]] parameter volatility(const quantity& rate, bool averaged) const noexcept;
};

/// The window's steps, both with and without those to and from the bad rows that a test's filter found. It follows the
/// test, which must be advanced first.
class bar_volatility {
public:
  struct totals {
    bar_steps good;
    bar_steps bad;
    totals operator+(const totals& other) const noexcept { return {good + other.good, bad + other.bad}; }
  };

  explicit bar_volatility(const two_way_test& test) : sum_(test.cleaned().window(), 1) {}

  void advance(const sample_ring& ring, const two_way_test& test) noexcept;
  void clear() noexcept;
  [[nodiscard]] totals total(const sample_ring& ring, const two_way_test& test) const noexcept;

  void exchange_state(state_archive& archive);

private:
  [[nodiscard]] totals terms(const sample_ring& ring, const two_way_test& test, std::uint64_t first,
                             std::size_t count) const noexcept;

  sliding_sum<totals> sum_;  // numbered as the cleaned samples are, as are the next two
  std::uint64_t seen_ = 0;
  std::uint64_t bad_end_ = 0;  // no step from here on touches a bad row
};

}  // namespace tickfit
