#include "fractional/drift_information.hpp"
#include "fractional/drift_lattice.hpp"
#include "fractional/drift_solver.hpp"
#include "fractional/drift_steps.hpp"
#include "tickfit/numeric/fractional_noise.hpp"

#include <Eigen/LU>

namespace tickfit {
namespace {

/// The unknowns are the formula's two parameters, H, and the quote noise's share in each coordinate's steps.
constexpr int drift_unknowns = 5;
constexpr int hurst_slot = 2;
constexpr int first_share_slot = 3;
using drift_vector = Eigen::Matrix<double, drift_unknowns, 1>;
using drift_matrix = Eigen::Matrix<double, drift_unknowns, drift_unknowns>;

/// The equations "no innovation can be foretold from the gradient", linearised at one choice of the unknowns.
struct score_equations {
  drift_vector scores = drift_vector::Zero();
  drift_matrix slopes = drift_matrix::Zero();       ///< how fast the scores fall with each unknown
  drift_matrix information = drift_matrix::Zero();  ///< in the whole window
  std::array<step_row, 2> innovations;
  std::array<std::array<step_row, drift_unknowns>, 2> gradients;  ///< empty for an unknown that has no effect
  drift_point variance{};                                         ///< of the innovations
  drift_point step_variance{};                                    ///< of the fractional noise alone
  drift_pull pull;
};

/// The inverse of `slopes` for the unknowns that are not held, with zeros for the others.
drift_matrix inverse_of_free(const drift_matrix& slopes, const std::bitset<drift_unknowns>& held) {
  drift_vector scales = drift_vector::Zero();
  for (int j = 0; j < drift_unknowns; ++j) {
    if (!held[static_cast<std::size_t>(j)] && slopes(j, j) > 0) scales[j] = 1 / std::sqrt(slopes(j, j));
  }
  constexpr double ridge = 1e-9;  // keeps it regular where two unknowns do the same
  drift_matrix scaled = scales.asDiagonal() * slopes * scales.asDiagonal();
  scaled.diagonal().setConstant(1 + ridge);
  return scales.asDiagonal() * drift_matrix(scaled.inverse()) * scales.asDiagonal();
}

/// One solve by whitened least squares, the discrete form of the estimator of Tudor and Viens (2007).
class likelihood_search {
public:
  likelihood_search(const drift_options& options, const window_options& window, const drift_steps& steps,
                    const drift_noise& start)
      : options_(&options), steps_(&steps), lattice_(options.ranges), start_(start), dt_(window.dt) {
    constexpr double hurst_margin = 0.02;
    constexpr double largest_share = 0.98;
    for (std::size_t j = 0; j < lattice_.parameters(); ++j) {
      low_[slot(j)] = options.ranges[j].low;
      high_[slot(j)] = options.ranges[j].high;
    }
    low_[hurst_slot] = options.hurst.value_or(hurst_margin);
    high_[hurst_slot] = options.hurst.value_or(1 - hurst_margin);
    at_[hurst_slot] = start.hurst;
    for (std::size_t c = 0; c < steps.dimension() && !window.bars; ++c) {
      high_[share_slot(c)] = largest_share;
      at_[share_slot(c)] = std::clamp(first_share(c), 0.0, largest_share);
    }
  }

  void run(drift_estimate& result) {
    result.status = status::outside_domain;
    if (!scan()) return;
    const std::optional<std::size_t> rival_node = rival();
    const drift_vector start = at_;
    if (!descend()) return;
    if (rival_node) {
      likelihood_search other = *this;
      other.at_ = start;
      other.at_[0] = lattice_.value(0, static_cast<double>(*rival_node));
      if (other.descend() && other.settled_ && other.own_deviance() < own_deviance()) {
        const drift_vector found = other.at_;
        *this = std::move(other);
        scan();
        at_ = found;
      }
    }
    if (drop_doubtful_quote_noise() && !descend()) return;
    report(equations_, result);
  }

private:
  static constexpr std::size_t scan_order = 16;      // enough to find the right valley
  static constexpr std::size_t gradient_order = 64;  // enough for the gradient in H and in the quote noise

  static int slot(std::size_t parameter_index) noexcept { return static_cast<int>(parameter_index); }
  static int share_slot(std::size_t coordinate) noexcept { return first_share_slot + static_cast<int>(coordinate); }
  [[nodiscard]] double count() const noexcept { return static_cast<double>(steps_->counted()); }
  [[nodiscard]] bool sought(int unknown) const noexcept { return low_[unknown] < high_[unknown]; }

  [[nodiscard]] static step_filter filter_at(const drift_vector& point, std::size_t coordinate, std::size_t order) {
    return {point[hurst_slot], point[share_slot(coordinate)], order};
  }

  [[nodiscard]] drift_pull pull_at(const drift_vector& point) const {
    options_->drift->set_parameters({point[0], point[1]});
    return steps_->pull(*options_->drift);
  }

  /// The lattice's spacing at the present value of a parameter.
  [[nodiscard]] double spacing(std::size_t j) const noexcept {
    double place = 0;
    while (place + 1 < static_cast<double>(lattice_.side()) && lattice_.value(j, place) < at_[slot(j)]) ++place;
    return lattice_.spacing(j, place);
  }

  /// The share of quote noise that gives the steps their first correlation.
  [[nodiscard]] double first_share(std::size_t coordinate) const {
    const step_row& moves = steps_->moves(coordinate);
    const double found = sum_of_products(moves, {moves.begin() + 1, moves.end()}) / sum_of_products(moves, moves);
    const double expected = fractional_noise_correlation(start_.hurst, 1);
    return (expected - found) / (expected + 0.5);
  }

  /// Minus twice the log likelihood, roughly and but for a constant. Infinite where the formula has no value.
  [[nodiscard]] double rough_deviance(const drift_point& theta, std::span<const step_filter> filters) const {
    options_->drift->set_parameters(theta);
    const std::array<step_row, 2> residuals = steps_->rough_residuals(*options_->drift);
    double deviance = 0;
    for (std::size_t c = 0; c < steps_->dimension(); ++c) {
      const step_row innovations = steps_->whiten(filters[c], residuals[c]);
      deviance += count() * std::log(sum_of_products(innovations, innovations));
    }
    return std::isfinite(deviance) ? deviance : std::numeric_limits<double>::infinity();
  }

  [[nodiscard]] std::vector<step_filter> scan_filters() const {
    std::vector<step_filter> filters;
    filters.reserve(steps_->dimension());
    for (std::size_t c = 0; c < steps_->dimension(); ++c) filters.push_back(filter_at(at_, c, scan_order));
    return filters;
  }

  [[nodiscard]] double own_deviance() const { return rough_deviance({at_[0], at_[1]}, scan_filters()); }

  /// Moves to the best of the whole lattice, since there may be several minima. False if no node has a value.
  bool scan() {
    scan_filters_ = scan_filters();
    for (std::size_t node = 0; node < lattice_.size(); ++node)
      deviances_[node] = rough_deviance(lattice_.theta(lattice_.place_of(node)), scan_filters_);
    const parameter_lattice::minimum best = lattice_.minimise(deviances_);
    best_node_ = best.node;
    const drift_point theta = lattice_.theta(best.place);
    at_.head<2>() << theta[0], theta[1];
    return std::isfinite(deviances_[best_node_]);
  }

  /// The second deepest valley of one parameter, if it might be the deepest under another H.
  [[nodiscard]] std::optional<std::size_t> rival() const noexcept {
    constexpr double within_reach = 60;
    if (lattice_.parameters() != 1 || !sought(hurst_slot)) return std::nullopt;
    std::optional<std::size_t> found;
    double least = deviances_[best_node_] + within_reach;
    for (std::size_t node = 1; node + 1 < lattice_.size(); ++node) {
      if (node == best_node_ || deviances_[node] >= std::min({least, deviances_[node - 1], deviances_[node + 1]}))
        continue;
      least = deviances_[node];
      found = node;
    }
    return found;
  }

  /// Newton's method on all unknowns. False if the formula has no value on the way.
  bool descend() {
    constexpr int max_rounds = 24;
    settled_ = false;
    for (int round = 0; round < max_rounds && !settled_; ++round) {
      equations_ = {};
      linearise(equations_);
      if (!equations_.scores.allFinite() || !equations_.slopes.allFinite()) return false;
      settled_ = improve(equations_, round < max_rounds / 3 ? 1 : 0.5);
    }
    return true;
  }

  [[nodiscard]] bool on_long_step() const noexcept {
    constexpr double largest_rate = 0.4;  // beyond it the trapezoid's bias is some percent
    return std::ranges::max(equations_.pull.rate) > largest_rate;
  }

  /// On a long step, the trapezoid's own error passes for a little quote noise. True if some was set to zero.
  bool drop_doubtful_quote_noise() {
    constexpr double least_errors = 4;
    bool dropped = false;
    for (std::size_t c = 0; c < steps_->dimension() && on_long_step(); ++c) {
      const int share = share_slot(c);
      if (at_[share] <= 0 || at_[share] > least_errors * sandwich(equations_, share, {})) continue;
      at_[share] = high_[share] = 0;
      dropped = true;
    }
    return dropped;
  }

  /// A small move of one unknown, toward the middle of its range.
  [[nodiscard]] drift_vector nudged(int unknown, double size) const noexcept {
    drift_vector point = at_;
    point[unknown] += 2 * at_[unknown] < low_[unknown] + high_[unknown] ? size : -size;
    return point;
  }

  [[nodiscard]] static step_row slope_between(const step_row& from, step_row to, double distance) {
    const auto scale = static_cast<float>(1 / distance);
    for (std::size_t i = 0; i < to.size(); ++i) to[i] = (to[i] - from[i]) * scale;
    return to;
  }

  /// Fills in the innovations of one coordinate, and their gradients in the noise's unknowns. Returns its filter.
  step_filter whiten_residuals(std::size_t c, score_equations& equations) const {
    constexpr double nudge = 0.002;
    const step_row& pull = equations.pull.rows[c];
    step_row residuals = steps_->moves(c);
    for (std::size_t i = 0; i < residuals.size(); ++i) residuals[i] -= (pull[i] + pull[i + 1]) / 2;
    step_filter filter = filter_at(at_, c, whitening_order);
    equations.innovations[c] = steps_->whiten(filter, residuals);
    equations.variance[c] = sum_of_products(equations.innovations[c], equations.innovations[c]) / count();
    equations.step_variance[c] =
        equations.variance[c] / filter.variance * (1 - at_[share_slot(c)]) / trapezoid_gain(equations.pull.rate[c]);
    const step_row before = steps_->whiten(filter_at(at_, c, gradient_order), residuals);
    for (const int unknown : {hurst_slot, share_slot(c)}) {
      if (!sought(unknown)) continue;
      const drift_vector point = nudged(unknown, nudge);
      equations.gradients[c][static_cast<std::size_t>(unknown)] = slope_between(
          before, steps_->whiten(filter_at(point, c, gradient_order), residuals), at_[unknown] - point[unknown]);
    }
    return filter;
  }

  /// The residuals take the drift at both ends of a step, which removes the bias of Euler's scheme. The gradients
  /// take it at the start alone, so that they know nothing of the step's own noise.
  void linearise(score_equations& equations) const {
    constexpr double nudge_in_nodes = 0.01;
    equations.pull = pull_at(at_);
    std::vector<step_filter> filters;
    filters.reserve(steps_->dimension());
    for (std::size_t c = 0; c < steps_->dimension(); ++c) filters.push_back(whiten_residuals(c, equations));
    for (std::size_t j = 0; j < lattice_.parameters(); ++j) {
      const drift_vector point = nudged(slot(j), nudge_in_nodes * spacing(j));
      const drift_pull pull = pull_at(point);
      for (std::size_t c = 0; c < steps_->dimension(); ++c) {
        equations.gradients[c][j] = steps_->whiten(
            filters[c], slope_between(equations.pull.rows[c], pull.rows[c], point[slot(j)] - at_[slot(j)]));
      }
    }
    for (std::size_t c = 0; c < steps_->dimension(); ++c) add_products(c, equations);
  }

  static void add_products(std::size_t c, score_equations& equations) {
    const auto& gradients = equations.gradients[c];
    const double variance = equations.variance[c];
    for (std::size_t j = 0; j < gradients.size(); ++j) {
      if (gradients[j].empty()) continue;
      equations.scores[slot(j)] += sum_of_products(gradients[j], equations.innovations[c]) / variance;
      const step_row at_ends(gradients[j].begin() + (slot(j) < hurst_slot ? 1 : 0), gradients[j].end());
      for (std::size_t i = 0; i < gradients.size(); ++i) {
        const double product = sum_of_products(gradients[i], gradients[j]) / variance;
        equations.information(slot(i), slot(j)) += product;
        equations.slopes(slot(i), slot(j)) += (product + sum_of_products(gradients[i], at_ends) / variance) / 2;
      }
    }
  }

  /// Takes `share` of Newton's step, within the bounds. True if no further step is needed.
  bool improve(const score_equations& equations, double share) {
    constexpr double settled_in_errors = 0.5;  // what is left after such a step is far smaller
    constexpr double longest_in_nodes = 8;
    constexpr double longest_for_noise = 0.15;
    std::bitset<drift_unknowns> held;
    drift_vector step = inverse_of_free(equations.slopes, held) * equations.scores;
    for (int j = drift_unknowns - 1; j >= 0; --j) {
      if (!(at_[j] <= low_[j] && step[j] < 0) && !(at_[j] >= high_[j] && step[j] > 0)) continue;
      held.set(static_cast<std::size_t>(j));
      step = inverse_of_free(equations.slopes, held) * equations.scores;
    }
    const bool small = step.dot(equations.information * step) < settled_in_errors * settled_in_errors;
    drift_vector longest = drift_vector::Constant(longest_for_noise);
    for (std::size_t j = 0; j < lattice_.parameters(); ++j) longest[slot(j)] = longest_in_nodes * spacing(j);
    step *= share / std::max(1.0, step.cwiseAbs().cwiseQuotient(longest).maxCoeff());
    at_ = (at_ + step).cwiseMax(low_).cwiseMin(high_);
    return small;
  }

  /// The sandwich, which holds under changing volatility and where the coordinates share noise. The scores count
  /// as no steadier than the model says.
  [[nodiscard]] double sandwich(const score_equations& equations, int unknown,
                                const std::bitset<drift_unknowns>& held) const {
    const drift_vector weights = inverse_of_free(equations.slopes, held).row(unknown);
    step_row influence(steps_->size());
    for (std::size_t c = 0; c < steps_->dimension(); ++c) {
      for (std::size_t j = 0; j < equations.gradients[c].size(); ++j) {
        const step_row& gradient = equations.gradients[c][j];
        const double weight = weights[slot(j)] / equations.variance[c] / (high_[unknown] - low_[unknown]);
        for (std::size_t i = 0; i < gradient.size(); ++i)
          influence[i] += static_cast<float>(weight) * gradient[i] * equations.innovations[c][i];
      }
    }
    const double observed = std::sqrt(sum_of_products(influence, influence)) * (high_[unknown] - low_[unknown]);
    return std::max(observed, std::sqrt(weights.dot(equations.information * weights)));
  }

  /// Quote noise that is found to be zero can err to one side only, so it adds half of its usual error.
  [[nodiscard]] double standard_error(const score_equations& equations, int unknown) const {
    std::bitset<drift_unknowns> at_zero;
    for (std::size_t c = 0; c < steps_->dimension(); ++c) at_zero[first_share_slot + c] = at_[share_slot(c)] <= 0;
    return (sandwich(equations, unknown, {}) + sandwich(equations, unknown, at_zero)) / 2;
  }

  /// How much of the moves the drift foretells, in standard errors.
  [[nodiscard]] double evidence(const score_equations& equations) const {
    double foretold = 0;
    double size = 0;
    for (std::size_t c = 0; c < steps_->dimension(); ++c) {
      const step_filter filter = filter_at(at_, c, whitening_order);
      const step_row pull = steps_->whiten(filter, equations.pull.rows[c]);
      foretold += sum_of_products(pull, steps_->whiten(filter, steps_->moves(c))) / equations.variance[c];
      size += sum_of_products(pull, pull) / equations.variance[c];
    }
    return foretold / std::sqrt(size);
  }

  /// The mean square of the innovations' z-scores in bands of the level. It is about 1 if the formula is right.
  [[nodiscard]] double misfit(const score_equations& equations) const noexcept {
    constexpr std::size_t bands = 8;
    double total = 0;
    for (std::size_t c = 0; c < steps_->dimension(); ++c) {
      std::array<double, bands> sums{};
      std::array<double, bands> squares{};
      for (std::size_t i = 0; i < steps_->size(); ++i) {
        const auto band = static_cast<std::size_t>(steps_->height(c, i) * bands);
        const double innovation{equations.innovations[c][i]};
        sums[band] += innovation;
        squares[band] += innovation * innovation;
      }
      for (std::size_t band = 0; band < bands; ++band)
        total += squares[band] > 0 ? sums[band] * sums[band] / squares[band] : 0;
    }
    return total / static_cast<double>(bands * steps_->dimension());
  }

  /// The share of the drift that quote noise smooths away. The filter cannot allow for that.
  [[nodiscard]] double blur(const score_equations& equations) const noexcept {
    drift_point quote_noise{};
    for (std::size_t c = 0; c < steps_->dimension(); ++c) {
      const double share = at_[share_slot(c)];
      quote_noise[c] = step_sigma(equations, c) * std::sqrt(share / (1 - share) / 2);
    }
    options_->drift->set_parameters({at_[0], at_[1]});
    return steps_->blur(*options_->drift, quote_noise);
  }

  [[nodiscard]] double step_sigma(const score_equations& equations, std::size_t c) const noexcept {
    return start_.sigma[c] * std::pow(dt_, start_.hurst) * std::sqrt(equations.step_variance[c]);
  }

  /// Whether the drift leaves far more of the steps unexplained than no drift would.
  [[nodiscard]] bool does_harm(const score_equations& equations) const noexcept {
    constexpr double largest_ratio = 2;
    for (std::size_t c = 0; c < steps_->dimension(); ++c) {
      const step_row& moves = steps_->moves(c);
      if (equations.variance[c] * count() > largest_ratio * sum_of_products(moves, moves)) return true;
    }
    return false;
  }

  /// Stretches the intervals over other valleys of the lattice that are about as deep.
  void cover_rivals(drift_estimate& result) const {
    const double chi_square_95 = lattice_.parameters() == 1 ? 3.84 : 5.99;
    const double least = std::min(deviances_[best_node_], rough_deviance({at_[0], at_[1]}, scan_filters_));
    parameter_lattice::region plausible;
    for (std::size_t node = 0; node < lattice_.size(); ++node)
      plausible[node] = deviances_[node] - least <= chi_square_95;
    if ((plausible & ~lattice_.connected(plausible, best_node_)).none()) return;
    result.flags.set(flag::ambiguous);
    cover(lattice_, plausible, result);
  }

  void report_noise(const score_equations& equations, drift_estimate& result) const noexcept {
    result.hurst = quantity{at_[hurst_slot]};
    for (std::size_t c = 0; c < steps_->dimension() && !options_->sigma; ++c) {
      result.sigma[c] = quantity{step_sigma(equations, c) / std::pow(dt_, at_[hurst_slot])};
    }
  }

  void report(const score_equations& equations, drift_estimate& result) const {
    constexpr double least_evidence = 3.2;  // what about 20 relaxation times give
    constexpr double largest_blur = 0.05;
    constexpr double min_relaxation_times = 20;
    constexpr double largest_misfit = 2.5;  // the 99% point of chi-square with 8 degrees of freedom, over 8
    if (does_harm(equations)) return;
    result.status = status::ok;
    report_noise(equations, result);
    const double left = misfit(equations);
    result.misfit = quantity{left};
    result.flags.set(flag::misfit, left > largest_misfit);
    result.flags.set(flag::ambiguous, !settled_);
    result.flags.set(flag::coarse_step, on_long_step());
    const bool blurred = blur(equations) > largest_blur;
    result.flags.set(flag::noisy, blurred);
    const bool evident = evidence(equations) >= least_evidence;
    const double slowest = std::min(equations.pull.rate[0], equations.pull.rate[steps_->dimension() - 1]);
    result.flags.set(flag::short_window, !evident || slowest * count() < min_relaxation_times);

    const double span = count() * dt_;
    const lan_information information{{equations.information(0, 0) / span, equations.information(1, 1) / span},
                                      equations.information(0, 1) / span};
    for (std::size_t j = 0; j < lattice_.parameters(); ++j) {
      const double value = at_[slot(j)];
      const auto [low, high] = options_->ranges[j];
      const double error = standard_error(equations, slot(j));
      const bool on_edge = value <= low || value >= high;
      result.flags.set(flag::at_bound, on_edge);
      result.theta[j] =
          on_edge || !evident || !settled_ || blurred || !(error > 0)
              ? quantity{value}
              : quantity{value, error, std::max(low, value - z_95 * error), std::min(high, value + z_95 * error)};
      if (const double bound = information.least_error(j, span); usable(bound)) {
        result.cramer_rao[j] = quantity{bound};
        result.information[j] = quantity{information.diagonal[j]};
      }
    }
    cover_rivals(result);
  }

  const drift_options* options_;
  const drift_steps* steps_;
  parameter_lattice lattice_;
  drift_noise start_;
  double dt_;
  drift_vector low_ = drift_vector::Zero();  // an unknown that is not sought has equal bounds
  drift_vector high_ = drift_vector::Zero();
  drift_vector at_ = drift_vector::Zero();
  std::vector<step_filter> scan_filters_;
  parameter_lattice::surface deviances_{};
  std::size_t best_node_ = 0;
  score_equations equations_;
  bool settled_ = false;
};

/// It keeps nothing between solves.
class likelihood_solver final : public drift_solver {
public:
  likelihood_solver(const window_options& window, const drift_options& options) : options_(&options), window_(window) {}

  void solve(const sample_ring& ring, const drift_input_values& inputs, drift_estimate& result) override {
    const drift_steps steps(ring, window_, inputs.noise);
    result.n = steps.counted();
    result.status = status::unresolved;
    if (steps.counted() < min_samples / 2) return;
    for (std::size_t c = 0; c < steps.dimension(); ++c) {
      constexpr std::size_t least_moves = 50;
      const auto still = static_cast<std::size_t>(std::ranges::count(steps.moves(c), 0.0F));
      if (steps.size() - still < least_moves) return;
    }
    likelihood_search(*options_, window_, steps, inputs.noise).run(result);
  }

private:
  const drift_options* options_;
  window_options window_;
};

}  // namespace

std::unique_ptr<drift_solver> make_likelihood_solver(const window_options& window, const drift_options& options) {
  return std::make_unique<likelihood_solver>(window, options);
}

}  // namespace tickfit
