package auto_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cairn-iac/cairn/internal/testprovider"
	"github.com/cairn-iac/cairn/sdk/go/auto"
	"github.com/cairn-iac/cairn/sdk/go/cairn"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func project(t *testing.T, program cairn.Program) auto.Project {
	home := t.TempDir()
	settings := filepath.Join(home, "cli.tfrc")
	must(0, os.WriteFile(settings, fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror { path = %q }\n}\n", must(testprovider.Mirror())), 0o600))
	return auto.Project{
		Dir: filepath.Join(home, "infra"), Program: program, Env: []string{"HOME=" + home, "PATH=", "TF_CLI_CONFIG_FILE=" + settings, "CAIRN_PASSPHRASE=a long enough passphrase"},
		Settings: "terraform {\n  required_providers {\n    modern = { source = \"cairn.test/test/modern\" }\n  }\n}\n",
	}
}

func things(ctx *cairn.Context) error {
	a := cairn.NewResource(ctx, "modern_thing", "a", map[string]any{"name": "a", "value": cairn.Config(ctx, "value", "none")})
	cairn.NewResource(ctx, "modern_thing", "b", map[string]any{"name": "b"}, cairn.DependsOn(a))
	ctx.Export("digest", cairn.Attribute[string](a, "digest"))
	return nil
}

func TestAStacksLife(t *testing.T) {
	ctx, p := t.Context(), project(t, func(ctx *cairn.Context) error {
		ctx.Export("password", cairn.RequireSecret(ctx, "password"))
		return things(ctx)
	})
	if _, err := auto.Select(ctx, p, "dev"); !errors.Is(err, auto.ErrNotFound) {
		t.Fatal(err)
	}
	s := must(auto.Create(ctx, p, "dev"))
	if _, err := auto.Create(ctx, p, "dev"); !errors.Is(err, auto.ErrExists) {
		t.Fatal(err)
	}
	_, err := s.Preview(ctx, auto.Options{})
	if failure, is := errors.AsType[*auto.Error](err); !is || !strings.HasSuffix(failure.Diagnostics[0].File, "auto_test.go") || !strings.Contains(err.Error(), `no "password"`) {
		t.Fatal(err)
	}
	must(0, errors.Join(s.SetConfig(ctx, "value", "one"), s.SetSecret(ctx, "password", "hunter2")))
	var told []string
	var log strings.Builder
	options := auto.Options{PlanFile: "plan", Log: &log, Events: func(e auto.Event) {
		if done, is := e.(auto.Finished); is {
			told = append(told, done.Operation+" "+done.ID)
		}
	}}
	planned, done := must(s.Preview(ctx, options)), must(s.Up(ctx, options))
	got := fmt.Sprint(planned.Changes, done.Summary, told, must(s.Outputs(ctx)), must(s.Config(ctx)), done.Outputs["password"].Value)
	if want := "[{modern_thing.a create  false} {modern_thing.b create  false}] {2 0 0 0 0} [create a create b] map[digest:digest-one password:(secret)] map[password:(secret) value:one]hunter2"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	} else if !strings.Contains(log.String(), "2 to add") || strings.Contains(log.String()+string(must(json.Marshal(done))), "hunter2") {
		t.Error(log.String())
	}

	must(0, os.Remove(filepath.Join(p.Dir, "cloud", "modern_thing.b.json")))
	refreshed, destroyed := must(s.Refresh(ctx, auto.Options{})), must(s.Destroy(ctx, auto.Options{}))
	var commands []string
	for _, version := range must(s.History(ctx)) {
		commands = append(commands, version.Command)
	}
	if got := fmt.Sprint(refreshed.Drifted, destroyed.Summary.Destroy, commands); got != "[modern_thing.b] 1 [destroy refresh apply]" {
		t.Error(got)
	}
}

func TestCancelKeepsWhatIsDone(t *testing.T) {
	s := must(auto.Upsert(t.Context(), project(t, things), "default"))
	_, err := s.Up(t.Context(), auto.Options{Events: func(e auto.Event) {
		if _, is := e.(auto.Finished); is {
			s.Cancel()
		}
	}})
	if rest := must(s.Preview(t.Context(), auto.Options{})).Changes; !errors.Is(err, context.Canceled) || !slices.Equal(rest, []auto.Change{{Address: "modern_thing.b", Action: "create"}}) {
		t.Error(err, rest)
	}
}

func TestTextStaysText(t *testing.T) {
	var text string
	s := must(auto.Upsert(t.Context(), auto.Project{Dir: t.TempDir(), Program: func(ctx *cairn.Context) error {
		echo := cairn.Apply(cairn.Value(map[string]string{text: cairn.Config(ctx, "text", "")}), func(m map[string]string) (string, error) { return m[text], nil })
		ctx.Export("text", []any{text, echo})
		return nil
	}}, "default"))
	rapid.Check(t, func(r *rapid.T) {
		text = strings.Join(rapid.SliceOf(rapid.SampledFrom(strings.Split("$|%|{|}|${|%{|\"|\\|\n|\r|\x00|#|~|a|é|😀|\u2028", "|"))).Draw(r, "text"), "")
		must(0, s.SetConfig(t.Context(), "text", text))
		if got := must(s.Up(t.Context(), auto.Options{})).Outputs["text"].Value.([]any); got[0] != text || got[1] != text {
			r.Errorf("%q became %q", text, got)
		}
	})
}
