cmake_minimum_required(VERSION 3.22)
project(robofuzz)

# Every trace passes through the generated C code.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(rosidl_default_generators REQUIRED)
include(cmake/cargo.cmake)
include(cmake/libclang.cmake)

file(GLOB interfaces RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS msg/*.msg srv/*.srv)
rosidl_generate_interfaces(robofuzz ${interfaces} DEPENDENCIES builtin_interfaces)
# CMake refuses to export a path inside the sources, and scripts/with-ros keeps NumPy's headers there.
set_property(TARGET robofuzz__rosidl_generator_py PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")

robofuzz_find_libclang(libclang)
# A libclang without the rest of Clang has no stddef.h of its own.
execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=include
  OUTPUT_VARIABLE compiler_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
robofuzz_add_cargo_package(ENV
  "LIBCLANG_PATH=${libclang}"
  "ROBOFUZZ_COMPILER_HEADERS=${compiler_headers}"
  "ROBOFUZZ_LIBRARY_DIR=${PROJECT_BINARY_DIR}")
add_dependencies(robofuzz_crates
  robofuzz__rosidl_typesupport_c
  robofuzz__rosidl_typesupport_fastrtps_c
  robofuzz__rosidl_typesupport_introspection_c)

add_library(robofuzz_coverage OBJECT src/coverage/runtime.c)
set_property(TARGET robofuzz_coverage PROPERTY POSITION_INDEPENDENT_CODE ON)
# It must not count itself, in a workspace that is built for coverage as a whole.
target_compile_options(robofuzz_coverage PRIVATE -O2 -fno-sanitize-coverage=trace-pc,trace-cmp)
install(FILES $<TARGET_OBJECTS:robofuzz_coverage> DESTINATION lib/robofuzz RENAME coverage.o)

add_library(robofuzz_preload MODULE src/preload/bind.c src/preload/stack.c)
add_library(robofuzz_remap MODULE src/preload/remap.c)
target_link_libraries(robofuzz_remap PRIVATE ${CMAKE_DL_LIBS})
foreach(library robofuzz_preload robofuzz_remap)
  # It goes into programs that have no sanitizer's runtime, however the workspace is built.
  target_compile_options(${library} PRIVATE -fno-sanitize=all -fno-sanitize-coverage=trace-pc,trace-cmp)
  target_link_options(${library} PRIVATE -fno-sanitize=all)
  install(TARGETS ${library} DESTINATION lib/robofuzz)
endforeach()

install(CODE [[
  file(MAKE_DIRECTORY "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin")
  file(CREATE_LINK ../lib/robofuzz/robofuzz "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/robofuzz" SYMBOLIC)
]])
ament_python_install_package(robofuzz_py PACKAGE_DIR python/robofuzz_py)
install(DIRECTORY config examples launch DESTINATION share/robofuzz USE_SOURCE_PERMISSIONS
  PATTERN __pycache__ EXCLUDE
  PATTERN target EXCLUDE)
install(FILES cmake/drive_cargo.py cmake/run_cargo.sh.in DESTINATION share/robofuzz/cmake)

if(BUILD_TESTING)
  find_package(ament_cmake_test REQUIRED)
  ament_add_test(cargo
    COMMAND "${ROBOFUZZ_CARGO}" test --release --locked
    GENERATE_RESULT_FOR_RETURN_CODE_ZERO
    TIMEOUT 3600)
  set(pytest_result "${AMENT_TEST_RESULTS_DIR}/robofuzz/pytest.xunit.xml")
  # PYTHONSAFEPATH keeps the launch/ folder from being imported as a Python package.
  ament_add_test(pytest
    COMMAND "${Python3_EXECUTABLE}" -m pytest test "--junit-xml=${pytest_result}"
    RESULT_FILE "${pytest_result}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    ENV "CARGO_TARGET_DIR=${ROBOFUZZ_TARGET_DIR}" PYTHONDONTWRITEBYTECODE=1 PYTHONSAFEPATH=1
    TIMEOUT 3600)
endif()

ament_export_dependencies(builtin_interfaces rosidl_default_runtime)
ament_package(CONFIG_EXTRAS cmake/cargo.cmake)
