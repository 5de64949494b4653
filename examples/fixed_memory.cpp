// One estimator in a fixed budget: a static pool stands in for the heap, and nothing is ever given back to it.
#include <array>
#include <cstdio>
#include <memory>
#include <new>
#include <tickfit/diffusion/ou.hpp>
#include <tickfit/simulate/paths.hpp>
#include <tickfit/window/windowed.hpp>

namespace {

constexpr std::size_t budget_bytes = 48 * 1024;
std::array<std::byte, budget_bytes> pool;
std::size_t free_bytes = budget_bytes;

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  void* next = pool.data() + (budget_bytes - free_bytes);
  if (std::align(alignof(std::max_align_t), size, next, free_bytes) == nullptr) throw std::bad_alloc();
  free_bytes -= size;
  return next;
}
void operator delete(void* /*memory*/) noexcept {}
void operator delete(void* /*memory*/, std::size_t /*size*/) noexcept {}

int main() {
  tickfit::ou_path prices({.kappa = 0.05, .mean = 100, .sigma = 0.05}, /*dt=*/1, /*seed=*/1);

  // If this fits, so does all that follows.
  const auto ou = std::make_unique<tickfit::windowed<tickfit::ou_estimator>>(tickfit::window_options{.window = 1000});

  double half_life = 0;
  for (int second = 1; second <= 1'000'000; ++second) {
    ou->push(prices.next());
    if (second % 1000 != 0) continue;
    if (const tickfit::parameter latest = ou->solve().half_life) half_life = latest->value;
  }
  std::printf("half-life %.0f s, in %zu of %zu bytes\n", half_life, budget_bytes - free_bytes, budget_bytes);
}
