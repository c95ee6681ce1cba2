package compiledb

import (
	"regexp"
	"slices"
	"strings"
)

// This file takes a command's words apart without tearing an option from the one that passes it on.

var (
	// passesWord matches the options whose next word is meant for another program or pass.
	passesWord = regexp.MustCompile(`^(-X[\w:+-]+|-Xopenmp-target=.*|-mllvm|--(compiler|ptxas|linker|nvlink|archive)-options)$`)
	// passesList matches those that have their words behind them.
	passesList = regexp.MustCompile(`^(-Wp,|(-X(compiler|ptxas|cudafe|cicc|linker|nvlink)|--(compiler|ptxas|linker|nvlink)-options)=)`)
	// toCompiler matches the receivers that take a C++ compiler's options.
	toCompiler = regexp.MustCompile(`^(|-Xcompiler|--compiler-options|-Xarch_.*|-Xclang|-Xpreprocessor|-Wp|-mllvm)$`)
	toPTXAS    = regexp.MustCompile(`^(-Xptxas|--ptxas-options|-Xcuda-ptxas)$`)
	toList     = regexp.MustCompile(`^(-Wp|-Xcompiler|-Xptxas|--(compiler|ptxas)-options)$`)
)

// An option is one word of a command, or the words that pass some on.
type option struct {
	receiver string   // such as -Xcompiler; empty for a word that the driver takes itself
	words    []string // as the command has them
	passed   []string // as the receiver gets them
}

func optionsOf(words []string) (all []option) {
	for len(words) > 0 {
		o := option{words: words[:1]}
		text := words[0]
		if prefix := passesList.FindString(text); prefix != "" {
			o.receiver, text = prefix[:len(prefix)-1], text[len(prefix):]
		} else if passesWord.MatchString(text) && len(words) > 1 {
			o.receiver, o.words, text = text, words[:2], words[1]
		}
		o.passed = []string{text}
		if toList.MatchString(o.receiver) {
			o.passed = strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
		}
		all, words = append(all, o), words[len(o.words):]
	}
	return all
}

// passing returns the words with which the option would pass on others.
func (o option) passing(passed []string) []string {
	list := strings.Join(passed, ",")
	switch {
	case slices.Equal(passed, o.passed):
		return o.words
	case len(passed) == 0:
		return nil
	case len(o.words) == 2:
		return []string{o.receiver, list}
	case o.receiver == "":
		return passed
	}
	return []string{o.words[0][:len(o.receiver)+1] + list}
}

// A filter returns how many of the words that a receiver gets are to go, from the first on.
type filter func(receiver string, words []string) int

// remove applies a filter. An option that is left with nothing to pass on goes too.
func remove(words []string, drops filter) (kept []string) {
	options := optionsOf(words)
	ahead, skipped := map[string][]string{}, map[string]int{} // by receiver
	for _, o := range options {
		ahead[o.receiver] = append(ahead[o.receiver], o.passed...)
	}
	for _, o := range options {
		var passed []string
		for _, word := range o.passed {
			if skipped[o.receiver] == 0 {
				skipped[o.receiver] = drops(o.receiver, ahead[o.receiver])
			}
			if skipped[o.receiver] == 0 {
				passed = append(passed, word)
			} else {
				skipped[o.receiver]--
			}
			ahead[o.receiver] = ahead[o.receiver][1:]
		}
		kept = append(kept, o.passing(passed)...)
	}
	return kept
}

// own returns the words that the driver takes itself.
func own(words []string) (kept []string) {
	for _, o := range optionsOf(words) {
		if o.receiver == "" {
			kept = append(kept, o.words...)
		}
	}
	return kept
}

// optionValue reads "NAME VALUE" or "NAME=VALUE" at the start of words, and returns how many words
// that is. It is 0 if they start with none of the names.
func optionValue(words []string, names ...string) (value string, used int) {
	name, value, isJoined := strings.Cut(words[0], "=")
	switch {
	case !slices.Contains(names, name):
		return "", 0
	case isJoined:
		return value, 1
	case len(words) > 1:
		return words[1], 2
	}
	return "", 1
}

// values returns each value of an option of the driver that has any of the names.
func values(words []string, names ...string) (all []string) {
	words = own(words)
	for i := range words {
		if value, used := optionValue(words[i:], names...); used > 0 {
			all = append(all, value)
		}
	}
	return all
}

// without removes each option of the driver that has one of the names, with its value.
func without(words []string, names ...string) []string {
	return remove(words, func(receiver string, words []string) int {
		if receiver != "" {
			return 0
		}
		_, used := optionValue(words, names...)
		return used
	})
}
