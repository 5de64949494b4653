# The executable again, with the code in which threads meet under ThreadSanitizer. It is built only by name.
find_package(Boost 1.81 REQUIRED CONFIG)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ../../daemon/*.cpp ../../adapters/journal/*.cpp ../../adapters/zeromq/*.cpp
  ../../adapters/backtest/*.cpp ../../adapters/output/shared_output.cpp
  ../../adapters/files/read_ahead.cpp ../../lib/engine/router.cpp ../../lib/engine/series.cpp ../../lib/engine/fit_set.cpp)
add_executable(tickfit_races EXCLUDE_FROM_ALL ${sources})
set_target_properties(tickfit_races PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(tickfit_races PRIVATE ../../lib $<TARGET_PROPERTY:tickfit,INCLUDE_DIRECTORIES>)
target_compile_definitions(tickfit_races PRIVATE $<TARGET_PROPERTY:tickfit,COMPILE_DEFINITIONS>)
target_compile_options(tickfit_races PRIVATE -O0 -g1 -w -ffp-contract=off -fsanitize=thread)
tickfit_precompile_headers(tickfit_races)
target_link_options(tickfit_races PRIVATE -fsanitize=thread)
target_link_libraries(tickfit_races PRIVATE tickfit_adapters Boost::headers)
