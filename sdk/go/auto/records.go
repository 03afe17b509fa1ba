package auto

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/cairn-iac/cairn/internal/state"
)

// Output is a stack's output, or a value of its config. Printing a secret one does not show it.
type Output struct {
	// Value is as encoding/json decodes it.
	Value    any
	IsSecret bool
}

// Format implements fmt.Formatter.
func (o Output) Format(f fmt.State, verb rune) {
	if o.IsSecret {
		o.Value = "(secret)"
	}
	fmt.Fprintf(f, fmt.FormatString(f, verb), o.Value)
}

// MarshalJSON hides a secret too, as a structured log would show it.
func (o Output) MarshalJSON() ([]byte, error) {
	if o.IsSecret {
		o.Value = "(secret)"
	}
	return json.Marshal(o.Value)
}

func outputOf(value cty.Value, isSecret bool) (o Output) {
	value, _ = value.UnmarkDeep()
	data, _ := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON() // It was read from JSON or HCL.
	_ = json.Unmarshal(data, &o.Value)
	o.IsSecret = isSecret
	return o
}

func outputsOf(stored *state.State) map[string]Output {
	outputs := map[string]Output{}
	if stored != nil {
		for name, output := range stored.Outputs {
			outputs[name] = outputOf(output.Value, output.Sensitive)
		}
	}
	return outputs
}

// Outputs returns those in the state.
func (s *Stack) Outputs(ctx context.Context) (outputs map[string]Output, err error) {
	err = s.do(ctx, "output", Options{}, func(o *operation) bool {
		stored, ok := o.stack.ReadState(o.ctx)
		outputs = outputsOf(stored)
		return ok
	})
	return outputs, err
}

// SetConfig writes a value into the stack's config file.
func (s *Stack) SetConfig(ctx context.Context, key, value string) error {
	return s.setConfig(ctx, key, value, false)
}

// SetSecret is SetConfig for a secret. It needs CAIRN_PASSPHRASE in the project's Env, or an encryption block.
func (s *Stack) SetSecret(ctx context.Context, key, value string) error {
	return s.setConfig(ctx, key, value, true)
}

func (s *Stack) setConfig(ctx context.Context, key, value string, isSecret bool) error {
	s.configuring.Lock()
	defer s.configuring.Unlock()
	return s.do(ctx, "config set", Options{}, func(o *operation) bool { return o.stack.SetConfig(key, value, isSecret) })
}

// Config returns the stack's, with its secrets.
func (s *Stack) Config(ctx context.Context) (map[string]Output, error) {
	config := map[string]Output{}
	return config, s.do(ctx, "config get", Options{}, func(o *operation) bool {
		values, ok := o.stack.Config(func(string) bool { return true })
		for key, value := range values {
			config[key] = outputOf(value, value.IsMarked())
		}
		return ok
	})
}

// Version is one in the state's history.
type Version struct {
	Serial               uint64
	When                 time.Time
	Who, Command, Commit string
	Resources            int
	Interrupted          bool
}

// History lists the state's versions, the latest first.
func (s *Stack) History(ctx context.Context) (versions []Version, err error) {
	err = s.do(ctx, "state history", Options{}, func(o *operation) bool {
		all, ok := o.stack.History()
		for _, v := range all {
			versions = append(versions, Version{v.Serial, v.When, v.Who, v.Command, v.Commit, v.Resources, v.Interrupted})
		}
		return ok
	})
	return versions, err
}
