set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
find_package(benchmark REQUIRED)

add_executable(call_cost programs/call_cost.cpp)
target_link_libraries(call_cost benchmark::benchmark dl)
# With Google Benchmark beside it, the program runs on a GPU machine that has only build/.
set_target_properties(call_cost PROPERTIES BUILD_RPATH $ORIGIN)
add_custom_command(TARGET call_cost POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy
                   $<TARGET_FILE:benchmark::benchmark> libbenchmark.so.1)

add_executable(spawn_loop programs/spawn_loop.c)
add_executable(threaded_launches programs/threaded_launches.c)
target_include_directories(threaded_launches SYSTEM PRIVATE ${CUDA_HEADER_DIR})
# The fake driver only lends its name: without a search path, the program finds the real one.
target_link_libraries(threaded_launches fake_driver pthread)
set_target_properties(threaded_launches PROPERTIES SKIP_BUILD_RPATH ON)
add_library(empty_runtime SHARED programs/empty_runtime.c)
add_library(cupti_peer SHARED programs/cupti_peer.c)
target_link_libraries(cupti_peer dl)
add_custom_target(bench_programs DEPENDS call_cost spawn_loop empty_runtime cupti_peer
                                         threaded_launches sample_launch_loop)
