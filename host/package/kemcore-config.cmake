# SPDX-License-Identifier: Apache-2.0
# find_package(kemcore) gives the targets kemcore::kemcore and kemcore::static.
if(NOT TARGET kemcore::kemcore)
  get_filename_component(_kemcore "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

  add_library(kemcore::kemcore SHARED IMPORTED)
  set_target_properties(kemcore::kemcore PROPERTIES
    IMPORTED_LOCATION "${_kemcore}/lib/libkemcore.so.0"
    INTERFACE_INCLUDE_DIRECTORIES "${_kemcore}/include")

  # The run path is how a program finds the simulators.
  add_library(kemcore::static STATIC IMPORTED)
  set_target_properties(kemcore::static PROPERTIES
    IMPORTED_LOCATION "${_kemcore}/lib/libkemcore.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_kemcore}/include"
    INTERFACE_LINK_LIBRARIES "-pthread;dl"
    INTERFACE_LINK_OPTIONS "LINKER:-z,now;LINKER:-rpath,${_kemcore}/lib")
endif()
