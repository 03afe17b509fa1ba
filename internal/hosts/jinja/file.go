package jinja

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cairn-iac/cairn/internal/hosts/localpath"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// RenderFile renders the template at a path, with the variables that the template module adds.
func (e *Env) RenderFile(path string, options FileOptions) (string, error) {
	return start(e, func(e *Env) string {
		secrets := e.run.secrets
		result := e.renderFile(path, options)
		if result == nil || isOmit(result) {
			return ""
		}
		text := e.run.str(result)
		if e.run.secrets != secrets {
			e.SawSecret(text)
		}
		return text
	})
}

// ResolveFile is RenderFile for the lookup, where a file with a lone expression gives that expression's value.
func (e *Env) ResolveFile(path string, options FileOptions) (any, error) {
	return start(e, func(e *Env) any { return e.renderFile(path, options) })
}

func (e *Env) renderFile(path string, options FileOptions) any {
	fullPath, s := localpath.From(e.Dir, path), options.syntax()
	source, isSecret := e.readTemplate(fullPath)
	var result any = source
	if s.marksUp(source) {
		e = e.withScope(&fileScope{e, options.Variables, path, fullPath})
		e.SearchPath = slices.Concat(e.SearchPath, []string{filepath.Dir(fullPath)})
		result = e.render(parseFile(source, &s, fullPath, isSecret), source, fullPath)
		result = exporter{run: e.run}.value(result, 0)
	}
	if isSecret {
		e.reportSecrets(result, func(string) bool { return false })
	}
	return result
}

func (e *Env) readTemplate(path string) (source string, isSecret bool) {
	content, isSecret, err := e.ReadFile(path)
	source = string(must(content, err))
	if strings.HasPrefix(source, "\xff\xfe") || strings.HasPrefix(source, "\xfe\xff") {
		fail("the template %s is saved as UTF-16, and must be UTF-8", path)
	}
	return source, isSecret
}

func parseFile(source string, s *syntax, path string, isSecret bool) (t *template) {
	err := catch(func() { t = parse(source, s, value.Place{File: path}, true) })
	if mistake, is := errors.AsType[*placedError](err); is && isSecret {
		mistake.placed.Message = "syntax error in the template, which is not quoted since it is from a vault"
	}
	return must(t, err)
}

// Find returns the file that a name stands for, looking in each folder's subfolder, such as files or templates, and then in the folder.
func (c Controller) Find(subfolder, name string) (path string, found bool) {
	if strings.HasPrefix(name, "~") || filepath.IsAbs(name) {
		name = localpath.Resolve(name, c.Dir, c.Environ)
	}
	candidates := []string{name}
	if !filepath.IsAbs(name) {
		candidates = nil
		first, _, _ := strings.Cut(filepath.ToSlash(name), "/")
		for _, folder := range c.SearchPath {
			if first != subfolder {
				candidates = append(candidates, filepath.Join(folder, subfolder, name))
			}
			candidates = append(candidates, filepath.Join(folder, name))
		}
	}
	for _, candidate := range candidates {
		if _, err := os.Stat(localpath.From(c.Dir, candidate)); err == nil && name != "" {
			return localpath.From(c.Dir, candidate), true
		}
	}
	return "", false
}

// fileScope adds the variables of a template's file, each only when it is asked for.
type fileScope struct {
	outer          *Env
	given          *value.Dict
	path, fullPath string
}

func (s *fileScope) Lookup(name string) (any, bool) {
	if v, has := s.given.Lookup(name); has {
		return v, true
	}
	switch name {
	case "template_path":
		return s.path, true
	case "template_fullpath":
		return s.fullPath, true
	case "template_destpath":
		return nil, true
	case "template_host":
		return must(os.Hostname()), true
	case "template_run_date":
		return s.outer.dateTime(time.Now(), false), true
	case "template_mtime":
		return s.outer.dateTime(must(os.Stat(s.fullPath)).ModTime(), false), true
	case "template_uid":
		return owner(must(os.Stat(s.fullPath))), true
	}
	v, has := s.outer.lookupVariable(name)
	if !has && name == "ansible_managed" {
		return "Ansible managed", true
	}
	return v, has
}

func (s *fileScope) Names() []string {
	names := strings.Fields("ansible_managed template_path template_fullpath template_destpath template_host template_run_date template_mtime template_uid")
	for key := range s.given.All() {
		names = append(names, value.Str(key))
	}
	if s.outer.Scope != nil {
		names = append(names, s.outer.Scope.Names()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
