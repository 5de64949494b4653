find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
add_executable(tickfit_bench ${sources})
target_link_libraries(tickfit_bench PRIVATE tickfit_adapters benchmark::benchmark_main)
