package program

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/hashicorp/hcl/v2"

	"github.com/cairn-iac/cairn/internal/lang/config"
	"github.com/cairn-iac/cairn/internal/lang/diag"
	"github.com/cairn-iac/cairn/sdk/go/protocol"
)

// compile joins a program's own files into one of JavaScript. That lies beneath dir, so that Node.js finds the program's packages.
func compile(dir, entry string) (bundle string, err error) {
	bundle = filepath.Join(dir, ".terraform", "program-"+rand.Text()+".mjs")
	built := api.Build(api.BuildOptions{
		Plugins: []api.Plugin{{Name: "text", Setup: func(build api.PluginBuild) {
			build.OnLoad(api.OnLoadOptions{Filter: `\.m?ts$`}, func(file api.OnLoadArgs) (api.OnLoadResult, error) {
				source, err := config.Disk(dir).Read(file.Path)
				return api.OnLoadResult{Contents: new(string(source)), Loader: api.LoaderTS}, err
			})
		}}},
		AbsWorkingDir: dir, EntryPoints: []string{"./" + entry}, Outfile: bundle, Bundle: true, Packages: api.PackagesExternal,
		Platform: api.PlatformNode, Format: api.FormatESModule, Engines: []api.Engine{{Name: api.EngineNode, Version: "20"}},
		Sourcemap: api.SourceMapInline, SourcesContent: api.SourcesContentExclude,
	})
	var diags hcl.Diagnostics
	for _, problem := range built.Errors {
		var at protocol.Position
		if problem.Location != nil {
			at = protocol.Position{File: problem.Location.File, Line: problem.Location.Line}
		}
		diags = append(diags, diag.ErrorAt(rangeOf(dir, at), "The program does not compile", "%s", diag.Sentence(problem.Text))...)
	}
	if diags != nil {
		return "", diags
	} else if err := os.MkdirAll(filepath.Dir(bundle), 0o777); err != nil {
		return "", err
	}
	return bundle, os.WriteFile(bundle, built.OutputFiles[0].Contents, 0o600)
}
