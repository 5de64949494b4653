find_package(doctest REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

# One program for the library, which needs nothing else, and one for the adapters.
add_library(tickfit_test_main OBJECT support/main.cpp)
target_link_libraries(tickfit_test_main PUBLIC doctest::doctest)
target_include_directories(tickfit_test_main PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(tickfit_test_main PUBLIC -O1)
target_compile_definitions(tickfit_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

file(GLOB library_tests CONFIGURE_DEPENDS window/*.cpp density/*.cpp diffusion/*.cpp fractional/*.cpp long_memory/*.cpp
  engine/*.cpp)
add_executable(library_tests ${library_tests})
target_include_directories(library_tests PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(library_tests PRIVATE tickfit_test_main tickfit::tickfit Eigen3::Eigen)
add_test(NAME library COMMAND library_tests)

# It replaces the global allocator, so it stands alone.
add_executable(allocation_tests allocation_test.cpp)
target_link_libraries(allocation_tests PRIVATE tickfit_test_main tickfit::tickfit)
add_test(NAME allocation COMMAND allocation_tests)

if(NOT TICKFIT_DAEMON)
  return()
endif()

file(GLOB adapter_tests CONFIGURE_DEPENDS adapters/*.cpp)
add_executable(adapter_tests ${adapter_tests})
target_link_libraries(adapter_tests PRIVATE tickfit_test_main tickfit_adapters)
add_test(NAME adapters COMMAND adapter_tests)

set(TICKFIT_TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with pytest and pyzmq")
add_test(NAME end_to_end
  COMMAND ${TICKFIT_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end)
set_tests_properties(end_to_end PROPERTIES ENVIRONMENT TICKFIT=$<TARGET_FILE:tickfit> TIMEOUT 900)

# The executable again, with the code in which threads meet under ThreadSanitizer. It is built only by name.
file(GLOB_RECURSE threaded CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/daemon/*.cpp ${PROJECT_SOURCE_DIR}/adapters/journal/*.cpp)
list(APPEND threaded ../lib/engine/router.cpp ../lib/engine/series.cpp ../lib/engine/fit_set.cpp
  ../adapters/files/read_ahead.cpp)
add_executable(tickfit_races EXCLUDE_FROM_ALL ${threaded})
set_target_properties(tickfit_races PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(tickfit_races PRIVATE ../lib $<TARGET_PROPERTY:tickfit,INCLUDE_DIRECTORIES>)
target_compile_definitions(tickfit_races PRIVATE $<TARGET_PROPERTY:tickfit,COMPILE_DEFINITIONS>)
target_compile_options(tickfit_races PRIVATE -O0 -g1 -w -ffp-contract=off -fsanitize=thread)
target_link_options(tickfit_races PRIVATE -fsanitize=thread)
target_link_libraries(tickfit_races PRIVATE $<TARGET_PROPERTY:tickfit,LINK_LIBRARIES>)
