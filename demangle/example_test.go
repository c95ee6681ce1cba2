package demangle_test

import (
	"fmt"

	"github.com/spillstat/spillstat/demangle"
)

func Example() {
	const symbol = "_Z10recurrenceILi320EEvPfi"
	fmt.Println(demangle.Short(symbol))
	fmt.Println(demangle.Full(symbol))
	// Output:
	// recurrence<320>
	// void recurrence<320>(float*, int)
}
