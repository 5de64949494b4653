foreach(example one_estimator engine fixed_memory)
  add_executable(example_${example} ${example}.cpp)
  target_link_libraries(example_${example} PRIVATE tickfit::tickfit)
  add_test(NAME example_${example} COMMAND example_${example})
  set_tests_properties(example_${example} PROPERTIES PASS_REGULAR_EXPRESSION "half-life [0-9]+")
endforeach()

add_executable(example_own_density own_density.cpp)
target_link_libraries(example_own_density PRIVATE tickfit::tickfit)
add_test(NAME example_own_density COMMAND example_own_density)
set_tests_properties(example_own_density PROPERTIES
  PASS_REGULAR_EXPRESSION "a = 1\\.(1[7-9]|2[0-2]).*sigma = 0\\.(8[89]|9[01])")
