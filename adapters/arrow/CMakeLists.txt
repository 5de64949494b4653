# The executable again, with Apache Arrow. Its own objects define the columnar formats, so the linker leaves the
# definitions that refuse them in their archive. It is built only by name, and never installed.
add_executable(tickfit_arrow EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/daemon/main.cpp)
tickfit_add_folders(tickfit_arrow .)
tickfit_add_include_root(tickfit_arrow .)
set_target_properties(tickfit_arrow PROPERTIES OUTPUT_NAME tickfit RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/arrow)

# The prefix may hold other versions of the system's libraries, so only Arrow's headers are let in.
set(headers ${CMAKE_CURRENT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${headers})
foreach(name parquet arrow)
  file(CREATE_LINK ${TICKFIT_ARROW}/include/${name} ${headers}/${name} SYMBOLIC)
endforeach()
target_include_directories(tickfit_arrow SYSTEM PRIVATE ${headers})

# Arrow may need newer C++ and zstd libraries than the system's. The executable finds those in the prefix when it runs.
find_library(parquet_library parquet PATHS ${TICKFIT_ARROW}/lib ${TICKFIT_ARROW}/lib64 NO_DEFAULT_PATH NO_CACHE REQUIRED)
get_filename_component(folder ${parquet_library} DIRECTORY)
set_target_properties(tickfit_arrow PROPERTIES SKIP_BUILD_RPATH ON)
target_link_options(tickfit_arrow PRIVATE LINKER:-rpath,${folder} LINKER:--allow-shlib-undefined)
target_link_libraries(tickfit_arrow PRIVATE tickfit_daemon ${parquet_library} ${folder}/libarrow.so)
