package ignorelist_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/metrics"
)

func ExampleParse() {
	const script = `
ignored = {
    '_Z10recurrenceILi320EEvPfi',
}`
	list, err := ignorelist.Parse(strings.NewReader(script), "check.py")
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range list.Match(&metrics.Kernel{Name: "_Z10recurrenceILi320EEvPfi"}) {
		fmt.Println("accepted on line", entry.Line)
	}
	fmt.Println(list.Line("axpy"))
	// Output:
	// accepted on line 3
	// 'axpy',
}
