package junit_test

import (
	"fmt"
	"strings"

	"github.com/spillstat/spillstat/junit"
)

const ctest = `<testsuite name="(empty)" tests="2" failures="0" skipped="2">
  <testcase name="gemm" status="notrun"><skipped message="Unable to find executable"/></testcase>
  <testcase name="conv" status="notrun"><skipped message="SKIP_RETURN_CODE=77"/></testcase>
</testsuite>`

func ExampleRead() {
	notes := junit.Read(strings.NewReader(ctest), "ctest.xml", func(t *junit.Test) { fmt.Println(t.Name, t.Outcome) })
	fmt.Println(len(notes.Gaps), "gaps")
	// Output:
	// gemm failed
	// conv skipped
	// 0 gaps
}

func ExampleConverter() {
	for _, row := range (junit.Converter{Group: "ctest"}).Rows(strings.NewReader(ctest), "ctest.xml") {
		fmt.Print(row.Line("RESULT"))
	}
	// Output:
	// RESULT|ctest|gemm|1|blocked: Unable to find executable|harness
	// RESULT|ctest|conv|Check|SKIP_RETURN_CODE=77|unmeasured
}
