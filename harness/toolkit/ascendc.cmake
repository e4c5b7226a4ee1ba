# Lets a project with Ascend C kernels be configured. fakenpu cannot compile device code, so a kernel library is built
# from host stand-ins instead: C++ files that define the functions which the host code calls.
#
#   cmake -DFAKENPU_STAND_INS_kernels=/path/to/stand_ins.cpp ...     (for the target "kernels")
#
# FAKENPU_STAND_INS, a variable of CMake's or of the environment, serves every target without its own. Building a kernel
# target that has none fails, and says why. A device binary becomes a placeholder, which can be loaded.
include_guard(GLOBAL)

get_filename_component(_fakenpu_root "${CMAKE_CURRENT_LIST_DIR}/../.." REALPATH)
set(ASCEND_CANN_PACKAGE_PATH "${_fakenpu_root}" CACHE PATH "The toolkit")
set_property(GLOBAL PROPERTY FAKENPU_ROOT "${_fakenpu_root}")

function(ascendc_library target type)
  get_property(root GLOBAL PROPERTY FAKENPU_ROOT)
  if(FAKENPU_STAND_INS_${target})
    set(sources ${FAKENPU_STAND_INS_${target}})
  elseif(FAKENPU_STAND_INS)
    set(sources ${FAKENPU_STAND_INS})
  else()
    set(sources $ENV{FAKENPU_STAND_INS})
  endif()
  if(NOT sources)
    set(advice "set FAKENPU_STAND_INS_${target} to host stand-ins for its kernels")
    set(problem "fakenpu cannot compile the device code of ${target}: ${advice}")
    message(WARNING "${problem}")
    set(sources "${CMAKE_CURRENT_BINARY_DIR}/${target}_device_code.cpp")
    file(GENERATE OUTPUT "${sources}" CONTENT "#error \"${problem}\"\n")
  endif()
  add_library(${target} ${type} ${sources})
  target_compile_features(${target} PRIVATE cxx_std_17)
  target_include_directories(${target} PUBLIC "${root}/include")
  target_link_libraries(${target} PUBLIC "${root}/lib64/libascendcl.so" "${root}/lib64/libfakenpu.so")
endfunction()

function(ascendc_fatbin_library target)
  message(STATUS "fakenpu: ${target} is a placeholder; register stand-ins for its kernels (fakenpu/kernel.h)")
  set(placeholder "${CMAKE_CURRENT_BINARY_DIR}/${target}_placeholder")
  file(GENERATE OUTPUT "${placeholder}.o" CONTENT "fakenpu's placeholder for the device binary ${target}\n")
  install(FILES "${placeholder}.o" DESTINATION "fatbin/${target}" RENAME "${target}.o")
  # Projects set properties on the target.
  file(GENERATE OUTPUT "${placeholder}.cpp" CONTENT "")
  add_library(${target} STATIC "${placeholder}.cpp")
endfunction()

function(ascendc_include_directories target)
  target_include_directories(${target} ${ARGN})
endfunction()

function(ascendc_compile_definitions target)
  target_compile_definitions(${target} ${ARGN})
endfunction()

# These are the device compiler's options, which the host's would refuse.
function(ascendc_compile_options target)
  message(STATUS "fakenpu: the device compiler's options for ${target} are not used")
endfunction()
