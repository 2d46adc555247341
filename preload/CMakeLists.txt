file(GLOB_RECURSE hook_sources CONFIGURE_DEPENDS ../hooks/*.cpp ../hooks/*.S)
list(FILTER hook_sources EXCLUDE REGEX "/hooks/${other_processor}/[^/]*$")
file(GLOB_RECURSE preload_sources CONFIGURE_DEPENDS *.cpp)
# The host's exceptions pass through the hooks, and must find no personality routine of ours there.
set_source_files_properties(${hook_sources} PROPERTIES COMPILE_OPTIONS
                            "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-builtin>")

# libstdc++'s locales would triple the relocations that every process pays for.
set_source_files_properties(output/log.cpp PROPERTIES COMPILE_DEFINITIONS FMT_USE_LOCALE=0)

function(add_preload target)
  add_library(${target} SHARED ${hook_sources} ${preload_sources})
  target_link_libraries(${target} PRIVATE cudatrace_analysis spdlog_headers)
  # A jump table would lie on another page than the code that each launch runs.
  target_compile_options(${target} PRIVATE
                         "$<$<COMPILE_LANGUAGE:CXX>:-fvisibility=hidden;-fno-jump-tables>" ${ARGN})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  # With -z now, no call of ours needs the loader later, in a signal handler or on a small stack.
  # Every process pays for each needed library and each segment, so there is no libdl, and code
  # shares a segment with constants.
  target_link_options(${target} PRIVATE ${self_contained} LINKER:--version-script=${exports}
                      LINKER:--wrap=__tls_get_addr
                      LINKER:-z,now,-z,nodelete,-z,relro,-z,noseparate-code,-Bsymbolic-functions)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports} SKIP_BUILD_RPATH ON)
endfunction()

add_preload(cudatrace)
target_link_options(cudatrace PRIVATE LINKER:-z,defs)

if(CUDATRACE_TESTS)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)  # clang-tidy need see each source only once.
  add_preload(cudatrace_debug -O0)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)  # As distributions build, so that both are tested.
    target_compile_options(cudatrace_debug PRIVATE -mbranch-protection=standard)
  endif()
  add_preload(cudatrace_tsan -O1 -Wno-tsan $<$<COMPILE_LANGUAGE:CXX>:-fsanitize=thread>)
  # ThreadSanitizer calls dlsym before it can itself be called, so that path is not instrumented.
  set(lookup_path link_map.cpp loaded_object.cpp loader_entries.cpp loader_error.cpp)
  list(TRANSFORM lookup_path PREPEND ${PROJECT_SOURCE_DIR}/hooks/)
  set_property(SOURCE ${lookup_path} APPEND PROPERTY COMPILE_OPTIONS
               $<$<STREQUAL:$<TARGET_PROPERTY:NAME>,cudatrace_tsan>:-fno-sanitize=thread>)
endif()
