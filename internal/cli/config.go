package cli

import (
	"flag"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/term"

	"github.com/cairn-iac/cairn/internal/lang/diag"
	"github.com/cairn-iac/cairn/internal/lang/text"
	"github.com/cairn-iac/cairn/internal/stack"
)

var configSetCommand = command{
	name: "config set", operands: "KEY [VALUE]", summary: "Set a value in the workspace's config. Without one, it comes from a prompt or standard input.",
	setup: func(a *app, flags *flag.FlagSet) func([]string) int {
		a.variableFlags(flags)
		isSecret := flags.Bool("secret", false, "Encrypt the value, and from now on the state and the plans.")
		return func(operands []string) int {
			switch {
			case len(operands) == 2 && *isSecret:
				return a.failf("A secret on the command line", "Other users and the shell's history can see it there. Leave it out, and type it at the prompt or pipe it in.")
			case len(operands) == 2:
				return exitCode(a.stack.SetConfig(operands[0], operands[1], false))
			}
			value, err := a.readValue(operands[0], *isSecret)
			if err != nil {
				return a.failf("No value", "%s", diag.Sentence(err.Error()))
			} else if value == "" {
				return a.failf("No value", "It is empty, so nothing was set.")
			}
			return exitCode(a.stack.SetConfig(operands[0], value, *isSecret))
		}
	},
}

// readValue drops the line end that echo adds, and keeps those of a text of several lines.
func (a *app) readValue(key string, isSecret bool) (string, error) {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return a.ask("The value of "+key, "", isSecret)
	}
	data, err := io.ReadAll(io.LimitReader(a.in, 4*stack.MaxConfigValue))
	if err == nil {
		data, err = text.Decode(data)
	}
	if line := strings.TrimRight(string(data), "\r\n"); !strings.Contains(line, "\n") {
		return line, err
	}
	return string(data), err
}

var configGetCommand = command{
	name: "config get", operands: "KEY", summary: "Show a value of the workspace's config, even a secret.",
	setup: func(a *app, flags *flag.FlagSet) func([]string) int {
		a.variableFlags(flags)
		return func(operands []string) int {
			a.warnAside()
			values, ok := a.stack.Config(func(key string) bool { return key == operands[0] })
			value, isSet := values[operands[0]]
			if !ok || !isSet {
				return exitCode(ok && a.stack.FailWithoutKey(operands[0], values))
			}
			shown := string(hclwrite.TokensForValue(unmarked(value)).Bytes())
			if value.Type() == cty.String && !value.IsNull() {
				shown = unmarked(value).AsString()
			}
			_, err := io.WriteString(a.out, strings.TrimSuffix(shown, "\n")+"\n")
			return a.written(err)
		}
	},
}

func unmarked(value cty.Value) cty.Value {
	value, _ = value.Unmark()
	return value
}

var configListCommand = command{
	name: "config list", summary: "List the workspace's config, without its secrets.",
	setup: func(a *app, _ *flag.FlagSet) func([]string) int {
		return func([]string) int {
			values, ok := a.stack.Config(func(string) bool { return false })
			for _, key := range slices.Sorted(maps.Keys(values)) {
				if values[key].IsMarked() {
					a.view.Line("%s = (secret)", key)
				} else {
					a.view.Line("%s = %s", key, hclwrite.TokensForValue(values[key]).Bytes())
				}
			}
			return exitCode(ok)
		}
	},
}

var configRemoveCommand = command{
	name: "config rm", operands: "KEY", summary: "Remove a value from the workspace's config.",
	setup: func(a *app, _ *flag.FlagSet) func([]string) int {
		return func(operands []string) int { return exitCode(a.stack.RemoveConfig(operands[0])) }
	},
}

var configRekeyCommand = command{
	name: "config rekey", summary: "Put the config's key under the state's present encryption method. Without a key, make one, which turns encryption on.",
	setup: func(a *app, flags *flag.FlagSet) func([]string) int {
		a.variableFlags(flags)
		return func([]string) int { return exitCode(a.stack.RekeyConfig()) }
	},
}
