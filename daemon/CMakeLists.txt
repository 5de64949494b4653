find_package(Boost 1.81 REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(simdjson REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(tickfit ${sources})
set_target_properties(tickfit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(tickfit PRIVATE TICKFIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(tickfit PRIVATE tickfit_adapters simdjson::simdjson Boost::headers CLI11::CLI11)

# The pages are compiled in as text.
find_file(TICKFIT_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js DOC "Chart.js 3" REQUIRED)
file(GLOB page_files CONFIGURE_DEPENDS web/page/*.html web/page/*.css web/page/*.js web/page/*.svg)
tickfit_embed_text(tickfit page_files.inc NAME ${page_files} ${TICKFIT_CHART_JS})
