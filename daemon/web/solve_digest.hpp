#pragma once
#include "tickfit/engine/estimate.hpp"

#include <cstring>

namespace tickfit {

/// The numbers of one solve as bytes, which cost a hundredth of its JSON to write and to read. They never leave
/// the process: a `header`, an `outcome` for each fit, an `interval` for each parameter, and the series' name.
class solve_digest {
public:
  struct header {
    timestamp as_of;
    double newest = 0;          ///< the newest sample; NaN of a group, or if there is none
    std::uint64_t samples = 0;  ///< so far
    std::size_t window = 0;
    std::size_t fits = 0;
    std::size_t parameters = 0;  ///< of all the fits
  };

  /// What is absent is NaN.
  struct interval {
    double value;
    double low;
    double high;
  };

  static void append(std::string& out, const solve_result& solve);

  explicit solve_digest(std::string_view bytes) noexcept : bytes_(bytes), head_(read<header>(0)) {}

  [[nodiscard]] const header& head() const noexcept { return head_; }
  [[nodiscard]] outcome fit(std::size_t i) const noexcept { return read<outcome>(fit_offset(i)); }
  [[nodiscard]] interval parameter(std::size_t i) const noexcept { return read<interval>(parameter_offset(i)); }
  [[nodiscard]] std::string_view series() const { return bytes_.substr(parameter_offset(head_.parameters)); }

private:
  static std::size_t fit_offset(std::size_t i) noexcept { return sizeof(header) + i * sizeof(outcome); }
  [[nodiscard]] std::size_t parameter_offset(std::size_t i) const noexcept {
    return fit_offset(head_.fits) + i * sizeof(interval);
  }

  template <class Plain> [[nodiscard]] Plain read(std::size_t offset) const noexcept {
    Plain value;
    std::memcpy(&value, bytes_.data() + offset, sizeof value);
    return value;
  }

  std::string_view bytes_;
  header head_;
};

}  // namespace tickfit
