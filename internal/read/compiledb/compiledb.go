// Package compiledb reads compile_commands.json, in which a build system lists the command that
// compiles each source file, and takes the commands of GPU compilers apart.
package compiledb

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/metrics"
)

// FileName is the name of the database in a build folder.
const FileName = "compile_commands.json"

// maxSize bounds the database and each response file.
const maxSize = 512 << 20

// An entry is one element of the file's array.
type entry struct {
	Directory, File, Command string
	Arguments                []string
}

// Load returns the commands that compile GPU code, from the database at path or in that folder. A command
// that cannot be taken apart has a warning in its place.
func Load(path string) (commands []*Command, warnings []string, _ error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, FileName)
	}
	text, err := readText(path)
	if err != nil {
		return nil, nil, metrics.Gap{
			Input: path, Cause: "cannot read it: " + files.Cause(err).Error(),
			Cure: "have the build write " + FileName + ": cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, ninja -t compdb, or bear -- make",
		}
	}
	return parse(text, path)
}

// Near returns the folder of the database for some inputs, or "". That is the nearest around the first
// input that has one, or else the working folder or its "build".
func Near(inputs []string) string {
	var folders []string
	for _, path := range inputs {
		for dir := filepath.Clean(path); ; dir = filepath.Dir(dir) {
			folders = append(folders, dir)
			if dir == filepath.Dir(dir) || filepath.Base(dir) == ".." {
				break
			}
		}
	}
	for _, dir := range append(folders, ".", "build") {
		if info, err := os.Stat(filepath.Join(dir, FileName)); err == nil && info.Mode().IsRegular() {
			return dir
		}
	}
	return ""
}

func readText(path string) ([]byte, error) {
	// A pipe that a command names as a response file would wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is no file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return files.ReadAll(textenc.Decode(file), maxSize)
}

func parse(text []byte, path string) (commands []*Command, warnings []string, _ error) {
	var entries []entry
	if err := json.Unmarshal(text, &entries); err != nil {
		offset := int64(0)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			offset = syntax.Offset
		} else if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			offset, err = kind.Offset, errors.New("it must be a list of objects with directory, file, and command or arguments")
		}
		return nil, nil, fmt.Errorf("%s:%d: %w", path, 1+bytes.Count(text[:min(int(offset), len(text))], []byte("\n")), err)
	}
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, nil, err
	}
	for i, e := range entries {
		c, err := e.command(folder)
		if err != nil {
			warnings = append(warnings, fmt.Sprintf("%s: entry %d, for %s, was passed over: %v", path, i+1, e.File, err))
		} else if c != nil {
			commands = append(commands, c)
		}
	}
	return commands, warnings, nil
}

// command returns nil for an entry that compiles no GPU code.
func (e entry) command(folder string) (_ *Command, err error) {
	words := e.Arguments
	c := &Command{Dir: within(folder, e.Directory)}
	c.Source = within(c.Dir, e.File)
	if words == nil {
		if words, err = shellquote.Split(e.Command); err != nil {
			return nil, err
		}
		words = c.simpleCommand(words)
	}
	words = c.takeLaunchers(words)
	if len(words) == 0 || e.File == "" {
		return nil, errors.New("it has no command or no file")
	}
	c.Compiler = words[0]
	if c.Args, err = c.expand(words[1:], 0); err != nil || c.Kind() == Host {
		return nil, err
	}
	c.Args = slices.DeleteFunc(c.Args, func(arg string) bool { return arg == "--" }) // flags that are added would be taken for files
	return c, nil
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// simpleCommand picks the command that names the source out of a line of the shell such as
// "mkdir -p obj && nvcc -c k.cu 2> k.log", and leaves out its redirections. A cd before it moves Dir.
func (c *Command) simpleCommand(words []string) (command []string) {
	found := false
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case slices.Contains([]string{"&&", "||", "|", ";"}, word):
			if found {
				return command
			}
			if len(command) == 2 && command[0] == "cd" {
				c.Dir = within(c.Dir, command[1])
			}
			command = nil
		case redirection.MatchString(word):
			if strings.HasSuffix(word, ">") { // the file is the next word
				i++
			}
		default:
			command, found = append(command, word), found || filepath.Base(word) == filepath.Base(c.Source)
		}
	}
	return command
}

var (
	redirection = regexp.MustCompile(`^[12&]?>`)
	assignment  = regexp.MustCompile(`^[A-Za-z_]\w*=`)
	launchers   = []string{"ccache", "sccache", "buildcache", "distcc", "icecc", "env", "time"}
)

// takeLaunchers removes what stands before the compiler, and keeps the variables that it sets.
func (c *Command) takeLaunchers(words []string) []string {
	for len(words) > 0 {
		switch name := filepath.Base(words[0]); {
		case assignment.MatchString(words[0]):
			c.Env, words = append(c.Env, words[0]), words[1:]
		case slices.Contains(launchers, name):
			words = words[1:]
		case name == "cmake" && len(words) > 2 && words[1] == "-E":
			words = words[2:]
		default:
			return words
		}
	}
	return nil
}

// expand replaces each response file by the words in it: @FILE, and nvcc's --options-file FILE.
func (c *Command) expand(words []string, depth int) (all []string, _ error) {
	const deepest, mostWords = 8, 1 << 20
	for len(words) > 0 {
		names, used := optionValue(words, "--options-file", "-optf")
		paths := strings.Split(names, ",")
		if path, ok := strings.CutPrefix(words[0], "@"); ok {
			paths, used = []string{path}, 1
		} else if used == 0 {
			all, words = append(all, words[0]), words[1:]
			continue
		}
		words = words[used:]
		for _, path := range paths {
			if depth == deepest || len(all) > mostWords {
				return nil, errors.New("its response files include each other")
			}
			inner, err := readWords(within(c.Dir, path))
			if err != nil {
				return nil, fmt.Errorf("its response file %s: %w", path, files.Cause(err))
			}
			if inner, err = c.expand(inner, depth+1); err != nil {
				return nil, err
			}
			all = append(all, inner...)
		}
	}
	return all, nil
}

func readWords(path string) ([]string, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return shellquote.Split(strings.ReplaceAll(string(text), "\r", ""))
}
