#pragma once
#include <cstddef>

namespace tickfit {

/// Vector registers of a size.
template <std::size_t Bytes> struct vector_registers {
  // GCC ignores the attribute on an alias whose size is a template's parameter.
  typedef float floats __attribute__((vector_size(Bytes)));    // NOLINT(modernize-use-using)
  typedef double doubles __attribute__((vector_size(Bytes)));  // NOLINT(modernize-use-using)
};

/// Those that the compiler's flags promise.
#if defined(__AVX512F__)
using promised_registers = vector_registers<64>;
#elif defined(__AVX__)
using promised_registers = vector_registers<32>;
#else
using promised_registers = vector_registers<16>;
#endif

template <class Work> [[gnu::flatten]] void with_promised_vectors(const Work& work) noexcept {
  work(promised_registers{});
}

#if defined(__x86_64__) && !defined(__AVX2__)
#define TICKFIT_CHOOSES_VECTORS

template <class Work> [[gnu::flatten, gnu::target("avx2,bmi2")]] void with_avx2(const Work& work) noexcept {
  work(vector_registers<32>{});
}

template <class Work>
[[gnu::flatten, gnu::target("avx512f,avx512vl,avx512dq,avx512bw,bmi2")]] void with_avx512(const Work& work) noexcept {
  work(vector_registers<64>{});
}
#endif

/// Calls `work(registers)`. A build for any x86-64 processor compiles it, and all that it inlines, for each size of
/// register, and takes the widest that this processor has. The library never fuses or reorders arithmetic, so every
/// size gives the same bits. Vectors must pass between functions by reference, since the sizes' conventions differ.
/// A branch chooses, because the loader would run the resolver of `target_clones` before a sanitizer is ready.
template <class Work> void with_widest_vectors(const Work& work) noexcept {
#ifdef TICKFIT_CHOOSES_VECTORS
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
      with_avx512(work);
    else
      with_avx2(work);
    return;
  }
#endif
  with_promised_vectors(work);
}

}  // namespace tickfit
