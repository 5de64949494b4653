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

set(TICKFIT_TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with pytest, pytest-xdist and pyzmq")
# These mostly wait on the daemon, so several run at once.
add_test(NAME end_to_end
  COMMAND ${TICKFIT_TEST_PYTHON} -B -m pytest -n 4 -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end)
set_tests_properties(end_to_end PROPERTIES ENVIRONMENT TICKFIT=$<TARGET_FILE:tickfit> TIMEOUT 900)
