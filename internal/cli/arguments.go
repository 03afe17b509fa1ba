package cli

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/shlex"

	"github.com/cairn-iac/cairn/internal/lang/text"
)

// globalOptions handles what comes before the command, and returns the rest.
func (a *app) globalOptions(args []string) (rest []string, err error) {
	if a.settings.OriginalDir, err = os.Getwd(); err != nil {
		return nil, err
	}
	a.settings.Dir = a.settings.OriginalDir
	var moved []string
	for ; len(args) > 0 && strings.HasPrefix(args[0], "-"); args = args[1:] {
		switch name, value, _ := strings.Cut(strings.TrimLeft(args[0], "-"), "="); name {
		case "chdir":
			if value == "" {
				return nil, errors.New("-chdir needs an equals sign and a folder, as in -chdir=infra")
			}
			if err = os.Chdir(value); err != nil {
				return nil, err
			}
			if a.settings.Dir, err = filepath.Abs("."); err != nil {
				return nil, err
			}
		case "v", "version":
			return append([]string{"version"}, args[1:]...), nil
		case "h", "help", "no-color":
			moved = append(moved, args[0])
		default:
			return nil, fmt.Errorf("-%s must come after the command; only -chdir comes before it", name)
		}
	}
	return append(args, moved...), nil
}

// parseArguments puts TF_CLI_ARGS before the arguments, and takes options on either side of the operands.
func parseArguments(c command, flags *flag.FlagSet, args []string) (operands []string, err error) {
	for _, name := range []string{"TF_CLI_ARGS_" + strings.NewReplacer(" ", "_", "-", "_").Replace(c.name), "TF_CLI_ARGS"} {
		if c.rewrite != nil {
			args = c.rewrite(flags, args)
			break
		}
		extra, err := shlex.Split(os.Getenv(name))
		if err != nil {
			return nil, fmt.Errorf("%s has unbalanced quotes", name)
		}
		args = append(extra, args...)
	}
	for len(args) > 0 {
		if err := flags.Parse(args); err != nil {
			return nil, explainFlagError(err, flags)
		}
		rest := flags.Args()
		if parsed := len(args) - len(rest); len(rest) == 0 || (parsed > 0 && args[parsed-1] == "--") {
			operands = append(operands, rest...)
			break
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
	words := strings.Fields(c.operands)
	required := len(slices.DeleteFunc(slices.Clone(words), func(word string) bool { return strings.HasPrefix(word, "[") }))
	if len(operands) < required || (len(operands) > len(words) && !strings.Contains(c.operands, "...")) {
		return nil, fmt.Errorf("the usage is: cairn %s", strings.TrimSpace(c.name+" [options] "+c.operands))
	}
	return operands, nil
}

func explainFlagError(err error, flags *flag.FlagSet) error {
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: ")
	if !unknown {
		return err
	}
	if name == "-chdir" {
		return fmt.Errorf("-chdir comes before the command, as in: cairn -chdir=DIR %s", flags.Name())
	}
	var names []string
	flags.VisitAll(func(f *flag.Flag) { names = append(names, "-"+f.Name) })
	return fmt.Errorf("there is no option %s.%s", name, text.Suggest(name, slices.Values(names)))
}
