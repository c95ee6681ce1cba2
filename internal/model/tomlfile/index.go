package tomlfile

import (
	"bytes"
	"sort"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

type indexer struct {
	lineEnds []int
	lines    map[string]int
	arrays   map[string]int // the number of tables so far in each array of them
}

// index returns the first line of each path in a valid document.
func index(text []byte) map[string]int {
	x := indexer{lines: map[string]int{}, arrays: map[string]int{}}
	offset := 0
	for line := range bytes.Lines(text) {
		offset += len(line)
		x.lineEnds = append(x.lineEnds, offset)
	}
	var parser unstable.Parser
	table := ""
	for parser.Reset(text); parser.NextExpression(); {
		if e := parser.Expression(); e.Kind == unstable.KeyValue {
			x.value(x.key(table, e), e.Value())
		} else {
			table = x.key("", e)
		}
	}
	return x.lines
}

func (x *indexer) note(path string, n *unstable.Node) {
	if x.lines[path] == 0 && n.Raw.Length > 0 {
		x.lines[path] = 1 + sort.SearchInts(x.lineEnds, int(n.Raw.Offset)+1)
	}
}

// key follows the parts of a node's key from path.
func (x *indexer) key(path string, n *unstable.Node) string {
	for parts := n.Key(); parts.Next(); {
		path = strings.TrimPrefix(path+"."+string(parts.Node().Data), ".")
		x.note(path, parts.Node())
		if n.Kind == unstable.ArrayTable && parts.IsLast() {
			x.arrays[path]++
		}
		if count := x.arrays[path]; count > 0 {
			path += "." + strconv.Itoa(count-1)
			x.note(path, parts.Node())
		}
	}
	return path
}

func (x *indexer) value(path string, n *unstable.Node) {
	x.note(path, n)
	for i, children := 0, n.Children(); children.Next(); i++ {
		if child := children.Node(); n.Kind == unstable.InlineTable {
			x.value(x.key(path, child), child.Value())
		} else if n.Kind == unstable.Array {
			x.value(path+"."+strconv.Itoa(i), child)
		}
	}
}
