package program

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/cairn-iac/cairn/internal/install/cliconfig"
	"github.com/cairn-iac/cairn/internal/lang/config"
	"github.com/cairn-iac/cairn/internal/lang/diag"
	"github.com/cairn-iac/cairn/sdk/go/protocol"
)

// fileOf names a source file from the program's folder, if it is near that.
func fileOf(dir string, at protocol.Position) string {
	file := cliconfig.Abs(dir, filepath.FromSlash(at.File))
	// Compilers give the path behind links.
	resolved, _ := filepath.EvalSymlinks(dir)
	for _, base := range []string{dir, resolved} {
		if relative, err := filepath.Rel(base, file); err == nil && filepath.IsLocal(relative) {
			return filepath.ToSlash(relative)
		}
	}
	return filepath.ToSlash(file)
}

// rangeOf gives a position the bytes of its line, if the file is there to read.
func rangeOf(dir string, at protocol.Position) hcl.Range {
	if at.File == "" {
		return hcl.Range{}
	}
	start := hcl.Pos{Line: at.Line, Column: 1, Byte: -1}
	r := hcl.Range{Filename: fileOf(dir, at), Start: start, End: start}
	source, _ := config.Disk(dir).Read(r.Filename) // Without it, there is no excerpt.
	number, offset := 0, 0
	for line := range bytes.Lines(source) {
		if number++; number == at.Line {
			indent, length := len(line)-len(bytes.TrimLeft(line, " \t")), len(bytes.TrimRight(line, "\r\n"))
			r.Start.Column, r.Start.Byte, r.End.Column, r.End.Byte = indent+1, offset+indent, length+1, offset+length
		}
		offset += len(line)
	}
	return r
}

// Files returns the sources in the program's folder that have declared anything.
func (p *Program) Files() []string {
	named, files := map[string]bool{}, map[string]bool{}
	for _, n := range p.graph.nodes {
		named[n.At.File] = true
	}
	for name := range named {
		if file := fileOf(p.options.Dir, protocol.Position{File: name}); name != "" && filepath.IsLocal(file) {
			files[file] = true
		}
	}
	return slices.Sorted(maps.Keys(files))
}

var (
	mention = regexp.MustCompile(regexp.QuoteMeta(config.ProgramFile) + `:(\d+)(,\d+(-\d+(,\d+)?)?)?`)
	// options has a program's words for the arguments that messages name.
	options = strings.NewReplacer("lifecycle.prevent_destroy", "the option protect", "prevent_destroy = false", "protect as false", "This block moves", "An alias moves",
		"Rename its block, or remove this one", "Rename that, or remove the alias", "The block at", "The alias at",
		"select with, so it's only possible to perform operations across all elements of the set.", "select with. Take the whole set into a callback.")
)

func (t *Text) origin(line int) hcl.Range {
	return rangeOf(t.program.options.Dir, t.origins[min(max(line, 1), len(t.origins))-1].At)
}

// Place moves diagnostics from the text to the program's own source.
func (t *Text) Place(diags hcl.Diagnostics) hcl.Diagnostics {
	return diag.Edit(diags, func(d *hcl.Diagnostic) {
		d.Detail = mention.ReplaceAllStringFunc(options.Replace(d.Detail), func(found string) string {
			line, _ := strconv.Atoi(mention.FindStringSubmatch(found)[1])
			return fmt.Sprintf("%s:%d", t.origin(line).Filename, t.origin(line).Start.Line)
		})
		if d.Subject == nil || d.Subject.Filename != config.ProgramFile {
			return
		}
		at := t.origin(d.Subject.Start.Line)
		if call, is := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](d); is && call.FunctionCallError() != nil {
			// The message has been masked, and needs nothing of the text.
			d.Summary, d.Detail, d.Expression = "The program failed", diag.Sentence(call.FunctionCallError().Error()), nil
			if f, isPlaced := errors.AsType[*failure](call.FunctionCallError()); isPlaced && f.at.File != "" {
				at = rangeOf(t.program.options.Dir, f.at)
			}
		}
		if d.Subject, d.Context = &at, nil; at.Filename == "" {
			d.Subject = nil
		}
	})
}
