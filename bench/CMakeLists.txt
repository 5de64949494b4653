find_package(benchmark REQUIRED)

add_executable(tickfit_bench)
tickfit_add_folders(tickfit_bench .)
target_link_libraries(tickfit_bench PRIVATE tickfit_daemon benchmark::benchmark_main)

# The benchmarks that need only the library, so that a second preset builds them quickly.
add_executable(tickfit_kernels density_bench.cpp memory_bench.cpp)
target_link_libraries(tickfit_kernels PRIVATE tickfit::tickfit benchmark::benchmark_main)

add_executable(tickfit_flood flood/flood.cpp)
target_link_libraries(tickfit_flood PRIVATE tickfit_daemon)

find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
add_executable(tickfit_accuracy)
tickfit_add_folders(tickfit_accuracy accuracy)
target_include_directories(tickfit_accuracy PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(tickfit_accuracy PRIVATE -O1)  # the engine does the work
target_compile_options(tickfit_accuracy PRIVATE ${eigen_warnings})
target_link_libraries(tickfit_accuracy PRIVATE tickfit::tickfit Eigen3::Eigen fmt::fmt)
