cmake_minimum_required(VERSION 3.21)
project(filters CXX)

# With ROCm this would be a source of the language HIP. These flags let a plain clang build it.
add_library(filters SHARED filters.hip)
set_source_files_properties(filters.hip PROPERTIES LANGUAGE CXX)
target_compile_options(filters PRIVATE -xhip -nogpulib -nogpuinc -O3 --offload-arch=gfx90a --offload-arch=gfx1100)
set(TAPS 16 CACHE STRING "The state of the short filter")
target_compile_definitions(filters PRIVATE TAPS=${TAPS})

include(../../integrations/cmake/Spillstat.cmake)
spillstat_check(TARGET filters)
