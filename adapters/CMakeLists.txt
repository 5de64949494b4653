find_package(Boost 1.81 REQUIRED CONFIG)
find_package(BZip2 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(LibArchive REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(muparser REQUIRED)
find_package(simdjson REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(CCTZ_LIBRARY cctz REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

tickfit_add_headers(tickfit_headers <charconv> <condition_variable> <deque> <filesystem> <mutex> <set> <thread>
  <variant> <fmt/format.h>)
target_link_libraries(tickfit_headers PRIVATE fmt::fmt)

tickfit_add_layer(tickfit_text OBJECT ABOVE tickfit::runner HEADERS tickfit_headers FOLDERS text settings)
target_link_libraries(tickfit_text PUBLIC fmt::fmt Boost::headers simdjson::simdjson ${CCTZ_LIBRARY}
  PRIVATE FastFloat::fast_float muparser::muparser tomlplusplus::tomlplusplus)

# In a large unit GCC stops inlining, which slows the loops over rows by up to a third.
tickfit_add_layer(tickfit_files OBJECT ABOVE tickfit_text HEADERS tickfit_headers FOLDERS input output journal
  APART input/frame_reader.cpp input/json_fields.cpp input/record_decoder.cpp input/row_splitter.cpp
  input/text_reader.cpp input/arrow_column.cpp input/no_columnar_input.cpp output/no_columnar_output.cpp)
target_link_libraries(tickfit_files PRIVATE BZip2::BZip2 LibArchive::LibArchive LibLZMA::LibLZMA ${ISAL_LIBRARY}
  ${ZSTD_LIBRARY})
# The built-in layouts are data, compiled in as text.
file(GLOB layouts CONFIGURE_DEPENDS input/layouts/*.toml)
tickfit_embed_text(tickfit_files built_in_layouts.inc NAME_WE ${layouts})

tickfit_add_layer(tickfit_backtest OBJECT ABOVE tickfit_files HEADERS tickfit_headers FOLDERS backtest)

tickfit_add_layer(tickfit_pairs OBJECT ABOVE tickfit_backtest HEADERS tickfit_headers FOLDERS pairs)

tickfit_add_layer(tickfit_pages OBJECT ABOVE tickfit_pairs HEADERS tickfit_headers FOLDERS pages)
target_compile_definitions(tickfit_pages PUBLIC TICKFIT_VERSION="${PROJECT_VERSION}")
# The pages are compiled in as text.
find_file(TICKFIT_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js DOC "Chart.js 3" REQUIRED)
file(GLOB page_files CONFIGURE_DEPENDS pages/page/*.html pages/page/*.css pages/page/*.js pages/page/*.svg)
tickfit_embed_text(tickfit_pages page_files.inc NAME ${page_files} ${TICKFIT_CHART_JS})

add_library(tickfit_adapters STATIC)
target_link_libraries(tickfit_adapters PUBLIC tickfit_text tickfit_files tickfit_backtest tickfit_pairs tickfit_pages)

# The bus stands apart, so that the Python module needs neither ZeroMQ nor libcurl.
if(TICKFIT_DAEMON)
  find_package(cppzmq REQUIRED)
  find_package(CURL 7.87 REQUIRED)
  tickfit_add_layer(tickfit_bus OBJECT ABOVE tickfit_files HEADERS tickfit_headers FOLDERS bus)
  target_link_libraries(tickfit_bus PUBLIC cppzmq CURL::libcurl)
endif()
