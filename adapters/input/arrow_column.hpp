#pragma once
#include "adapters/input/data_frame.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>

struct ArrowArray;
struct ArrowSchema;

namespace tickfit {

/// Copies Arrow arrays of one type into a `frame_column`. A type that holds no single value, such as a list, gives
/// missing labels. The arrays must be valid.
class arrow_column {
public:
  /// The type must outlive it. Throws a data_error, which begins with `origin`, for periods that it cannot date.
  arrow_column(const ArrowSchema& type, const std::string& origin);

  /// The array must live until the last call, since labels are looked up by their bytes in it.
  void append(const ArrowArray& array, std::int64_t first, std::int64_t count) { append(*type_, array, first, count); }
  /// Call it once. The column's arrays live as long as this does.
  [[nodiscard]] frame_column finish();

  [[nodiscard]] frame_column::kind holds() const noexcept { return column_.holds; }

private:
  void choose_times(std::string_view format);
  void choose_periods(std::string_view frequency, const std::string& origin);

  void append(const ArrowSchema& type, const ArrowArray& array, std::int64_t first, std::int64_t count);
  void append_coded(const ArrowSchema& type, const ArrowArray& array, std::int64_t first, std::int64_t count);
  void append_runs(const ArrowSchema& type, const ArrowArray& array, std::int64_t first, std::int64_t count);
  void append_numbers(std::string_view format, const ArrowArray& array, std::int64_t first, std::int64_t count);
  void append_labels(std::string_view format, const ArrowArray& array, std::int64_t first, std::int64_t count);
  void append_missing();
  void repeat(std::size_t row);
  [[nodiscard]] std::size_t size() const noexcept { return numbers_.size() + integers_.size(); }

  const ArrowSchema* type_;
  frame_column column_;
  std::function<std::int64_t(std::int64_t)> to_days_;  // for dates that are not stored as days
  std::vector<double> numbers_;
  std::vector<std::int64_t> integers_;
  boost::unordered_flat_map<std::string_view, std::int64_t> label_places_;
};

}  // namespace tickfit
