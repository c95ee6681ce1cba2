cmake_minimum_required(VERSION 3.21)
project(horner C)

add_executable(host_test tests/host_test.c)
enable_testing()
add_test(NAME host COMMAND host_test)
