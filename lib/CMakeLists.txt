find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/tools/minima.hpp REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tickfit_library ${sources})
add_library(tickfit::tickfit ALIAS tickfit_library)
set_target_properties(tickfit_library PROPERTIES OUTPUT_NAME tickfit EXPORT_NAME tickfit)
tickfit_make_relocatable(tickfit_library)
target_compile_features(tickfit_library PUBLIC cxx_std_20)
target_include_directories(tickfit_library PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE .)
# Both are headers that no public one includes, so the installed library needs neither.
target_include_directories(tickfit_library SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
target_link_libraries(tickfit_library PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)

# Eviction must recompute the integers that binning did, so no call site may fuse a multiply and an
# add on its own. The other two flags let loops vectorise, and change no result.
target_compile_options(tickfit_library PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)
