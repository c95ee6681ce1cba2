<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="7" failures="1" errors="0" skipped="2" time="0.067">
  <testsuite name="pytest" errors="0" failures="1" skipped="2" tests="6" time="0.091" timestamp="2026-12-25T15:52:18.724123" hostname="runner">
    <properties>
      <property name="spillstat.source" value="first.xml"/>
    </properties>
    <testcase classname="test_kernels" name="test_compiles" time="0.063">
      <properties>
        <property name="relevance" value="compiler"/>
        <property name="evidence" value="spawn:clang-22"/>
      </properties>
      <system-err>--------------------------------- Captured Err ---------------------------------

</system-err>
    </testcase>
    <testcase classname="test_kernels" name="test_axpy" time="0.001">
      <properties>
        <property name="relevance" value="compiler"/>
        <property name="evidence" value="launch"/>
      </properties>
      <system-err>--------------------------------- Captured Err ---------------------------------
:3:rocvirtual.cpp           :3025: 1234567 us: [pid:1 tid:0x7f] ShaderName : __amd_rocclr_copyBuffer
:3:rocvirtual.cpp           :3025: 1234567 us: [pid:1 tid:0x7f] ShaderName : axpy

</system-err>
    </testcase>
    <testcase classname="test_kernels" name="test_needs_a_device" time="0.000">
      <properties>
        <property name="relevance" value="compiler-capable"/>
      </properties>
      <skipped type="pytest.skip" message="no GPU">suite/test_kernels.py:31: no GPU</skipped>
      <system-err>--------------------------------- Captured Err ---------------------------------

</system-err>
      <system-err>--------------------------------- Captured Err ---------------------------------

</system-err>
    </testcase>
    <testcase classname="test_kernels" name="test_needs_the_compiler" time="0.000">
      <properties>
        <property name="relevance" value="compiler-capable"/>
      </properties>
      <skipped type="pytest.skip" message="hipcc not found">suite/test_kernels.py:35: hipcc not found</skipped>
      <system-err>--------------------------------- Captured Err ---------------------------------

</system-err>
      <system-err>--------------------------------- Captured Err ---------------------------------

</system-err>
    </testcase>
    <testcase classname="test_shapes" name="test_tiles" time="0.000">
      <properties>
        <property name="relevance" value="logic"/>
      </properties>
      <system-err>--------------------------------- Captured Err ---------------------------------

</system-err>
    </testcase>
    <testcase classname="test_shapes" name="test_padding" time="0.001">
      <properties>
        <property name="relevance" value="logic"/>
      </properties>
      <failure message="assert (65 % 16) == 0">E   assert (65 % 16) == 0</failure>
      <system-err>--------------------------------- Captured Err ---------------------------------

</system-err>
    </testcase>
  </testsuite>
  <testsuite name="pytest" errors="0" failures="0" skipped="0" tests="1" time="0.020" timestamp="2026-12-25T15:52:19.260947" hostname="runner">
    <properties>
      <property name="spillstat.source" value="retry.xml"/>
    </properties>
    <testcase classname="test_kernels" name="test_recurrence" time="0.001">
      <properties>
        <property name="relevance" value="compiler"/>
        <property name="evidence" value="launch"/>
        <property name="flaky" value="true"/>
      </properties>
      <system-err>--------------------------------- Captured Err ---------------------------------
:3:rocvirtual.cpp           :3025: 1234567 us: [pid:1 tid:0x7f] ShaderName : void recurrence&lt;320&gt;(float*, int)
:3:rocvirtual.cpp           :3025: 1234567 us: [pid:1 tid:0x7f] ShaderName : _Z10recurrenceILi16EEvPfi

</system-err>
      <flakyFailure classname="test_kernels" name="test_recurrence" time="0.001" message="Failed: element 7 is 0.25, expected 0.5"><properties>
          <property name="relevance" value="compiler"/>
          <property name="evidence" value="launch"/>
        </properties><stackTrace message="Failed: element 7 is 0.25, expected 0.5">E   Failed: element 7 is 0.25, expected 0.5</stackTrace><system-err>--------------------------------- Captured Err ---------------------------------
:3:rocvirtual.cpp           :3025: 1234567 us: [pid:1 tid:0x7f] ShaderName : void recurrence&lt;320&gt;(float*, int)
:3:rocvirtual.cpp           :3025: 1234567 us: [pid:1 tid:0x7f] ShaderName : _Z10recurrenceILi16EEvPfi

</system-err></flakyFailure>
    </testcase>
  </testsuite>
</testsuites>
