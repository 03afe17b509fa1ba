// Package jinja evaluates templates as Ansible does, with Python's values and strict undefined names.
package jinja

import (
	"context"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// Scope has the variables as they are written. They are shared, and never changed.
type Scope interface {
	Lookup(name string) (v any, has bool)
	Names() []string
}

// Env serves one task on one host, from one goroutine. It is cheap to make.
type Env struct {
	Context context.Context
	Scope   Scope
	Library *Library
	// SawSecret, unless nil, is told of the text of each Secret that is opened, and of each text that a Template has made of one.
	SawSecret func(text string)
	// Warn, unless nil, is told why a lookup with errors='warn' failed.
	Warn func(message string)
	Controller

	// run is set only in the copy that a call of an exported method works with, and hands to the library.
	run *run
}

// Controller is what templates may know of the machine that they run on.
type Controller struct {
	// SearchPath has the folders in which a relative file is looked for, the role's first.
	SearchPath []string
	// Dir is the working directory.
	Dir     string
	Environ []string
	// ReadFile decrypts a vault's file, and says that it was one.
	ReadFile func(path string) (content []byte, isSecret bool, err error)
}

// Library has filters, tests and lookups by their short names. The evaluator takes off ansible.builtin. and ansible.legacy.
type Library struct {
	Filters, Tests map[string]Func
	// A lookup's arguments are its terms, and it returns a *value.List. The evaluator does wantlist and errors, and makes one value of the list.
	Lookups map[string]Func
}

// Func is a filter, a test or a lookup.
type Func struct {
	Run func(*Call) (any, error)
	// TakesUndefined lets an argument be or hold an *value.Undefined. Otherwise one that does is the result, and Run is not called.
	// It also leaves a value.Mapping as it is, where others get a dict of all its entries.
	TakesUndefined bool
}

// Call has resolved arguments, which Run must not change. A filter's or a test's input is the first.
type Call struct {
	Env   *Env
	Args  []any
	Named *value.Dict
}

// FileOptions are the template module's. The zero value has its defaults.
type FileOptions struct {
	KeepBlockNewline, LstripBlocks                                             bool
	Newline                                                                    string
	BlockStart, BlockEnd, VariableStart, VariableEnd, CommentStart, CommentEnd string
	// Variables come before the scope's.
	Variables *value.Dict
}
