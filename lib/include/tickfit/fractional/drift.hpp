#pragma once
#include "tickfit/density/robust_grid.hpp"
#include "tickfit/fractional/drift_function.hpp"
#include "tickfit/fractional/drift_inputs.hpp"
#include "tickfit/fractional/drift_store.hpp"

#include <memory>
#include <string>

namespace tickfit {

enum class drift_method : std::uint8_t {
  likelihood,     ///< of the steps (Tudor and Viens 2007)
  distance,       ///< between stationary laws (Tindel 2015; Panloup, Tindel and Varvenne 2020)
  least_squares,  ///< Neuenkirch and Tindel (2014); for H above 1/2
  signature,      ///< after Papavasiliou and Ladroue (2011)
};

enum class drift_distance : std::uint8_t {
  hellinger,
  total_variation,
  quadratic,  ///< between the means of |X|²; for one parameter
};

struct parameter_range {
  double low = 0;
  double high = 1;

  bool operator==(const parameter_range&) const = default;
};

struct drift_options {
  std::shared_ptr<drift_function> drift;  ///< estimators that share one must share a thread
  std::vector<parameter_range> ranges;    ///< of its one or two parameters
  drift_distance distance = drift_distance::hellinger;
  std::optional<double> hurst = std::nullopt;  ///< estimated if empty
  std::optional<double> sigma = std::nullopt;  ///< of every coordinate; estimated for each if empty
  drift_method method = drift_method::likelihood;
  /// Estimators that are given one store, and the same name for their drift, share their tables. The name must tell
  /// different drifts apart. With no store or no name, the estimator keeps its own.
  std::shared_ptr<drift_store> tables = nullptr;
  std::string drift_name = {};
};

/// Whether paths stay in one place anywhere on a coarse lattice of the parameters. It takes milliseconds.
[[nodiscard]] bool has_stationary_law(const drift_options& options, double dt);

/// The most bytes that the distance method takes beyond a new estimator's.
struct drift_table_memory {
  std::size_t estimator = 0;  ///< for each estimator
  std::size_t table = 0;      ///< for each table, however many share it
  std::size_t making = 0;     ///< while a table is made

  [[nodiscard]] static drift_table_memory of(const drift_options& options) noexcept;
};

struct drift_estimate : outcome {
  std::array<parameter, 2> theta;
  std::array<parameter, 2> cramer_rao;   ///< the least standard error that any estimator can have
  std::array<parameter, 2> information;  ///< the diagonal of the LAN information, per unit of time
  parameter hurst;                       ///< as used, like `sigma`
  std::array<parameter, 2> sigma;
  parameter misfit;  ///< what is left unexplained, in the measure of the method
};

using drift_line_grid = robust_grid<1, 128>;
using drift_square_grid = robust_grid<2, 32>;

class drift_solver;
class state_archive;

/// The parameters of a drift under fractional noise, by the method that the options name. O(1) a sample; see
/// `windowed` for its use. Unlike other estimators it allocates in `solve`. What a solve keeps is a function of
/// its inputs alone, so no solve affects another's result.
class drift_estimator {
public:
  /// Throws std::invalid_argument if an option is out of range.
  drift_estimator(const window_options& window, drift_options options);
  drift_estimator(const drift_estimator&) = delete;
  drift_estimator& operator=(const drift_estimator&) = delete;
  ~drift_estimator();

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;
  /// Throws std::runtime_error if it runs out of memory. It may be called again then.
  [[nodiscard]] drift_estimate solve(const sample_ring& ring) const;

  void exchange_state(state_archive& archive);

private:
  window_options window_;
  drift_options options_;
  std::unique_ptr<drift_solver> solver_;
  drift_inputs inputs_;
};

}  // namespace tickfit
