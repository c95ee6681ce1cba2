package ignorelist_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/spillstat/spillstat/ignorelist"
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
	for _, i := range list.Match("_Z10recurrenceILi320EEvPfi") {
		fmt.Println("accepted on line", list.Entries()[i].Line)
	}
	fmt.Println(list.LineFor("axpy"))
	// Output:
	// accepted on line 3
	// 'axpy',
}

func ExampleSync() {
	parse := func(text string) *ignorelist.List {
		list, err := ignorelist.Parse(strings.NewReader(text), "list")
		if err != nil {
			log.Fatal(err)
		}
		return list
	}
	base, upstream, fork := parse("old\nshared\n"), parse("shared\nnew\n"), parse("old\nshared\nours  # why\n")
	synced, err := ignorelist.Sync{Base: base.Entries(), Upstream: upstream.Entries()}.Into(fork)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(synced.List)
	// Output:
	// shared
	// new
	// ours  # why
}
