# The executable again, under ThreadSanitizer but for the layers that know nothing of threads. It is built only by name.
get_property(layers GLOBAL PROPERTY TICKFIT_LAYERS)
list(REMOVE_ITEM layers tickfit_core tickfit_estimators tickfit_fits)

add_executable(tickfit_races EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/daemon/main.cpp)
set_target_properties(tickfit_races PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
foreach(layer IN LISTS layers)
  get_target_property(sources ${layer} SOURCES)
  target_sources(tickfit_races PRIVATE ${sources})
  target_include_directories(tickfit_races PRIVATE $<TARGET_PROPERTY:${layer},INCLUDE_DIRECTORIES>)
  target_compile_definitions(tickfit_races PRIVATE $<TARGET_PROPERTY:${layer},COMPILE_DEFINITIONS>)
endforeach()
# GCC 12 cannot compile the vector intrinsics unoptimised after a precompiled header, so Eigen brings them into it.
target_precompile_headers(tickfit_races PRIVATE $<TARGET_PROPERTY:tickfit_headers,PRECOMPILE_HEADERS> <Eigen/Core>)
target_compile_options(tickfit_races PRIVATE -O0 -g1 -w -ffp-contract=off -fsanitize=thread)
target_link_options(tickfit_races PRIVATE -fsanitize=thread)
# The linker takes from these archives only what is not defined above.
target_link_libraries(tickfit_races PRIVATE tickfit_daemon)
