package program

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/cairn-iac/cairn/internal/lang/mark"
	"github.com/cairn-iac/cairn/sdk/go/protocol"
)

const (
	callFunction     = "program::call"
	elementsFunction = "program::elements"
)

// Answers are the results of callbacks and lookups, by the digest of what was asked.
type Answers map[string]json.RawMessage

// question is a callback with the digest of its input. Each is asked once, so that a plan and its apply agree.
type question struct {
	callback *node
	input    string
}

type call struct {
	// done is closed once the reply is set.
	done  chan struct{}
	reply protocol.Message
	// isFleeting marks an ephemeral input, whose result no plan may hold.
	isFleeting bool
}

func (t *Text) key(q question) string {
	return fmt.Sprint("callback ", t.numbers[q.callback], " ", q.input)
}

// Answers returns what a saved plan keeps.
func (p *Program) Answers() Answers {
	p.mu.Lock()
	defer p.mu.Unlock()
	all := maps.Clone(p.lookups)
	for q, c := range p.calls {
		if c.reply.Type == protocol.Result && c.reply.Error == "" && !c.isFleeting && p.numbers[q.callback] != 0 {
			all[p.key(q)], _ = json.Marshal(c.reply.Value) // It came as JSON.
		}
	}
	return all
}

// Functions returns those that the text calls.
func (t *Text) Functions() map[string]function.Function {
	anything := function.Parameter{Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true, AllowMarked: true}
	dynamic := function.StaticReturnType(cty.DynamicPseudoType)
	return map[string]function.Function{
		callFunction:     function.New(&function.Spec{Params: []function.Parameter{{Name: "callback", Type: cty.Number}, anything}, Type: dynamic, Impl: t.call}),
		elementsFunction: function.New(&function.Spec{Params: []function.Parameter{anything}, Type: dynamic, Impl: elements}),
	}
}

// call gives the result every mark of the input.
func (t *Text) call(args []cty.Value, _ cty.Type) (cty.Value, error) {
	number, _ := args[0].AsBigFloat().Int64()
	if number < 1 || int(number) > len(t.locals) {
		return cty.NilVal, errors.New("there is no such callback")
	}
	input, marks := args[1].UnmarkDeep()
	if !input.IsWhollyKnown() {
		return cty.DynamicVal.WithMarks(marks), nil
	}
	p, value := t.program, plain(input)
	p.confide(args[1])
	encoded, err := json.Marshal(value)
	if err != nil {
		return cty.NilVal, err
	}
	q := question{t.locals[number-1], digest(string(encoded))}
	answer, isSaved := p.options.Saved[t.key(q)]
	if !isSaved {
		if answer, err = p.ask(q, value, marks); err != nil {
			return cty.NilVal, err
		}
	}
	var raw any
	if err = decode(answer, &raw); err == nil {
		raw, err = new(graph).expression(raw, nil)
	}
	if err != nil {
		return cty.NilVal, errors.New("a callback cannot return an output. Give it that output as one more input")
	}
	result := constant(raw).WithMarks(marks)
	p.confide(result)
	return result, nil
}

// confide has what the program prints masked: a secret, as a console escapes it, and the strings in one that is JSON.
func (p *Program) confide(value cty.Value) {
	for _, text := range mark.SecretsIn(value) {
		p.given.Add(cty.StringVal(text).Mark(mark.Sensitive), cty.StringVal(strings.ReplaceAll(text, `\`, `\\`)).Mark(mark.Sensitive))
		var inside any
		if decode([]byte(text), &inside) == nil {
			p.given.Add(constant(inside).Mark(mark.Sensitive))
		}
	}
}

func (p *Program) ask(q question, input any, marks cty.ValueMarks) (json.RawMessage, error) {
	p.mu.Lock()
	c := p.calls[q]
	if c == nil {
		c = &call{done: make(chan struct{}), isFleeting: marks.Has(mark.Ephemeral)}
		p.calls[q], p.asked = c, append(p.asked, c)
		p.send(protocol.Message{Type: protocol.Call, ID: len(p.asked), Node: q.callback.number, Value: input})
	}
	p.mu.Unlock()
	defer time.AfterFunc(p.options.Patience, func() {
		p.stop(failAt(q.callback.At, "a callback has not returned after %s. If it needs longer, raise timeout in the program block", p.options.Patience))
	}).Stop()
	select {
	case <-c.done:
	case <-p.stopped.Done():
		err := context.Cause(p.stopped)
		if f, isPlaced := errors.AsType[*failure](err); isPlaced {
			return nil, &failure{p.given.Mask(f.message), f.at}
		}
		return nil, fmt.Errorf("the program cannot answer: %w", err)
	}
	if c.reply.Error != "" && len(marks) > 0 {
		return nil, failAt(c.reply.At, "a callback failed. Its message is not shown, as it may hold a part of the secret that the callback was given")
	} else if c.reply.Error != "" {
		return nil, &failure{p.given.Mask(c.reply.Error), c.reply.At}
	}
	return json.Marshal(c.reply.Value)
}

func (p *Program) answered(m protocol.Message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if m.ID >= 1 && m.ID <= len(p.asked) && p.asked[m.ID-1].reply.Type == "" {
		p.asked[m.ID-1].reply = m
		close(p.asked[m.ID-1].done)
	}
}

// Interrupt ends the wait for callbacks, after some time for those under way.
func (p *Program) Interrupt() {
	time.AfterFunc(5*grace, func() { p.stop(errors.New("it was interrupted")) })
}

// elements gives a for-each its keys, each with its key and value. A list of strings has them as both.
func elements(args []cty.Value, _ cty.Type) (cty.Value, error) {
	collection, marks := args[0].Unmark()
	if !collection.IsKnown() {
		return cty.DynamicVal.WithMarks(marks), nil
	}
	wrong := errors.New("a for-each takes a map, or a list of strings that all differ")
	if collection.IsNull() || !collection.CanIterateElements() {
		return cty.NilVal, wrong
	}
	all := map[string]cty.Value{}
	for key, value := range collection.Elements() {
		if !collection.Type().IsObjectType() && !collection.Type().IsMapType() {
			key = value
		}
		switch {
		case len(marks) > 0 || key.IsMarked():
			return cty.NilVal, errors.New("the keys of a for-each show in addresses, so they cannot come from a secret")
		case !key.IsKnown():
			return cty.DynamicVal, nil
		case key.IsNull() || key.Type() != cty.String || all[key.AsString()] != cty.NilVal:
			return cty.NilVal, wrong
		}
		all[key.AsString()] = cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})
	}
	return cty.ObjectVal(all), nil
}
