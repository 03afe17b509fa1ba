package jinja

import (
	"errors"
	"fmt"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// failure unwinds the parser or the evaluator by a panic, which every exported function turns back into an error.
type failure struct{ error }

func raise(err error) { panic(failure{err}) }

func fail(format string, args ...any) { raise(fmt.Errorf(format, args...)) }

func must[T any](v T, err error) T {
	if err != nil {
		raise(err)
	}
	return v
}

func catch(work func()) (err error) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case failure:
			err = caught.error
		default:
			panic(caught)
		}
	}()
	work()
	return nil
}

// placedError is a *value.Error that keeps its cause.
type placedError struct {
	placed value.Error
	cause  error
}

func (e *placedError) Error() string { return e.placed.Error() }

func (e *placedError) Unwrap() []error {
	if e.cause == nil {
		return []error{&e.placed}
	}
	return []error{&e.placed, e.cause}
}

// attempt catches a failure, and gives it the place that the run had come to.
func (r *run) attempt(work func()) error {
	at, depth, active := r.at, r.depth, r.active
	err := catch(work)
	if _, isPlaced := errors.AsType[*placedError](err); err != nil && !isPlaced {
		message := err.Error()
		if undefined, is := errors.AsType[*value.Undefined](err); is && r.origins[undefined].File != "" && r.origins[undefined].String() != r.at.String() {
			message += " (at " + r.origins[undefined].String() + ")"
		}
		err = &placedError{value.Error{At: r.at, Message: message}, err}
	}
	r.at, r.depth, r.active = at, depth, active
	return err
}

// leniently gives the *value.Undefined that work fails for as its result.
func (r *run) leniently(work func() any) (result any) {
	err := r.attempt(func() { result = work() })
	if err == nil {
		return result
	}
	undefined, is := errors.AsType[*value.Undefined](err)
	if !is {
		raise(err)
	}
	if placed, _ := errors.AsType[*placedError](err); r.origins[undefined].File == "" {
		if r.origins == nil {
			r.origins = map[*value.Undefined]value.Place{}
		}
		r.origins[undefined] = placed.placed.At
	}
	return undefined
}

func undefinedf(format string, args ...any) *value.Undefined {
	return &value.Undefined{Reason: fmt.Sprintf(format, args...)}
}

func isUndefined(v any) bool {
	_, is := v.(*value.Undefined)
	return is
}

// defined forces a value, and fails if it is undefined.
func defined(v any) any {
	v = force(v)
	if undefined, is := v.(*value.Undefined); is {
		raise(undefined)
	}
	return v
}

func typeName(v any) string {
	if _, isBlank := v.(blank); isBlank {
		return "inline if without an else"
	}
	return value.TypeName(v)
}

func overflow() { fail("an integer is too large: those beyond 64 bits are not supported") }
