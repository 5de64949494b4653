#include "adapters/backtest/memory_need.hpp"

#include "tickfit/core/glob.hpp"
#include "tickfit/engine/engine.hpp"
#include "tickfit/window/sample_ring.hpp"

#include <algorithm>
#include <bit>
#include <filesystem>
#include <fmt/format.h>
#include <fstream>
#include <malloc.h>
#include <set>
#include <sys/resource.h>
#include <unistd.h>

/// A sanitizer has a heap of its own. Without one this is null.
extern "C" [[gnu::weak]] std::size_t sanitizer_heap_bytes() __asm__("__sanitizer_get_current_allocated_bytes");

namespace tickfit {
namespace {

std::int64_t heap_in_use() noexcept {
  if (sanitizer_heap_bytes != nullptr) return static_cast<std::int64_t>(sanitizer_heap_bytes());
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

/// The median of a few, since the first may fill shared tables, and other threads use the heap too.
std::uint64_t heap_of_one_series(const engine_settings& alone) {
  struct unheard final : estimate_sink {
    void take(const solve_result& /*solve*/) override {}
  } sink;
  std::array<std::int64_t, 5> sizes{};
  std::vector<engine> engines;
  engines.reserve(sizes.size());
  for (std::int64_t& size : sizes) {
    if (alone.composites.empty()) engines.emplace_back(alone, sink);
    const std::int64_t before = heap_in_use();
    if (alone.composites.empty()) {
      static_cast<void>(engines.back().symbol("probe"));
    } else {
      engines.emplace_back(alone, sink);
    }
    size = heap_in_use() - before;
  }
  std::ranges::sort(sizes);
  return static_cast<std::uint64_t>(std::max<std::int64_t>(0, sizes[sizes.size() / 2]));
}

/// `legs` is null for a symbol's own series. Long windows are not made, but extrapolated from shorter ones:
/// a part grows with the window, and a part with its ring, whose capacity is a power of two.
std::uint64_t heap_of_series(const series_settings& settings, const composite_settings* legs) {
  constexpr std::size_t largest_ring = std::size_t{1} << 16U;
  const bool is_hedged = legs != nullptr && legs->kind == composite::hedged_spread;
  const std::size_t longest = std::max(settings.window.value_or(0), is_hedged ? legs->hedge_window : 0);
  const auto with_windows_up_to = [&](std::size_t most) {
    engine_settings alone;
    alone.symbols = {"probe"};
    if (legs != nullptr) {
      alone.symbols.clear();
      composite_settings& made = alone.composites.emplace_back(*legs);
      made.hedge_window = std::min(made.hedge_window, most);
    }
    series_settings& shortened = legs != nullptr ? alone.composites.back().settings : alone.defaults;
    shortened = settings;
    if (settings.window) shortened.window = std::min(*settings.window, most);
    return heap_of_one_series(alone);
  };
  const std::uint64_t made = with_windows_up_to(largest_ring - block_size);
  const std::size_t ring = std::bit_ceil(longest + block_size);
  if (ring <= largest_ring) return made;
  constexpr std::size_t half = largest_ring / 2;
  const std::uint64_t in_same_ring = std::min(made, with_windows_up_to(half));
  const std::uint64_t in_half_the_ring = std::min(in_same_ring, with_windows_up_to(half - block_size));
  return made + (in_same_ring - in_half_the_ring) * (ring - largest_ring) / half +
         (made - in_same_ring) * (longest + block_size - largest_ring) / (half - block_size);
}

/// Measures each kind of series once, however many rules or spreads have it.
class series_scale {
public:
  /// Both must outlive it.
  std::uint64_t weigh(const series_settings& settings, const composite_settings* legs = nullptr) {
    const auto is_alike = [&](const weighed& each) {
      if (legs == nullptr || each.legs == nullptr) return legs == each.legs && *each.settings == settings;
      return *each.settings == settings && each.legs->kind == legs->kind &&
             each.legs->legs.size() == legs->legs.size() && each.legs->hedge_window == legs->hedge_window;
    };
    const auto known = std::ranges::find_if(known_, is_alike);
    if (known != known_.end()) return known->bytes;
    std::uint64_t bytes = heap_of_series(settings, legs);
    for (const std::string& name : settings.fits) {
      const fit_declaration* const fit = find_fit(name);
      if (fit == nullptr || fit->memory == nullptr) continue;
      const solve_memory more = fit->memory(settings.context(min_samples, legs != nullptr ? legs->dimension() : 1));
      bytes += more.own;
      shared_ += more.shared;
      passing_ = std::max(passing_, more.passing);
    }
    known_.push_back({&settings, legs, bytes});
    return bytes;
  }

  /// What the kinds so far take besides, however many series they have.
  [[nodiscard]] std::uint64_t shared() const noexcept { return shared_ + passing_; }

private:
  struct weighed {
    const series_settings* settings;
    const composite_settings* legs;
    std::uint64_t bytes;
  };
  std::vector<weighed> known_;
  std::uint64_t shared_ = 0;
  std::uint64_t passing_ = 0;
};

bool names_one_symbol(std::string_view pattern) noexcept {
  return glob_prefix(pattern) == pattern;
}

/// The least limit of this process's cgroup and those above it, in either version.
std::uint64_t cgroup_memory_limit() {
  std::uint64_t least = UINT64_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_unified = line.starts_with("0::");
    if (!is_unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path root = is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    const std::filesystem::path own = line.substr(line.find(':', line.find(':') + 1) + 1);
    for (std::filesystem::path group = own.relative_path();; group = group.parent_path()) {
      std::ifstream file(root / group / (is_unified ? "memory.max" : "memory.limit_in_bytes"));
      if (std::uint64_t limit = 0; file >> limit) least = std::min(least, limit);
      if (group.empty()) break;
    }
  }
  return least;
}

}  // namespace

memory_need::memory_need(engine_settings settings)
    : settings_(std::move(settings)), choice_(settings_.chosen_symbols()) {
  std::set<std::string> named;
  for (const std::string& pattern : settings_.symbols) {
    if (names_one_symbol(pattern)) named.insert(pattern);
  }
  series_scale scale;
  kinds_.reserve(1 + settings_.rules.size() + settings_.composites.size());
  kinds_.push_back({"", scale.weigh(settings_.defaults)});
  for (const symbol_rule& rule : settings_.rules) {
    const bool is_single = names_one_symbol(rule.pattern);
    kinds_.push_back({rule.pattern, scale.weigh(rule.settings), is_single});
    if (is_single && choice_.has_series(rule.pattern)) named.insert(rule.pattern);
  }
  for (const composite_settings& each : settings_.composites)
    kinds_.push_back({each.name, scale.weigh(each.settings, &each), true});
  named_.assign(named.begin(), named.end());
  shared_ = scale.shared();
}

std::uint64_t memory_need::with(std::span<const std::string> symbols) const {
  std::uint64_t bytes = shared_;
  for (const series_kind& each : kinds().last(settings_.composites.size())) bytes += each.bytes;
  for (const std::string& symbol : symbols) {
    if (symbol.empty() || !choice_.has_series(symbol)) continue;
    const auto rule = std::ranges::find(settings_.rules, &settings_.settings_for(symbol),
                                        [](const symbol_rule& each) { return &each.settings; });
    bytes += (rule == settings_.rules.end() ? kinds_[0] : kinds_.begin()[1 + (rule - settings_.rules.begin())]).bytes;
  }
  return bytes;
}

std::uint64_t memory_need::with_named_and(std::span<const std::string> symbols) const {
  std::set<std::string> all(named_.begin(), named_.end());
  all.insert(symbols.begin(), symbols.end());
  return with(std::vector(all.begin(), all.end()));
}

std::uint64_t memory_need::of_unnamed() const noexcept {
  if (std::ranges::all_of(settings_.symbols, names_one_symbol)) return 0;
  std::uint64_t most = 0;
  for (const series_kind& each : kinds_) most = std::max(most, each.is_single ? 0 : each.bytes);
  return most;
}

std::uint64_t memory_for_series(std::uint64_t in_use) {
  // In pages.
  std::uint64_t mapped = 0;
  std::uint64_t data = 0;
  std::uint64_t other = 0;
  std::ifstream("/proc/self/statm") >> mapped >> other >> other >> other >> other >> data;
  const auto page = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  const auto left_by = [&](auto resource, std::uint64_t pages_used) {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    const std::uint64_t used_by_others = pages_used * page - std::min(pages_used * page, in_use);
    return limit.rlim_cur - std::min<std::uint64_t>(limit.rlim_cur, used_by_others);
  };
  const std::uint64_t physical = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * page;
  return std::min({physical, cgroup_memory_limit(), left_by(RLIMIT_AS, mapped), left_by(RLIMIT_DATA, data)}) / 4 * 3;
}

std::string format_bytes(std::uint64_t bytes) {
  constexpr auto units = std::to_array<std::string_view>({"KiB", "MiB", "GiB", "TiB"});
  constexpr double unit_ratio = 1024;
  double count = static_cast<double>(bytes) / unit_ratio;
  std::size_t unit = 0;
  for (; count >= unit_ratio && unit + 1 < units.size(); ++unit) count /= unit_ratio;
  return fmt::format("{:.1f} {}", count, units[unit]);
}

}  // namespace tickfit
