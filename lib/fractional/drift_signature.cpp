#include "fractional/drift_choice.hpp"
#include "fractional/drift_scheme.hpp"
#include "fractional/drift_solver.hpp"
#include "numeric/eigensystem.hpp"

#include <numeric>

namespace tickfit {
namespace {

constexpr std::size_t stretch_steps = 20;

/// For each coordinate, the `stretch_steps + 1` samples of a stretch.
using signature_stretch = std::array<const double*, 2>;

/// The figures of a stretch, made from its change d and its mean height a above its start, in units of sigma. In
/// order they are the sum of the d⁴; each d²; each a²; each starting level; and for a group the product of the d.
class signature_terms {
public:
  signature_terms(std::size_t dimension, const drift_noise& noise) noexcept
      : dimension_(static_cast<Eigen::Index>(dimension)), sigma_(noise.sigma) {}

  [[nodiscard]] small_vector zero() const noexcept { return small_vector::Zero(4 * dimension_); }

  void add(const signature_stretch& stretch, small_vector& sums) const noexcept {
    double product = 1;
    for (Eigen::Index c = 0; c < dimension_; ++c) {
      const std::span values(stretch[static_cast<std::size_t>(c)], stretch_steps + 1);
      const double unit = sigma_[static_cast<std::size_t>(c)];
      const double start = values.front();
      const double change = (values.back() - start) / unit;
      const double height = (std::reduce(values.begin() + 1, values.end()) / stretch_steps - start) / unit;
      sums[0] += change * change * change * change;
      sums[1 + c] += change * change;
      sums[1 + dimension_ + c] += height * height;
      sums[positive() + c] += start / unit;
      product *= change;
    }
    if (dimension_ == 2) sums[positive() + 2] += product;
  }

  /// Means as they are matched: the positive ones by their logarithms.
  [[nodiscard]] small_vector matched(small_vector means) const noexcept {
    for (Eigen::Index i = 0; i < positive(); ++i) means[i] = std::log(means[i]);
    return means;
  }

  /// How far a batch's means are from `centre` on that scale, to first order.
  [[nodiscard]] small_vector deviation(const small_vector& batch, const small_vector& centre) const noexcept {
    small_vector difference = batch - centre;
    for (Eigen::Index i = 0; i < positive(); ++i) difference[i] /= centre[i];
    return difference;
  }

private:
  [[nodiscard]] Eigen::Index positive() const noexcept { return 1 + 2 * dimension_; }

  Eigen::Index dimension_;
  drift_point sigma_;
};

/// The matched means of the stretches that start within some samples.
struct window_signature {
  small_vector means;
  double samples = 0;
};

/// From every stretch without a break. Empty if there are too few, or if they do not move.
std::optional<window_signature> signature_of(const sample_ring& ring, std::size_t dimension,
                                             const signature_terms& terms) noexcept {
  constexpr double min_stretches = min_samples / 2.0;
  small_vector sums = terms.zero();
  double stretches = 0;
  for (std::uint64_t start = ring.first(); start + stretch_steps < ring.head(); ++start) {
    if (*ring.runs(start + stretch_steps) < stretch_steps) continue;
    terms.add({ring.values(start), ring.values(start, dimension - 1)}, sums);
    ++stretches;
  }
  if (stretches < min_stretches) return std::nullopt;
  const window_signature found{terms.matched(sums / stretches), stretches};
  return found.means.allFinite() ? std::optional{found} : std::nullopt;
}

/// The matched means of a simulated path, with their standard errors and the inverse of their correlation.
struct path_signature {
  window_signature whole;
  small_vector errors;
  small_matrix weights;

  /// The squared distance of a window's means, in the standard errors of their difference.
  [[nodiscard]] double cost(const window_signature& window) const noexcept {
    const small_vector misses = (window.means - whole.means).cwiseQuotient(errors);
    return misses.dot(weights.lazyProduct(misses)) / (1 + whole.samples / window.samples);
  }
};

/// The errors are those of batch means. Empty if the path is too short for them.
std::optional<path_signature> signature_of(const drift_samples& path, const signature_terms& terms) {
  constexpr std::size_t spacing = 4;  // of the stretches; nearer ones add little
  constexpr std::size_t batch_count = 128;
  const std::size_t per_batch = path[0].size() / ((batch_count + stretch_steps) * spacing);
  if (per_batch == 0) return std::nullopt;
  std::vector<small_vector> batches(batch_count, terms.zero());
  for (std::size_t i = 0; i < batch_count * per_batch; ++i)
    terms.add({&path.front()[i * spacing], &path.back()[i * spacing]}, batches[i / per_batch]);
  small_vector means = terms.zero();
  for (small_vector& batch : batches) {
    batch /= static_cast<double>(per_batch);
    means += batch / double{batch_count};
  }
  small_matrix covariance = small_matrix::Zero(means.size(), means.size());
  for (const small_vector& batch : batches) {
    const small_vector deviation = terms.deviation(batch, means);
    covariance += deviation.lazyProduct(deviation.transpose()) / double{batch_count * (batch_count - 1)};
  }
  const small_vector errors = covariance.diagonal().cwiseSqrt();
  const small_matrix correlation = covariance.cwiseQuotient(errors.lazyProduct(errors.transpose()));
  const std::optional<small_matrix> weights = correlation.allFinite() ? inverse_of(correlation) : std::nullopt;
  if (!weights) return std::nullopt;
  return path_signature{
      {terms.matched(means), static_cast<double>(batch_count * per_batch * spacing)}, errors, *weights};
}

/// Empty if the drift has no stationary law, or is too fast for the step.
std::optional<path_signature> simulated_signature(drift_function& drift, const drift_noise& noise, double dt,
                                                  const drift_shocks& pilot, const drift_shocks& shocks) {
  drift_samples path;
  const std::optional<stationary_run> run = run_stationary(drift, noise, dt, pilot, path);
  if (!run) return std::nullopt;
  const double substeps = std::ceil(dt / run->pace.step);
  const auto samples = static_cast<std::size_t>(static_cast<double>(shocks[0].size()) / substeps);
  for (std::vector<double>& row : path) row.resize(shocks[0].size());
  if (!integrate(drift, noise, {run->pace.start, dt / substeps}, shocks, path)) return std::nullopt;
  for (std::vector<double>& row : path) {
    for (std::size_t i = 0; i < samples; ++i) row[i] = row[i * static_cast<std::size_t>(substeps)];
    row.resize(samples);
  }
  return signature_of(path, {path.size(), noise});
}

/// After Papavasiliou and Ladroue (2011): the parameters whose simulated paths have the window's mean iterated
/// integrals. The stretches of one window stand in for their repeated paths.
class signature_solver final : public drift_solver {
public:
  signature_solver(const window_options& window, const drift_options& options)
      : window_(window), drift_(options.drift), lattice_(options.ranges) {}

  void solve(const sample_ring& ring, const drift_input_values& inputs, drift_estimate& result) override {
    const std::optional<window_signature> seen =
        signature_of(ring, window_.dimension, {window_.dimension, inputs.noise});
    if (!seen) {
      result.status = status::unresolved;
      return;
    }
    if (table_.empty() || table_noise_ != inputs.noise) {
      table_ = simulate_table(inputs.noise);
      table_noise_ = inputs.noise;
    }
    parameter_lattice::surface costs{};
    std::ranges::transform(table_, costs.begin(), [&seen](const std::optional<path_signature>& model) {
      return model ? model->cost(*seen) : std::numeric_limits<double>::infinity();
    });
    result.flags.set(flag::not_stationary,
                     std::ranges::none_of(table_, [](const auto& model) { return model.has_value(); }));
    report_least_cost(lattice_, costs, result);
  }

private:
  using table = std::vector<std::optional<path_signature>>;  // by node

  /// One fixed draw of noise drives every node, so that the costs are smooth in the parameters.
  [[nodiscard]] table simulate_table(const drift_noise& noise) const {
    constexpr std::uint64_t seed = 0x7369676E;
    const std::size_t steps = std::size_t{1} << (lattice_.parameters() == 1 ? 19U : 18U);
    const drift_shocks pilot = draw_shocks(noise.hurst, window_.dimension, 8 * pilot_steps, seed + 1);
    const drift_shocks shocks = draw_shocks(noise.hurst, window_.dimension, steps, seed);
    table made(lattice_.size());
    for (std::size_t node = 0; node < made.size(); ++node) {
      drift_->set_parameters(lattice_.theta(lattice_.place_of(node)));
      made[node] = simulated_signature(*drift_, noise, window_.dt, pilot, shocks);
    }
    return made;
  }

  window_options window_;
  std::shared_ptr<drift_function> drift_;
  parameter_lattice lattice_;
  drift_noise table_noise_;
  table table_;
};

}  // namespace

std::unique_ptr<drift_solver> make_signature_solver(const window_options& window, const drift_options& options) {
  return std::make_unique<signature_solver>(window, options);
}

}  // namespace tickfit
