# spillstat_check(TARGET <target>...
#                 [MAX <rule>...] [MIN <rule>...] [IGNORE <list>...] [BASELINE <report>]
#                 [OPTIONS <flag>...] [TEST | EXCLUDE_FROM_ALL])
#
# Checks the targets' kernels after every build, in a target named <first target>_spillstat.
# With TEST it adds a CTest test of that name instead. The targets of one call are checked
# together, since a list, a baseline and min-kernels describe a whole build. It reads the built
# files, so it needs no compiler flag, and works with caches and incremental builds.
#
# Paths, and the search for spillstat.toml, start from the current source folder. Set
# SPILLSTAT_EXECUTABLE if spillstat is not on PATH.
include_guard(GLOBAL)

function(spillstat_check)
  cmake_parse_arguments(PARSE_ARGV 0 arg "TEST;EXCLUDE_FROM_ALL" "BASELINE" "TARGET;MAX;MIN;IGNORE;OPTIONS")
  set(targets ${arg_UNPARSED_ARGUMENTS} ${arg_TARGET}) # the keyword may be left out
  if(NOT targets OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "spillstat_check needs a TARGET, and a value after each keyword")
  endif()
  find_program(SPILLSTAT_EXECUTABLE spillstat HINTS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../..")
  if(NOT SPILLSTAT_EXECUTABLE)
    message(FATAL_ERROR "spillstat is not on PATH; install it, or set SPILLSTAT_EXECUTABLE")
  endif()

  set(flags "")
  foreach(keyword MAX MIN IGNORE BASELINE)
    string(TOLOWER ${keyword} flag)
    foreach(value IN LISTS arg_${keyword})
      list(APPEND flags "--${flag}=${value}")
    endforeach()
  endforeach()

  set(files "")
  foreach(target IN LISTS targets)
    if(NOT TARGET ${target})
      message(FATAL_ERROR "spillstat_check: ${target} is not a target")
    endif()
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "OBJECT_LIBRARY")
      list(APPEND files "$<TARGET_OBJECTS:${target}>")
    else()
      list(APPEND files "$<TARGET_FILE:${target}>")
    endif()
  endforeach()

  list(GET targets 0 first)
  set(check
    COMMAND "${SPILLSTAT_EXECUTABLE}" check ${files} ${flags} ${arg_OPTIONS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMAND_EXPAND_LISTS)
  if(arg_TEST)
    add_test(NAME ${first}_spillstat ${check})
    return()
  endif()
  set(all ALL)
  if(arg_EXCLUDE_FROM_ALL)
    set(all "")
  endif()
  list(JOIN targets ", " names)
  # Not POST_BUILD, which would not run again when only a list has changed.
  add_custom_target(${first}_spillstat ${all} ${check} VERBATIM COMMENT "Checking the kernels of ${names}")
  add_dependencies(${first}_spillstat ${targets})
endfunction()
