# Lets a static library go into a shared one, such as Python's module, and still inline its own functions.
function(tickfit_make_relocatable target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
endfunction()

# Adds the C++ files of some folders to a target. Most of a small file's compile goes on library headers, so each
# folder is compiled as one unit, and private names must be unique within it. Files named after APART stay alone.
# Folders named after COLD hold no hot path, and are optimised less.
function(tickfit_add_folders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "APART;COLD")
  list(TRANSFORM arg_APART PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  foreach(folder IN LISTS arg_UNPARSED_ARGUMENTS)
    get_filename_component(path ${folder} ABSOLUTE)
    file(GLOB sources CONFIGURE_DEPENDS ${path}/*.cpp)
    set(joined ${sources})
    list(REMOVE_ITEM joined ${arg_APART})
    if(TICKFIT_UNITY AND joined)
      get_filename_component(name ${path} NAME)
      set(unit ${CMAKE_CURRENT_BINARY_DIR}/units/${name}.cpp)
      list(JOIN joined "\"\n#include \"" includes)
      file(CONFIGURE OUTPUT ${unit} CONTENT "#include \"@includes@\"\n" @ONLY)
      list(REMOVE_ITEM sources ${joined})
      list(PREPEND sources ${unit})
    endif()
    target_sources(${target} PRIVATE ${sources})
    if(folder IN_LIST arg_COLD)
      set_property(SOURCE ${sources} PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
    endif()
  endforeach()
endfunction()

# Makes a target that precompiles the commonest standard headers, and any that are named. Those that reuse it must
# have its compiler options.
function(tickfit_add_headers target)
  file(CONFIGURE OUTPUT units/empty.cpp CONTENT "")
  add_library(${target} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/units/empty.cpp)
  tickfit_make_relocatable(${target})
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <chrono> <cmath> <functional> <map> <memory>
    <numeric> <optional> <span> <string> <unordered_map> <vector> ${ARGN})
endfunction()

# Gives a layer, and those on top of it, an include root that holds links to its own folders alone. That is why no layer
# can include one above it.
function(tickfit_add_include_root target)
  set(root ${PROJECT_BINARY_DIR}/layers/${target})
  file(REMOVE_RECURSE ${root})
  foreach(folder IN LISTS ARGN)
    get_filename_component(path ${folder} ABSOLUTE)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${path})
    get_filename_component(top ${name} DIRECTORY)
    file(MAKE_DIRECTORY ${root}/${top})
    file(CREATE_LINK ${path} ${root}/${name} SYMBOLIC)
  endforeach()
  # The library's private headers are included as FOLDER/FILE, and its public ones as tickfit/FOLDER/FILE.
  if(top STREQUAL "lib")
    string(APPEND root /lib)
    file(MAKE_DIRECTORY ${root}/tickfit)
    foreach(folder IN LISTS ARGN)
      file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include/tickfit/${folder} ${root}/tickfit/${folder} SYMBOLIC)
    endforeach()
  endif()
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${root}>)
endfunction()

# Makes a layer: a library of the given type from FOLDERS, on top of the layers named after ABOVE. HEADERS names the
# target whose precompiled headers it uses.
function(tickfit_add_layer target type)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" HEADERS "FOLDERS;ABOVE;APART;COLD")
  add_library(${target} ${type})
  set_property(GLOBAL APPEND PROPERTY TICKFIT_LAYERS ${target})
  tickfit_add_folders(${target} ${arg_FOLDERS} APART ${arg_APART} COLD ${arg_COLD})
  tickfit_make_relocatable(${target})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_link_libraries(${target} PUBLIC ${arg_ABOVE})
  if(arg_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${arg_HEADERS})
  endif()
  tickfit_add_include_root(${target} ${arg_FOLDERS})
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
