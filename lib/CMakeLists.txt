find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/tools/minima.hpp REQUIRED)

add_compile_options(${eigen_warnings})
tickfit_add_headers(tickfit_eigen_headers <Eigen/Core> <random>)
target_link_libraries(tickfit_eigen_headers PRIVATE Eigen3::Eigen)

# GCC fuses the complex products of the FFT despite the flag below, and which ones depends on what else is in its unit.
tickfit_add_layer(tickfit_core OBJECT HEADERS tickfit_eigen_headers
  FOLDERS core numeric window APART numeric/fractional_noise.cpp)
# GCC's time grows faster than a unit's count of Eigen's templates, so the files that use the most stay apart.
tickfit_add_layer(tickfit_estimators OBJECT ABOVE tickfit_core HEADERS tickfit_eigen_headers
  FOLDERS density diffusion fractional long_memory pairs simulate volatility
  APART diffusion/gated_moments.cpp diffusion/hellinger_solver.cpp diffusion/invariant.cpp fractional/joint_fit.cpp
    fractional/drift_likelihood.cpp pairs/leg_weights.cpp pairs/engle_granger.cpp)
tickfit_add_layer(tickfit_fits OBJECT ABOVE tickfit_estimators HEADERS tickfit_eigen_headers FOLDERS fits)
# In a large unit GCC stops inlining, which slows the way of a sample through its series.
tickfit_add_layer(tickfit_engine OBJECT ABOVE tickfit_fits HEADERS tickfit_eigen_headers
  FOLDERS engine APART engine/hedge_estimator.cpp engine/series.cpp)
set(layers tickfit_core tickfit_estimators tickfit_fits tickfit_engine)

# Both are headers that no public one includes, so the installed library needs neither.
target_include_directories(tickfit_core SYSTEM PUBLIC ${BOOST_MATH_INCLUDE_DIR})
target_link_libraries(tickfit_core PUBLIC Eigen3::Eigen)

# Eviction must recompute the integers that binning did, so no call site may fuse a multiply and an add on its own.
# The other two flags let loops vectorise, and change no result.
foreach(layer tickfit_eigen_headers ${layers})
  target_compile_options(${layer} PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)
endforeach()

# Scoring evicts nothing, so it is compiled without those flags.
tickfit_add_layer(tickfit_scoring OBJECT ABOVE tickfit_engine FOLDERS scoring)
list(APPEND layers tickfit_scoring)

add_library(tickfit_library)
add_library(tickfit::tickfit ALIAS tickfit_library)
set_target_properties(tickfit_library PROPERTIES OUTPUT_NAME tickfit EXPORT_NAME tickfit)
foreach(layer IN LISTS layers)
  target_sources(tickfit_library PRIVATE $<TARGET_OBJECTS:${layer}>)
endforeach()
target_compile_features(tickfit_library PUBLIC cxx_std_20)
target_include_directories(tickfit_library PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

# Only the runner needs threads and Asio. The library is built without it where Boost is too old.
find_package(Boost 1.81 QUIET CONFIG)
if(Boost_FOUND)
  tickfit_add_layer(tickfit_runner STATIC ABOVE tickfit::tickfit FOLDERS runner)
  add_library(tickfit::runner ALIAS tickfit_runner)
  set_target_properties(tickfit_runner PROPERTIES EXPORT_NAME runner)
  target_link_libraries(tickfit_runner PUBLIC -pthread PRIVATE $<BUILD_INTERFACE:Boost::headers>)
  if(NOT TICKFIT_INSTALL)
    set_target_properties(tickfit_runner PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endif()
