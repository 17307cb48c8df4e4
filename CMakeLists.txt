cmake_minimum_required(VERSION 3.22)
project(searchlight VERSION 0.1.0 DESCRIPTION "Translation server that shows its attention" LANGUAGES C CXX)

option(SEARCHLIGHT_TESTS "Build the tests" ON)
option(SEARCHLIGHT_WERROR "Treat warnings as errors" OFF)
set(SEARCHLIGHT_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(GNUInstallDirs)
include_directories(include src)
add_compile_definitions(_GNU_SOURCE SL_VERSION="${PROJECT_VERSION}")
# Without contraction the compiler cannot round one tile's sums differently from another's.
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wno-format-truncation -ffp-contract=off
                    $<$<BOOL:${SEARCHLIGHT_WERROR}>:-Werror> $<$<C_COMPILER_ID:Clang>:-Wno-unknown-warning-option>)
if(SEARCHLIGHT_SANITIZE)
  add_compile_options(-g -fsanitize=${SEARCHLIGHT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # Clang's check of pointers also stops at NULL + 0, the end of an empty list. GCC's allows that, and stays on.
  add_compile_options($<$<C_COMPILER_ID:Clang>:-fno-sanitize=pointer-overflow>)
  add_link_options(-fsanitize=${SEARCHLIGHT_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ENGINE REQUIRED IMPORTED_TARGET jansson sentencepiece libcurl icu-uc icu-i18n gumbo md4c expat nettle libzip zlib yaml-0.1)
# CLD2 has no .pc file. Its larger tables, cld2_full, are no better alone, and are opened for a second opinion.
set(CLD2_LINK_FLAGS -lcld2)
set(ENGINE_LIBRARIES PkgConfig::ENGINE ${CLD2_LINK_FLAGS} Threads::Threads m)

# One target for a wing of src/, made of all the sources in it but the kernels, which have flags of their own.
function(searchlight_wing name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.c ${PROJECT_SOURCE_DIR}/src/${name}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/src/neural/kernels/")
  add_library(sl_${name} OBJECT ${sources})
  target_link_libraries(sl_${name} PRIVATE ${ENGINE_LIBRARIES})
endfunction()

include(cmake/kernels.cmake)
set(ENGINE_OBJECTS $<TARGET_OBJECTS:sl_kernels>)
foreach(wing base text neural translate engine)
  searchlight_wing(${wing})
  list(APPEND ENGINE_OBJECTS $<TARGET_OBJECTS:sl_${wing}>)
endforeach()

# Its plain loops over rows of weights are worth vectorising.
target_compile_options(sl_neural PRIVATE $<$<C_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)

add_library(searchlight_static STATIC ${ENGINE_OBJECTS})
target_link_libraries(searchlight_static PUBLIC ${ENGINE_LIBRARIES})
set_target_properties(searchlight_static PROPERTIES LINKER_LANGUAGE CXX)

include(cmake/daemon.cmake OPTIONAL)
include(cmake/install.cmake OPTIONAL)

if(SEARCHLIGHT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(models/recipe/networks)
endif()
