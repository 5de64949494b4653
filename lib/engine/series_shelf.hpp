#pragma once

#include "tickfit/engine/snapshot.hpp"

#include <list>
#include <map>

namespace tickfit {

/// Keeps the windows of series that have gone, so that a retirement or a mistaken reload loses nothing. When it is
/// full, those that went first are forgotten.
class series_shelf {
public:
  /// In values of samples; about 270 MB.
  static constexpr std::size_t capacity = std::size_t{1} << 24U;

  /// The weight of a window of `values` numbers, with the state of its series' other stages.
  [[nodiscard]] static constexpr std::size_t weight_of(std::size_t values) noexcept {
    constexpr std::size_t other_stages = 1024;
    return values + other_stages;
  }

  /// It replaces one of the same name and recipe.
  void put(shelved_series gone) {
    static_cast<void>(take(gone.name, gone.recipe));
    weight_ += gone.weight;
    const key named{gone.name, gone.recipe};
    places_[named] = kept_.insert(kept_.end(), std::move(gone));
  }

  [[nodiscard]] std::optional<shelved_series> take(const std::string& name, const std::string& recipe) {
    const auto place = places_.extract({name, recipe});
    if (!place) return std::nullopt;
    shelved_series found = std::move(*place.mapped());
    kept_.erase(place.mapped());
    weight_ -= found.weight;
    return found;
  }

  /// It may hold more than its capacity until this is called. The newest always stays.
  void trim() {
    while (weight_ > capacity && kept_.size() > 1) static_cast<void>(take(kept_.front().name, kept_.front().recipe));
  }

  [[nodiscard]] const std::list<shelved_series>& oldest_first() const noexcept { return kept_; }
  /// Those whose own series went because of the settings.
  [[nodiscard]] std::vector<std::string> unchosen_symbols() const {
    std::vector<std::string> names;
    for (const shelved_series& each : kept_) {
      if (each.missed_ticks && each.is_symbol) names.push_back(each.name);
    }
    return names;
  }

private:
  using key = std::pair<std::string, std::string>;

  std::list<shelved_series> kept_;
  std::map<key, std::list<shelved_series>::iterator> places_;
  std::size_t weight_ = 0;
};

}  // namespace tickfit
