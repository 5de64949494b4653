find_package(Boost 1.81 REQUIRED CONFIG)
find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(tickfit ${sources})
set_target_properties(tickfit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(tickfit PRIVATE TICKFIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(tickfit PRIVATE tickfit_adapters Boost::headers CLI11::CLI11)
