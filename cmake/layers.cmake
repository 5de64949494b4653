# Lets a static library go into a shared one, such as Python's module, and still inline its own functions.
function(tickfit_make_relocatable target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
endfunction()

# Adds the C++ files of some folders to a target. Most of a small file's compile goes on library headers, so each
# folder is compiled as one unit, and private names must be unique within it. Files named after APART stay alone.
function(tickfit_add_folders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" APART)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TICKFIT_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS arg_UNPARSED_ARGUMENTS)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    target_sources(${target} PRIVATE ${sources})
    get_filename_component(path ${folder} ABSOLUTE)
    get_filename_component(unit ${path} NAME)
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${unit})
  endforeach()
  set_source_files_properties(${arg_APART} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# Makes a layer: a library of the given type from FOLDERS, on top of the layers named after ABOVE.
function(tickfit_add_layer target type)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "FOLDERS;ABOVE;APART")
  add_library(${target} ${type})
  tickfit_add_folders(${target} ${arg_FOLDERS} APART ${arg_APART})
  tickfit_make_relocatable(${target})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_link_libraries(${target} PUBLIC ${arg_ABOVE})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib/include>)
endfunction()

# Compiles files into a target as text: `output` gets a {name, text} for each. `name_part` is NAME or NAME_WE.
function(tickfit_embed_text target output name_part)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(entries "")
  foreach(path IN LISTS ARGN)
    get_filename_component(name ${path} ${name_part})
    file(READ ${path} text)
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"sv},\n")
  endforeach()
  file(CONFIGURE OUTPUT generated/${output} CONTENT "@entries@" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
endfunction()
