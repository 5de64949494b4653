find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
  OUTPUT_VARIABLE pybind11_of_python OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 2.10 CONFIG REQUIRED HINTS ${pybind11_of_python})

pybind11_add_module(tickfit_python MODULE NO_EXTRAS)
tickfit_add_folders(tickfit_python .)
target_link_libraries(tickfit_python PRIVATE tickfit_adapters)
tickfit_add_include_root(tickfit_python .)
# It exports only its entry point, and loads only the libraries that it calls.
target_link_options(tickfit_python PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)

# With links to the sources beside the module, this build's python folder serves as a PYTHONPATH.
set(package ${PROJECT_BINARY_DIR}/python/tickfit)
set_target_properties(tickfit_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tickfit tickfit/*.py*)
foreach(script IN LISTS scripts)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tickfit/${script} ${package}/${script} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS tickfit_python DESTINATION tickfit)
endif()
