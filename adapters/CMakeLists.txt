find_package(cppzmq REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(LibArchive REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(CCTZ_LIBRARY cctz REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tickfit_adapters STATIC ${sources})
target_include_directories(tickfit_adapters PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tickfit_adapters
  PUBLIC tickfit::tickfit cppzmq fmt::fmt Threads::Threads
  PRIVATE FastFloat::fast_float LibArchive::LibArchive simdjson::simdjson tomlplusplus::tomlplusplus ${CCTZ_LIBRARY})
