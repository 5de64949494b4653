find_package(CLI11 REQUIRED)

tickfit_add_layer(tickfit_daemon STATIC ABOVE tickfit_adapters tickfit_bus HEADERS tickfit_headers
  FOLDERS live web latency commands)
target_compile_definitions(tickfit_daemon PUBLIC TICKFIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(tickfit_daemon PUBLIC CLI11::CLI11)

# The pages are compiled in as text.
find_file(TICKFIT_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js DOC "Chart.js 3" REQUIRED)
file(GLOB page_files CONFIGURE_DEPENDS web/page/*.html web/page/*.css web/page/*.js web/page/*.svg)
tickfit_embed_text(tickfit_daemon page_files.inc NAME ${page_files} ${TICKFIT_CHART_JS})

add_executable(tickfit main.cpp)
set_target_properties(tickfit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(tickfit PRIVATE tickfit_daemon)
