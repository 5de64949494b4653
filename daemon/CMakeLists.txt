find_package(CLI11 REQUIRED)

tickfit_add_layer(tickfit_daemon STATIC ABOVE tickfit_adapters tickfit_bus HEADERS tickfit_headers
  FOLDERS live web latency commands)
target_link_libraries(tickfit_daemon PUBLIC CLI11::CLI11)

add_executable(tickfit main.cpp)
set_target_properties(tickfit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(tickfit PRIVATE tickfit_daemon)
