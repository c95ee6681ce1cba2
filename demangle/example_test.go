package demangle_test

import (
	"fmt"
	"log"
	"strings"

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

func ExampleRenames() {
	before := []string{"_Z1kILi128EEvPf", "_Z1kILi64EEvPf"}
	after := []string{"_Z1kILi128ELb1EEvPfi", "_Z1kILi32EEvPf"}
	for old, renamed := range demangle.Renames(before, after) {
		fmt.Println(demangle.Short(old), "became", demangle.Short(renamed))
	}
	// Output: k<128> became k<128, true>
}

func ExampleEnums() {
	var enums demangle.Enums
	if err := enums.ReadHeader(strings.NewReader("enum format { FORMAT_F32, FORMAT_Q4 = 10 };"), "format.h"); err != nil {
		log.Fatal(err)
	}
	fmt.Println(enums.Short("_Z8multiplyIL6format10ELi192EEvPfi"))
	// Output: multiply<Q4, 192>
}
