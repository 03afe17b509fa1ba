package jinja

import (
	"context"
	"errors"
	"fmt"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

const (
	maxDepth  = 200
	maxSource = 16 << 20
	maxText   = 64 << 20
	maxItems  = 1 << 20
	// maxWork ends a template that would run for minutes. Looking at a value costs 1, and a turn of a loop or a call costs stepCost.
	maxWork  = 100_000_000
	stepCost = 10
)

// run is the state of one call of an exported method, with the calls that lookups make inside it.
type run struct {
	context context.Context
	at      value.Place
	depth   int
	// active has the variables that are being evaluated, the outermost first.
	active []*thunk
	// origins says where a variable came to be undefined.
	origins         map[*value.Undefined]value.Place
	work, nextCheck int
	// secrets counts those seen, so that a template can tell whether one went into it.
	secrets int
}

// start gives work a copy of the Env that belongs to a run, so that the caller's never changes.
func start[T any](e *Env, work func(*Env) T) (result T, err error) {
	if e.run == nil {
		e = e.withRun()
	}
	err = e.run.attempt(func() { result = work(e) })
	return result, err
}

func (e *Env) withRun() *Env {
	own, r := *e, &run{context: e.Context}
	own.run = r
	own.SawSecret = func(text string) {
		if r.secrets++; e.SawSecret != nil {
			e.SawSecret(text)
		}
	}
	own.ReadFile = func(path string) ([]byte, bool, error) {
		if e.ReadFile == nil {
			return nil, false, errors.New("no file can be read here")
		}
		content, isSecret, err := e.ReadFile(path)
		if isSecret {
			r.secrets++
		}
		return content, isSecret, err
	}
	return &own
}

func (e *Env) withScope(scope Scope) *Env {
	other := *e
	other.Scope = scope
	return &other
}

// limitError is not hidden by a lookup's errors=ignore.
type limitError struct{ error }

func (e limitError) Unwrap() error { return e.error }

func exceed(format string, args ...any) { raise(limitError{fmt.Errorf(format, args...)}) }

func (r *run) spend(work int) {
	if r.work += work; r.work < r.nextCheck {
		return
	} else if r.work > maxWork {
		exceed("the template takes more than %d million steps", maxWork/stepCost/1_000_000)
	} else if r.context != nil && r.context.Err() != nil {
		raise(limitError{r.context.Err()})
	}
	r.nextCheck = r.work + 10_000
}

// enter counts a level of recursion. A failure needs no leave, since attempt restores the depth.
func (r *run) enter() {
	if r.depth++; r.depth > maxDepth {
		exceed("variables, macros or templates use each other more than %d deep, which is likely a loop", maxDepth)
	}
	r.spend(stepCost)
}

func (r *run) leave() { r.depth-- }

// visit counts one value in a walk through nested ones.
func (r *run) visit(depth, cost int) {
	if depth > value.MaxDepth {
		exceed("a value holds itself, or is nested more than %d deep", value.MaxDepth)
	}
	r.spend(cost)
}

func checkText(length int) {
	if length > maxText {
		exceed("the template makes a text of more than %d MiB", maxText>>20)
	}
}

func checkItems(count int) {
	if count > maxItems {
		exceed("the template makes a list of more than %d items", maxItems)
	}
}

// made charges for a new value, so that no template can fill the memory.
func (r *run) made(v any) any {
	if text, isText := v.(string); isText {
		checkText(len(text))
		r.spend(len(text) / 16)
	} else if items, isSequence := value.Items(v); isSequence {
		checkItems(len(items))
		r.spend(len(items))
	}
	return v
}
