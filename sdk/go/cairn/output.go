package cairn

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-iac/cairn/sdk/go/protocol"
)

// Output is a value that may be known only during the apply. It carries what it depends on, and whether it is secret.
// The zero Output leaves an argument unset.
type Output[T any] struct{ expression any }

// anyOutput is an Output of any type.
type anyOutput interface {
	unwrap() any
	decode(json.RawMessage) (any, error)
}

func (o Output[T]) unwrap() any { return o.expression }

func (Output[T]) decode(data json.RawMessage) (any, error) { return decodeAs[T](data) }

// Format keeps fmt from putting an Output into text, where it would be taken for its value.
func (Output[T]) Format(f fmt.State, _ rune) { fmt.Fprint(f, misformatted) }

// MarshalJSON fails, for the same reason.
func (Output[T]) MarshalJSON() ([]byte, error) { return nil, errMisformatted }

// Value makes an Output of a plain value, which may hold other Outputs. A struct's fields go by their json tags.
func Value[T any](value T) Output[T] { return As[T](value) }

// As is Value without the check of the type, for values that come without one.
func As[T any](value any) Output[T] { return Output[T]{lift(value)} }

// Secret marks a value, so that it and all that is made of it are never shown.
func Secret[T any](o Output[T]) Output[T] { return Output[T]{secret{o.expression}} }

// All joins Outputs into a list.
func All[T any](items ...Output[T]) Output[[]T] { return As[[]T](append([]Output[T]{}, items...)) }

// Map joins Outputs into a map.
func Map[T any](entries map[string]Output[T]) Output[map[string]T] { return As[map[string]T](entries) }

// Apply computes a value once its input is known: in the plan if it is known then, and otherwise in the apply.
// The result is secret if any of the input is. Callbacks run concurrently, and cannot declare anything.
func Apply[T, R any](input Output[T], f func(T) (R, error)) Output[R] {
	return Output[R]{callback(input.expression, func(data json.RawMessage) (any, error) {
		value, err := decodeAs[T](data)
		if err != nil {
			return nil, err
		}
		return f(value)
	})}
}

// Apply2 is Apply for two inputs.
func Apply2[A, B, R any](a Output[A], b Output[B], f func(A, B) (R, error)) Output[R] {
	type pair struct {
		A A `json:"a"`
		B B `json:"b"`
	}
	return Apply(As[pair](map[string]any{"a": a, "b": b}), func(p pair) (R, error) { return f(p.A, p.B) })
}

// Sprintf is fmt.Sprintf for arguments of which any may be Outputs.
func Sprintf(format string, args ...any) Output[string] {
	args = slices.Clone(args)
	outputs := map[int]any{}
	for i, arg := range args {
		if _, isOutput := arg.(anyOutput); isOutput {
			outputs[i] = arg
		}
	}
	if len(outputs) == 0 {
		text, err := sprintf(format, args)
		if err != nil {
			return Output[string]{invalid{err}}
		}
		return Value(text)
	}
	return Apply(As[map[int]json.RawMessage](outputs), func(known map[int]json.RawMessage) (_ string, err error) {
		values := slices.Clone(args)
		for i, data := range known {
			if string(data) == "null" {
				return "", fmt.Errorf("argument %d of Sprintf is null", i+1)
			} else if values[i], err = args[i].(anyOutput).decode(data); err != nil {
				return "", err
			}
		}
		return sprintf(format, values)
	})
}

// sprintf keeps fmt's complaints out of real objects.
func sprintf(format string, args []any) (string, error) {
	text := fmt.Sprintf(format, args...)
	if strings.Contains(text, "%!") && !strings.Contains(format+fmt.Sprint(args), "%!") {
		return "", fmt.Errorf("the format %q does not suit its arguments", format)
	}
	return text, nil
}

func callback(input any, run func(json.RawMessage) (any, error)) any {
	n := &node{Node: protocol.Node{Kind: protocol.Callback, Value: input, At: caller()}, run: run, program: ownerOf(input)}
	// One whose result nothing uses runs too.
	if n.program != nil {
		n.program.add(n)
	} else if p := only.Load(); p != nil && p.isDeclaring() {
		p.add(n)
	}
	return reference{node: n}
}

// Index takes an element of a list. Unlike in a callback, the others need not be known.
func Index[T any](list Output[[]T], i int) Output[T] { return Output[T]{step(list.expression, i)} }

// Key takes an element of a map.
func Key[T any](entries Output[map[string]T], key string) Output[T] {
	return Output[T]{step(entries.expression, key)}
}

// Field takes an attribute of an object, by the provider's name for it.
func Field[F, T any](object Output[T], name string) Output[F] {
	return Output[F]{step(object.expression, name)}
}
