// Package cli is the command line. Each command parses its flags, calls one operation and picks a view.
package cli

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"golang.org/x/term"

	"github.com/cairn-iac/cairn/internal/engine/timing"
	"github.com/cairn-iac/cairn/internal/hosts/shell"
	"github.com/cairn-iac/cairn/internal/lang/diag"
	"github.com/cairn-iac/cairn/internal/server/runner"
	"github.com/cairn-iac/cairn/internal/server/worker"
	"github.com/cairn-iac/cairn/internal/stack"
	"github.com/cairn-iac/cairn/internal/view/human"
	"github.com/cairn-iac/cairn/internal/view/machine"
)

// The exit codes. exitChanges is for plan -detailed-exitcode.
const (
	exitOK      = 0
	exitError   = 1
	exitChanges = 2
	exitUsage   = 127
)

func exitCode(ok bool) int {
	if ok {
		return exitOK
	}
	return exitError
}

// command is one command, such as "plan" or "state list".
type command struct {
	name, alias string
	// operands is the usage after the options. Its words in brackets are optional, and "..." repeats.
	operands string
	summary  string
	// setup declares the flags, and returns the function that runs once they are parsed.
	setup func(*app, *flag.FlagSet) func(operands []string) int
	// rewrite, if set, is for a command whose flags are not Terraform's, and that takes none from TF_CLI_ARGS.
	rewrite func(*flag.FlagSet, []string) []string
	// complete, if set, lists the possible operands for a shell. It may use the stack, and must not lock or change anything.
	complete func(*app) []string
}

func commands() []command {
	return append([]command{
		initCommand, validateCommand, planCommand, applyCommand, destroyCommand,
		showCommand, outputCommand, refreshCommand, importCommand, testCommand, fmtCommand, consoleCommand, graphCommand,
		approveCommand, policyCheckCommand, taintCommand, untaintCommand, forceUnlockCommand, recoverCommand,
		stateListCommand, stateShowCommand, stateMoveCommand, stateRemoveCommand, statePullCommand, statePushCommand, stateReplaceProviderCommand,
		stateHistoryCommand, stateDiffCommand, stateRestoreCommand,
		workspaceListCommand, workspaceShowCommand, workspaceNewCommand, workspaceSelectCommand, workspaceDeleteCommand,
		playCommand, newCommand, configSetCommand, configGetCommand, configListCommand, configRemoveCommand, configRekeyCommand, sdkGenerateCommand, sdkUpdateCommand,
		getCommand, loginCommand, logoutCommand, metadataFunctionsCommand, versionCommand,
		// The first match wins, so a command comes after its subcommands.
		auditVerifyCommand, auditCommand, driftRevertCommand, driftAdoptCommand, driftIgnoreCommand, driftCommand,
		providersLockCommand, providersMirrorCommand, providersSchemaCommand, providersCommand,
		serverBackupCommand, serverRestoreCommand, serverAdminCommand, serverCommand, workerCommand,
	}, remoteCommands()...)
}

// app is one invocation.
type app struct {
	ctx      context.Context
	in       *bufio.Reader
	out, err io.Writer
	settings stack.Settings
	display  human.Options
	noColor  bool
	// input is false if nobody may be asked a question.
	input bool

	view *human.View
	// results is the view, or the stream if -json asks for one.
	results     results
	stream      *machine.Stream
	wantsStream bool
	wantsTiming bool
	// logsJSON is set by a command whose standard error is a structured log.
	logsJSON bool
	// deprecations says whose deprecated variables and outputs are reported.
	deprecations string

	stack *stack.Stack
	// report shows diagnostics. A command with JSON output replaces it.
	report func(hcl.Diagnostics)
}

// Main runs the process's command, and returns its exit code.
func Main() int {
	a := &app{in: bufio.NewReader(os.Stdin), out: os.Stdout, err: os.Stderr, input: true}
	a.display = human.Options{Out: a.out, Err: a.err, Terminal: term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("TERM") != "dumb"}
	if a.display.Width, _, _ = term.GetSize(int(os.Stdout.Fd())); a.display.Width <= 0 {
		a.display.Width, _ = strconv.Atoi(os.Getenv("COLUMNS")) // Without either, the view has a default.
	}
	a.chooseView()
	a.report = a.showDiagnostics
	a.settings.Environ = os.Environ()
	if shell.Askpass(a.settings.Environ, os.Args[1:], a.out) {
		return exitOK
	} else if slices.Equal(os.Args[1:], worker.Command) {
		return a.done("The step cannot run", runner.Run(a.in, a.out))
	}
	if code, handled := a.autocomplete(os.Args[1:]); handled {
		return code
	}
	args, err := a.globalOptions(os.Args[1:])
	if err != nil {
		return a.failf("Invalid option", "%s", diag.Sentence(err.Error()))
	}
	for _, c := range commands() {
		for _, name := range []string{c.name, c.alias} {
			if words := strings.Split(name, " "); name != "" && len(args) >= len(words) && slices.Equal(args[:len(words)], words) {
				return a.run(c, args[len(words):])
			}
		}
	}
	return a.explain(args)
}

func (a *app) run(c command, args []string) int {
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&a.noColor, "no-color", false, "Write no colour codes.")
	execute := c.setup(a, flags)
	operands, err := parseArguments(c, flags, args)
	if errors.Is(err, flag.ErrHelp) {
		a.describe(c, flags)
		return exitOK
	}
	a.display.Color = !a.noColor && os.Getenv("NO_COLOR") == "" && (a.display.Terminal || os.Getenv("CLICOLOR_FORCE") == "1")
	a.chooseView()
	if err != nil {
		return a.failf("Invalid arguments", "%s For help, run cairn %s -help.", diag.Sentence(err.Error()), c.name)
	}
	closeLog, err := a.openLog()
	if err != nil {
		return a.failf("Cannot open the log", "%s", diag.Sentence(err.Error()))
	}
	defer closeLog()
	if input := os.Getenv("TF_INPUT"); input == "0" || strings.EqualFold(input, "false") {
		a.input = false
	}
	if a.input {
		a.settings.Ask = a.askVariable
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		a.settings.AskPassphrase = a.askPassphrase
	}
	if a.wantsTiming {
		a.settings.Timing = timing.New()
		defer func() { a.aside().Timing(a.settings.Timing.Report()) }()
	}
	a.settings.Command, a.settings.PlanJSON = c.name, machine.PlanBytes
	a.stack = stack.New(a.settings)
	defer a.watchSignals()()
	code := execute(operands)
	a.stack.Close()
	if !a.flush() {
		return exitError
	}
	return code
}
