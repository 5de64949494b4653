find_package(doctest REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

# One program for the library, which needs nothing else, and one for the layers above it.
add_library(tickfit_test_main OBJECT support/main.cpp)
target_link_libraries(tickfit_test_main PUBLIC doctest::doctest)
target_include_directories(tickfit_test_main PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(tickfit_test_main PUBLIC -O1)
target_compile_definitions(tickfit_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

add_executable(library_tests)
tickfit_add_folders(library_tests core numeric window density diffusion fractional long_memory pairs volatility fits engine scoring)
target_include_directories(library_tests PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_compile_options(library_tests PRIVATE ${eigen_warnings})
target_link_libraries(library_tests PRIVATE tickfit_test_main tickfit::tickfit Eigen3::Eigen)
# A study repeats one computation thousands of times to measure a rate. Other cases run those estimators, so the
# sanitizers leave studies out.
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize")
  set(suites --test-suite-exclude=studies)
  set(selection -m "not browser")
endif()
add_test(NAME library COMMAND library_tests ${suites})

# It replaces the global allocator, so it stands alone.
add_executable(allocation_tests allocation_test.cpp)
target_link_libraries(allocation_tests PRIVATE tickfit_test_main tickfit::tickfit)
add_test(NAME allocation COMMAND allocation_tests)

add_executable(footprint footprint.cpp)
target_include_directories(footprint PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(footprint PRIVATE tickfit::tickfit)
add_test(NAME footprint COMMAND footprint ${PROJECT_SOURCE_DIR}/docs/library.md)

if(NOT TICKFIT_DAEMON)
  return()
endif()

add_executable(adapter_tests)
tickfit_add_folders(adapter_tests runner adapters daemon)
target_link_libraries(adapter_tests PRIVATE tickfit_test_main tickfit_daemon)
add_test(NAME adapters COMMAND adapter_tests)

set(TICKFIT_TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with pytest, pytest-xdist, pyzmq and selenium")
set(pytest ${TICKFIT_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider)
add_test(NAME layers COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/structure)
add_test(NAME install COMMAND ${pytest} -m "not slow" ${CMAKE_CURRENT_SOURCE_DIR}/install)
set_tests_properties(layers install PROPERTIES ENVIRONMENT
  "TICKFIT_BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS_RELEASE}")
# These mostly wait on the daemon, so several run at once.
add_test(NAME end_to_end COMMAND ${pytest} -n 4 ${selection} ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end)
set_tests_properties(end_to_end PROPERTIES ENVIRONMENT TICKFIT=$<TARGET_FILE:tickfit> TIMEOUT 1200)
# The longest start first, even in a new build, where CTest has no times to go by.
set_tests_properties(end_to_end library PROPERTIES COST 100)
