# find_package(Skewer) gives the target Skewer::Skewer. What links to it is compiled with Skewer's plugin.

get_filename_component(Skewer_PLUGIN "${CMAKE_CURRENT_LIST_DIR}/../../skewer/libskewer_llvm.so" ABSOLUTE)

set(_skewer_languages "")
foreach(_skewer_language C CXX Fortran)
  if(CMAKE_${_skewer_language}_COMPILER_ID MATCHES "^(Clang|LLVMFlang)$"
     AND CMAKE_${_skewer_language}_COMPILER_VERSION MATCHES "^22\\.")
    list(APPEND _skewer_languages ${_skewer_language})
  elseif(CMAKE_${_skewer_language}_COMPILER_LOADED AND NOT Skewer_FIND_QUIETLY)
    message(STATUS "Skewer leaves ${_skewer_language} alone: ${CMAKE_${_skewer_language}_COMPILER} is not from LLVM 22")
  endif()
endforeach()

if(NOT _skewer_languages)
  set(Skewer_FOUND FALSE)
  set(Skewer_NOT_FOUND_MESSAGE "Skewer needs clang 22 or flang 22. Choose one with, say, -DCMAKE_C_COMPILER=clang-22.")
elseif(NOT TARGET Skewer::Skewer)
  string(REPLACE ";" "," _skewer_languages "${_skewer_languages}")
  add_library(Skewer::Skewer INTERFACE IMPORTED)
  set_target_properties(Skewer::Skewer PROPERTIES
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:${_skewer_languages}>:-fpass-plugin=${Skewer_PLUGIN}>"
    INTERFACE_LINK_LIBRARIES "pthread;m")
endif()
unset(_skewer_languages)
