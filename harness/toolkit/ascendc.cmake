# Lets a project with Ascend C kernels be configured. fakenpu cannot compile device code, so a kernel library is built
# from host stand-ins instead: C++ files that define the functions which the host code calls.
#
#   cmake -DFAKENPU_STAND_INS_kernels=/path/to/stand_ins.cpp ...     (for the target "kernels")
#
# Building a kernel target that has none fails, and says why.
include_guard(GLOBAL)

get_filename_component(_fakenpu_root "${CMAKE_CURRENT_LIST_DIR}/../.." REALPATH)
set(ASCEND_CANN_PACKAGE_PATH "${_fakenpu_root}" CACHE PATH "The toolkit")
set_property(GLOBAL PROPERTY FAKENPU_ROOT "${_fakenpu_root}")

function(_fakenpu_kernel_library target type advice)
  get_property(root GLOBAL PROPERTY FAKENPU_ROOT)
  if(NOT ARGN)
    set(problem "fakenpu cannot compile the device code of ${target}: ${advice}")
    message(WARNING "${problem}")
    set(ARGN "${CMAKE_CURRENT_BINARY_DIR}/${target}_device_code.cpp")
    file(GENERATE OUTPUT "${ARGN}" CONTENT "#error \"${problem}\"\n")
  endif()
  add_library(${target} ${type} ${ARGN})
  target_include_directories(${target} PUBLIC "${root}/include")
  target_link_libraries(${target} PUBLIC "${root}/lib64/libascendcl.so")
endfunction()

function(ascendc_library target type)
  _fakenpu_kernel_library(${target} ${type} "set FAKENPU_STAND_INS_${target} to host stand-ins for its kernels"
                          ${FAKENPU_STAND_INS_${target}})
endfunction()

function(ascendc_fatbin_library target)
  _fakenpu_kernel_library(${target} STATIC "it is a device binary, so build the host targets alone")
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
