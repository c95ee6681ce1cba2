<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest" errors="0" failures="0" skipped="0" tests="1" time="0.020" timestamp="2026-12-25T15:52:19.260947" hostname="runner"><testcase classname="test_kernels" name="test_recurrence" time="0.001"><system-err>--------------------------------- Captured Err ---------------------------------
:3:rocvirtual.cpp           :3025: 1234567 us: [pid:1 tid:0x7f] ShaderName : void recurrence&lt;320&gt;(float*, int)
:3:rocvirtual.cpp           :3025: 1234567 us: [pid:1 tid:0x7f] ShaderName : _Z10recurrenceILi16EEvPfi

</system-err></testcase></testsuite></testsuites>