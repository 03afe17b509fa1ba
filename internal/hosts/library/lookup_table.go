package library

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/pyregexp"
	"github.com/cairn-iac/cairn/internal/hosts/value"
	"github.com/cairn-iac/cairn/internal/lang/text"
)

const (
	csvOptions = "file col keycol delimiter default encoding"
	iniOptions = "file section type re default encoding case_sensitive allow_no_value allow_none interpolation"
)

func tableLookups() table {
	each := func(options string, find func(c *call, key string) []any) func(*call) []any {
		return func(c *call) []any {
			return c.eachTerm(func(term string) []any {
				key, withOptions := c.term(term, options)
				if key == "" {
					fail("the key is missing")
				}
				return find(withOptions, key)
			})
		}
	}
	return table{"csvfile": lookup(csvOptions, each(csvOptions, findInCSV)), "ini": lookup(iniOptions, each(iniOptions, findInINI))}
}

func (c *call) readTable(usualName string) (content string, isSecret bool) {
	raw, isSecret, err := c.env.ReadFile(c.find("files", c.text("file", usualName)))
	check(err)
	return string(must(text.Decode(must(c.encoding().NewDecoder().Bytes(raw))))), isSecret
}

func (c *call) fallback(otherwise any) []any {
	if c.or("default", otherwise) == nil {
		return nil
	}
	return spread([]any{c.or("default", otherwise)})
}

func findInCSV(c *call, key string) []any {
	content, isSecret := c.readTable("ansible.csv")
	delimiter := []rune(strings.NewReplacer("TAB", "\t", `\t`, "\t").Replace(c.text("delimiter", "TAB")))
	if len(delimiter) != 1 {
		fail("the delimiter must be one character, or TAB")
	}
	reader := csv.NewReader(strings.NewReader(content))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = delimiter[0], true, -1
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return c.fallback(nil)
		}
		check(err)
		cell := func(option string, usual int) string {
			column := c.count(option, usual)
			if column < -len(row) || column >= len(row) {
				line, _ := reader.FieldPos(0)
				fail("line %d has no column %d", line, column)
			}
			return row[(column+len(row))%len(row)]
		}
		if cell("keycol", 0) == key {
			return c.secretIf(isSecret, cell("col", 1))
		}
	}
}

func findInINI(c *call, key string) []any {
	content, isSecret := c.readTable("ansible.ini")
	reader := iniReader{keepsCase: c.option("case_sensitive", false), allowsBareKeys: c.option("allow_no_value", false) || c.option("allow_none", false)}
	name, firstSection := c.text("section", "global"), ""
	if c.choice("type", "ini", "properties") == "properties" {
		name, firstSection = "java_properties", "java_properties"
	}
	section := reader.section(content, firstSection, name)
	if c.option("re", false) {
		var found []string
		wanted := must(pyregexp.Compile(key, 0))
		for name, setting := range section.All() {
			if must(wanted.Match(value.Str(name))) != nil && setting != nil {
				found = append(found, c.interpolated(reader, section, setting))
			}
		}
		return c.secretIf(isSecret, found...)
	}
	setting, has := section.Lookup(reader.key(key))
	if !has {
		return c.fallback("")
	} else if setting == nil {
		return nil
	}
	return c.secretIf(isSecret, c.interpolated(reader, section, setting))
}

func (c *call) interpolated(reader iniReader, section *value.Dict, setting any) string {
	if c.option("interpolation", true) {
		return reader.interpolate(section, setting, 0)
	}
	return strings.TrimRightFunc(value.Str(setting), isSpace)
}
