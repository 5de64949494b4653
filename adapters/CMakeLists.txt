find_package(Boost 1.81 REQUIRED CONFIG)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(LibArchive REQUIRED)
find_package(muparser REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(CCTZ_LIBRARY cctz REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/adapters/python/[^/]*$")
if(NOT TICKFIT_DAEMON)  # Python needs no sockets or pages
  list(FILTER sources EXCLUDE REGEX "/adapters/bus/(.*socket.*|.*_config|curve_keys|guarded_context|host_address|link_monitor).cpp$")
endif()
add_library(tickfit_adapters STATIC ${sources})
tickfit_make_relocatable(tickfit_adapters)
target_include_directories(tickfit_adapters PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tickfit_adapters
  PUBLIC tickfit::tickfit fmt::fmt Threads::Threads
  PRIVATE FastFloat::fast_float LibArchive::LibArchive muparser::muparser simdjson::simdjson tomlplusplus::tomlplusplus
          Boost::headers ${CCTZ_LIBRARY} ${ZSTD_LIBRARY})
if(TICKFIT_DAEMON)
  find_package(cppzmq REQUIRED)
  target_link_libraries(tickfit_adapters PUBLIC cppzmq)
endif()

# The built-in layouts are data, compiled in as text.
file(GLOB layouts CONFIGURE_DEPENDS input/layouts/*.toml)
tickfit_embed_text(tickfit_adapters built_in_layouts.inc NAME_WE ${layouts})
