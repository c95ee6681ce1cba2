<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest" errors="0" failures="2" skipped="2" tests="7" time="0.091" timestamp="2026-12-25T15:52:18.724123" hostname="runner"><testcase classname="test_kernels" name="test_compiles" time="0.063"><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="test_kernels" name="test_axpy" time="0.001"><system-err>--------------------------------- Captured Err ---------------------------------
:3:rocvirtual.cpp           :3025: 1234567 us: [pid:1 tid:0x7f] ShaderName : __amd_rocclr_copyBuffer
:3:rocvirtual.cpp           :3025: 1234567 us: [pid:1 tid:0x7f] ShaderName : axpy

</system-err></testcase><testcase classname="test_kernels" name="test_recurrence" time="0.001"><failure message="Failed: element 7 is 0.25, expected 0.5">E   Failed: element 7 is 0.25, expected 0.5</failure><system-err>--------------------------------- Captured Err ---------------------------------
:3:rocvirtual.cpp           :3025: 1234567 us: [pid:1 tid:0x7f] ShaderName : void recurrence&lt;320&gt;(float*, int)
:3:rocvirtual.cpp           :3025: 1234567 us: [pid:1 tid:0x7f] ShaderName : _Z10recurrenceILi16EEvPfi

</system-err></testcase><testcase classname="test_kernels" name="test_needs_a_device" time="0.000"><skipped type="pytest.skip" message="no GPU">suite/test_kernels.py:31: no GPU</skipped><system-err>--------------------------------- Captured Err ---------------------------------

</system-err><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="test_kernels" name="test_needs_the_compiler" time="0.000"><skipped type="pytest.skip" message="hipcc not found">suite/test_kernels.py:35: hipcc not found</skipped><system-err>--------------------------------- Captured Err ---------------------------------

</system-err><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="test_shapes" name="test_tiles" time="0.000"><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="test_shapes" name="test_padding" time="0.001"><failure message="assert (65 % 16) == 0">E   assert (65 % 16) == 0</failure><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase></testsuite></testsuites>